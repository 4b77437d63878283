#!/bin/sh
# The client commands against a real daemon, with the manual page and the completion. tests/proxy.sh has their TLS.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
need bash curl groff jq script zsh
serve_new_home
build=$(dirname "$DYNPG")
PATH=$build:$PATH
mdps=$DYNPG_SOURCE/examples/mdps
admin=$(cat "$data/admin.token")

# prints FILTER ARGUMENT...: the filter must hold for the command's JSON.
prints() {
    filter=$1
    shift
    dynpg "$@" --json >out
    [ -s out ]
    jq -e "$filter" out
}
id_of() { prints .id "$@"; }
lacks() { [ "$(grep -c "$@")" = 0 ]; }
appears() { eventually grep -qs "$@"; }
submit_endless() {
    id_of submit committal --algorithm pg --gradient sampled --schedule-kind constant --schedule-step-size 0.001 \
        --stop-interactions 1e15 "$@"
}
# Sets $daemon and $address to a second daemon's, which stops with the test.
start_other() {
    start_daemon --workers 1 --data "$1"
    trap stop_daemon EXIT
}

a_sweep_ends_with_a_table_and_a_link() {
    dynpg submit "$mdps/machine-gymnasium.json" --gamma 0.95 --algorithm dynpg,pg --gradient sampled --seeds 10 \
        --stop-interactions 2000 --watch >out 2>err
    cat err out
    grep 'Read as gymnasium: 3 states' err
    grep '^job  *algorithm  *update  *optimizer.kind  *carry_over  *paired  *within ε  *mean gap  *closed' out
    grep '^job  *algorithm  *stop reason  *interactions' out
    grep '^1  *dynpg  *natural  *sgd  *true  *true  *[0-9]*/10 ' out
    grep '^2  *pg  *plain  *adam  *-  *-  *[0-9]*/10 ' out
    grep '^All jobs: state = succeeded, V\* = [0-9.]*, ε = ' out
    jq -Rse 'split("\n") | all(length <= 100)' out
    grep -x "Dashboard: http://$address/#/experiments/1" out
    cat out err | lacks "$(printf '[\033\r]')"
    prints '.name == "machine-gymnasium.json" and .gamma == 0.95' show mdp 1
    prints '.spec.seeds == 10 and .results[0].seeds == 10' show 2
}

# One state, with V* = 4 and a uniform policy's gap of 2. A step of size 1 leaves a gap of 4 / (1 + e²).
a_gap_is_shown_with_its_scale() {
    echo '{"gamma": 0.5, "states": 1, "transitions": [[0, "a", 0, 1, 2], [0, "b", 0, 1, 0]]}' >choice.json
    job=$(id_of submit choice.json --algorithm pg --schedule-kind constant --schedule-step-size 1 --stop-steps 1 \
        --tags '["lr=0.1,0.2", "b"]' --watch)
    dynpg show "$job" >shown
    grep "^$job  *succeeded  *0/1  *0.477  *76.1%  *4  *0.0100  *steps  *1 " shown
    grep -x 'mean gap  *0.477' shown
    grep -x 'tags  *lr=0.1,0.2' shown
    lacks interactions shown
    dynpg list --tag lr=0.1,0.2 >shown
    grep 'mean gap  *closed  *V\*' shown
    grep "^$job .* 0.477  *76.1%  *4 " shown
}

a_table_names_what_was_varied() {
    dynpg submit 1 --algorithm dynpg --gradient sampled --stop-interactions 2000,20000 --watch >shown
    grep '^job  *stop.interactions  *within ε' shown
}

warnings_come_once_each() {
    dynpg submit frozen_lake --algorithm dynpg --train-from initial --gamma 0.8,0.9,0.95 --watch >shown 2>err
    cat shown err
    [ "$(grep -c ' 0/1 .* stalled ' shown)" = 3 ]
    [ "$(grep -c warning err)" = 2 ]
    grep 'warning: jobs [0-9]*-[0-9]*: train_from leaves out' err
    grep 'warning: .*The job has ended, but' err
    job=$(id_of submit frozen_lake --algorithm dynpg --train-from initial 2>err)
    grep "warning: job $job: train_from" err
    exits 0 "job $job: The job has ended" dynpg watch "$job"
    exits 0 "job $job: train_from" dynpg show "$job"
    exits 0 "job $job: train_from" dynpg list --limit 1
    exits 0 'For a forecast of so many jobs' dynpg submit frozen_lake --algorithm dynpg --train-from initial \
        --stop-epochs "$(seq -s, 101)"
    [ "$(grep -c train_from err)" = 1 ]
}

a_dry_run_stores_nothing() {
    mdp_count=$(prints .total list mdps) job_count=$(prints .total list)
    exits 0 'warning: job 1: train_from' dynpg submit frozen_lake --algorithm dynpg,pg --train-from initial \
        --schedule-kind constant --schedule-step-size 1 --schedule-steps 7 --stop-epochs 3 --stop-steps 50 --dry-run
    grep -x 'epsilon  *set once V\* is known' out
    grep '^1  *dynpg .* 3  *21$' out
    grep '^Forecast' out
    prints '.spec.epsilon == null and .warnings == [] and .plan.estimate.memory_bytes > 0' submit 1 --algorithm pg -n
    prints ".total == $mdp_count" list mdps
    prints ".total == $job_count" list
}

remarks_are_printed_whole() {
    echo '{"P": [[[1, 0], [0, 1]], [[0, 1], [1, 0]]], "R": [[1, 0], [0, 2]]}' >square.json
    remark='R is square, and was read as R\[state\]\[action\].'
    exits 2 "$remark" dynpg submit square.json --gamma 0.5 --algorithm pg --seeds 3
    mdp=$(prints .spec.mdp submit square.json --gamma 0.5 --algorithm pg 2>err)
    grep "$remark" err
    dynpg show mdp "$mdp" | grep "$remark"
}

a_reproduction_says_how_each_job_came_out() {
    again=$(api /experiments/1/reproduce -X POST | jq .id)
    job=$(prints '.jobs[1]' watch experiment "$again")
    api "/jobs/$job" -X DELETE
    dynpg show experiment "$again" >shown
    grep 'bit for bit: 1 of 2 jobs' shown
    grep "^$((job - 1))  *1  *agrees" shown
    grep '^-  *2  *not_compared  *Its repeat was deleted' shown
    prints '.agreement | .agrees == null and .compared == 1' show experiment "$again"
}

long_work_has_a_forecast_and_says_what_it_waits_for() {
    start_other crowded
    set -- --algorithm pg --gradient sampled --stop-interactions 1e12 --data crowded
    exits 0 '^Forecast, .* for 20 jobs' dynpg submit committal "$@" --first-seed "$(seq -s, 20)"
    exits 0 'waiting: job 21: It waits for' dynpg submit 1 "$@" --experiment
    exits 0 'waiting: job 21: It waits for' dynpg show 21 --data crowded
    exits 0 'waiting: jobs [0-9]*-21: It waits for' dynpg list --data crowded
    dynpg watch 21 --data crowded 2>waiting &
    appears 'waiting: job 21: It waits for' waiting
    dynpg cancel 21 --data crowded
    ends_with 1 $!
}

options_become_the_spec() {
    prints '.tags == ["a", "7"] and .name == "x, y" and .priority == -2 and (.spec | .gamma == 0.5 and
             .warm_start and .keep_policies == false and .train_from == [0.5, 0.5, 0] and .schedule.step_size == 2)' \
        submit --warm-start 1 --algorithm dynpg --gamma .5 --keep-policies=false --train-from '[0.5, 0.5, 0]' \
        --schedule-kind constant --schedule-step-size 2 --schedule-steps 3 --stop-epochs 2 --tags a,7 --name 'x, y' \
        --priority -2
    jq .spec out >spec.json
    prints '.spec.stop.epochs == 3 and .spec.schedule.steps == 3' submit --spec spec.json --stop-epochs 3
    prints '.name == "four" and [.results[].differs | [.gamma, .warm_start]] ==
             [[0.1, true], [0.1, false], [0.2, true], [0.2, false]]' \
        submit --spec spec.json --gamma 0.1,0.2 --warm-start=true,false --name four --watch
    echo '{"jobs": [{"algorithm": "dynpg"}, {"algorithm": "value_iteration"}]}' >list.json
    prints '[.results[].epsilon] == [0.5, 0.5]' submit 1 --spec list.json --epsilon 0.5 --watch
}

commas_make_one_list_and_brackets_a_sweep() {
    set -- submit 1 --algorithm dynpg --schedule list --stop-epochs 2 --dry-run
    prints '.spec | .schedule.step_sizes == [2, 0.5] and .schedule.epoch_steps == [3] and
             .optimizer.kind == "adam" and .optimizer.beta1 == 0.5' \
        "$@" --schedule-step-sizes 2,.5 --schedule-epoch-steps 3 --optimizer adam --optimizer-beta1 0.5
    echo '[4, 3]' >steps.json
    prints '[.jobs[].spec.schedule | [.step_sizes, .epoch_steps]] == [[[2, 1], [4, 3]], [[5], [4, 3]]]' \
        "$@" --schedule-step-sizes '[2,1],[5]' --schedule-epoch-steps steps.json
    exits 2 '--schedule-step-sizes: .*absent.txt' dynpg "$@" --schedule-step-sizes absent.txt
}

every_method_has_a_row() {
    methods=dynpg,pg,npg,psdp,ppo,trpo,actor_critic,q_learning
    dynpg submit 1 --algorithm $methods --gradient sampled --stop-interactions 2000 --watch >shown
    cat shown
    [ "$(sed -n '2,9p' shown | awk '{ print $2 }' | paste -sd,)" = $methods ]
    [ "$(grep -c '^[0-9]*  *q_learning ' shown)" = 2 ]
    head -n 1 shown | grep 'within ε  *mean gap  *closed'
    jq -Rse 'split("\n") | all(length <= 100)' shown
}

weights_start_another_job() {
    set -- submit 1 --algorithm pg --features one_hot --schedule constant --schedule-step-size 0.1 --watch
    job=$(id_of "$@" --stop-steps 2)
    dynpg export "$job" --part weights
    resumed=$(prints '.results[0].gap.mean' "$@" --stop-steps 3 --init-weights "job-$job-weights.json")
    prints ".results[0].gap.mean == $resumed" "$@" --stop-steps 5
}

networks_get_a_curve_each_and_their_weights_start_another_job() {
    dynpg submit cart_pole --params bins=3,3,5,5 --algorithm dynpg,dynac,ppo --gradient sampled --network '{}' \
        --seeds 2 --stop-interactions 2000 --watch >shown 2>err
    cat err shown
    grep 'Read as generator: 225 states' err
    grep -x 'Median gap by interactions' shown
    for curve in '\*:dynpg' o:dynac +:ppo; do
        grep -x " *${curve%:*} job [0-9]*: algorithm ${curve#*:}" shown
        grep " |.*${curve%:*}" shown
    done
    job=$(awk 'NR == 4 { print $1 }' shown)
    dynpg list --limit 1 | grep "^$job .* ppo  *64x64 "
    dynpg export "$job" --part weights -o network.json
    dynpg export "$job" --part weights -o network.npz
    set -- submit "$(prints .spec.mdp show "$job")" --algorithm pg --dry-run
    prints '.spec.network.hidden == [64, 64]' "$@" --network '{}' --init-weights network.json
    exits 2 'must be JSON' dynpg "$@" --network '{}' --init-weights network.npz
    prints '[.jobs[].spec.network.hidden] == [null, [64, 64]]' "$@" --network 'null,{}'
    prints '[.jobs[].spec.network.hidden] == [[8, 4], [2]]' "$@" --network-hidden '[8,4],[2]'
    prints '.spec.network.hidden == [8]' "$@" --network-hidden 8
}

# With V* = 4, these policies have the gaps 1, 0.1 and 0.01, which are the chart's top, middle and bottom.
an_external_job_is_drawn_live_and_not_reproduced() {
    echo '{"gamma": 0.5, "states": 1, "transitions": [[0, "a", 0, 1, 2], [0, "b", 0, 1, 0]]}' >choice.json
    jq -n '{jobs: [{algorithm: "dynpg", stop: {steps: 1}, schedule: {kind: "constant", step_size: 1, steps: 1}},
                   {algorithm: "external", method: "mine", params: {eta: "\u001b[2J"}}]}' >both.json
    job=$(prints '.jobs[1]' submit choice.json --spec both.json) experiment=$(jq .id out)
    api "/jobs/$job/points" \
        -d '{"steps": [0, 21, 42], "probabilities": [[[0.75, 0.25]], [[0.975, 0.025]], [[0.9975, 0.0025]]]}'
    SHELL=/bin/sh TERM=xterm NO_COLOR=1 script -qefc "dynpg watch $job" live </dev/null >/dev/null &
    appears '0.100 | *\*\*' live
    api "/jobs/$job/points?last=true" -d '{"steps": [63], "probabilities": [[[0.9975, 0.0025]]]}'
    ends_with 0 $!
    dynpg show "$job" >shown
    cat shown
    grep -Ex ' *1.00 \|\*{21}' shown
    grep -Ex ' *0.100 \| {21}\*{21}' shown
    grep -Ex ' *0.0100 \| {42}\*{22}' shown
    grep -x 'method  *mine' shown
    dynpg list --limit 1 | grep "^$job .* mine (external) "
    dynpg watch experiment "$experiment" >>shown
    grep "o job $job: algorithm external, method mine" shown
    grep -F 'params.eta \u001b[2J' shown
    lacks "$(printf '\033')" shown
    exits 0 'Leaves out the external jobs' dynpg reproduce experiment "$experiment" --watch
    grep 'bit for bit: 1 of 2 jobs' out
    exits 2 'only experiments' dynpg reproduce "$job"
}

a_file_is_read_as_the_options_say() {
    printf 'von,action,nach,reward\n0,a,0,1\n0,a,0,3\n' >log.csv
    exits 2 'von:state,nach:next' dynpg submit log.csv --gamma 0.5 --algorithm pg --estimate
    prints '.optimal_value == 4' submit log.csv --gamma 0.5 --algorithm pg --rename von:state,nach:next --estimate -w
}

# Waiting costs 1 and leaving 3, so with up to two steps to go it is best to wait, and without a limit to leave.
a_policy_that_does_not_end_has_no_value() {
    echo '{"gamma": 1, "states": 1, "transitions": [[0, "wait", 0, 1, -1], [0, "leave", null, 1, -3]]}' >leave.json
    set -- leave.json --algorithm value_iteration --stop-epochs 1,9
    dynpg submit "$@" --watch >served
    dynpg run "$@" -o leave.npz >ran
    for shown in served ran; do
        cat $shown
        grep '^[0-9]*  *1  *0/1  *no value  *-  *1/1 ' $shown
        grep '^[0-9]*  *9  *1/1  *0  *100.0%  *- ' $shown
        grep 'does not end for sure has no value' $shown
    done
    job=$(awk 'NR == 2 { print $1 }' served)
    dynpg show "$job" | grep -x 'mean gap  *no value'
    dynpg list --limit 2 | grep "^$job .* no value "
    mdp=$(prints .spec.mdp show "$job")
    dynpg export "$job" --part policy -o waits.json
    dynpg evaluate "$mdp" waits.json >shown
    grep '^no value  *-3  *no value' shown
    grep '^The policy has no value in 1 of 1 states' shown
    prints '.value == -2' evaluate "$mdp" waits.json --gamma 0.5
    dynpg evaluate "$mdp" waits.json --horizon 5 | grep '^-5  *-3  *2.00 '
    echo '{"sequence": [[[1, 0]], [[0, 1]]]}' | prints '.value == -4 and .gap == 2' evaluate "$mdp" -
    exits 2 'name a stored MDP' dynpg evaluate leave.json waits.json
    exits 2 'horizon' dynpg run forest --gamma 1 --algorithm dynpg -o endless.npz
}

an_mdp_comes_from_a_pipe_or_a_generator() {
    mdp=$(gzip <"$mdps/machine.csv" | prints .spec.mdp submit - --gamma 0.8 --mdp-name piped --algorithm dynpg)
    prints '.name == "piped" and .format == "csv"' show mdp "$mdp"
    mdp=$(prints .spec.mdp submit garnet --params states=7,branches=2 --algorithm value_iteration)
    prints '.state_count == 7 and .params.branches == 2' show mdp "$mdp"
}

misuse_is_told_from_failure() {
    stored=$(prints .total list mdps)
    exits 2 'did you mean --algorithm?' dynpg submit 1 --algoritm pg
    exits 2 '--algorithm: is missing' dynpg submit 1
    exits 2 '--gamma: must be .* not 2' dynpg submit 1 --algorithm pg --gamma 0.5,2
    exits 2 '--features: is not valid JSON' dynpg submit 1 --algorithm pg --features '{'
    exits 2 'no generator has this name' dynpg submit nothing --algorithm pg
    exits 2 'the file is empty' dynpg submit - --algorithm pg </dev/null
    exits 2 'with --gamma 0.95' dynpg submit "$mdps/machine.csv" --algorithm pg
    echo '{"a": 1}' | exits 2 'with --format to' dynpg submit - --algorithm pg
    exits 2 'does not apply to --part runs' dynpg export 1 --seed 2
    exits 2 'a stored MDP cannot be changed' dynpg submit 1 --algorithm pg --initial 0
    exits 2 'seeds: does not apply' dynpg submit chain --algorithm pg --seeds 3
    prints ".total == $stored" list mdps
    exits 2 'does not apply to mdps' dynpg list mdps --state running
    exits 2 'must be job or experiment' dynpg cancel mdp 1
    exits 2 'only experiments' dynpg share 1
    exits 1 'there is no job 999' dynpg watch 999
    exits 1 'job [0-9]*: .*diverged' dynpg submit forest --params wait_reward=1e50 --algorithm dynpg,pg \
        --schedule-kind constant --schedule-step-size 1e300 --schedule-steps 5 --stop-steps 5 --watch
    dynpg list >/dev/full &
    ends_with 1 $!
}

the_servers_text_is_harmless() {
    name=$(printf 'a\033[2J\302\233\342\200\256b')
    job=$(id_of submit 1 --algorithm dynpg --name "$name" --tags odd)
    dynpg list --tag odd >shown
    dynpg show "$job" >>shown
    dynpg show "$job" --json >>shown
    [ "$(grep -cF '\u001b[2J\u009b\u202eb' shown)" = 3 ]
    [ "$(tail -n 1 shown | jq -r .name)" = "$name" ]
}

an_interrupted_watch_leaves_the_job() {
    job=$(submit_endless)
    env --default-signal=INT dynpg watch "$job" 2>interrupted &
    appears Watching interrupted
    kill -INT $!
    ends_with 130 $!
    grep "job $job goes on" interrupted
    prints '.ended == null' show "$job"
    prints '.state == "cancelled"' cancel "$job"
}

a_terminal_gets_bars() {
    experiment=$(submit_endless --experiment)
    SHELL=/bin/sh TERM=xterm script -qefc "dynpg watch experiment $experiment" screen </dev/null >/dev/null &
    appears 'job [0-9]* *\[.*\] *0%' screen
    dynpg cancel experiment "$experiment"
    ends_with 1 $!
    grep "experiment $experiment *\[.*\] *0%" screen
    grep 'mean gap' screen
}

watching_says_why_work_is_paused() {
    start_other small
    dynpg submit garnet --params states=100000 --algorithm pg --gradient sampled --stop-interactions 1e12 --data small \
        --experiment
    stop_daemon
    start_daemon --data small --memory 16M
    for kind in job experiment; do
        dynpg watch $kind 1 --data small 2>$kind.paused &
        appears 'job 1: it needs more memory' $kind.paused
        kill $!
        ends_with 143 $!
        [ "$(grep -c "$kind 1 is paused" $kind.paused)" = 1 ]
    done
}

watching_survives_a_crash() {
    start_other crashing
    job=$(submit_endless --data crashing)
    dynpg watch "$job" --data crashing >table 2>watched &
    watcher=$!
    appears Watching watched
    kill -KILL $daemon
    ends_with 137 $daemon
    exits 1 'no daemon serves crashing' dynpg list --data crashing
    appears 'trying again' watched
    start_other crashing
    dynpg cancel "$job" --data crashing
    ends_with 1 $watcher
    grep "^$job  *cancelled" table
}

an_export_is_whole_or_absent() {
    mkdir exports
    (cd exports && dynpg export 1)
    [ "$(wc -l <exports/job-1-runs.csv)" = 11 ]
    echo mine >exports/trace.json
    exits 1 'exists; --force' dynpg export 1 --part trace -o exports/trace.json
    exits 1 'no job 999' dynpg export 999 --part trace -o exports/trace.json --force
    exits 2 'comes as npz' dynpg export experiment 1 -o exports/bundle.csv
    (ulimit -f 1 && dynpg export experiment 1 -o exports/bundle.npz) 2>&1 | grep 'File too large'
    [ "$(cat exports/trace.json)" = mine ]
    [ "$(find exports -type f | sort | xargs)" = 'exports/job-1-runs.csv exports/trace.json' ]
    ln -s trace.json exports/link.json
    dynpg export 1 --part trace --seed 3 -o exports/link.json --force
    jq -e ".gap[-1] == $(grep '^3,' exports/job-1-runs.csv | cut -d, -f3)" exports/trace.json
    exits 1 'cannot write' dynpg export 1 -o /dev/full
}

every_part_is_exported_and_a_bundle_returns() {
    for part in summary policy trace traces; do dynpg export 1 --part $part; done
    dynpg export mdp 1 --part solution
    dynpg export mdp 1 --format csv -o - | grep '^state,action'
    dynpg export experiment 1 --part comparison -o - | grep 'beats_baseline'
    job=$(id_of submit 1 --algorithm dynpg --keep-policies --watch)
    dynpg export "$job" --part decomposition
    dynpg export experiment 1
    experiment=$(id_of import experiment-1-bundle.npz)
    [ "$(prints '[.results[].gap]' show experiment "$experiment")" = "$(prints '[.results[].gap]' show experiment 1)" ]
}

a_share_link_reads_one_experiment() {
    export XDG_CONFIG_HOME="$HOME/guest"
    dynpg share experiment 1 --expires-in 1e4 | dynpg login
    prints '.results | length == 2' show experiment 1
    prints '.state == "succeeded"' watch 1
    exits 1 'dynpg: ' dynpg show experiment 2
}

a_login_is_checked_and_private() {
    export XDG_CONFIG_HOME="$HOME/member"
    echo 0123456789abcdef | exits 1 'refuses the token' dynpg login "$address"
    lacks 0123456789abcdef err
    exits 2 'must be a URL' dynpg login "$admin" </dev/null
    lacks "$admin" err
    [ ! -e member/dynpg/login.json ]
    api /invitations -d '{"user": "ada", "role": "member"}' | jq -r .url | prints '.user == "ada"' login
    [ "$(stat -c %a member/dynpg/login.json)" = 600 ]
    prints '.owner == "ada"' submit 1 --algorithm dynpg
    exits 1 'only its owner' dynpg cancel 1
    DYNPG_TOKEN=$admin prints '.id == 1' cancel 1
    DYNPG_TOKEN=wrong prints '.id == 1' cancel 1 --token "$admin"
    dynpg login --forget
    prints '.owner == "admin"' submit 1 --algorithm dynpg
}

people_are_invited_listed_and_removed() {
    dynpg invite 'member ä&b' | XDG_CONFIG_HOME=$HOME/leaver dynpg login
    token=$(jq -r .token leaver/dynpg/login.json)
    exits 2 'exists already.*--again' dynpg invite 'member ä&b'
    exits 0 'exists already' dynpg invite 'member ä&b' --again --role viewer --expires-in 0.001
    job=$(submit_endless --token "$token")
    dynpg list users | grep -E '^member ä&b +member +active +20'
    dynpg list tokens | grep -E 'invitation +member ä&b +viewer .* expired$'
    dynpg revoke token "$(id_of invite viewer-z)" | grep '^Revoked'
    dynpg list users | grep -E '^viewer-z +- +inactive'
    exits 1 'admin' dynpg remove user viewer-z --token "$token"
    dynpg remove user 'member ä&b' | grep 'tokens 1, invitations 1, share links 0, jobs 1$'
    prints '.state == "cancelled"' show "$job"
    exits 1 'refuses the token' dynpg list --token "$token"
    exits 1 'no user "absent"' dynpg remove user absent
    exits 1 'cannot be removed' dynpg remove user admin
    exits 2 'name one user' dynpg remove viewer-z
}

tokens_go_to_their_own_server_only() {
    export XDG_CONFIG_HOME="$HOME/careful"
    DYNPG_SERVER=localhost:${address#*:} prints '.total > 0' list
    echo "$admin" | dynpg login "$address"
    start_other other
    exits 1 "no token for http://$address" dynpg list --server "$address"
    lacks /api/ "$log"
    DYNPG_SERVER=$address DYNPG_TOKEN=$(cat other/admin.token) prints '.total == 0' list
}

a_daemon_is_found_in_any_folder() {
    export XDG_STATE_HOME="$HOME/unused" XDG_CACHE_HOME="$HOME/cache"
    exits 1 'no daemon of yours' dynpg list
    start_other elsewhere
    prints '.total == 0' list
}

ranges_methods_and_models_become_a_sweep() {
    set -- --gradient sampled --stop-interactions 100 --dry-run
    prints '[.jobs[].spec | [.schedule.step_size, .batch]] ==
            [[0.01, 1], [0.01, 2], [0.1, 1], [0.1, 2], [1, 1], [1, 2]]' \
        submit 1 "$@" --algorithm pg --schedule constant --schedule-step-size log:0.01:1:3 --batch 1..2
    prints '[.jobs[].spec | [.algorithm, .clip]] == [["dynpg", null], ["ppo", 0.25], ["ppo", 0.5]]' \
        submit 1 "$@" --algorithm dynpg --method ppo:clip=linear:0.25:0.5:2,passes=2
    prints '[.jobs[].spec.mdp | numbers // .params.states] == [1, 10, 20, 5, 5]' \
        submit 1 chain:states=10,20 garnet:seed=1..2 --params states=5 "$@" --algorithm pg
    dynpg submit chain --params states=10,20 "$@" --algorithm pg | grep '^2  *chain states=20'
    exits 2 'a range is log:LOW' dynpg submit 1 --algorithm pg --gamma log:0.5:0.9
    exits 2 '--gamma: must be .* not 2' dynpg submit 1 --algorithm pg --gamma linear:0.5:2:3
    exits 2 '--method ppo: .*did you mean clip' dynpg submit 1 --method ppo:clipp=0.1
    exits 2 'garnet: its parameters must be' dynpg submit garnet:seed=5..1 --algorithm pg
    exits 2 'did you mean states' dynpg submit chain chain:state=3 --algorithm pg
    stored=$(prints .total list mdps)
    echo '{"a": 1}' >odd.json
    exits 2 '^dynpg: odd.json: ' dynpg submit "$mdps/machine.json" odd.json --algorithm pg
    prints ".total == $stored" list mdps
}

one_command_tunes_confirms_and_writes_the_table_and_the_figure() {
    set -- tune garnet:states=10,seed=1..2 --gamma 0.8 --seeds 4 --stop-interactions 2000 --fresh-seeds 6 --by name \
        --method 'pg:name=R&D <1>,schedule=constant,schedule.step_size=log:1e-4:1e-2:3' --method dynpg:name=DynPG
    dynpg "$@" -o paper >shown
    cat shown
    [ "$(grep -c '^R&D <1>  *garnet .* 4  *schedule.kind=auto$' shown)" = 2 ]
    grep '^1  *DynPG .*% to .* 2/2  *12$' shown
    lacks flatter shown
    grep -F 'R{\&}D' paper.tex
    grep -F '>R&amp;D &lt;1&gt;</text>' paper.svg
    [ "$(grep -c '<polyline' paper.svg)" = 2 ]
    again=$(sed -n 's|^Dashboard: .*/experiments/\([0-9]*\).*|\1|p' shown)
    prints '.total == 4' list --experiment "$again" --where 'first_seed>=4,seeds=6'
    for suffix in tex svg; do
        dynpg export experiment "$again" --part ranking -o again.$suffix
        cmp again.$suffix paper.$suffix
    done
    sweep=$(prints .confirms show experiment "$again")
    dynpg rank experiment "$sweep" | grep flatter
    prints '.confirmed and .groups[0].runs == 8 and .tuning.confirmed == false' confirm experiment "$sweep" --by name
    [ -s "$(jq -r '.files[1]' out)" ]

    stored=$(prints .total list)
    exits 1 'paper.tex exists' dynpg "$@" -o paper.tex
    exits 2 'did you mean algorithm' dynpg "$@" --by algoritm
    exits 2 'seeds: must be' dynpg "$@" --fresh-seeds 0
    prints ".total == $stored" list

    dynpg tune garnet:states=10 --gamma 0.8 --seeds 2 --stop-interactions 2000 --algorithm pg --schedule constant \
        --schedule-step-size 0.0001,0.0316227766 -o edge | grep ' 2  *schedule.step_size=0.03162\*$'
}

tuning_leaves_out_a_failure_and_stops_at_a_cancel() {
    echo '{"gamma": 0.9, "states": 1, "transitions": [[0, "a", 0, 1, 1e90], [0, "b", 0, 1, -1e90]]}' >steep.json
    set -- tune steep.json --algorithm pg --schedule constant --stop-interactions 100 --seeds 2
    exits 0 diverged dynpg "$@" --schedule-step-size 1e-92,1e300 --json
    jq -e '.confirmed and (.tuning.left_out | length) == 1' out
    exits 1 'nothing to rank' dynpg "$@" --schedule-step-size 1e300
    dynpg tune committal --algorithm pg --seeds 2 --stop-interactions 10,1e15 2>tuning &
    appears 'Watching experiment' tuning
    sweep=$(sed -n 's/^Watching experiment //p' tuning)
    dynpg watch "$(prints '.jobs[0]' show experiment "$sweep")"
    dynpg cancel experiment "$sweep"
    ends_with 1 $!
    grep "dynpg confirm experiment $sweep" tuning
}

many_jobs_are_found_compared_moved_cancelled_and_deleted() {
    first=$(id_of submit 1 --algorithm pg --stop-steps 1 --tags many --watch)
    second=$(id_of submit 1 --algorithm pg --stop-steps 2 --tags many --watch)
    third=$(submit_endless --tags many) last=$(submit_endless --tags many)
    prints "[.jobs[].id] == [$second]" list --tag many --where 'stop.steps>1'
    dynpg cancel --tag many --where gradient=sampled | grep -x "Ended jobs $third-$last"
    prints '.total == 2' list --tag many --state cancelled
    dynpg compare --tag many --where gradient=exact >shown
    grep "^$second  *2  *0/1 " shown
    grep "o job $second: stop.steps 2" shown
    prints "[.jobs[].job] == [$last, $first, $second]" compare "$last" "$first-$second"
    dynpg compare --tag many --format latex | grep toprule
    experiment=$(prints .experiment move "$first,$second" --new gathered)
    dynpg move "$third" --to "$experiment" | grep -x "Moved job $third into experiment $experiment"
    dynpg move "$first" --out
    prints ".name == \"gathered\" and .jobs == [$second, $third]" show experiment "$experiment"

    exits 1 "pick jobs $first-$last; --force" dynpg delete --tag many
    exits 2 'needs a value' dynpg delete --text ' ' --force
    exits 2 'either by their ids or by filters' dynpg delete --force
    exits 2 'either by their ids or by filters' dynpg delete "$first" --tag many
    exits 2 'at most 10000' dynpg delete 1-99999999999
    exits 2 'one of --to' dynpg move "$first"
    exits 2 '--new: must be UTF-8' dynpg move "$first" --new "$(printf '\377')"
    prints '.total == 4' list --tag many
    exits 1 'no job 99999' dynpg delete "$first" 99999
    dynpg delete experiment "$experiment"
    prints ".done == [$last]" delete --tag many --force
    prints '.total == 0' list --tag many
}

the_manual_has_every_option() {
    groff -man -ww -Tutf8 -P-cbou "$build/dynpg.1" >manual 2>warnings
    cmp /dev/null warnings
    dynpg help export | grep '^Usage: *dynpg export'
    for command in $(completes dynpg '' | grep -v -- --); do
        grep "^ *dynpg $command " manual
        completes dynpg "$command" --
    done >named
    grep -x -- --schedule-step-size named
    grep '^--' named | sort -u | while read -r option; do grep -q -- "$option" manual; done
}

# completes WORD...: what bash offers for the last one.
completes() {
    bash -c '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _dynpg "$1" "${@: -1}" "${@: -2:1}"
             printf "%s\n" "${COMPREPLY[@]}"' "$DYNPG_SOURCE/completion/dynpg" "$@"
}

shells_complete_commands_options_and_choices() {
    [ "$(completes dynpg su)" = submit ]
    [ "$(completes dynpg serve --tls-k)" = --tls-key ]
    [ "$(completes dynpg run --dr)" = --dry-run ]
    [ "$(completes dynpg run --optimizer-beta2)" = --optimizer-beta2 ]
    [ "$(completes dynpg submit --optimizer a)" = adam ]
    [ "$(completes dynpg list u)" = users ]
    [ "$(completes dynpg rank e)" = experiment ]
    [ "$(completes dynpg tune --fr)" = --fresh-seeds ]
    [ "$(completes dynpg export --format l)" = latex ]
    [ "$(completes dynpg remove u)" = user ]
    [ "$(completes dynpg show e)" = experiment ]
    [ "$(completes dynpg submit --algorithm dynpg,v)" = dynpg,value_iteration ]
    [ "$(completes dynpg submit --gradient = s)" = sampled ]
    zsh -fc 'words=(dynpg submit --) CURRENT=3; _arguments() { print -l -- $@; }; . $0' \
        "$DYNPG_SOURCE/completion/_dynpg" >offered
    grep '^--gradient=.* exact sampled$' offered
    grep '^--optimizer-beta2=' offered
}

run_tests a_sweep_ends_with_a_table_and_a_link options_become_the_spec an_mdp_comes_from_a_pipe_or_a_generator \
    misuse_is_told_from_failure the_servers_text_is_harmless an_interrupted_watch_leaves_the_job a_terminal_gets_bars \
    watching_says_why_work_is_paused watching_survives_a_crash an_export_is_whole_or_absent \
    every_part_is_exported_and_a_bundle_returns a_share_link_reads_one_experiment a_login_is_checked_and_private \
    tokens_go_to_their_own_server_only a_daemon_is_found_in_any_folder the_manual_has_every_option \
    shells_complete_commands_options_and_choices a_gap_is_shown_with_its_scale a_table_names_what_was_varied \
    warnings_come_once_each a_dry_run_stores_nothing remarks_are_printed_whole \
    a_reproduction_says_how_each_job_came_out long_work_has_a_forecast_and_says_what_it_waits_for \
    people_are_invited_listed_and_removed commas_make_one_list_and_brackets_a_sweep every_method_has_a_row \
    weights_start_another_job a_policy_that_does_not_end_has_no_value a_file_is_read_as_the_options_say \
    ranges_methods_and_models_become_a_sweep one_command_tunes_confirms_and_writes_the_table_and_the_figure \
    tuning_leaves_out_a_failure_and_stops_at_a_cancel many_jobs_are_found_compared_moved_cancelled_and_deleted \
    networks_get_a_curve_each_and_their_weights_start_another_job an_external_job_is_drawn_live_and_not_reproduced
