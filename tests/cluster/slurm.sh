# shellcheck shell=bash
# munged and slurmctld on the head, and a slurmd on each node.

configure_slurm() {
    use_slurm
    # config_overrides lets a node claim more CPUs than the host has.
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=head
SlurmUser=root
AuthInfo=socket=$CLUSTER_DIR/munge.sock
StateSaveLocation=$CLUSTER_DIR/state
SlurmctldPidFile=$CLUSTER_DIR/slurmctld.pid
SlurmdPidFile=$CLUSTER_DIR/tmp/slurmd.pid
SlurmdSpoolDir=$CLUSTER_DIR/tmp/spool
TmpFS=$CLUSTER_DIR/tmp
MailProg=/bin/true
JobCompType=jobcomp/filetxt
JobCompLoc=$CLUSTER_DIR/ended
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=${CLUSTER_NAMES:-node}[1-$CLUSTER_NODES] NodeHostname=node[1-$CLUSTER_NODES] CPUs=$CLUSTER_SLOTS
PartitionName=all Nodes=ALL Default=YES State=UP
END
    if [ -n "${CLUSTER_TOPOLOGY:-}" ]; then
        must cp -r "$CLUSTER_TOPOLOGY"/. "$CLUSTER_DIR"
        echo TopologyPlugin=topology/tree >>"$SLURM_CONF"
    fi
    [ -z "${CLUSTER_PROLOG:-}" ] || echo "Prolog=$CLUSTER_PROLOG" >>"$SLURM_CONF"
    # slurmd loads a cgroup plugin although nothing uses it; this one leaves the host's cgroups alone.
    echo CgroupPlugin=cgroup/v1 >"$CLUSTER_DIR/cgroup.conf"
    mkdir "$CLUSTER_DIR/state"
}

start_munge() {
    local munge=$CLUSTER_DIR/munge
    (umask 077 && head -c 128 /dev/urandom >"$munge.key")
    munged --foreground --force --key-file="$munge.key" --socket="$munge.sock" --pid-file="$munge.pid" \
        --seed-file="$munge.seed" </dev/null >"$munge.log" 2>&1 &
    await munged test -S "$munge.sock"
}

controller_listens() {
    [ -n "$(ss -Hltn 'sport = 6817')" ]
}

nodes_are_idle() {
    [ "$(sinfo -h -N -o %t | grep -cx idle)" = "$CLUSTER_NODES" ]
}

start_slurm() {
    local k cores
    read -ra cores <<<"${CLUSTER_CORES:-}"
    configure_slurm
    start_munge
    slurmctld -D -c </dev/null >"$CLUSTER_DIR/slurmctld.log" 2>&1 &
    await slurmctld controller_listens
    for ((k = 1; k <= CLUSTER_NODES; k++)); do
        must on "node$k" mkdir "$CLUSTER_DIR/tmp/spool"
        on "node$k" ${cores[k - 1]:+taskset -c "${cores[k - 1]}"} slurmd -D -c </dev/null >"$CLUSTER_DIR/slurmd$k.log" 2>&1 &
    done
    await slurmd nodes_are_idle
}
