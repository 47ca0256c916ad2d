#!/usr/bin/env bats
# The binding, the frequency governor and cross-memory attach are recorded, and cb_report compare names a difference.

load helpers/all
load helpers/fabric
load helpers/variant

SHORT=(cb_latency -m 8:8 -i 10 --start=barrier)

# governor ROOT NAME: of the first two cores.
governor() {
    local cpu
    for cpu in $(first_cores 2 | tr , ' '); do
        put "$1/sys/devices/system/cpu/cpu$cpu/cpufreq" scaling_governor="$2"
    done
}

# side NAME CPUS [VARIABLE=VALUE...]: leaves NAME.json, NAME.csv and NAME.log.
side() {
    launch_on_cores 2 2 "CB_SYSROOT=$PWD/$1" "${@:3}" taskset -c "$2" "${SHORT[@]}" --json="$1.json" --csv="$1.csv"
    drop_in cb_latency --sizes=8
    cp out "$1.log"
}

@test "compare names all three, from JSON, CSV and logs, and is silent where they agree or are unknown" {
    needs_two_cores
    governor a performance
    governor b powersave
    side a "$(first_cores 2)"
    side c "$(first_cores 2)"
    side b "$(first_cores 1)" OMPI_MCA_btl_vader_single_copy_mechanism=none
    equal "$(header binding) $(header governor) $(header cma)" "core($(first_cores 1)) powersave off"
    for kind in json csv log; do
        capture cb_report compare a.$kind b.$kind
        tr -s ' \n' ' ' <out >text
        contains text "set-up differs: binding is .* in a, core\([0-9]+\) in b; governor is performance in a, powersave in b; cma is (allowed|denied) in a, off in b"
        capture cb_report compare a.$kind c.$kind
        exited 0
        lacks out 'set-up differs'
    done
}

@test "ranks that may run anywhere are not bound" {
    needs_quiet
    [ "$(nproc)" = "$(getconf _NPROCESSORS_ONLN)" ] || skip "the tests are confined to some cores"
    locally mpirun --bind-to none -np 2 "${SHORT[@]}"
    equal "$(header binding)" none
}

@test "nodes with different governors show both, and a rank on each node has no use for CMA" {
    governor root0 schedutil
    governor root1 performance
    carried_by none
    on_nodes 2 "${SHORT[@]}"
    equal "$(records run '.[0].conditions | [.governor, .cma] | words') [$(header cma)]" "performance+schedutil null []"
}

@test "CMA is denied between ranks that cannot see each other's processes" {
    needs_cluster
    local tcp=("OMPI_MCA_btl=self,tcp" OMPI_MCA_btl_tcp_if_include=lo)
    launch 2 "${tcp[@]}" "${SHORT[@]}"
    equal "$(header cma)" allowed
    launch 2 "${tcp[@]}" unshare --pid --fork "${SHORT[@]}"
    equal "$(header cma)" denied
}

@test "Open MPI 5 says when it does without CMA" {
    needs_cluster
    use_open_mpi_5
    CLUSTER_NODES=1 on_cluster 'mpirun -np 2' "${SHORT[@]}"
    equal "$(header cma)" allowed
    CLUSTER_NODES=1 on_cluster 'mpirun -np 2' OMPI_MCA_smsc=^cma "${SHORT[@]}"
    equal "$(header cma)" off
}
