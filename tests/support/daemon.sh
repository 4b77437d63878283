# shellcheck shell=sh
# Starts a daemon with the default folder in a new home, and sets $address. It stops with the script.
set -eu
HOME=$(mktemp -d)
unset XDG_STATE_HOME
cd "$HOME"
"$DYNPG" serve --listen 127.0.0.1:0 2>log &
daemon=$!
trap 'kill $daemon; wait $daemon; rm -r "$HOME"' EXIT
until address=$(grep -so '127.0.0.1:[1-9][0-9]*' log); do
    kill -0 $daemon
    sleep 0.05
done
