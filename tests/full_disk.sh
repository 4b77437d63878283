#!/bin/sh
# The daemon on a small file system of its own, which its users or another program fill up.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
need curl jq sqlite3 unshare
enter_namespaces
enter_new_home
trap 'umount ./*/disk; rm -r "$HOME"' EXIT
data=disk/data

serve() { start_daemon --data $data --workers 1 --user-disk 1T; }

# serve_disk MEBIBYTES
serve_disk() {
    mkdir disk
    mount -t tmpfs -o "size=$1m" small disk
    serve
}

# status ROUTE [CURL OPTION...]
status() { api "$@" -o answer -w '%{http_code}' 2>/dev/null || true; }
gets() { [ "$(shift && status "$@")" = "$1" ]; }
has_free() { [ "$(df -m --output=avail disk | tail -n 1)" -ge "$1" ]; }
database_is_below() { [ "$(du -m $data/dynpg.db | cut -f 1)" -lt "$1" ]; }
has_metric() { api /metrics | grep -x "$1"; }
take_the_rest() { if cat /dev/zero >>disk/other; then exit 1; fi; }

# model SEED: of 8 MB.
model() { echo "{\"generator\": \"garnet\", \"params\": {\"states\": 20000, \"actions\": 4, \"branches\": 4, \"seed\": $1}}"; }

# Leaves their ids in the file "models".
fill_with_models() {
    : >models
    while gets 201 /mdps -d "$(model "$(wc -l <models)")"; do jq .id answer >>models; done
    [ "$(jq .status answer)" = 507 ]
}

delete_models() { while read -r id; do api "/mdps/$id" -X DELETE; done <models; }

# Only the reserve of 8 MiB and a small database are left of 80.
space_comes_back() {
    eventually has_free 68
    eventually gets 201 /mdps -d "$(model 100)"
    "$DYNPG" check --data $data
}

deleting_models_gives_the_space_back_each_time() {
    serve_disk 80
    for _ in 1 2; do
        fill_with_models
        [ "$(wc -l <models)" -ge 6 ]
        delete_models
        space_comes_back
        api "/mdps/$(jq .id answer)" -X DELETE
        eventually has_free 68
    done
}

it_starts_and_deletes_without_a_free_byte() {
    serve_disk 80
    fill_with_models
    stop_daemon
    take_the_rest
    "$DYNPG" backup --data $data saved
    "$DYNPG" check --data saved | grep "$(wc -l <models) MDPs"
    serve
    take_the_rest
    kill -9 "$daemon"
    ends_with 137 "$daemon"
    take_the_rest
    "$DYNPG" check --data $data
    serve
    "$DYNPG" list mdps --data $data
    while read -r id; do
        take_the_rest
        api "/mdps/$id" -X DELETE
    done <models
    eventually gets 201 /mdps -d '{"generator": "committal"}'
    rm disk/other
    space_comes_back
}

# Another program takes whatever comes free.
results_wait() { take_the_rest && has_metric 'dynpg_disk_failing 1'; }

# Its checkpoints are stored in parts.
post_endless_job() {
    api /jobs -d '{"mdp": 1, "algorithm": "pg", "gradient": "sampled", "stop": {"interactions": 1e15}}'
    eventually answers /jobs/1/runs '.total == 1'
}

deleting_works_under_a_job_whose_results_wait() {
    serve_disk 80
    api /mdps -d "$(model 99)"
    post_endless_job
    fill_with_models
    eventually results_wait
    api /session -X POST
    delete_models
    eventually database_is_below 32
    eventually has_metric 'dynpg_disk_failing 0'
    eventually results_wait
    api /jobs/1 -X DELETE
    api /mdps/1 -X DELETE
    eventually gets 201 /mdps -d '{"generator": "committal"}'
    rm disk/other
    space_comes_back
}

# Behind a reader the log cannot be written again, so sweeping must leave the reserve to the deletions.
deleting_works_behind_a_long_reader() {
    serve_disk 80
    fill_with_models
    mkfifo commands
    sqlite3 -readonly $data/dynpg.db <commands >counted &
    reader=$!
    exec 3>commands
    echo 'BEGIN; SELECT count(*) FROM mdps;' >&3
    eventually test -s counted
    while read -r id; do
        take_the_rest
        api "/mdps/$id" -X DELETE
    done <models
    exec 3>&-
    wait $reader
    eventually gets 201 /mdps -d '{"generator": "committal"}'
    rm disk/other
    space_comes_back
}

# Its jobs' rows alone are more than the reserve.
a_large_experiment_is_deleted() {
    serve_disk 80
    api /mdps -d '{"generator": "committal"}'
    api /experiments -d '{"jobs": [{"mdp": 1, "algorithm": "dynpg"}]}'
    api '/experiments/1?wait=100'
    stop_daemon
    sqlite3 $data/dynpg.db "
        INSERT INTO jobs (owner, mdp, experiment, algorithm, state, priority, seeds, ended)
            SELECT owner, mdp, experiment, algorithm, 'cancelled', priority, seeds, ended FROM jobs, generate_series(1, 20000);
        INSERT INTO specs (job, seconds, run_bytes, study_bytes, disk_bytes, spec, layout)
            SELECT id, 0, 0, 0, 0, spec, layout FROM jobs, specs WHERE id > 1"
    serve
    take_the_rest
    api /experiments/1 -X DELETE
    answers /jobs '.total == 0'
    rm disk/other
    space_comes_back
}

# export_all FOLDER
export_all() {
    mkdir "$1"
    for route in /experiments/1/bundle /jobs/1/traces '/jobs/1/trace?format=csv' '/jobs/1/policy?format=csv' \
        '/mdps/2/definition?format=npz' '/mdps/2/definition?format=csv' '/mdps/2/definition?format=native'; do
        api "$route" --compressed -o "$1/$(echo "$route" | tr / -)"
    done
}

one_can_sign_in_cancel_and_export() {
    serve_disk 80
    api /mdps -d '{"generator": "committal"}'
    api /mdps -d '{"generator": "garnet", "params": {"states": 3000}}'
    api /experiments -d '{"jobs": [{"mdp": 1, "algorithm": "pg", "stop": {"steps": 30000}, "trace": {"every": 1},
                                    "schedule": {"kind": "constant", "step_size": 0.001}}]}'
    answers '/experiments/1?wait=100' '.state == "succeeded"'
    api /jobs -d '{"mdp": 1, "algorithm": "pg", "gradient": "sampled", "stop": {"interactions": 1e15}}'
    export_all before
    # The reserve must not wear away.
    for _ in $(seq 60); do
        take_the_rest
        api /session -X POST -c cookies
    done
    [ "$(du -ck $data/reserve $data/dynpg.db-wal | tail -n 1 | cut -f 1)" -ge 6144 ]
    curl -sSf -b cookies "http://$address/api/v1/jobs/1"
    take_the_rest
    [ "$(api /jobs/2/cancel -X POST | jq -r .state)" = cancelled ]
    take_the_rest
    export_all after
    diff -r before after
}

run_side_by_side deleting_models_gives_the_space_back_each_time it_starts_and_deletes_without_a_free_byte \
    deleting_works_under_a_job_whose_results_wait deleting_works_behind_a_long_reader \
    a_large_experiment_is_deleted one_can_sign_in_cancel_and_export
