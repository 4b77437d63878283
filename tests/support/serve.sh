# shellcheck shell=sh
# start_daemon [OPTION...]: serves on a free port, and sets $daemon and $address.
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

# api ROUTE [CURL OPTION...]: as the administrator of the daemon at $address, whose folder is $data.
api() {
    route=$1
    shift
    curl -sSf --noproxy '*' -H "Authorization: Bearer $(cat "${data:?}/admin.token")" "http://$address/api/v1$route" "$@"
}
