#!/bin/sh
# The OpenAPI description, against a validator and real answers.
if ! command -v node >/dev/null || [ ! -d "$DYNPG_SOURCE/node_modules" ]; then
    echo '1..0 # SKIP needs node and "npm ci"'
    exit
fi
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"

node --test-reporter=tap "$DYNPG_SOURCE/tests/openapi.js" "http://$address" "$HOME/.local/state/dynpg/admin.token"
