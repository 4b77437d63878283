# shellcheck shell=sh
# Daemons that know nothing of the user's own, and calls to them.

# The caller removes it.
enter_new_home() {
    HOME=$(mktemp -d)
    export HOME TMPDIR="$HOME" no_proxy='*'
    unset XDG_STATE_HOME XDG_CONFIG_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR DYNPG_SERVER DYNPG_TOKEN DYNPG_CA_FILE CURL_HOME
    cd "$HOME" || exit
}

# start_daemon [OPTION...]: serves on a free port, and sets $daemon and $address.
# shellcheck disable=SC2120 # other scripts pass them
start_daemon() {
    # A log of its own, since an older one would name an older port.
    log=$(mktemp log.XXXXXX)
    "$DYNPG" serve --listen 127.0.0.1:0 "$@" 2>"$log" &
    daemon=$!
    until address=$(grep serving "$log" | grep -o '127.0.0.1:[1-9][0-9]*'); do
        kill -0 $daemon || { cat "$log" >&2 && exit 1; }
        sleep 0.05
    done
}

# It fails if the daemon does, as on a sanitizer's report.
stop_daemon() {
    stopping=$daemon
    daemon=
    kill "$stopping"
    wait "$stopping"
}

# Serves the default folder of a new home until the script ends.
serve_new_home() {
    enter_new_home
    data=$HOME/.local/state/dynpg
    trap 'stop_daemon; rm -r "$HOME"' EXIT
    start_daemon
}

# api ROUTE [CURL OPTION...]: as the administrator of the daemon at $address, whose folder is $data or else ./data.
api() {
    route=$1
    shift
    curl -sS --fail-with-body --noproxy '*' -H "Authorization: Bearer $(cat "${data:-data}/admin.token")" \
        "http://$address/api/v1$route" "$@"
}

# answers ROUTE CONDITION: jq alone would pass an empty answer.
answers() { answer=$(api "$1") && [ "$(printf %s "$answer" | jq "$2")" = true ]; }

# agrees_with_a_rerun EXPERIMENT: to the bit, in runs, policies and traces.
agrees_with_a_rerun() {
    again=$(api "/experiments/$1/reproduce" -X POST | jq .id)
    answers "/experiments/$again?wait=120" '.state == "succeeded"'
    answers "/experiments/$again/jobs" 'all(.jobs[]; .spec.executor == "local")'
    answers "/experiments/$again/agreement" .agrees
}
