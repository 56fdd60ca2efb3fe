# shellcheck shell=bash
# Copies the shared libraries that programs need, for use on a machine that lacks them. Source it.

# needed_libraries PROGRAM...: prints their paths, but for ours and those of the machine itself.
needed_libraries() {
    # glibc must match the machine's loader, and the driver its kernel.
    local left_out='/(ld-linux.*|lib(heliograph|c|m|mvec|dl|pthread|rt|cuda|nvidia-.*))\.so[^/]*$'
    ldd "$@" | sed -En 's/.* => (.*) \(0x.*/\1/p' | xargs -d '\n' realpath --no-symlinks |
        sort -u | grep -Ev "$left_out"
}

# carry_libraries FOLDER PROGRAM...
carry_libraries() {
    needed_libraries "${@:2}" | xargs -d '\n' install -D --mode=644 --target-directory="$1"
}

# carry_notices FOLDER PROGRAM...: the libraries' licences, each named for the Debian source package
# and the version from which it was built.
carry_notices() {
    local library package origin
    needed_libraries "${@:2}" | while read -r library; do
        # dpkg may know a library under /lib or under /usr/lib.
        library=$(realpath "$library")
        if ! package=$(dpkg-query --search "*${library#/usr}" 2>/dev/null); then
            echo "Debian has no licence notice for $library" >&2
            continue
        fi
        package=${package%%: *}
        origin=$(dpkg-query --show --showformat '${source:Package}_${source:Version}' "$package")
        install -D --mode=644 "/usr/share/doc/${package%:*}/copyright" "$1/${origin//:/%3a}.txt"
    done
    # These two are compiled in.
    for package in libxxhash-dev uthash-dev; do
        install -D --mode=644 "/usr/share/doc/$package/copyright" "$1/${package%-dev}.txt"
    done
    # The notices refer to these.
    cp --recursive --dereference /usr/share/common-licenses "$1"
}
