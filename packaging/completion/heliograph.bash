# shellcheck shell=bash
# Completion for heliograph in bash. The program says what may come next.

_heliograph() {
    # COMP_WORDS is cut at = and :, and $2 is only the last piece of the word.
    local typed=${COMP_LINE:0:COMP_POINT} words word paths=
    # shellcheck disable=SC2162 # A backslash keeps a space in its word.
    read -a words <<<"$typed."
    words[-1]=${words[-1]%.}
    local settled=${words[-1]%"$2"}

    COMPREPLY=()
    while IFS=$'\t' read -r word _; do
        case $word in
        '<files>') paths='file' ;;
        '<folders>') paths='directory' ;;
        *) COMPREPLY+=("${word#"$settled"}") ;;
        esac
    done < <("${1/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)

    if [[ $paths == directory ]]; then
        compopt -o dirnames
    elif [[ $paths && ${#COMPREPLY[@]} == 0 ]]; then
        compopt -o default
    elif [[ $paths ]]; then
        compopt -o filenames
        mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "$2")
    elif [[ ${COMPREPLY[0]:-} == *= ]]; then
        compopt -o nospace
    fi
}

complete -F _heliograph heliograph
