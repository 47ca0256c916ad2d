#!/usr/bin/env bats
# The path and the library's stack, on the real stacks that run here.

load helpers/all
load helpers/variant

export SHARE_CLUSTERS=1

QUICK=(-m 8:8 -i 10 -x 0)
UCX=(OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any)

stack() {
    local key
    for key in path pml mtl provider ucx; do header $key; done | xargs
}

# over_libfabric PROVIDER ARGUMENT...
over_libfabric() {
    on_slurm -N2 OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi "OMPI_MCA_mtl_ofi_provider_include=$1" cb_latency "${QUICK[@]}" "${@:2}"
}

# served_by 'SRUN_OPTION...' BCAST ALLREDUCE
served_by() {
    on_slurm "$1" OMPI_MCA_coll_han_priority=100 cb_bcast "${QUICK[@]}" --start=barrier "--expect=coll:$2"
    exited 0
    equal "$(header coll)" "$2(library)"
    on_slurm "$1" OMPI_MCA_coll_han_priority=100 cb_allreduce "${QUICK[@]}" --start=barrier
    equal "$(header coll)" "$3(library)"
}

needs_open_mpi_4_1() {
    mpirun --version | grep -q 'Open MPI) 4\.1' || without "needs Open MPI 4.1"
}

@test "ob1 over shared memory" {
    on_slurm '-N1 -n2' cb_latency "${QUICK[@]}" --expect=shm
    drop_in cb_latency --sizes=8
    equal "$(stack)" "shm(measured) ob1"
}

@test "ob1 over TCP gets a warning, also when EFA was asked for, unless TCP is expected" {
    on_slurm -N2 cb_latency "${QUICK[@]}" --expect=tcp
    succeeded
    lacks out warning
    on_slurm -N2 FI_PROVIDER=EFA cb_latency "${QUICK[@]}"
    drop_in cb_latency --sizes=8
    equal "$(stack)" "tcp(measured) ob1"
    contains out '^# cb: warning=TCP carried the data between nodes.*FI_PROVIDER=EFA had no effect'
}

@test "--expect=efa says that TCP carried the data, and what to do" {
    on_slurm -N2 FI_PROVIDER=EFA cb_latency --expect=efa --json=results.json
    failed 2 'expected efa on node1, node2, but TCP carried the data.*OMPI_MCA_pml=cm'
    no_table
    holds "$(records run)" '.requested.FI_PROVIDER == "EFA" and .transport.routes[0].path == "tcp"'
    holds "$(records end)" '.status == 2'
}

@test "libfabric's tcp provider" {
    over_libfabric tcp --expect=ofi:TCP,tcp
    drop_in cb_latency --sizes=8
    [[ $(stack) == "tcp(measured) cm ofi tcp"*"(library)" ]]
    over_libfabric tcp --expect=ofi:efa
    failed 2 'expected ofi:efa.*provider tcp'
}

@test "a provider keeps its name when it opens shm for its own use, as efa does" {
    on_slurm -N2 OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi OMPI_MCA_mtl_ofi_provider_include=tcp \
        "LD_PRELOAD=$BUILD_DIR/tests/shims/shm_helper.so" cb_latency "${QUICK[@]}" --expect=ofi:tcp
    exited 0
    [[ $(header provider) == tcp*"(library)" ]]
}

@test "libfabric's udp provider is neither TCP nor RDMA" {
    over_libfabric udp --expect=ofi:udp
    drop_in cb_latency --sizes=8
    equal "$(stack)" "ip(measured) cm ofi udp/ofi_rxd(library)"
    over_libfabric udp --expect=rdma
    failed 2 'IP stack carried the data'
}

@test "a provider that was opened and then lost is not named" {
    on_slurm -N2 OMPI_MCA_pml=ob1,cm OMPI_MCA_mtl=ofi OMPI_MCA_mtl_ofi_provider_include=tcp OMPI_MCA_mtl_ofi_priority=1 \
        cb_latency "${QUICK[@]}"
    exited 0
    equal "$(stack)" "tcp(measured) ob1"
}

@test "UCX over shared memory" {
    on_slurm '-N1 -n2' "${UCX[@]}" cb_latency "${QUICK[@]}" --expect=ucx,ucx:sm,shm
    exited 0
    [[ $(stack) == "shm(measured) ucx "*"/memory"* ]]
}

@test "pairs that differ only in their UCX transports are both reported" {
    # shellcheck disable=SC2016
    on_slurm '-N1 -n4' "${UCX[@]}" bash -c 'UCX_TLS=self,sysv$( ((SLURM_PROCID % 2 == 0)) || echo ,cma) exec "$@"' - \
        cb_multi_lat "${QUICK[@]}" --json=results.json
    exited 0
    equal "$(records run '.[0].transport.routes | map(.library.ucx | contains("cma")) | unique | words')" "false true"
}

@test "UCX over TCP" {
    on_slurm -N2 "${UCX[@]}" cb_latency "${QUICK[@]}" --expect=ucx:tcp
    exited 0
    equal "$(stack)" "tcp(measured) ucx tcp/eth0(library)"
    on_slurm -N2 "${UCX[@]}" UCX_NET_DEVICES=mlx5_0:1,eth0 cb_latency --expect=ucx:rc
    failed 2 'UCX_NET_DEVICES names mlx5_0:1, which is absent'
}

@test "MPICH's path is measured, and its component unknown" {
    use_mpich
    on_cluster 'srun --mpi=pmi2 -N2' cb_bcast "${QUICK[@]}" --expect=tcp
    exited 0
    equal "$(header path) $(header coll) [$(header pml)]" "tcp(measured) unknown []"
    on_cluster 'srun --mpi=pmi2 -N1 -n2' cb_bcast "${QUICK[@]}" --expect=shm,coll:tuned
    failed 3 'cannot confirm coll:tuned'
}

@test "a pair that shares a node cannot pass for the fabric" {
    on_slurm '-N2 -n4' cb_pingpong --expect=tcp
    failed 2 'shared memory carried the data.*--pairs=inter-node'
}

@test "a collective across nodes is held to the path between them" {
    on_slurm '-N2 -n4' cb_allreduce "${QUICK[@]}" --start=barrier --expect=tcp
    exited 0
    equal "$(header path) $(header local_path)" "tcp(measured) shm(measured)"
}

@test "HAN serves two nodes of two ranks" {
    needs_open_mpi_4_1
    served_by '-N2 -n4' han han
}

@test "HAN hands over with one rank a node, and on one node" {
    needs_open_mpi_4_1
    served_by '-N2 -n2' tuned tuned
    served_by '-N1 -n2' tuned tuned
}

@test "on uneven nodes HAN hands over broadcast but not allreduce" {
    needs_open_mpi_4_1
    served_by '-N2 -n3' tuned han
    on_slurm '-N2 -n3' OMPI_MCA_coll_han_priority=100 cb_bcast --expect=coll:han
    failed 2 'expected coll:han, but tuned serves bcast'
}

@test "a forced algorithm is named, and one that has no effect is pointed out" {
    launch 2 OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_bcast_algorithm=6 cb_bcast "${QUICK[@]}"
    equal "$(header algorithm)" "binomial(requested)"
    launch 2 OMPI_MCA_coll_tuned_bcast_algorithm=6 cb_bcast "${QUICK[@]}"
    equal "$(header algorithm)" ""
    contains out 'warning=coll_tuned_bcast_algorithm is set but has no effect'
}

@test "only fabric variables are recorded, and no keys" {
    launch 2 FI_LOG_LEVEL=warn FI_PSM2_UUID=private MY_SETTING=private cb_latency "${QUICK[@]}" --json=results.json
    holds "$(records run)" '.requested.FI_LOG_LEVEL == "warn"'
    lacks results.json private
}

@test "the programs link neither libfabric nor UCX" {
    readelf -d "$BUILD_DIR/cb_latency" >needed
    contains needed 'NEEDED.*libmpi'
    lacks needed 'NEEDED.*lib(fabric|uc[pst])'
}
