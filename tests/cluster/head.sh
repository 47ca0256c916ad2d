# shellcheck shell=bash
# The cluster's first process: brings up the nodes and the launcher, then runs the command.
set -u
here=$(cd "$(dirname "$0")" && pwd)

die() {
    echo "cluster: $*" >&2
    exit 125
}

must() {
    "$@" || die "failed: $*"
}

# await WHAT COMMAND...: waits until the command succeeds.
await() {
    local what=$1 end=$((SECONDS + 30))
    shift
    until "$@" 2>/dev/null; do
        if ((SECONDS >= end)); then
            tail -n 8 "$CLUSTER_DIR"/*.log >&2
            die "$what did not come up"
        fi
        sleep 0.05
    done
}

# on NODE COMMAND...
on() {
    nsenter -t "$(<"$CLUSTER_DIR/$1.pid")" -n -u -i -m -T env -C "$PWD" "${@:2}"
}

prepare_mpirun() {
    seq -f "node%g slots=$CLUSTER_SLOTS" "$CLUSTER_NODES" >"$CLUSTER_DIR/hosts.ompi"
    seq -f node%g "$CLUSTER_NODES" >"$CLUSTER_DIR/hosts.hydra"
    # Open MPI 4, Open MPI 5 and MPICH. The nodes share their cores, so ranks must not be bound.
    export OMPI_MCA_plm_rsh_agent=$here/agent OMPI_MCA_orte_default_hostfile=$CLUSTER_DIR/hosts.ompi
    export OMPI_MCA_rmaps_base_mapping_policy=node OMPI_MCA_hwloc_base_binding_policy=none
    export PRTE_MCA_plm_ssh_agent=$here/agent PRTE_MCA_prte_default_hostfile=$CLUSTER_DIR/hosts.ompi
    export PRTE_MCA_rmaps_default_mapping_policy=node PRTE_MCA_hwloc_default_binding_policy=none
    export HYDRA_LAUNCHER=ssh HYDRA_LAUNCHER_EXEC=$here/agent HYDRA_HOST_FILE=$CLUSTER_DIR/hosts.hydra
}

# Anywhere else, this would rename the machine and change its network.
[ $$ = 1 ] || die "start the cluster with tests/cluster/run"

# shellcheck source=tests/cluster/nodes.sh
. "$here/nodes.sh"
# shellcheck source=tests/cluster/slurm.sh
. "$here/slurm.sh"

mkdir "$CLUSTER_DIR/tmp"
export TMPDIR=$CLUSTER_DIR/tmp OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_mpi_yield_when_idle=${OMPI_MCA_mpi_yield_when_idle:-1}
unset "${!SLURM_@}"

start_nodes
case ${1##*/} in
    srun) start_slurm ;;
    slurm) start_slurm && shift ;;
    *) prepare_mpirun ;;
esac

# A background job would inherit these two signals as ignored.
env --default-signal=INT,QUIT "$@" <&0 &
wait $!
