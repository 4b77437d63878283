#!/bin/sh
# The Python client as pip installs it, against a real daemon.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
# shellcheck source=tests/support/python.sh
. "$DYNPG_SOURCE/tests/support/python.sh"
serve_new_home

"$python" -m pip --isolated install -q --no-index --no-deps --no-build-isolation --no-compile --root-user-action=ignore \
    --target site "$DYNPG_SOURCE/clients/python" >&2
PYTHONPATH=$HOME/site TEST_SERVER=http://$address "$python" "$DYNPG_SOURCE/tests/python/main.py"
