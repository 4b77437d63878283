#!/bin/sh
# prove.sh [PROOF...]: builds and installs the last commit, outside the checkout, in each way that a user may.
set -eu
DYNPG_SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/install/roots.sh
. "$DYNPG_SOURCE/tests/install/roots.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
all='package tarball distcheck clone bare clang arm'
work=$DYNPG_PROOF_CACHE/work
cores=$(getconf _NPROCESSORS_ONLN)
export MAKEFLAGS="-j$cores"

clone_into() { git clone -q "file://$DYNPG_SOURCE" "$1"; }

make_release() {
    clone_into "$work/release"
    (cd "$work/release" && autoreconf -i && ./configure -q && make -s dist)
}

unpack_release() {
    mkdir -p "$1"
    tar -xf "$work"/release/dynpg-*.tar.gz -C "$1" --strip-components=1
}

# visit COMMAND...: the command must become a daemon and print its sign-in link.
visit() (
    "$@" --listen 127.0.0.1:0 --data "${data:-$PWD/data}" >printed &
    server=$!
    trap 'kill $server; wait $server' EXIT
    until link=$(grep -os 'http://.*#token=.*' printed); do
        kill -0 $server
        sleep 0.2
    done
    node "$DYNPG_SOURCE/tests/install/visit.js" "$link"
)

# Built with only its declared needs, and installed with only its declared dependencies.
prove_package() {
    kept_root builder
    unpack_release "$root/src/dynpg"
    install_in "$root" lintian
    "$enter" "$root" apt-get -qq build-dep --no-install-recommends ./dynpg
    "$enter" "$root" env -C dynpg dpkg-buildpackage --no-sign
    "$enter" "$root" sh -c 'lintian --allow-root --fail-on error ./*.changes'

    bare_root root
    mkdir root/src
    cp "$root"/src/*.deb root/src
    # shellcheck disable=SC2046 # one word per package
    install_in root $(cd root/src && echo ./dynpg_*.deb ./libdynpg1_*.deb ./libdynpg-dev_*.deb)
    [ "$("$enter" root dynpg --version)" = "dynpg $(dpkg-deb --field root/src/dynpg_*.deb Version)" ]
    ls root/usr/share/man/man1/dynpg.1.gz root/usr/share/bash-completion/completions/dynpg
    grep '^ExecStart=/usr/bin/dynpg ' root/lib/systemd/system/dynpg.service
    [ -L root/etc/systemd/system/multi-user.target.wants/dynpg.service ]
    data=/tmp/data visit "$enter" root setpriv --reuid nobody --regid nogroup --clear-groups dynpg serve --show-link

    install_in root gcc libc6-dev pkgconf
    # shellcheck disable=SC2016 # the root's shell expands it
    "$enter" root sh -c 'cc /usr/share/doc/libdynpg-dev/examples/machine.c $(pkg-config --cflags --libs dynpg) && ./a.out'
}

prove_tarball() {
    unpack_release source
    (cd source && ./configure -q --prefix="$work/tarball/prefix" --enable-werror CC=gcc && make -s install)
    remove source
    visit prefix/bin/dynpg serve --show-link
}

prove_distcheck() { make -C "$work/release" distcheck; }

prove_clone() {
    clone_into source
    visit source/setup run
}

# The README's two commands.
prove_bare() {
    bare_root root
    clone_into root/src
    data=/tmp/data visit "$enter" root ./setup run
    "$enter" root ./setup test
}

prove_clang() {
    unpack_release .
    ./configure -q --enable-werror CC=clang
    make -s check TESTS='tests/unit-test tests/library.sh'
}

# digests PROGRAM: a line for the results of each of some jobs.
digests() (
    DYNPG=$1 data=$(mktemp -d "$PWD/data.XXXXXX")
    start_daemon --data "$data"
    trap 'kill $daemon; wait $daemon' EXIT
    for generator in committal gridworld garnet; do
        mdp=$(api /mdps -d "{\"generator\": \"$generator\"}" | jq -e .id)
        for algorithm in dynpg pg dynac; do
            for gradient in exact sampled; do
                job=$(api /jobs -d "{\"mdp\": $mdp, \"algorithm\": \"$algorithm\", \"gradient\": \"$gradient\",
                                     \"stop\": {\"steps\": 30}}" | jq -e .id)
                [ "$(api "/jobs/$job?wait=250" | jq -r .state)" = succeeded ]
                policy=$(api "/jobs/$job/policy" | jq -ec .probabilities)
                gaps=$(api "/jobs/$job/trace" | jq -ec .gap)
                echo "$generator $algorithm $gradient policy $(echo "$policy" | cksum)"
                echo "$generator $algorithm $gradient gaps $(echo "$gaps" | cksum)"
            done
        done
    done
)

# Bits are promised only within an architecture, so a difference is reported and is no failure.
prove_arm() {
    kept_root arm
    unpack_release "$root/src"
    "$enter" "$root" dpkg --add-architecture arm64
    install_in "$root" crossbuild-essential-arm64 qemu-user-static
    "$enter" "$root" apt-get -qq build-dep --no-install-recommends --host-architecture arm64 ./
    "$enter" "$root" ./configure -q --host=aarch64-linux-gnu --enable-werror
    "$enter" "$root" make -s -j"$cores" all tests/unit-test
    "$enter" "$root" env DYNPG_SOURCE=/src qemu-aarch64-static tests/unit-test

    printf '#!/bin/sh\nexec "%s" -L "%s" "%s" "$@"\n' "$root/usr/bin/qemu-aarch64-static" "$root" "$root/src/dynpg" >emulated
    chmod +x emulated
    digests ./emulated >arm
    digests "$DYNPG_SOURCE/build/dynpg" >native
    diff arm native || true
    echo "summary: $(grep -cxFf native arm) of $(wc -l <arm) results have the bits of $(uname -m)"
}

# shellcheck disable=SC2086 # one word per proof
[ $# != 0 ] || set -- $all
for proof; do
    case " $all " in *" $proof "*) ;; *) echo "setup: the proofs are: $all" >&2 && exit 2 ;; esac
done
[ "$(id -u)" = 0 ] || { echo "setup: the proofs make and enter Debian roots, which only root may" >&2 && exit 1; }

mkdir -p "$DYNPG_PROOF_CACHE"
exec 9>"$DYNPG_PROOF_CACHE/lock"
flock 9
remove "$work"
mkdir "$work"
export XDG_CONFIG_HOME="$work" XDG_RUNTIME_DIR="$work"
echo "proving $(git -C "$DYNPG_SOURCE" rev-parse --short HEAD), with logs in $work"
make_release >"$work/release.log" 2>&1 || { cat "$work/release.log" && exit 1; }
failures=0
set +e
for proof; do
    mkdir "$work/$proof"
    # Not in a condition, where the shell would ignore failures.
    (
        set -e
        cd "$work/$proof"
        "prove_$proof"
    ) >"$work/$proof.log" 2>&1 </dev/null 9>&-
    status=$?
    if [ $status = 0 ]; then
        echo "$proof: passed"
        sed -n 's/^summary: /  /p' "$work/$proof.log"
    else
        tail -n 30 "$work/$proof.log"
        echo "$proof: FAILED"
        failures=$((failures + 1))
    fi
done
[ $failures = 0 ]
