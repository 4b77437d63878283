#!/bin/sh
# The OpenAPI description, against a validator and real answers.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
need node
[ -d "$DYNPG_SOURCE/node_modules" ] || skip '"npm ci"'
serve_new_home

node --test-reporter=tap "$DYNPG_SOURCE/tests/openapi.js" "http://$address" "$data/admin.token"
