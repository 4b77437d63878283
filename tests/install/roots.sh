# shellcheck shell=sh
# Debian 12 roots. They reach the network as this machine does, and are kept in the cache.
suite=bookworm
export DYNPG_PROOF_CACHE="${DYNPG_PROOF_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/dynpg-proofs}"
enter=$DYNPG_SOURCE/tests/install/enter.sh

remove() { rm -rf --one-file-system "$@"; }

# shellcheck disable=SC2016 # apt expands them
apt_sources() {
    apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' |
        grep " $suite" | sort -u
}

bootstrap() {
    mirror=$(apt_sources | awk -v suite=$suite '$3 == suite { print $2; exit }')
    [ -n "$mirror" ] || { echo "apt knows no mirror of Debian $suite; run apt-get update" >&2 && exit 1; }
    eval "$(apt-config shell http_proxy Acquire::http::Proxy)"
    http_proxy=${http_proxy:-} unshare --mount --propagation private \
        debootstrap --variant=minbase --cache-dir="$DYNPG_PROOF_CACHE/debs" $suite "$1" "$mirror"
    printf '#!/bin/sh\nexit 101\n' >"$1/usr/sbin/policy-rc.d" # No package may start a service.
    chmod +x "$1/usr/sbin/policy-rc.d"
    echo force-unsafe-io >"$1/etc/dpkg/dpkg.cfg.d/unsafe-io" # Nothing here has to survive a power cut.
}

share_network_settings() {
    apt_sources >"$1/etc/apt/sources.list"
    apt-config dump --no-empty Acquire::http Acquire::https Acquire::Check-Date Acquire::Check-Valid-Until \
        >"$1/etc/apt/apt.conf.d/host"
    cp -L /etc/resolv.conf /etc/hosts "$1/etc"
    [ ! -d /usr/local/share/ca-certificates ] || cp -rL /usr/local/share/ca-certificates "$1/usr/local/share"
}

# bare_root FOLDER: a new copy of a minimal system.
bare_root() {
    bare=$DYNPG_PROOF_CACHE/bare
    mkdir -p "$DYNPG_PROOF_CACHE/debs"
    if [ ! -d "$bare" ]; then
        remove "$bare.new"
        bootstrap "$bare.new"
        mv "$bare.new" "$bare"
    fi
    remove "$1"
    cp -a "$bare" "$1"
    share_network_settings "$1"
}

# install_in ROOT PACKAGE...
install_in() {
    target=$1
    shift
    "$enter" "$target" apt-get -qq update
    "$enter" "$target" apt-get -qq install --no-install-recommends "$@"
}

# kept_root NAME: sets $root to one that keeps its packages from proof to proof, and has an empty /src.
kept_root() {
    root=$DYNPG_PROOF_CACHE/$1
    if [ ! -d "$root" ]; then
        bare_root "$root.new"
        mv "$root.new" "$root"
    fi
    share_network_settings "$root"
    remove "$root/src"
    mkdir "$root/src"
}
