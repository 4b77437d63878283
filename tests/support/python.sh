# shellcheck shell=sh
# Sets $python to the interpreter that ./setup provides, or skips the test. After tap.sh.
python=$DYNPG_SOURCE/.python-env/bin/python
[ -x "$python" ] || skip 'the Python environment that "./setup test all" makes'
export PYTHONDONTWRITEBYTECODE=1
