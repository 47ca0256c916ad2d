#!/usr/bin/env bats
# Buffers on a GPU, through conda-forge's Open MPI 5 and UCX over a stand-in for the driver. See tests/gpu/cuda.c.

# shellcheck disable=SC2030,SC2031,SC2054

load helpers/all
load helpers/variant

QUICK=(--sizes=8,1M -i 2 -x 0 --start=barrier)
CUDA=$BUILD_DIR/tests/gpu/cuda
IPC=(OMPI_MCA_btl=self,smcuda)
STAGED=(OMPI_MCA_btl=self,sm)
UCX=(OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any UCX_MEMTYPE_CACHE=n)

use_cuda() {
    use_open_mpi_5
    export LD_LIBRARY_PATH=$CUDA:$LD_LIBRARY_PATH OMPI_MCA_opal_cuda_support=1 STANDIN_DEVICES=2
}

# use_cuda_4 PACKAGE=VERSION: Open MPI 4.1, with the UCX of that package.
use_cuda_4() {
    use_conda "$1"
    use_open_mpi 4.1
    export LD_LIBRARY_PATH=$CUDA:$LD_LIBRARY_PATH OMPI_MCA_opal_cuda_support=1 STANDIN_DEVICES=2
}

# pci_device ADDRESS VENDOR CLASS: adds it to the made-up sysfs tree in the folder "root".
pci_device() {
    local folder=root/sys/bus/pci/devices/$1
    mkdir -p "$folder"
    echo "$2" >"$folder/vendor"
    echo "$3" >"$folder/class"
}

needs_no_driver() {
    ! /sbin/ldconfig -p | grep -qE 'libcuda.so.1|libamdhip64' || skip "this machine has a GPU driver"
}

@test "every family validates on device memory, and catches a flipped bit" {
    use_cuda
    local command
    for command in 'latency D D' 'bw -W 2 H D' 'bibw -W 2 D D' 'bw_persistent -W 2 D D' 'mbw_mr -W 2 D D' \
        'allreduce -d cuda' 'alltoallv -d cuda' 'ibcast -d cuda -r both' 'neighbor_alltoall -d cuda' \
        'put_latency D D' 'get_bw -W 2 D D' 'imb Exchange -mem_alloc_type device' 'run bcast --memory=cuda'; do
        # shellcheck disable=SC2206
        local words=("${STAGED[@]}" cb_$command "${QUICK[@]}" -c) ranks=2
        [[ $command != neighbor* ]] || ranks=3
        [[ $command != put* && $command != get* ]] || words=("${UCX[@]}" OMPI_MCA_osc=ucx UCX_TLS=self,tcp,cuda_copy UCX_NET_DEVICES=lo "${words[@]}")
        launch $ranks "${words[@]}"
        exited 0
        [[ $(header memory) == cuda:*device ]] || fail "$command: memory=$(header memory)"
        launch $ranks STANDIN_FLIP=1000 "${words[@]}"
        failed 1 'validation failed'
    done
}

@test "data that has not landed is noticed, so cb does wait for it" {
    use_cuda
    launch 2 "${IPC[@]}" STANDIN_NO_WAIT=1 cb_bw -W 1 "${QUICK[@]}" -c D D
    failed 1 'validation failed'
}

@test "staged and direct paths are told apart, under ob1 and UCX" {
    use_cuda
    launch 2 "${IPC[@]}" cb_latency "${QUICK[@]}" --expect=device,gpu-direct --json=results.json D D
    succeeded
    contains out '^# OSU MPI-CUDA Latency Test'
    equal "$(header gpu_path) $(header memory) $(header gpu)" "ipc(measured) cuda:device Stand-in_GPU"
    holds "$(records row)" '.accelerator == "CUDA" and .memory == "device"'
    lacks out 'share a GPU|staged'
    launch 2 "${IPC[@]}" OMPI_MCA_btl_smcuda_use_cuda_ipc=0 cb_latency "${QUICK[@]}" --expect=gpu-direct D D
    failed 2 'expected gpu-direct .* staged through host memory.*btl_smcuda_use_cuda_ipc is off'
    launch 2 "${UCX[@]}" UCX_TLS=self,sm,cuda_copy,cuda_ipc cb_bw -W 2 "${QUICK[@]}" --expect=gpu-direct -d cuda D D
    exited 0
    launch 2 "${UCX[@]}" UCX_TLS=self,sm,cuda_copy STANDIN_DEVICES=1 cb_bw -W 2 "${QUICK[@]}" D D
    equal "$(header gpu_path)" "staged(measured)"
    contains out 'warning=.*staged through host memory. Likely cause: UCX_TLS leaves out cuda_ipc'
    contains out 'warning=ranks share a GPU: \(0,1\)'
}

@test "a collective is watched itself: beside direct messages, allreduce is staged" {
    use_cuda
    launch 2 "${IPC[@]}" cb_bcast "${QUICK[@]}" -d cuda --expect=gpu-direct
    succeeded
    launch 2 "${IPC[@]}" cb_allreduce "${QUICK[@]}" -d cuda --expect=gpu-direct
    failed 2 'allreduce stages GPU data through host memory. Likely cause: the library computes reductions'
}

@test "small messages over TCP beside large ones from GPU to GPU are a mixed path" {
    use_cuda
    launch 2 "${UCX[@]}" UCX_TLS=self,tcp,cuda_copy,cuda_ipc UCX_NET_DEVICES=lo cb_latency "${QUICK[@]}" D D
    exited 0
    equal "$(header path) $(header gpu_path)" "mixed(measured) ipc(measured)"
    contains out 'warning=TCP, not shared memory, carried part of the data within a node'
    launch 2 "${UCX[@]}" UCX_TLS=self,tcp,cuda_copy UCX_NET_DEVICES=lo cb_latency "${QUICK[@]}" D D
    equal "$(header path) $(header gpu_path)" "tcp(measured) staged(measured)"
}

@test "Open MPI 4 copies unseen, so its collectives are not called direct although UCX's messages are" {
    use_cuda_4 openmpi=5.0
    local ucx=("${UCX[@]}" UCX_TLS=self,sm,cuda_copy,cuda_ipc) collective
    launch 2 "${ucx[@]}" cb_latency "${QUICK[@]}" --expect=gpu-direct D D
    exited 0
    contains out 'mpi=Open_MPI-4.*gpu_path=ipc'
    for collective in allreduce alltoall; do
        launch 2 "${ucx[@]}" cb_$collective "${QUICK[@]}" -d cuda --expect=gpu-direct
        failed 3 "cannot confirm gpu-direct: .*$collective.*only those of Open MPI 5"
    done
}

@test "UCX 1.16 copies through CUDA's runtime API, which is seen too" {
    use_cuda_4 ucx=1.16
    launch 2 "${UCX[@]}" UCX_TLS=self,sm,cuda_copy cb_latency "${QUICK[@]}" --expect=gpu-direct D D
    failed 2 'staged through host memory. Likely cause: UCX_TLS leaves out cuda_ipc'
    launch 2 "${UCX[@]}" UCX_TLS=self,sm,cuda_copy,cuda_ipc UCX_LOG_LEVEL=fatal cb_latency "${QUICK[@]}" -c --expect=gpu-direct D D
    exited 0
    equal "$(header gpu_path)" "ipc(measured)"
}

@test "copies through GDRCopy count as staging" {
    use_cuda
    launch 2 "${UCX[@]}" UCX_TLS=self,sm,cuda_copy,cuda_ipc "LD_PRELOAD=$CUDA/libgdrapi.so.2" cb_latency "${QUICK[@]}" \
        --expect=gpu-direct D D
    failed 2 'staged through host memory'
}

@test "managed memory runs, and its path is not claimed" {
    use_cuda
    launch 2 "${IPC[@]}" cb_bw -W 2 "${QUICK[@]}" -c MD M
    exited 0
    equal "$(header memory) $(header gpu_path)" "cuda:managed-to-managed-on-host unknown"
    launch 2 "${IPC[@]}" cb_bcast "${QUICK[@]}" -d managed --expect=gpu-direct
    failed 3 'cannot confirm gpu-direct.*managed memory moves by page faults'
}

@test "without a driver, D D alone gives host results with a warning, and anything more is refused" {
    needs_no_driver
    launch 2 cb_latency "${QUICK[@]}" D D
    drop_in cb_latency --sizes=8,1048576
    contains out 'warning=device buffers were asked for'
    launch 2 cb_latency "${QUICK[@]}" --expect=device D D
    failed 2 'expected device, but buffers are in host memory: there is no GPU driver'
    for words in 'cb_latency -d cuda D D' 'cb_bcast -d rocm' 'cb_bcast --memory=cuda' 'cb_imb -mem_alloc_type shared'; do
        # shellcheck disable=SC2086
        launch 2 $words
        refused 'no GPU buffers for rank 0 .*there is no'
    done
    launch 2 cb_latency "${QUICK[@]}" -d cuda
    exited 0
    contains out '^# OSU MPI-CUDA Latency'
    contains out 'warning=these results are for host memory'
    launch 2 cb_ibcast -r gpu
    refused '-r gpu needs buffers on a GPU'
}

@test "D D on a node that has a GPU but no driver is refused; a management chip or an NVSwitch is no GPU" {
    needs_no_driver
    pci_device 0000:02:00.0 0x1a03 0x030000
    pci_device 0000:05:00.0 0x10de 0x068000
    launch 2 "CB_SYSROOT=$PWD/root" cb_bw -W 2 "${QUICK[@]}" D D
    exited 0
    contains out 'warning=device buffers were asked for'
    local gpu
    for gpu in '0x10de 0x030200' '0x1002 0x038000' '0x1002 0x120000'; do
        # shellcheck disable=SC2086
        pci_device 0000:18:00.0 $gpu
        launch 2 "CB_SYSROOT=$PWD/root" cb_bw -W 2 "${QUICK[@]}" D D
        refused 'has a GPU at PCI address 0000:18:00.0, but there is no GPU driver.*CB_MEMORY=host'
    done
    launch 2 "CB_SYSROOT=$PWD/root" CB_MEMORY=host cb_bw -W 2 "${QUICK[@]}" D D
    exited 0
}

@test "a library whose MPIX_Query_cuda_support aborts, as in MPICH 3.4, is refused like any other without support" {
    shim gpu_query
    launch 2 "LD_LIBRARY_PATH=$CUDA" cb_latency D D
    refused 'does not say that it takes CUDA device memory'
}

@test "a driver without a device, or a library without support, is refused with the way out" {
    export LD_LIBRARY_PATH=$CUDA
    launch 2 STANDIN_DEVICES=0 cb_latency D D
    refused 'no device is visible.*CB_MEMORY=host measures host memory'
    launch 2 cb_latency D D
    refused 'does not say that it takes CUDA device memory.*--assume-gpu-support.*CB_MEMORY=host'
    launch 2 CB_MEMORY=host cb_latency "${QUICK[@]}" D D
    exited 0
    contains out 'warning=device buffers were asked for'
    launch 2 CB_MEMORY=host cb_imb PingPong -msglog 0:0 -iter 10 -mem_alloc_type device
    exited 0
    contains out 'warning=device buffers were asked for'
}

@test "where ROCm is installed too, its failure does not hide CUDA's" {
    launch 2 "LD_LIBRARY_PATH=$CUDA:$BUILD_DIR/tests/gpu/rocm" STANDIN_DEVICES=0 cb_latency D D
    refused 'the CUDA driver cannot start .*no device is visible.*, and the ROCM driver cannot start'
}

@test "a crash on device memory names the operation, and too large a size is refused first" {
    use_cuda
    launch 2 "${IPC[@]}" cb_iallreduce "${QUICK[@]}" -d cuda
    ((status != 0))
    contains err 'cb_iallreduce: a rank crashed while .*iallreduce.*GPU memory'
    launch 2 "${IPC[@]}" STANDIN_MIB=200 cb_allreduce -d cuda -m 128M:128M
    refused 'not enough memory on the GPU of rank 0'
    launch 2 "${IPC[@]}" cb_put_bw -w allocate D D
    refused '-w allocate gives host memory'
}

@test "ROCm's calls give valid data, with the library overruled" {
    export LD_LIBRARY_PATH=$BUILD_DIR/tests/gpu/rocm
    launch 2 cb_put_latency "${QUICK[@]}" -c -d rocm --assume-gpu-support D D
    exited 0
    contains out '^# OSU MPI_Put-ROCM Latency Test'
    contains out '^# Rank 0 Memory on DEVICE \(D\) and Rank 1 Memory on DEVICE \(D\)$'
    equal "$(header gpu_path)" unknown
    ln -s "$BUILD_DIR/cb_imb" IMB-MPI1-GPU
    launch 2 CB_ASSUME_GPU_SUPPORT=1 ./IMB-MPI1-GPU Allreduce "${QUICK[@]}"
    equal "$(header memory)" rocm:device
}

@test "cb_check names the node whose GPU is slow while its host traffic is fine" {
    needs_two_cores
    use_cuda
    # shellcheck disable=SC2016
    CLUSTER_NODES=3 CLUSTER_RATES="2gbit 2gbit 2gbit" on_cluster "mpirun -np 3" OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp sh -c \
        '[ "$(hostname)" != node2 ] || export STANDIN_DELAY_US=10000; exec cb_check --memory=cuda --load=0.2 --tolerance=50 --latency-tolerance=1e6'
    failed 2 'node node2 GPU 0: bandwidth .* host memory is fine'
    contains out '^warning: on node1 node2 node3: GPU data is staged'
}

@test "collectives have algorithm and bus bandwidth by nccl-tests' definitions" {
    for case in allreduce=1,1.5 bcast=1,1 allgather=4,3 alltoall=4,3 reduce_scatter=1,0.75; do
        launch 4 "cb_${case%=*}" --sizes=4096 -i 3 --start=barrier --stats --json="${case%=*}.json"
        contains out 'AlgMB/s +BusMB/s'
        equal "$(jq -r 'select(.type == "row") | [(.algorithm_mb_per_s, .bus_mb_per_s) * .bus_time_us / 4096 * 100 | round / 100]
            | join(",")' "${case%=*}.json")" "${case#*=}"
    done
    needs_analysis
    capture cb_report summary --bus allreduce.json
    exited 0
    contains out '[Bb]us bandwidth'
}
