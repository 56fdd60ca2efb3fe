# shellcheck shell=bash
# What the scripts share. Source it; it sets `root` to the top of the repository.

set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_packages PACKAGE...: installs those of these Debian packages that are missing.
install_packages() {
    local package missing=() as_root=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    if ((EUID != 0)); then
        as_root=(sudo)
    fi
    echo "Installing missing Debian packages: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# configure FOLDER [CMAKE ARGUMENT]...
configure() {
    install_packages build-essential cmake ninja-build pkg-config \
        libcmocka-dev libjansson-dev libjpeg-dev libopenexr-dev libpng-dev libwebp-dev \
        libgif-dev libtiff-dev libutf8proc-dev nettle-dev zlib1g-dev \
        libdeflate-dev libdraco-dev libmeshoptimizer-dev libstb-dev libxxhash-dev uthash-dev \
        libassimp-dev libexpat1-dev libminizip-dev libmicrohttpd-dev libopenmpi-dev libzstd-dev
    cmake -S "$root" -B "$1" -G Ninja --log-level=WARNING --no-warn-unused-cli "${@:2}"
}

has_gpu() {
    [[ $(nvidia-smi --list-gpus 2>/dev/null) == GPU* ]]
}

# Configures build/ for this machine's GPU alone, because the release list takes minutes to compile.
# Without a GPU it takes one recent card, and PTX for all others.
configure_for_this_machine() {
    local architectures='90-real;75-virtual'
    if has_gpu; then
        architectures=native
    fi
    configure "$root/build" \
        -DCMAKE_CUDA_ARCHITECTURES="${HELIO_CUDA_ARCHITECTURES:-$architectures}" "$@"
}

# configure_for_release FOLDER [CMAKE ARGUMENT]...: for every GPU from Turing on.
configure_for_release() {
    local architectures=-UCMAKE_CUDA_ARCHITECTURES
    if [[ -n ${HELIO_CUDA_ARCHITECTURES:-} ]]; then
        architectures=-DCMAKE_CUDA_ARCHITECTURES=$HELIO_CUDA_ARCHITECTURES
    fi
    configure "$1" "$architectures" "${@:2}"
}

usage() {
    echo "usage: $*" >&2
    exit 2
}
