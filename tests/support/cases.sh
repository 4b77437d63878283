# shellcheck shell=sh
# For scripts whose cases run side by side, each in a folder of its own and with its own daemon.
# shellcheck source=tests/support/serve.sh
. "$DYNPG_SOURCE/tests/support/serve.sh"

# need TOOL...: skips the script without them.
need() {
    for tool; do
        if ! command -v "$tool" >/dev/null; then
            echo "1..0 # SKIP needs $tool"
            exit
        fi
    done
}

# The caller removes it.
enter_new_home() {
    HOME=$(mktemp -d)
    export TMPDIR="$HOME"
    unset XDG_CONFIG_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR
    cd "$HOME" || exit
}

# api ROUTE [CURL OPTION...]: to the daemon that serves ./data.
api() {
    route=$1
    shift
    curl -sS --noproxy '*' -H "Authorization: Bearer $(cat data/admin.token)" "http://$address/api/v1$route" "$@"
}

# answers ROUTE CONDITION
answers() { api "$1" | jq -e "$2" >/dev/null; }

# eventually COMMAND...: the limit only ends a case that has failed.
eventually() {
    limit=$(($(date +%s) + 120))
    until "$@"; do
        [ "$(date +%s)" -lt $limit ] || { echo "never: $*" >&2 && return 1; }
        sleep 0.1
    done
}

# It fails if the daemon does, as on a sanitizer's report.
stop_daemon() {
    stopping=$daemon
    daemon=
    kill "$stopping"
    wait "$stopping"
}

# agrees_with_a_rerun EXPERIMENT: to the bit, in runs, policies and traces.
agrees_with_a_rerun() {
    again=$(api "/experiments/$1/reproduce" -X POST | jq .id)
    answers "/experiments/$again?wait=120" '.state == "succeeded"'
    answers "/experiments/$again/jobs" 'all(.jobs[]; .spec.executor == "local")'
    answers "/experiments/$again/agreement" .agrees
}

run_case() {
    mkdir "$1" && cd "$1" || exit
    daemon=
    trap '[ -z "$daemon" ] || { kill -9 $daemon; wait $daemon; }' EXIT
    set -ex
    "$1"
    [ -z "$daemon" ] || stop_daemon
}

# run_cases FUNCTION...: prints TAP.
run_cases() {
    echo "1..$#"
    set +e
    for name; do
        (run_case "$name") >"$name.out" 2>&1 &
        echo $! >"$name.pid"
    done
    for name; do
        if ! wait "$(cat "$name.pid")"; then
            tail -n 40 "$name.out" "$name"/log.* >&2
            printf 'not '
        fi
        echo "ok - $name"
    done
}
