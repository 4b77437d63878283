#!/bin/sh
# What the daemon makes of its machine: control groups, other hosts, systemd's credentials and few descriptors.
set -eu
# shellcheck source=tests/support/tap.sh
. "$DYNPG_SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/daemon.sh
. "$DYNPG_SOURCE/tests/support/daemon.sh"
need curl jq openssl systemd-analyze unshare
enter_namespaces
enter_new_home
trap 'rm -r "$HOME"' EXIT
program=$DYNPG

# wrap NAME COMMANDS: makes ./NAME, which runs them in new namespaces and then becomes the program.
wrap() {
    printf '%s\n' "$2" "exec '$program' \"\$@\"" >"$1.sh"
    printf '%s\n' '#!/bin/sh' "exec unshare --mount --uts sh -e '$PWD/$1.sh' \"\$@\"" >"$1"
    chmod +x "$1"
}

# put FILE TEXT
put() { mkdir -p "$(dirname "$1")" && echo "$2" >"$1"; }

# has_limits CORES MEBIBYTES: if the files cgroup and mountinfo were the kernel's.
has_limits() {
    # shellcheck disable=SC2016 # the wrapper's process
    wrap grouped 'for name in cgroup mountinfo; do mount --no-mtab --bind $name /proc/$$/$name; done'
    DYNPG=./grouped
    start_daemon --data data
    api /metrics | awk -v cores="$1" -v bytes="$(($2 << 20))" '
        $1 == "dynpg_workers" && $2 == cores { found++ }
        $1 == "dynpg_memory_budget_bytes" && ($2 / bytes - 0.6) ^ 2 < 1e-12 { found++ }
        END { exit found != 2 }'
    stop_daemon
}

version_1_limits_count_at_every_level() {
    printf '%s\n' 4:memory:/slurm/job/step 3:cpuset:/ 2:cpu,cpuacct:/batch/task 0::/ >cgroup
    printf '%s\n' "30 1 0:30 / $PWD/memory\\040v1 rw shared:9 - cgroup cgroup rw,memory" \
        "31 1 0:31 / $PWD/cpu rw - cgroup cgroup rw,cpu,cpuacct" >mountinfo
    put 'memory v1/memory.limit_in_bytes' 9223372036854771712
    put 'memory v1/slurm/job/memory.limit_in_bytes' $((1000 << 20))
    put 'memory v1/slurm/job/step/memory.limit_in_bytes' 9223372036854771712
    put 'memory v1/slurm/other/memory.limit_in_bytes' $((100 << 20))
    for group in batch batch/task; do put cpu/$group/cpu.cfs_period_us 100000; done
    put cpu/batch/cpu.cfs_quota_us -1
    put cpu/batch/task/cpu.cfs_quota_us -1
    has_limits "$(nproc)" 1000
    put cpu/batch/cpu.cfs_quota_us 50000
    has_limits 1 1000
}

a_container_sees_its_group_as_the_root() {
    echo 4:memory:/docker/a/inner >cgroup
    echo "30 1 0:30 /docker/a $PWD/memory ro - cgroup cgroup rw,memory" >mountinfo
    put memory/inner/memory.limit_in_bytes $((800 << 20))
    has_limits "$(nproc)" 800
    put memory/memory.stat "$(printf 'cache 0\nhierarchical_memory_limit %d' $((500 << 20)))"
    has_limits "$(nproc)" 500
}

version_2_limits_count_at_every_level() {
    echo 0::/system.slice/dynpg.service >cgroup
    echo "30 1 0:30 / $PWD/groups rw - cgroup2 cgroup2 rw" >mountinfo
    put groups/system.slice/memory.max $((900 << 20))
    put groups/system.slice/dynpg.service/memory.max max
    put groups/system.slice/dynpg.service/cpu.max 'max 100000'
    has_limits "$(nproc)" 900
    put groups/system.slice/dynpg.service/memory.high $((600 << 20))
    put groups/system.slice/cpu.max '100000 100000'
    has_limits 1 600
}

serve_on_another_host() {
    echo another-boot >boot_id
    wrap elsewhere 'hostname node-7; mount --bind boot_id /proc/sys/kernel/random/boot_id'
    DYNPG=./elsewhere
    start_daemon --data data
    DYNPG=$program
}

all_commands_are_refused() {
    cksum data/* >before
    for command in 'serve --listen 127.0.0.1:0' check 'backup copy' token; do
        # shellcheck disable=SC2086 # its words
        exits 1 'host node-7 is using.*remove .*data/host' timeout 60 "$program" $command --data data
    done
    cksum data/* | cmp - before
}

crash() {
    kill -9 "$daemon"
    ends_with 137 "$daemon"
    daemon=
}

a_folder_that_another_host_serves_is_left_alone() {
    serve_on_another_host
    api /mdps -d '{"generator": "committal"}'
    ./elsewhere check --data data
    kill -STOP "$daemon"
    all_commands_are_refused
    kill -CONT "$daemon"
    stop_daemon
    "$DYNPG" check --data data

    # This is also how a live host looks where locks do not reach other hosts.
    serve_on_another_host
    crash
    all_commands_are_refused
    serve_on_another_host
    crash
    rm data/host
    start_daemon --data data
    api /mdps/1
}

a_container_with_a_new_name_takes_over_after_a_crash() {
    wrap container 'hostname node-7'
    DYNPG=./container
    start_daemon --data data
    DYNPG=$program
    exits 1 'host node-7' "$DYNPG" check --data data
    crash
    "$DYNPG" check --data data
    start_daemon --data data
}

# The drop-in is the one that docs/install.md prints. Its credentials are then laid out as systemd would.
the_service_takes_tls_from_credentials() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=dynpg \
        -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem
    mkdir dynpg.service.d credentials
    sed "s|@bindir@|$(dirname "$DYNPG")|" "$DYNPG_SOURCE/systemd/dynpg.service.in" >dynpg.service
    grep -x '\[Service\]\|LoadCredential=.*' "$DYNPG_SOURCE/docs/install.md" >dynpg.service.d/override.conf
    SYSTEMD_LOG_LEVEL=debug systemd-analyze verify ./dynpg.service 2>&1 | grep 'DropIn Path: .*override.conf'
    systemd-analyze verify ./dynpg.service >complaints 2>&1
    if grep dynpg complaints; then exit 1; fi
    sed -n 's|^LoadCredential=\(.*\):.*/\(.*\)|\2 credentials/\1|p' dynpg.service.d/override.conf | xargs -L 1 cp
    export CREDENTIALS_DIRECTORY="$PWD/credentials"
    start_daemon --data data
    curl -sSf --cacert fullchain.pem "https://$address/healthz"
    stop_daemon
    rm credentials/tls-certificate
    exits 1 'TLS needs both' timeout 60 "$DYNPG" serve --data data --listen 127.0.0.1:0
}

# burst COUNT ROUTE [CURL OPTION...]: all at once, and all must succeed. [1-COUNT] in the route counts them.
burst() {
    count=$1
    shift
    api "$@" --no-progress-meter --parallel --parallel-immediate --parallel-max 100 -o 'answer-#1' -w '%{http_code}\n' >statuses
    [ "$(grep -c '^20[01]$' statuses)" = "$count" ]
}

a_burst_passes_through_64_descriptors() {
    wrap scarce 'ulimit -n 64'
    DYNPG=./scarce
    start_daemon --data data --workers 8
    burst 50 '/mdps?name=[1-50]' -d '{"generator": "garnet", "params": {"states": 200}}'
    api /experiments -d '{"base": {"mdp": 1, "algorithm": "pg", "gradient": "sampled", "stop": {"interactions": 1000}},
                           "sweep": {"first_seed": ['"$(seq -s , 100)"']}}'
    burst 100 '/jobs/[1-100]'
    burst 50 '/mdps/[1-50]/definition?format=npz'
    answers '/experiments/1?wait=200' '.state == "succeeded"'
    burst 100 '/jobs/[1-100]/traces'
    if grep 'paused\|unable to open' "$log"; then exit 1; fi
}

too_few_descriptors_are_refused() {
    wrap scarce 'ulimit -n 40'
    exits 1 'open files is 40, and serving needs 64' timeout 60 ./scarce serve --data data --listen 127.0.0.1:0
}

run_side_by_side version_1_limits_count_at_every_level a_container_sees_its_group_as_the_root \
    version_2_limits_count_at_every_level a_folder_that_another_host_serves_is_left_alone \
    a_container_with_a_new_name_takes_over_after_a_crash the_service_takes_tls_from_credentials \
    a_burst_passes_through_64_descriptors too_few_descriptors_are_refused
