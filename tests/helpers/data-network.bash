# cb_check on the test cluster's second network, which can be slowed and broken while Slurm still reaches every node.
# See tests/cluster/data-network for its variables. Load this after all.bash.

# check_cluster NODES OPTION...: leaves results.json and the host list "bad". The shell code in $BEFORE runs on the head
# before the check starts, and that in $DURING runs beside the check. Both can use the functions below.
check_cluster() {
    needs_cluster
    # shellcheck disable=SC2016
    CLUSTER_NODES=$1 LIMIT=${LIMIT:-120} capture "$SOURCE_DIR/tests/cluster/run" slurm \
        "$SOURCE_DIR/tests/cluster/data-network" bash -c "$(declare -f await set_rate)"'
        cp "$DATA_TOPOLOGY" topology.conf
        eval "${BEFORE:-}"
        srun --mpi=pmix --ntasks-per-node="${RANKS:-1}" -N"$CLUSTER_NODES" "$@" &
        check=$!
        (eval "${DURING:-}") &
        wait $check' bash cb_check --json=results.json --bad-nodes=bad "${@:2}"
}

# await PATTERN FILE
await() {
    until grep -qs "$1" "$2"; do sleep 0.05; done
}

# set_rate NODE RATE: of the traffic towards that node.
set_rate() {
    tc qdisc change dev "data$1" root tbf rate "$2" burst 64kb latency 100ms
}

# The findings that failed, each as its fault and the name of its node, link or switch.
failures() {
    records finding 'map(select(.result == "fail") | "\(.fault):\(.host // .switch // .host_a + "-" + .host_b)") | words'
}
