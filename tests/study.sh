#!/bin/sh
# A rehearsal of the study.
if ! command -v python3 >/dev/null; then
    echo '1..0 # SKIP needs python3'
    exit
fi
python=$(python3 -c 'import sys; print(sys.executable)')
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"

echo 1..1
no_proxy='*' DYNPG_SERVER=http://$address "$python" "$DYNPG_SOURCE/examples/study/run.py" --small results.json >&2
grep -q '"dynac 1000"' results.json || printf 'not '
echo 'ok 1 every part of the study is accepted and succeeds'
