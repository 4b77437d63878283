#!/bin/sh
# The dashboard's main path in Firefox. tests/browser_details.sh takes it in Chromium.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
command -v firefox >/dev/null || need firefox-esr
# shellcheck source=tests/support/browser.sh
. "$DYNPG_SOURCE/tests/support/browser.sh"

export DYNPG_BROWSER=firefox
run_in_browser "$DYNPG_SOURCE/tests/browser/main-path.js"
