#!/bin/sh
# The Python client as pip installs it, against a real daemon.
# shellcheck source=tests/support/python.sh
. "$DYNPG_SOURCE/tests/support/python.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"

"$python" -m pip --isolated install -q --no-index --no-deps --no-build-isolation --no-compile --root-user-action=ignore \
    --target site "$DYNPG_SOURCE/clients/python" >&2
PYTHONPATH=$HOME/site TEST_SERVER=http://$address "$python" "$DYNPG_SOURCE/tests/python/main.py"
