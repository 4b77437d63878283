#!/bin/sh
# A rehearsal of the study.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
# shellcheck source=tests/support/python.sh
. "$DYNPG_SOURCE/tests/support/python.sh"
serve_new_home

every_part_of_the_study_succeeds() {
    PYTHONPATH=$DYNPG_SOURCE/clients/python "$python" "$DYNPG_SOURCE/examples/study/run.py" --small figures >tables
    grep -q '^| Q-learning | [0-9]' tables
    grep -q '^| DynAC | [0-9]* MB' tables
    grep -q '^| cart_pole | TRPO ([0-9.*]*) | ' tables
    # Each figure that the page shows is drawn.
    [ "$(ls figures)" = "$(ls "$DYNPG_SOURCE/docs/study")" ]
}

run_tests every_part_of_the_study_succeeds
