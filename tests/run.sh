#!/bin/sh
# dynpg run, against a daemon that imports its bundles.
set -eu
# shellcheck source=tests/support/cases.sh
. "$DYNPG_SOURCE/tests/support/cases.sh"
need curl jq

enter_new_home
trap 'rm -r "$HOME"' EXIT
machine=$DYNPG_SOURCE/examples/mdps/machine.json

import() { api /experiments/import --data-binary "@$1" | jq -e .id; }

sample() { "$DYNPG" run "$machine" --algorithm dynpg --gradient sampled --stop-interactions 2000 "$@"; }

# exits_with STATUS WORDS COMMAND...
exits_with() {
    wanted=$1 words=$2 status=0
    shift 2
    "$@" 2>messages || status=$?
    [ $status = "$wanted" ]
    grep "^dynpg: .*$words" messages
}

a_bundle_has_the_bits_of_a_server() {
    mkdir scratch
    TMPDIR=scratch "$DYNPG" run "$machine" --gamma 0.95 --algorithm dynpg,pg --gradient sampled --seeds 10 \
        --stop-interactions 2000 --name both >table 2>messages
    rmdir scratch
    [ ! -s messages ]
    grep '^2  *pg  *succeeded' table
    start_daemon --data data
    import bundle.npz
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

a_pipe_gives_json() {
    gzip <"$machine" | "$DYNPG" run - --algorithm dynpg --json >document
    jq -e '.file == "bundle.npz" and .results[0].reached == 1' document
}

is_at_work() { ls -d .dynpg-*; }

a_signal_keeps_the_results_so_far_and_a_rivals_bundle() {
    "$DYNPG" run "$machine" --algorithm pg --gradient sampled --stop-seconds 600 2>messages &
    running=$!
    eventually is_at_work
    echo rival >bundle.npz
    kill $running
    status=0
    wait $running || status=$?
    [ $status = 143 ]
    grep -x 'dynpg: job 1 cancelled' messages
    start_daemon --data data
    import bundle.npz-*
    answers /jobs/1 '.state == "cancelled"'
    grep -x rival bundle.npz
}

misuse_and_failure_differ() {
    exits_with 2 'name one MDP' "$DYNPG" run --algorithm dynpg
    exits_with 2 'Slurm is not configured' sample --executor slurm
    exits_with 2 'must be I/N' sample --shard 3/3
    exits_with 2 'more parts than' sample --seeds 2 --shard 0/3
    exits_with 2 'applies to one job' sample --seeds 2,3 --shard 0/2
    exits_with 2 'not a regular file' sample --output .
    exits_with 1 'absent/bundle.npz: cannot write' sample --output absent/bundle.npz
    [ "$(ls -A)" = messages ]
    echo '{"gamma": 0.9, "states": 1, "transitions": [[0, "a", 0, 1, 1e90], [0, "b", 0, 1, -1e90]]}' >steep.json
    exits_with 1 'job 1 failed: .*diverged' "$DYNPG" run steep.json --algorithm pg --gradient sampled \
        --schedule-kind constant --schedule-step-size 1e300
    exits_with 1 'bundle.npz exists' sample
}

run_cases a_bundle_has_the_bits_of_a_server shards_make_up_the_whole a_pipe_gives_json \
    a_signal_keeps_the_results_so_far_and_a_rivals_bundle misuse_and_failure_differ
