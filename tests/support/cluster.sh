# shellcheck shell=sh
# A Slurm of one node on loopback, run by the current user.
PATH=$PATH:/usr/sbin

# Two neighbours that are free, below the range from which the system hands out ports.
free_ports() {
    python3 - <<'END'
import random, socket
while True:
    port = random.randrange(20000, 32000)
    with socket.socket() as first, socket.socket() as second:
        try:
            first.bind(("127.0.0.1", port))
            second.bind(("127.0.0.1", port + 1))
        except OSError:
            continue
    print(port)
    break
END
}

# configure_cluster CPUS PORT
configure_cluster() {
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$2
SlurmdPort=$(($2 + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$cluster/munge.socket
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
MailProg=/bin/true
MessageTimeout=60
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$1 RealMemory=100000
PartitionName=main Nodes=ALL Default=YES
PartitionName=other Nodes=ALL
PartitionName=short Nodes=ALL MaxTime=10
END
}

# await_start PID COMMAND...: fails if the process ends before the command succeeds.
await_start() {
    starting=$1
    shift
    until "$@"; do
        kill -0 "$starting" || { cat "$cluster/log" >&2 && return 1; }
        sleep 0.05
    done
}

node_is_idle() { [ "$(sinfo --noheader --partition main --format %T)" = idle ]; }

# start_cluster FOLDER CPUS: exports SLURM_CONF. The node has so many CPUs, whatever the machine has.
start_cluster() {
    cluster=$1
    # The user's profile may name the partitions, accounts and clusters of a real site.
    for variable in $(env | grep -Eo '^(SLURM|SBATCH|SQUEUE|SCANCEL|SINFO)_\w+'); do unset "$variable"; done
    export SLURM_CONF="$cluster/slurm.conf"
    mkdir -p "$cluster/state" "$cluster/spool"
    configure_cluster "$2" "$(free_ports)"
    mungekey --create --keyfile "$cluster/munge.key"
    munged --foreground --force --key-file "$cluster/munge.key" --socket "$cluster/munge.socket" \
        --pid-file "$cluster/munge.pid" --seed-file "$cluster/munge.seed" 2>>"$cluster/log" &
    cluster_daemons=$!
    await_start $! test -s "$cluster/munge.pid"
    slurmctld -D >>"$cluster/log" 2>&1 &
    cluster_daemons="$! $cluster_daemons"
    await_start $! grep -q 'Running as primary controller' "$cluster/log"
    slurmd -D -N localhost >>"$cluster/log" 2>&1 &
    cluster_daemons="$! $cluster_daemons"
    await_start $! node_is_idle
}

stop_cluster() {
    # Tasks would outlive slurmd. Each has a socket in its spool.
    for _ in $(seq 300); do
        [ -s "$cluster/slurmd.pid" ] || break
        [ -n "$(squeue --noheader && find "$cluster/spool" -type s)" ] || break
        scancel --me
        sleep 0.1
    done
    for pid in ${cluster_daemons:-}; do
        kill -9 "$pid" && wait "$pid"
    done 2>/dev/null
    return 0
}
