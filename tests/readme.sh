#!/bin/sh
# Runs the README's walk-through as it is printed, against a daemon with the default folder on a port of its own.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
need curl jq
serve_new_home

# shellcheck disable=SC2016 # the backticks are Markdown's
sed -n '/^## With curl/,/^## [^W]/p' "$DYNPG_SOURCE/README.md" | sed -n '/^```sh/,/^```$/p' | grep -v '^```' |
    sed "s/127.0.0.1:8642/$address/" >walk
sed -n 's/^# prints: //p' walk >expected

the_walk_through_prints_what_the_readme_says() {
    [ -s expected ]
    sh -e walk >printed
    diff expected printed
}

run_tests the_walk_through_prints_what_the_readme_says
