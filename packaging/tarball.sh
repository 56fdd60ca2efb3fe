#!/bin/bash
# Packs what BUILD installs, and the libraries that it needs, in a tarball in DIR. It runs from
# wherever it is unpacked. heliograph-mpi is left out: it belongs with one MPI.
source "$(dirname "$0")/../scripts/common.sh"
source "$root/scripts/carry.sh"

(($# == 2)) || usage "packaging/tarball.sh BUILD DIR"
install_packages patchelf
scratch=$(mktemp --directory)
trap 'rm -r "$scratch"' EXIT
umask 022

name=$("$1/heliograph" --version | tr ' ' -)-linux-$(uname --machine)
prefix=$scratch/$name
for component in runtime development manual; do
    cmake --install "$1" --prefix "$prefix" --strip --component $component >/dev/null
done
libraries=$(find "$prefix" -name libheliograph.so -printf %h)
programs=("$prefix"/bin/* "$libraries/heliograph/heliograph-importer")
carry_notices "$prefix/share/doc/heliograph/libraries" "${programs[@]}"
carry_libraries "$libraries/heliograph" "${programs[@]}"
# The linker, unlike the loader, seeks what a library needs only by that library's own path.
patchelf --force-rpath --set-rpath "\$ORIGIN" "$libraries"/heliograph/lib*
tar --create --gzip --file "$2/$name.tar.gz" --owner=0 --group=0 --numeric-owner --sort=name \
    --directory "$scratch" "$name"
