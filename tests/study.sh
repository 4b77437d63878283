#!/bin/sh
# A rehearsal of the study.
# shellcheck source=tests/support/python.sh
. "$DYNPG_SOURCE/tests/support/python.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"

echo 1..1
PYTHONPATH=$DYNPG_SOURCE/clients/python "$python" "$DYNPG_SOURCE/examples/study/run.py" --small results.json >&2
grep -q '"dynac 1000"' results.json || printf 'not '
echo 'ok 1 every part of the study is accepted and succeeds'
