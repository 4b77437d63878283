#!/bin/sh
# The dashboard in Chromium.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
need node chromium
[ -d "$DYNPG_SOURCE/node_modules" ] || skip '"npm ci"'
enter_new_home
trap 'rm -rf "$HOME"' EXIT
node --test-reporter=tap "$DYNPG_SOURCE/tests/browser/dashboard.js"
