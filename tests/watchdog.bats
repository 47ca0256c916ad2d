#!/usr/bin/env bats
# A job that makes no progress ends with status 4.

load helpers/all
load helpers/fabric

@test "a hung rank ends the job under mpirun, and the finished rows are kept" {
    for rank in 0 1; do
        rm -f results.json
        no_shims
        shim hang CALLS=MPI_Allreduce "RANK=$rank" MIN_BYTES=16
        LIMIT=20 launch 2 cb_allreduce -i 10 --timeout=1 --json=results.json
        failed 4 'timed out.*--timeout'
        equal "$(sizes), $(records row 'map(.bytes) | words')" "4 8, 4 8"
        holds "$(records end)" '.status == 4 and (.reason | test("timed out"))'
    done
}

@test "a hung rank ends the job under srun" {
    shim hang CALLS=MPI_Recv RANK=1 MIN_BYTES=16
    CB_TIMEOUT=2 LIMIT=30 on_slurm -N2 cb_pingpong -i 10
    failed 4 'timed out'
}

@test "a hang before the first iteration is caught too" {
    shim hang CALLS=MPI_Send,MPI_Isend,MPI_Recv,MPI_Irecv COMM=harness RANK=1
    LIMIT=20 launch 2 cb_bcast --timeout=1
    failed 4 'timed out'
    no_table
}

@test "a slow job that makes progress is left alone, idle ranks included" {
    shim delay CALLS=MPI_Recv US=10000
    launch 3 cb_pingpong -m 8:8 -i 150 -x 0 --timeout=1.5
    drop_in cb_pingpong --sizes=8 --ranks=3
}

@test "--timeout=0 turns it off" {
    shim delay CALLS=MPI_Allreduce RANK=1 US=1000000 LIMIT=1
    CB_TIMEOUT=0.3 launch 2 cb_allreduce -m 8:8 -i 10 --timeout=0
    drop_in cb_allreduce --sizes=8
}

# with_interface COMMANDS [VARIABLE=VALUE...] PROGRAM ARGUMENT...: each node first runs these commands of ip, in which $k is
# its number.
with_interface() {
    LIMIT=30 on_slurm -N2 sh -c "k=\$((SLURM_NODEID + 1)); PATH=\$PATH:/usr/sbin:/sbin; $1 && exec env \"\$@\"" - "${@:2}"
}

# As on a node that runs a container: the same address everywhere, and only a veth behind it.
DOCKER='ip link add docker0 up type bridge && ip link add veth0 up master docker0 type veth peer name inside &&
    ip link set inside up && ip addr add 172.17.0.1/16 dev docker0'

@test "a hang on docker0 names it, and the setting that the message gives cures it" {
    with_interface "$DOCKER" cb_latency -m 8:8 --timeout=2
    failed 4 'timed out.* do not share .*: docker0\. If MPI uses TCP, set OMPI_MCA_btl_tcp_if_exclude=[^ ]*docker0$'
    cure=$(grep -o 'OMPI_MCA_[^ ]*' message)
    with_interface "$DOCKER" "$cure" cb_latency -m 8:8 -i 10 --timeout=20
    exited 0
    equal "$(sizes)" 8
}

@test "a hang for another reason does not blame an interface that the user has left out" {
    shim hang CALLS=MPI_Recv RANK=1 MIN_BYTES=16
    for setting in exclude=lo,docker0 exclude=127.0.0.0/8,172.17.0.0/16 include=eth0; do
        with_interface "$DOCKER" OMPI_MCA_btl_tcp_if_$setting cb_pingpong -i 10 --timeout=2
        failed 4 'timed out.*raise --timeout$'
    done
}

@test "a hang on a second network that is not joined up lists the node's interfaces" {
    # shellcheck disable=SC2016
    with_interface 'ip link add eth1 up type veth peer name unplugged && ip link set unplugged up &&
        ip addr add 10.78.0.$k/24 dev eth1' cb_latency -m 8:8 --timeout=1
    failed 4 "timed out.* this node's interfaces: eth0,eth1\. If MPI uses TCP, set OMPI_MCA_btl_tcp_if_include"
}

@test "under UCX the advice names UCX's setting, and a bridge with a way out is not blamed" {
    # The hang is made up, because UCX ends with an error of its own if docker0 refuses the connection.
    shim hang CALLS=MPI_Irecv COMM=harness
    local ucx=(OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any)
    with_interface "$DOCKER" "${ucx[@]}" cb_pingpong -i 10 --timeout=2
    failed 4 'do not share .*: docker0\. If MPI uses TCP, set UCX_NET_DEVICES .* to eth0$'
    put root/sys/class/net docker0/uevent=DEVTYPE=bridge eth7/device/uevent=DRIVER=ice
    ln -s ../eth7 root/sys/class/net/docker0/lower_eth7
    with_interface "$DOCKER" "${ucx[@]}" "CB_SYSROOT=$PWD/root" cb_pingpong -i 10 --timeout=2
    failed 4 "this node's interfaces: eth0,docker0\."
}

@test "cb_check names docker0 when no message gets through" {
    with_interface "$DOCKER" cb_check --timeout=2
    failed 2 'no message gets through.* do not share .*: docker0\. If MPI uses TCP'
}
