#!/bin/sh
# The tutorial and the other pages' console blocks, run as they are printed. Each page has a new daemon.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
need curl jq
PATH=$(dirname "$DYNPG"):$PATH

# Writes a page's commands to "script", and to "expected" with their output. A block that opens as ```csv NAME is
# saved under that name.
# shellcheck disable=SC2016 # awk's fields, and Markdown's backticks
extract='
    /^```/ { is_console = $0 == "```console"; file = $2; next }
    file { print >file }
    !is_console { next }
    /^\$ / { print "echo command " ++count >"script"; print "command " count >"expected" }
    sub(/^\$ /, "") || continues { print >"script"; continues = /[\\|]$/; next }
    /./ { print >"expected" }'

# A page may leave out lines of the output, but those that it shows must come in its order.
prints_what_it_shows() {
    serve_new_home
    ln -s "$DYNPG_SOURCE/examples" examples
    sed "s/127.0.0.1:8642/$address/g" "$1" | awk "$extract"
    sh -e script >printed 2>&1 || { cat printed && exit 1; }
    sed -E 's/=[0-9a-f]{64}$/=SECRET/' printed | diff --minimal expected - >differences || [ $? = 1 ]
    if grep -q '^<' differences; then cat differences && exit 1; fi
}

cd "$DYNPG_SOURCE"
# shellcheck disable=SC2046 # one word per page
set -- $(grep -lx '```console' README.md docs/*.md | grep -vx docs/tutorial.md) docs/tutorial.md
echo "1..$#"
set +e
for page; do
    # Not in a condition, where the shell would ignore failures.
    (
        set -e
        prints_what_it_shows "$DYNPG_SOURCE/$page"
    ) >&2
    verdict $? "$page"
done
