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
# The files that hold tests are those that import node:test. Each has its own daemon and browser.
grep -lZ "from 'node:test'" "$DYNPG_SOURCE"/tests/browser/*.js |
    xargs -0 node --test --test-concurrency=1 --test-reporter=tap
