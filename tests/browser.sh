#!/bin/sh
# The dashboard's main paths, in Chromium.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
# shellcheck source=tests/support/browser.sh
. "$DYNPG_SOURCE/tests/support/browser.sh"

run_in_browser "$DYNPG_SOURCE/tests/browser/dashboard.js"
