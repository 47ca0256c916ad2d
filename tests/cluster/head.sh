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
    use_mpirun
}

# Anywhere else, this would rename the machine and change its network.
[ $$ = 1 ] || die "start the cluster with tests/cluster/run"

# shellcheck source=tests/cluster/environment.sh
. "$here/environment.sh"
# shellcheck source=tests/cluster/nodes.sh
. "$here/nodes.sh"
# shellcheck source=tests/cluster/slurm.sh
. "$here/slurm.sh"

mkdir "$CLUSTER_DIR/tmp"
start_nodes
case ${1##*/} in
    srun) start_slurm ;;
    slurm) start_slurm && shift ;;
    nodes) prepare_mpirun && shift ;;
    *) prepare_mpirun ;;
esac

# A background job would inherit these two signals as ignored.
env --default-signal=INT,QUIT "$@" <&0 &
wait $!
