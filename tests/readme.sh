#!/bin/sh
# Runs the README's walk-through as it is printed, against a daemon with the default folder on a port of its own.
if ! command -v curl >/dev/null || ! command -v jq >/dev/null; then
    echo '1..0 # SKIP needs curl and jq'
    exit
fi
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"

# shellcheck disable=SC2016 # the backticks are Markdown's
sed -n '/^## With curl/,/^## [^W]/p' "$DYNPG_SOURCE/README.md" | sed -n '/^```sh/,/^```$/p' | grep -v '^```' |
    sed "s/127.0.0.1:8642/$address/" >walk
sed -n 's/^# prints: //p' walk >expected
echo 1..1
if no_proxy='*' sh -e walk >printed && [ -s expected ] && diff expected printed >&2; then
    echo 'ok 1 the walk-through prints what the README says'
else
    echo 'not ok 1 the walk-through prints what the README says'
fi
