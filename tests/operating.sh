#!/bin/sh
# The commands that look after a data folder, and stored databases.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
need curl jq sqlite3
serve_new_home

# serving FOLDER COMMAND...: runs the command against a second daemon.
serving() (
    data=$1
    shift
    start_daemon --data "$data"
    trap stop_daemon EXIT
    "$@"
)

results() { for part in runs policy trace; do api "/jobs/1/$part"; done; }

a_backup_of_a_busy_server_restores() {
    api /mdps -d '{"generator": "committal"}'
    api /jobs -d '{"mdp": 1, "algorithm": "dynpg"}'
    api /jobs -d '{"mdp": 1, "algorithm": "pg", "gradient": "sampled", "batch": 1, "stop": {"interactions": 1e15}}'
    api '/jobs/1?wait=100'
    "$DYNPG" backup copy
    api /jobs/2/cancel -X POST
    "$DYNPG" check --data copy | grep 'is sound'
    results >original
    serving copy results >restored
    cmp original restored
    [ "$(serving copy api /jobs/2 | jq .ended)" = null ]
}

# is_refused FOLDER WORDS
is_refused() {
    cp "$1/dynpg.db" before
    if "$DYNPG" check --data "$1"; then exit 1; fi
    timeout 60 "$DYNPG" serve --data "$1" --listen 127.0.0.1:0 2>&1 | grep "$2"
    cmp before "$1/dynpg.db"
}

a_newer_database_is_refused_untouched() {
    "$DYNPG" backup newer
    sqlite3 newer/dynpg.db 'PRAGMA user_version = 999'
    is_refused newer 'newer release'
}

a_damaged_database_is_refused_untouched() {
    "$DYNPG" backup damaged
    yes | dd of=damaged/dynpg.db bs=8192 seek=3 count=6 iflag=fullblock conv=notrunc
    is_refused damaged 'damaged\|malformed'
}

check_finds_a_missing_part() {
    "$DYNPG" backup gutted
    sqlite3 gutted/dynpg.db 'DELETE FROM blob_parts WHERE id = (SELECT min(id) FROM blob_parts)'
    if "$DYNPG" check --data gutted; then exit 1; fi
}

result_of() { api "/jobs/$1/policy" | jq -c .probabilities && api "/jobs/$1/trace" | jq -c .gap; }

# Job 1 has ended, and job 2 was paused on its way to the same spec's end. Their method has other numerics today, so
# job 2 starts again, and ends as a new job does.
stored_jobs_are_whole() {
    [ "$(api /jobs/1/runs | jq '.runs[0].interactions >= 3e7')" = true ]
    api /jobs/2/resume -X POST
    if [ "$format" -eq 1 ]; then
        new=$(api /jobs -d "$(api /jobs/1 | jq -c .spec)" | jq .id)
        answers "/jobs/$new?wait=250" '.state == "succeeded"'
        result_of 1 >stored
        result_of "$new" >today
    fi
    answers '/jobs/2?wait=250' '.state == "succeeded" and .numerics == 2'
    answers /jobs/1 '.numerics == 1'
    answers /jobs/1/trace '(.gap | length) > 5 and .gap[-1] < .gap[0] / 10'
    result_of 1 | cmp stored -
    result_of 2 | cmp today -
    [ "$(api /experiments/1 | jq -r .name)" = stored ]
    # From format 3 on, a run may have no value, weights, or a sequence without epochs.
    [ "$format" -ge 3 ] || return 0
    answers /jobs/3 '.gap == null and .without_value == 1'
    answers /jobs/4/weights '.weights | length == 2'
    answers /jobs/5/policy '.sequence | length == 3'
    # From format 4 on, a job may be external. A point that it has is recognised, and it takes more.
    [ "$format" -ge 4 ] || return 0
    api '/jobs/6/points?last=true' -d '{"steps": [1, 2], "probabilities": [[[0, 1]], [[0.5, 0.5]]]}'
    answers /jobs/6/trace '.gap == [1, 0, 1]'
    answers '/jobs?text=stored&algorithm=external' '[.jobs[].id] == [6]'
    # From format 5 on, an experiment may confirm another's winners.
    [ "$format" -ge 5 ] || return 0
    answers /experiments/3/ranking '.confirmed and .by == "name" and .groups[0].group == "Tuned"'
}

each_stored_format_opens() {
    for migration in "$DYNPG_SOURCE"/schema/*.sql; do
        format=$(basename "$migration" | cut -d- -f1)
        mkdir "$format"
        sqlite3 "$format/dynpg.db" <"$DYNPG_SOURCE/tests/stored/$format.sql"
        serving "$format" stored_jobs_are_whole
        "$DYNPG" check --data "$format"
    done
}

run_tests a_backup_of_a_busy_server_restores a_newer_database_is_refused_untouched \
    a_damaged_database_is_refused_untouched check_finds_a_missing_part each_stored_format_opens
