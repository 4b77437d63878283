#!/bin/sh
# The dashboard's tests that tests/browser.sh leaves out.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
# shellcheck source=tests/support/browser.sh
. "$DYNPG_SOURCE/tests/support/browser.sh"

# The files that hold tests are those that import node:test.
for file in "$DYNPG_SOURCE"/tests/browser/*.js; do
    if [ "${file##*/}" != dashboard.js ] && grep -q "from 'node:test'" "$file"; then set -- "$@" "$file"; fi
done
run_in_browser "$@"
