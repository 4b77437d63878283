# shellcheck shell=sh
# Sets $python to the interpreter that ./setup provides, or skips the test.
python=$DYNPG_SOURCE/.python-env/bin/python
if [ ! -x "$python" ]; then
    echo '1..0 # SKIP needs the Python environment that "./setup test" makes'
    exit
fi
export PYTHONDONTWRITEBYTECODE=1
unset DYNPG_SERVER DYNPG_TOKEN DYNPG_CA_FILE XDG_CONFIG_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR
