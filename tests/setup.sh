#!/bin/sh
# What ./setup does to a machine that has nothing. /usr/sbin and /run are empty folders here, and apt-get only takes notes.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
need mount systemctl unshare
enter_namespaces
enter_new_home
trap 'rm -r "$HOME"' EXIT
mount --no-mtab -t tmpfs empty /usr/sbin
mount --no-mtab -t tmpfs empty /run
policy=/usr/sbin/policy-rc.d
install=$DYNPG_SOURCE/build-aux/install-packages

mkdir bin
for tool in cat chmod cut dirname env getconf grep id mkdir mv rm sed sort tr; do ln -s "$(command -v $tool)" bin; done

# apt_does COMMANDS: when it is asked to install.
apt_does() {
    printf '%s\n' '#!/bin/sh' "[ \"\$2\" = install ] || exit 0" "PATH='$PATH'" "$1" >bin/apt-get
    chmod +x bin/apt-get
}

# asks_for ARGUMENT...: the packages that ./setup would install, one a line.
asks_for() {
    apt_does 'printf "%s\n" "$@" >asked; exit 100'
    exits 1 'install these packages' env PATH="$PWD/bin" "$DYNPG_SOURCE/setup" "$@" >&2
    cat asked
}

the_quick_tests_ask_for_no_server() {
    asks_for test >quick
    asks_for test all >whole
    grep -x chromium quick
    for package in slurmctld munge prometheus nginx-light systemd r-cran-matrix; do
        grep -x $package whole
        if grep -x $package quick; then exit 1; fi
    done
}

# What a package's deb-systemd-helper does, on a root that has one service and the presets of /run.
enables_a_service='
    rm -rf root && mkdir -p root/lib/systemd/system && cp -r /run root
    printf "[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n" >root/lib/systemd/system/a.service
    systemctl --root=root --preset-mode=enable-only preset a.service'

no_service_is_started_or_enabled() {
    sh -ec "$enables_a_service"
    [ -L root/etc/systemd/system/multi-user.target.wants/a.service ]
    apt_does "$policy a start; echo \$? >answer; $enables_a_service"
    PATH=$PWD/bin "$install" a
    [ "$(cat answer)" = 101 ]
    [ ! -L root/etc/systemd/system/multi-user.target.wants/a.service ]
    [ -z "$(find /usr/sbin /run ! -type d)" ]
}

the_machines_own_policy_comes_back() {
    ln -s /etc/alternatives/its-own $policy
    # shellcheck disable=SC2016 # apt's parent is the installer
    for ending in 'exit 100' 'kill -TERM $PPID' 'kill -KILL $PPID' true; do
        apt_does "$ending"
        PATH=$PWD/bin "$install" a || true
        case $ending in
        *KILL*) [ ! -L $policy ] ;;
        *) [ "$(find /usr/sbin /run ! -type d -printf '%p %l')" = "$policy /etc/alternatives/its-own" ] ;;
        esac
    done
}

run_tests the_quick_tests_ask_for_no_server no_service_is_started_or_enabled the_machines_own_policy_comes_back
