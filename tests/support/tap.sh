# shellcheck shell=sh
# Tests as shell functions, each of which passes unless one of its commands fails.

skip() {
    echo "1..0 # SKIP needs $1"
    exit
}

# need TOOL...: skips the script without them.
need() { for tool; do command -v "$tool" >/dev/null || skip "$tool"; done; }

# eventually COMMAND...: the limit only ends a test that has failed.
eventually() {
    limit=$(($(date +%s) + 120))
    until "$@"; do
        [ "$(date +%s)" -lt $limit ] || { echo "never: $*" >&2 && return 1; }
        sleep 0.1
    done
}

# ends_with STATUS PROCESS
ends_with() {
    status=0
    wait "$2" || status=$?
    [ $status = "$1" ]
}

# exits STATUS PATTERN COMMAND...: standard error must match. Leaves the files out and err.
exits() {
    wanted=$1 pattern=$2 status=0
    shift 2
    "$@" >out 2>err || status=$?
    cat err
    [ $status = "$wanted" ]
    grep -q -- "$pattern" err
}

# verdict STATUS NAME
verdict() {
    [ "$1" = 0 ] || printf 'not '
    echo "ok - $2"
}

# run_tests FUNCTION...: one after another.
run_tests() {
    echo "1..$#"
    set +e
    for name; do
        # Not in a condition, where the shell would ignore failures.
        (
            set -e
            $name
        ) >&2
        verdict $? "$name"
    done
}

run_in_own_folder() {
    mkdir "$1" && cd "$1" || exit
    daemon=
    trap '[ -z "$daemon" ] || { kill -9 $daemon; wait $daemon; }' EXIT
    set -ex
    "$1"
    [ -z "$daemon" ] || stop_daemon
}

# run_side_by_side FUNCTION...: each in a folder of its own, where it may leave a daemon of daemon.sh running.
run_side_by_side() {
    echo "1..$#"
    set +e
    for name; do
        (run_in_own_folder "$name") >"$name.out" 2>&1 &
        echo $! >"$name.pid"
    done
    for name; do
        wait "$(cat "$name.pid")"
        status=$?
        [ $status = 0 ] || tail -n 40 "$name.out" "$name"/log.* >&2
        verdict $status "$name"
    done
}

# unshared OPTION... COMMAND...: in new namespaces, as root or as a user who is root in them.
unshared() { if [ "$(id -u)" = 0 ]; then unshare "$@"; else unshare --map-root-user "$@"; fi; }

# enter_namespaces: runs the script again where its mounts are its own.
enter_namespaces() {
    [ -z "${IS_UNSHARED:-}" ] || return 0
    unshared --mount --uts true || skip 'namespaces of its own'
    export IS_UNSHARED=1
    unshared --mount sh "$0"
    exit
}
