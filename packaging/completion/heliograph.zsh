#compdef heliograph
# Completion for heliograph in zsh. The program says what may come next.

local line word paths before=$compstate[nmatches]
local -a whole keys
for line in ${(f)"$(${(Q)~words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"}; do
    word=${line%%$'\t'*}
    line=${word//:/\\:}:${line#*$'\t'}
    case $word in
    '<files>' | '<folders>') paths=$word ;;
    *=) keys+=(${line%:}) ;;
    *) whole+=(${line%:}) ;;
    esac
done

_describe word whole -- keys -S ''
[[ -n $paths ]] && compset -P 1 '-*='
case $paths in
'<files>') _files ;;
'<folders>') _files -/ ;;
esac
((compstate[nmatches] > before))
