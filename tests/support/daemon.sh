# shellcheck shell=sh
# Starts a daemon with the default folder in a new home, and sets $address. It stops with the script.
set -eu
# shellcheck source=tests/support/serve.sh
. "$DYNPG_SOURCE/tests/support/serve.sh"
HOME=$(mktemp -d)
unset XDG_STATE_HOME XDG_CONFIG_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR DYNPG_SERVER DYNPG_TOKEN DYNPG_CA_FILE
cd "$HOME"
trap 'kill $daemon; wait $daemon; rm -r "$HOME"' EXIT
start_daemon
