# shellcheck shell=sh
# Prepares for the tests in tests/browser, or skips them. After tap.sh and daemon.sh.
need node chromium
[ -d "$DYNPG_SOURCE/node_modules" ] || skip '"npm ci"'
enter_new_home
trap 'rm -rf "$HOME"' EXIT

# run_in_browser FILE...: each has its own daemon and browser.
run_in_browser() { node --test --test-concurrency=1 --test-reporter=tap "$@"; }
