#!/bin/sh
# dynpg run, against a daemon that imports its bundles.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
need curl jq

enter_new_home
trap 'rm -r "$HOME"' EXIT
machine=$DYNPG_SOURCE/examples/mdps/machine.json

import() { api /experiments/import --data-binary "@$1" | jq -e .id; }

sample() { "$DYNPG" run "$machine" --algorithm dynpg --gradient sampled --stop-interactions 2000 "$@"; }

a_bundle_has_the_bits_of_a_server() {
    mkdir scratch
    TMPDIR=scratch "$DYNPG" run "$machine" --gamma 0.95 --algorithm dynpg,pg --gradient sampled --seeds 10 \
        --stop-interactions 2000 --name both >table 2>messages
    rmdir scratch
    # Neither bars nor a log: at most how the file was read, and warnings.
    [ "$(grep -cv '^Read as \|^dynpg: warning: \|^  [A-Z]' messages)" = 0 ]
    grep '^2  *pg  *plain  *adam  *-  *-  *[0-9]*/10 ' table
    grep '^All jobs: state = succeeded, V\* = ' table
    grep -x 'Wrote bundle.npz' table
    start_daemon --data data
    import bundle.npz
    sed -n '/^Median gap by interactions/,/^$/p' table >chart
    grep 'o job 2: algorithm pg' chart
    "$DYNPG" watch experiment 1 --data data | sed -n '/^Median gap/,/^$/p' | cmp - chart
    answers /experiments/1 '.name == "both" and (.jobs | length) == 2'
    agrees_with_a_rerun 1
}

shards_make_up_the_whole() {
    start_daemon --data data
    sample --seeds 10 --first-seed 3 --output whole.npz
    import whole.npz
    for part in 0 1 2; do
        sample --seeds 10 --first-seed 3 --shard $part/3 -f -o part.npz
        api "/jobs/$(import part.npz)/runs" | jq -c '.runs[] | del(.seconds)' >>parts
    done
    [ "$(wc -l <parts)" = 10 ]
    api /jobs/1/runs | jq -c '.runs[] | del(.seconds)' | cmp - parts
}

several_models_make_one_bundle() {
    "$DYNPG" run "$machine" chain:states=4,6 --method pg:stop.steps=1..2 --json >document
    jq -e '[.results[].differs["stop.steps"]] == [1, 2, 1, 2, 1, 2] and
           ([.results[].mdp] | unique | length) == 3' document
}

a_pipe_gives_json() {
    gzip <"$machine" | "$DYNPG" run - --algorithm dynpg --json >document
    [ "$(jq -c '[.file, .results[0].reached]' document)" = '["bundle.npz",1]' ]
}

remarks_and_warnings_are_printed() {
    echo '{"P": [[[1, 0], [0, 1]], [[0, 1], [1, 0]]], "R": [[1, 0], [0, 2]]}' >square.json
    exits 0 'R is square' "$DYNPG" run square.json --gamma 0.5 --algorithm pg
    exits 0 'warning: jobs 1-2: train_from' "$DYNPG" run frozen_lake --algorithm dynpg --train-from initial \
        --gamma 0.8,0.9 --force
    grep 'warning: .*The job has ended, but' err
    [ "$(grep -c warning err)" = 2 ]
    start_daemon --data data
    exits 0 'warning: jobs 1-2: train_from' "$DYNPG" import bundle.npz --data data
}

a_dry_run_writes_nothing() {
    sample --seeds 10 --shard 1/2 --dry-run --json >document
    [ "$(jq -c '.jobs[] | [.spec.first_seed, .spec.seeds]' document)" = '[5,5]' ]
    exits 0 'warning: job 1: train_from' "$DYNPG" run frozen_lake --algorithm dynpg --train-from initial --dry-run
    grep '^Forecast\|no limit' out
    [ "$(find . -type f | sort | xargs)" = './document ./err ./out' ]
}

is_at_work() { ls -d .dynpg-*; }

a_signal_keeps_the_results_so_far_and_a_rivals_bundle() {
    "$DYNPG" run "$machine" --algorithm pg --gradient sampled --stop-seconds 600 2>messages &
    running=$!
    eventually is_at_work
    eventually grep '^Forecast: about 10 min' messages
    echo rival >bundle.npz
    kill $running
    ends_with 143 $running
    grep -x 'dynpg: job 1 cancelled' messages
    grep "so this bundle is $(echo bundle.npz-*)" messages
    start_daemon --data data
    import bundle.npz-*
    answers /jobs/1 '.state == "cancelled"'
    grep -x rival bundle.npz
}

misuse_and_failure_differ() {
    exits 2 'name an MDP' "$DYNPG" run --algorithm dynpg
    exits 2 'Slurm is not configured' sample --executor slurm
    exits 2 'must be I/N' sample --shard 3/3
    exits 2 'more parts than' sample --seeds 2 --shard 0/3
    exits 2 'applies to one job' sample --seeds 2,3 --shard 0/2
    exits 2 'not a regular file' sample --output .
    exits 2 'not a regular file' sample --output -
    exits 1 'absent/bundle.npz: cannot write' sample --output absent/bundle.npz
    [ "$(find . -type f | sort | xargs)" = './err ./out' ]
    echo '{"gamma": 0.9, "states": 1, "transitions": [[0, "a", 0, 1, 1e90], [0, "b", 0, 1, -1e90]]}' >steep.json
    exits 1 'job 1 failed: .*diverged' "$DYNPG" run steep.json --algorithm pg --gradient sampled \
        --schedule-kind constant --schedule-step-size 1e300
    exits 1 'bundle.npz exists' sample
}

run_side_by_side a_bundle_has_the_bits_of_a_server shards_make_up_the_whole a_pipe_gives_json \
    a_signal_keeps_the_results_so_far_and_a_rivals_bundle misuse_and_failure_differ \
    several_models_make_one_bundle remarks_and_warnings_are_printed a_dry_run_writes_nothing
