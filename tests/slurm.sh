#!/bin/sh
# Jobs on a real Slurm. A case steers its tasks through a hook that runs before dynpg does on the node.
# shellcheck disable=SC2016 # hooks are expanded on the node
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
# shellcheck source=tests/support/cluster.sh
. "$DYNPG_SOURCE/tests/support/cluster.sh"
need curl jq python3 munged sbatch scontrol slurmctld slurmd node chromium
[ -d "$DYNPG_SOURCE/node_modules" ] || skip '"npm ci"'

enter_new_home
trap 'set +e; stop_cluster; rm -r "$HOME"' EXIT
trap 'exit 1' INT TERM
start_cluster "$HOME/cluster" 64

# on_node HOOK: it has $task, $attempt and the case's folder $here, and can wait for the file $here/go.TASK.
on_node() {
    cat >node <<END
#!/bin/sh
here=$PWD task=\$SLURM_ARRAY_TASK_ID
echo \$\$ >>"\$here/starts.\$task"
attempt=\$(wc -l <"\$here/starts.\$task")
hold() { until [ -e "\$here/go.\$task" ]; do sleep 0.1; done; }
$1
exec "\$DYNPG" "\$@"
END
    chmod +x node
}

# instead_of COMMAND SCRIPT: for the daemons that start while ./bin has it.
instead_of() {
    mkdir -p bin
    printf '#!/bin/sh\nreal=%s\n%s\n' "$(command -v "$1")" "$2" >"bin/$1"
    chmod +x "bin/$1"
}

serve_locally() { start_daemon --data data --workers 1; }

serve() {
    [ ! -e node ] || set -- --slurm-program node "$@"
    usual_path=$PATH
    PATH=$PWD/bin:$PATH
    start_daemon --data data --workers 1 --slurm-folder 'shared folder' --slurm-poll 0.3 --slurm-tasks 2 "$@"
    PATH=$usual_path
}

crash() {
    kill -9 "$daemon"
    wait "$daemon" || daemon=
}

# The label "1" becomes a number on its way to the nodes, and the probabilities are rescaled.
mdp='{"name": "$(touch ~/touched)", "gamma": 0.9, "states": ["1", "`touch ~/touched`"], "transitions": [
    ["1", "stay", "1", 0.7003, 1, 0.5], ["1", "stay", "`touch ~/touched`", 0.3, 0], ["1", "; touch ~/touched", null, 1, 2],
    ["`touch ~/touched`", "back", "1", 1, -1], ["`touch ~/touched`", "end", null, 1, 0.5]]}'
spec='{"mdp": 1, "algorithm": "dynpg", "gradient": "sampled", "seeds": 12, "first_seed": 5, "executor": "slurm",
    "stop": {"interactions": 2000}, "trace": {"watch": [["1", "; touch ~/touched"]]}, "name": "\"; touch ~/touched"}'

# submit [JQ FILTER ON THE SPEC]: as an experiment of one job.
submit() {
    answers /mdps '.total > 0' || api /mdps -d "$mdp"
    api /experiments -d "$(echo "$spec" | jq "{jobs: [${1:-.}]}")" | jq -e .id
}

# ends_as JOB STATE [WORDS OF ITS ERROR]
ends_as() { answers "/jobs/$1?wait=120" ".state == \"$2\" and (.error // \"\" | contains(\"${3:-}\"))"; }

# waits_for JOB WORDS
waits_for() { answers "/jobs/$1" ".state == \"queued\" and (.waiting_for // \"\" | contains(\"$2\"))"; }

# has_lines FILE COUNT: or more.
has_lines() { [ "$(wc -l <"$1")" -ge "$2" ]; }

# has_started TASK TIMES
has_started() { [ "$(wc -l <"starts.$1")" = "$2" ]; }

# tasks STATES [FORMAT]: of this case's daemon.
tasks() { squeue --noheader --array --states "$1" --format "%j ${2:-}" | grep "$(cat data/slurm.key)" || true; }
has_tasks() { [ "$(tasks "$1" | wc -l)" = "$2" ]; }

# has_files PATTERN COUNT: in the shared folder.
has_files() { [ "$(find 'shared folder' -mindepth 1 -name "$1" | wc -l)" = "$2" ]; }
is_cleaned_up() { has_files '*' 0 && has_tasks PENDING,RUNNING 0; }
has_logged() { [ "$(cat log.* | grep -c "$1")" = "${2:-1}" ]; }
has_ended() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

agrees_with_a_local_run() {
    eventually is_cleaned_up
    stop_daemon
    serve_locally
    agrees_with_a_rerun 1
}

a_job_survives_a_killed_task_and_restarts() {
    on_node '[ "$task" = 0 ] || hold'
    serve --slurm-tasks 4
    submit
    eventually answers /jobs/1 '.state == "running" and .progress.finished_seeds == 3'
    answers /jobs/1/summary '.seeds == 3'
    eventually has_started 1 1
    kill -9 "$(cat starts.1)"
    eventually has_started 1 2
    crash
    touch go.2
    eventually has_files 2.npz 1
    serve --slurm-tasks 4
    eventually answers /jobs/1 '.progress.finished_seeds == 6'
    stop_daemon
    serve --slurm-tasks 4
    touch go.1 go.3
    ends_as 1 succeeded
    [ "$(cat starts.* | wc -l)" = 5 ]
    agrees_with_a_local_run
    [ ! -e "$HOME/touched" ]
}

a_crash_within_sbatch_submits_nothing_twice() {
    on_node hold
    instead_of sbatch '"$real" "$@" && touch submitted && exec sleep 600'
    serve
    submit
    eventually test -e submitted
    crash
    rm -r bin
    serve
    touch go.0 go.1
    ends_as 1 succeeded
    has_logged 'submitted tasks' 0
    eventually is_cleaned_up
}

a_hanging_or_failing_squeue_holds_up_nothing_else() {
    instead_of squeue 'sleep 600 & echo $! >hanging; wait'
    serve
    submit
    eventually test -s hanging
    submit '.executor = "local"'
    ends_as 2 succeeded
    stop_daemon
    eventually has_ended "$(cat hanging)"
    rm -r bin
    instead_of squeue '[ -e mended ] || { echo no controller >&2; exit 1; }; exec "$real" "$@"'
    serve --slurm-attempts 1
    eventually has_logged 'jobs wait for Slurm: squeue failed: no controller'
    eventually waits_for 1 'until Slurm answers: squeue failed: no controller'
    touch mended
    ends_as 1 succeeded
}

cancel_and_delete_reach_scancel_with_the_operators_limits() {
    serve --slurm-tasks 1 --slurm-partition other --slurm-account physics --slurm-time 1:30:00 --slurm-memory 700M \
        --slurm-cpus 2 --slurm-options '--comment "two words"'
    submit '.stop = {"seconds": 600} | .seeds = 1'
    eventually has_tasks RUNNING 1
    tasks RUNNING '%P %a %l %m %C %k' | grep ' other physics 1:30:00 700M 2 two words$'
    api /jobs/1/cancel -X POST
    ends_as 1 cancelled
    eventually is_cleaned_up
    has_tasks CANCELLED 1
    submit '.stop = {"seconds": 600} | .seeds = 1'
    eventually has_tasks RUNNING 1
    api /jobs/2 -X DELETE
    eventually is_cleaned_up
    has_tasks CANCELLED 2
}

a_paused_job_keeps_its_shards_and_frees_its_place() {
    on_node '[ "$task" = 0 ] || hold'
    serve --slurm-jobs 1
    submit
    submit '.seeds = 1'
    eventually answers /jobs/1 '.progress.finished_seeds == 6'
    eventually has_started 1 1
    answers /jobs/2 '.state == "queued"'
    api /jobs/1/pause -X POST
    eventually has_ended "$(cat starts.1)"
    ends_as 2 succeeded
    touch go.1
    api /jobs/1/resume -X POST
    ends_as 1 succeeded
    has_logged 'job 1: submitted tasks 1 of'
    agrees_with_a_local_run
}

an_extended_job_equals_a_new_one() {
    serve
    submit
    ends_as 1 succeeded
    api /jobs/1/extend -d '{"seeds": 30}'
    ends_as 1 succeeded
    api /jobs/1/extend -d '{"stop": {"interactions": 5000}}'
    ends_as 1 succeeded
    answers /jobs/1/runs '.total == 30 and all(.runs[]; .interactions >= 5000)'
    agrees_with_a_local_run
}

weights_sequences_and_missing_values_come_back() {
    serve
    api /mdps -d '{"gamma": 1, "states": 1, "transitions": [[0, "pace", 0, 1, -1], [0, "leave", null, 1, -2]]}'
    api /mdps -d '{"generator": "mountain_car", "params": {"bins": 9}}'
    api /experiments -d "$(jq -n '{mdp: 1, executor: "slurm"} as $job
        | ($job + {algorithm: "pg", gradient: "sampled", seeds: 2, stop: {steps: 9}}) as $pg
        | {jobs: [$pg + {features: "one_hot"}, $pg + {horizon: 3},
                  $job + {algorithm: "value_iteration", stop: {epochs: 1}},
                  $pg + {mdp: 2, algorithm: "ppo", network: {hidden: [9]}, batch: 64}]}')"
    answers '/experiments/1?wait=120' '.state == "succeeded"'
    answers '/jobs/1/weights?seed=1' '.weights | length == 2'
    answers '/jobs/2/policy?seed=1' '.sequence | length == 3'
    answers /jobs/3 '.gap == null and .without_value == 1'
    answers '/jobs/4/weights?seed=1' '.layers[0].weights | length == 2'
    agrees_with_a_local_run
}

wrong_shards_are_refused_and_made_again() {
    cat >spoil.py <<'END'
import re, sys, zipfile
task, source, target = int(sys.argv[1]), sys.argv[2], sys.argv[3]
whole = open(source, "rb").read()
edits = [(rb'"numerics":\d', b'"numerics":0'), (rb'"architecture":".', b'"architecture":"?'),
         (rb'"epsilon":0', b'"epsilon":1'), (rb'"fingerprint":".', b'"fingerprint":"?')]
with zipfile.ZipFile(source) as old:
    if task < len(edits):
        with zipfile.ZipFile(target, "w") as new:
            for name in old.namelist():
                new.writestr(name, re.sub(*edits[task], old.read(name)))
    else:
        flipped = bytearray(whole)
        flipped[whole.rindex(old.read("traces.npy")[-64:]) + 56] ^= 1
        open(target, "wb").write(whole[: len(whole) // 2] if task == 4 else flipped)
END
    on_node 'if [ "$attempt" = 1 ]; then
        "$DYNPG" "$@" --output "good.$task" && python3 "$here/spoil.py" "$task" "good.$task" "bad.$task"
        exec mv "bad.$task" "$task.npz"
    fi'
    serve --slurm-tasks 6
    submit
    ends_as 1 succeeded
    has_logged 'shard 0 was refused: it is from numerics version'
    has_logged 'shard 1 was refused: it is from the architecture ?'
    has_logged 'shard 2 was refused: it is of another spec'
    has_logged 'shard 3 was refused: it is of another MDP'
    has_logged 'shard 4 was refused: the zip is damaged or cut short'
    has_logged 'shard 5 was refused: traces: the array is damaged'
    agrees_with_a_local_run
}

attempts_are_bounded_across_a_restart() {
    on_node '[ "$attempt" = 1 ] || hold; echo "the node is on fire" >&2; exit 3'
    export SBATCH_WAIT=1 SBATCH_ERROR=/dev/null
    serve --slurm-attempts 2
    submit '.seeds = 1'
    eventually has_logged 'submitted tasks' 2
    stop_daemon
    serve --slurm-attempts 2
    touch go.0
    ends_as 1 failed 'after attempt 2: its task ended as FAILED without a result: the node is on fire'
    has_started 0 2
    eventually is_cleaned_up
}

a_run_that_diverges_fails_its_job_at_once() {
    serve
    api /mdps -d '{"gamma": 0.9, "states": 1, "transitions": [[0, "a", 0, 1, 1e90], [0, "b", 0, 1, -1e90]]}'
    submit 'del(.trace) | .algorithm = "pg" | .schedule = {"kind": "constant", "step_size": 1e300}'
    ends_as 1 failed diverged
    has_logged 'submitted tasks'
    eventually is_cleaned_up
}

a_job_that_sbatch_refuses_is_paused_and_can_go_on_locally() {
    serve --slurm-partition absent
    submit
    eventually answers /jobs/1 '.state == "paused" and (.error | contains("invalid partition"))'
    eventually is_cleaned_up
    stop_daemon
    serve_locally
    api /jobs/1/resume -X POST
    eventually answers /jobs/1 '.state == "paused" and (.error | contains("Slurm is no longer configured"))'
    api /jobs/1/extend -d '{}'
    api /jobs/1/resume -X POST
    ends_as 1 succeeded
}

# Limits on accounts need Slurm's database, so this sbatch keeps one itself: of 3 tasks.
a_sweep_goes_through_a_limit_on_submitted_tasks() {
    on_node hold
    instead_of sbatch 'offered=$(echo "$*" | sed "s/.*--array \([^ ]*\).*/\1/" | tr , "\n" |
            awk -F- "{ n += \$NF - \$1 + 1 } END { print n }")
        if [ $((offered + $(squeue --noheader --array --format %j | grep -c "$(cat data/slurm.key)"))) -gt 3 ]; then
            echo "$offered" >>refused
            echo "sbatch: error: AssocMaxSubmitJobLimit" >&2
            echo "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy" >&2
            exit 1
        fi
        exec "$real" "$@"'
    instead_of scancel 'echo "$*" >>cancelled; exec "$real" "$@"'
    serve --slurm-tasks 4 --slurm-attempts 1
    submit '., .first_seed = 100'
    eventually has_lines refused 5
    eventually answers /jobs/1 '.state == "running"'
    waits_for 2 AssocMaxSubmitJobLimit
    has_tasks PENDING,RUNNING 3
    [ ! -e cancelled ]
    touch go.0 go.1 go.2 go.3
    ends_as 1 succeeded
    ends_as 2 succeeded
    [ "$(cat starts.* | wc -l)" = 8 ]
    agrees_with_a_local_run
}

sbatch_is_called_ever_less_while_the_controller_is_away() {
    instead_of squeue 'echo >>polls; exec "$real" "$@"'
    instead_of sbatch '[ ! -e mended ] || exec "$real" "$@"
        wc -l <polls >>refused
        echo "sbatch: error: Batch job submission failed: Unable to contact slurm controller (connect failure)" >&2
        exit 1'
    serve --slurm-attempts 1
    submit '.seeds = 1'
    eventually has_lines refused 4
    [ "$(head -n 4 refused | xargs)" = '1 2 4 8' ]
    waits_for 1 'Unable to contact slurm controller'
    touch mended
    ends_as 1 succeeded
}

a_lasting_refusal_lets_the_running_tasks_finish() {
    on_node '[ "$task" = 1 ] || exit 1; hold'
    instead_of sbatch '[ -e submitted ] || { touch submitted; exec "$real" "$@"; }
        echo >>refused
        exec "$real" --partition absent "$@"'
    serve --slurm-attempts 2
    submit
    eventually has_lines refused 4
    has_logged 'shard 0 is lost'
    touch go.1
    eventually answers /jobs/1 '.state == "paused" and (.error | contains("invalid partition"))'
    answers /jobs/1 '.progress.finished_seeds == 6'
}

# With these commands the real cluster is "far", and the local one has no tasks.
pretend_two_clusters() {
    for command in sbatch squeue scancel; do
        instead_of $command 'cluster=${SITE_DEFAULT:-}
            [ "${0##*/}" = sbatch ] && cluster=${SBATCH_CLUSTERS:-$cluster} || cluster=
            for word; do
                shift
                case ${option:-}:$word in
                :-M | :--clusters) option=$word ;;
                :--clusters=*) cluster=${word#*=} ;;
                :-M*) cluster=${word#-M} ;;
                :*) set -- "$@" "$word" ;;
                *) cluster=$word option= ;;
                esac
            done
            unset SBATCH_CLUSTERS
            case ${0##*/}:$cluster in
            sbatch:*far) id=$("$real" "$@") && echo "$id;far" ;;
            squeue:*far) echo "CLUSTER: far" && "$real" "$@" ;;
            scancel:*far) "$real" "$@" ;;
            esac'
    done
}

# is_followed_and_cancelled JOB [OPTION...]
is_followed_and_cancelled() {
    job=$1
    shift
    serve --slurm-attempts 1 "$@"
    submit '.seeds = 1'
    eventually has_started 0 "$job"
    eventually answers "/jobs/$job" '.state == "running"'
    api "/jobs/$job/cancel" -X POST
    eventually is_cleaned_up
    stop_daemon
}

tasks_on_another_cluster_are_followed_and_cancelled() {
    on_node hold
    pretend_two_clusters
    export SBATCH_CLUSTERS=far
    is_followed_and_cancelled 1
    export SBATCH_CLUSTERS=elsewhere
    is_followed_and_cancelled 2 --slurm-options=--clusters=near,far
    is_followed_and_cancelled 3 --slurm-options='-M far'
    is_followed_and_cancelled 4 --slurm-options='--clusters near -Mfar'
    has_logged 'submitted tasks' 4
}

tasks_that_stray_to_another_cluster_are_taken_back() {
    on_node hold
    pretend_two_clusters
    export SITE_DEFAULT=far
    serve
    submit
    eventually answers /jobs/1 '.state == "paused" and (.error | contains("cluster far; name it with --clusters"))'
    eventually is_cleaned_up
}

a_task_out_of_time_says_so() {
    on_node 'exec nice -n 19 "$DYNPG" "$@"'
    serve --slurm-attempts 1 --slurm-time 60
    submit '.stop = {"seconds": 600} | .seeds = 1'
    eventually has_tasks RUNNING 1
    scontrol update "JobId=$(tasks RUNNING %A | cut -d ' ' -f 2)" EndTime=now+2
    ends_as 1 failed 'its task ended as TIMEOUT (raise slurm-time'
    ends_as 1 failed 'DUE TO TIME LIMIT'
}

# The file "edit" changes what squeue says of a task that has failed.
other_ends_are_named_even_once_slurm_has_forgotten_them() {
    on_node 'cat "$here/last words" >&2; exit 1'
    instead_of squeue 'listing=$("$real" "$@") && echo "$listing" | sed -f edit'
    serve --slurm-attempts 1
    job=0
    while IFS='|' read -r edit words verdict; do
        echo "$edit" >edit
        echo "$words" >'last words'
        submit '.seeds = 1'
        ends_as $((job += 1)) failed "its task ended as $verdict without a result: $words"
    done <<'END'
s/FAILED/OUT_OF_MEMORY/|Killed|OUT_OF_MEMORY (raise slurm-memory)
s/FAILED/NODE_FAIL/|half a line|NODE_FAIL
/FAILED/d|*** JOB 7 ON n1 CANCELLED DUE TO TIME LIMIT ***|TIMEOUT (raise slurm-time, or slurm-tasks for smaller shards)
END
}

a_job_is_queued_while_its_tasks_are_pending() {
    on_node hold
    serve --slurm-options=--hold
    submit '.seeds = 1'
    eventually waits_for 1 'PENDING, for the reason JobHeldUser'
    scontrol release "$(tasks PENDING %F | cut -d ' ' -f 2)"
    eventually answers /jobs/1 '.state == "running" and .waiting_for == null'
    touch go.0
    ends_as 1 succeeded
}

a_job_whose_tasks_can_never_start_is_paused() {
    serve --slurm-partition short --slurm-time 11
    submit
    eventually answers /jobs/1 '.state == "paused" and (.error | contains("PENDING, for the reason PartitionTimeLimit"))'
    eventually is_cleaned_up
    stop_daemon
    serve --slurm-partition short --slurm-time 10
    api /jobs/1/resume -X POST
    ends_as 1 succeeded
}

jobs_come_and_go_without_further_calls_of_squeue() {
    on_node '[ "$task" = 0 ] || hold'
    instead_of squeue 'echo >>polls; exec "$real" "$@"'
    serve --slurm-poll 3600
    for job in 1 2 3; do
        submit '.seeds = 1'
        ends_as $job succeeded
    done
    submit
    eventually has_started 1 1
    api /jobs/4/cancel -X POST
    eventually has_tasks PENDING,RUNNING 0
    [ "$(wc -l <polls)" = 1 ]
}

a_server_without_slurm_refuses_its_jobs_but_imports_them() {
    serve
    answers /server .slurm
    submit 'del(.gradient, .seeds, .first_seed, .stop)'
    ends_as 1 succeeded
    api /experiments/1/bundle -o bundle.npz
    stop_daemon
    rm -r data
    serve_locally
    answers /server '.slurm == false'
    api /experiments/import --data-binary @bundle.npz
    answers /jobs/1 '.state == "succeeded" and .spec.executor == "slurm"'
    agrees_with_a_rerun 1
    exits 22 422 api /jobs -d "$spec"
    grep 'executor: Slurm is not configured' out
    PATH=/nowhere "$DYNPG" serve --data other --listen 127.0.0.1:0 --slurm-folder shared 2>&1 | grep 'sbatch is not on'
}

the_dashboards_form_sends_a_job_to_the_cluster() {
    on_node ''
    serve
    node "$DYNPG_SOURCE/tests/browser/deployed/slurm.js" "http://$address/" "$(cat data/admin.token)"
    answers /jobs/1 '.state == "succeeded" and .spec.executor == "slurm" and .spec.seeds == 4'
    has_started 0 1
    has_started 1 1
}

run_side_by_side the_dashboards_form_sends_a_job_to_the_cluster \
    a_job_survives_a_killed_task_and_restarts a_crash_within_sbatch_submits_nothing_twice \
    a_hanging_or_failing_squeue_holds_up_nothing_else cancel_and_delete_reach_scancel_with_the_operators_limits \
    a_paused_job_keeps_its_shards_and_frees_its_place an_extended_job_equals_a_new_one \
    weights_sequences_and_missing_values_come_back \
    wrong_shards_are_refused_and_made_again attempts_are_bounded_across_a_restart \
    a_run_that_diverges_fails_its_job_at_once a_job_that_sbatch_refuses_is_paused_and_can_go_on_locally \
    a_sweep_goes_through_a_limit_on_submitted_tasks sbatch_is_called_ever_less_while_the_controller_is_away \
    a_lasting_refusal_lets_the_running_tasks_finish tasks_on_another_cluster_are_followed_and_cancelled \
    tasks_that_stray_to_another_cluster_are_taken_back a_task_out_of_time_says_so \
    other_ends_are_named_even_once_slurm_has_forgotten_them a_job_is_queued_while_its_tasks_are_pending \
    a_job_whose_tasks_can_never_start_is_paused jobs_come_and_go_without_further_calls_of_squeue \
    a_server_without_slurm_refuses_its_jobs_but_imports_them
