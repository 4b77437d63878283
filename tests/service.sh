#!/bin/sh
# The metrics and the unit, as Prometheus and systemd judge them.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
need curl jq promtool systemd-analyze
serve_new_home

promtool_accepts_the_metrics() {
    "$DYNPG" submit committal --algorithm dynpg --watch
    api /metrics >exposed
    promtool check metrics <exposed
    grep -x 'dynpg_jobs_stopped_total{state="succeeded"} 1' exposed
}

the_unit_is_valid_and_hardened() {
    sed "s|@bindir@|$(dirname "$DYNPG")|" "$DYNPG_SOURCE/systemd/dynpg.service.in" >dynpg.service
    systemd-analyze verify ./dynpg.service
    systemd-analyze security --offline=true --threshold=19 ./dynpg.service
}

run_tests promtool_accepts_the_metrics the_unit_is_valid_and_hardened
