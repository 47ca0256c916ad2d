#!/usr/bin/env bats
# cb with another MPI library: that in MPI_PREFIX, which scripts/check-libraries sets. Otherwise it is conda-forge's
# Open MPI 5, a CUDA build, which runs programs that were built with 4.

load helpers/all
load helpers/variant

export SHARE_CLUSTERS=1

QUICK=(-m 8:8 -i 10 --start=barrier)

# use_library [PATTERN]: skips unless its launcher's version matches.
use_library() {
    local prefix=${MPI_PREFIX:-}
    if [ -z "$prefix" ]; then use_open_mpi_5; else export PATH=$prefix/bin:$PATH LD_LIBRARY_PATH=$prefix/lib; fi
    version=$(mpirun --version 2>&1 | paste -sd' ')
    [[ $version =~ ${1:-.} ]] || skip "is about $1"
    [[ $version != *Intel* ]] || export I_MPI_ROOT=$prefix FI_PROVIDER_PATH=$prefix/lib
}

# on_two_nodes [VARIABLE=VALUE...] PROGRAM ARGUMENT...
on_two_nodes() {
    local agent=$SOURCE_DIR/tests/cluster/agent options="-np 2"
    [[ $version != *Intel* ]] || options+=" -ppn 1 -hosts node1,node2 -bootstrap rsh -bootstrap-exec $agent"
    on_cluster "mpirun $options" "$@"
}

@test "benchmarks of each kind validate their data" {
    use_library
    local fabrics=()
    [[ $version != *Intel* ]] || fabrics=(I_MPI_FABRICS=shm)
    capture env "${fabrics[@]}" "$SOURCE_DIR/tests/smoke" "$BUILD_DIR"
    exited 0
    equal "$(grep -c '^ok' out)" 4
}

@test "TCP between nodes is seen, by a benchmark and by cb_check" {
    use_library
    on_two_nodes cb_latency "${QUICK[@]}" --expect=tcp
    exited 0
    equal "$(header path)" "tcp(measured)"
    on_two_nodes cb_check --expect=rdma --trial-time=2
    contains out '^FAIL: .*expected rdma, but TCP carried the data'
}

@test "Open MPI names the component beneath one that only wraps, and its forced algorithm" {
    use_library 'Open MPI'
    for wrapper in OMPI_MCA_coll_sync_priority=0 OMPI_MCA_coll_cuda_priority=78 OMPI_MCA_pml_monitoring_enable=1; do
        launch 2 $wrapper OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_allreduce_algorithm=4 \
            cb_allreduce "${QUICK[@]}" --expect=coll:tuned
        exited 0
        equal "$(header coll) $(header algorithm)" "tuned(library) ring(requested)"
        lacks out 'no effect'
    done
}

@test "Open MPI 5 puts a forced algorithm before a rules file, 4 after; a missing file is pointed out" {
    use_library 'Open MPI'
    local first=ring rules=(OMPI_MCA_coll_tuned_use_dynamic_rules=1 "OMPI_MCA_coll_tuned_dynamic_rules_filename=$PWD/my rules")
    [[ $version != *"Open MPI) 4"* ]] || first="rules-file"
    launch 2 "${rules[@]}" cb_allreduce "${QUICK[@]}"
    equal "$(header algorithm)" ""
    contains out 'warning=coll_tuned_dynamic_rules_filename names a file that cannot be read'
    printf '%s\n' 1 2 1 1 1 '0 3 0 0' >'my rules'
    launch 2 "${rules[@]}" cb_allreduce "${QUICK[@]}"
    equal "$(header algorithm)" "rules-file(requested)"
    launch 2 "${rules[@]}" OMPI_MCA_coll_tuned_allreduce_algorithm=4 cb_allreduce "${QUICK[@]}"
    equal "$(header algorithm)" "$first(requested)"
}

@test "coll:ucc holds only if UCC accepts the call at every size" {
    use_library 'Open MPI\) 5'
    local ucc=(OMPI_MCA_coll_ucc_enable=1 OMPI_MCA_coll_ucc_priority=100) options=("--sizes=8,8K" -i 2 -x 0 --start=barrier)
    ompi_info | grep -q 'coll: ucc' || without "needs Open MPI's component ucc"
    for program in cb_allreduce cb_ibcast; do
        launch 2 "${ucc[@]}" $program "${options[@]}" --expect=coll:ucc
        exited 0
        equal "$(header coll)" "ucc(library)"
    done
    ucc+=(UCC_TLS=ucp UCC_TL_UCP_TUNE=allreduce:4k-inf:0)
    launch 2 "${ucc[@]}" cb_allreduce "${options[@]}" --expect=coll:ucc
    failed 2 'expected coll:ucc, but ucc hands allreduce of 8192 bytes over'
    launch 2 "${ucc[@]}" cb_allreduce "${options[@]}" --expect=coll:tuned
    failed 3 'cannot confirm coll:tuned'
    launch 2 "${ucc[@]}" cb_allreduce "${options[@]}"
    equal "$(header coll)" unknown
    contains out 'warning=ucc is chosen for allreduce, but hands calls over to another component, first at \(8192\)'
}

@test "Open MPI 5 reports MPI 3.1, but has partitioned messages" {
    use_library 'Open MPI\) 5'
    local folder
    folder=$("$SOURCE_DIR/tests/build-variant" "$BUILD_DIR" ompi5 cb_partitioned_latency 3>&-)
    launch 2 "$folder/cb_partitioned_latency" --sizes=64,1M -i 10 -q 4 -c --json=results.json
    exited 0
    equal "$(jq -r 'select(.type == "row") | .bytes' results.json | xargs)" "64 1048576"
}

@test "Intel MPI's provider is confirmed where FI_PROVIDER leaves it no other, and the reason is given where not" {
    [ -n "${MPI_PREFIX:-}" ] || skip "is run by scripts/check-libraries"
    use_library Intel
    on_two_nodes FI_PROVIDER=tcp cb_latency "${QUICK[@]}" --expect=ofi:tcp
    exited 0
    equal "$(header provider)" "tcp(library)"
    on_two_nodes FI_PROVIDER=tcp cb_latency "${QUICK[@]}" --expect=ofi:verbs
    contains err 'expected ofi:verbs'
    on_two_nodes cb_latency "${QUICK[@]}" --expect=ofi:tcp
    contains err 'cannot confirm ofi:tcp.*Intel MPI does not tell which provider it chose: set FI_PROVIDER'
    on_two_nodes FI_PROVIDER=psm3 PSM3_HAL=sockets PSM3_NIC=eth0 cb_latency "${QUICK[@]}" --expect=ofi:psm3
    exited 0
    equal "$(header path)" "tcp(measured)"
}

@test "the raw layers validate beside this library, with its own libfabric and UCX, within and between nodes" {
    use_library
    needs_layers
    for layer in ofi ucx; do
        launch 2 cb_bibw --layer=$layer -c --sizes=0,8,64K,4M -W 2 -i 2 -x 0
        exited 0
        equal "$(column 3)" "Pass Pass Pass Pass"
        on_two_nodes cb_latency --layer=$layer -c --sizes=0,8,64K,4M -i 2 -x 0 --expect=tcp
        exited 0
        equal "$(column 3)" "Pass Pass Pass Pass"
        echo "# $layer $(header layer_version)" >&3
    done
}
