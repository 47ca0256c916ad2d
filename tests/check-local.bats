#!/usr/bin/env bats
# cb_check --local, on made-up devices and as a Prolog. tests/rdma.bats runs it on Soft-RoCE.

load helpers/all
load helpers/fabric

PORT=root0/$VERBS/mlx5_1/ports/1
CARD=root0/$VERBS/mlx5_1

# A node with two ports of 100 Gb/s, each on a card of its own.
good_node() {
    mlx5 1 2
    for card in 0 1; do
        pcie root0 mlx5_$card 0000:4$card:00.0 16 16.0
        put "root0/$VERBS/mlx5_$card" fw_ver=20.39.1002
    done
}

check() {
    capture env CB_SYSROOT="$PWD/root0" cb_check --local "$@"
}

# says STATUS LINE: that line is all the output.
says() {
    exited "$1" && equal "$(cat out err)" "$2"
}

# stored HOST DATE PASSED_HOSTS [MEMLOCK]: prints a check of good_node.
stored() {
    jq -nc --arg host "$1" --arg date "$2" --argjson passed "$3" --arg memlock "${4:-8 KiB}" '
        {type: "run", program: "cb_check", date: $date, hosts: [$host]},
        {type: "node", host: $host, devices: "2 x ib/mlx5_core ACTIVE 100 Gb/s InfiniBand", firmware: "20.39.1002",
         pcie: "x16 at 16 GT/s", memlock: $memlock, mpi: "another"},
        {type: "verdict", result: "fail", passed_hosts: $passed} | .run_id = $date'
}

@test "a port that is down, slow or missing fails --expect in one line" {
    good_node
    put "$PORT" "rate=25 Gb/sec (1X EDR)"
    check --expect=infiniband,rate:100
    failed 2 '^cb_check: mlx5_1:1 runs at 25 Gb/s, not 100'
    put "$PORT" "state=1: DOWN"
    check --expect=infiniband,rails:2
    failed 2 '^cb_check: mlx5_1:1 is DOWN, 1 of 2 expected infiniband ports active'
    equal "$(cat out err | wc -l)" 1
    check --expect=device:mlx5_1
    failed 2 '^cb_check: mlx5_1:1 is DOWN, mlx5_1 has no active port'
    check --expect=efa
    says 2 'cb_check: 0 of 1 expected efa port active'
}

@test "a port that --expect is not about may be slow, and an unknown rate is not confirmed" {
    good_node
    put "$PORT" "rate=25 Gb/sec (1X EDR)" link_layer=Ethernet
    stored good 2026-01-01T00:00:00Z '["good"]' >good.jsonl
    known=(--baseline=good.jsonl --reference=good --require-same=firmware)
    check --expect=infiniband,rate:100 "${known[@]}"
    succeeded
    check --expect=device:mlx5_0,rate:100 "${known[@]}"
    succeeded
    check --expect=rdma,rate:100 "${known[@]}"
    says 2 'cb_check: mlx5_1:1 runs at 25 Gb/s, not 100'
    rm "$PORT/rate"
    check --expect=rdma,rate:100 "${known[@]}"
    says 3 'cb_check: cannot confirm the rate: mlx5_1:1 reports none'
}

@test "without a known good node, a narrow PCIe link and too little locked memory fail" {
    good_node
    put "$CARD/device" current_link_width=8
    ulimit -S -l 64
    check --expect=infiniband
    says 2 'cb_check: mlx5_1:1 has PCIe x8 at 16 GT/s, not x16 at 16; memlock is 64 KiB, too little for RDMA'
}

@test "a good node passes --expect without starting MPI, even under a launcher" {
    put root0/sys/class/net/eth0 operstate=up
    # With this setting MPI_Init would fail.
    OMPI_MCA_pml=none OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2 check --expect=device:eth0
    says 0 'PASS: 1 x ip up; as expected'
}

@test "a node is held to its own newest pass in a folder, or to a reference" {
    good_node
    mkdir -p checks/old
    stored n1 2026-01-02T00:00:00Z '["n1"]' >checks/a.jsonl
    stored n1 2026-01-01T00:00:00Z '["n1"]' | sed s/20.39/19.1/ >checks/old/z.jsonl
    stored n1 2026-01-03T00:00:00Z '[]' | sed s/20.39/21.0/ >checks/failed.jsonl
    # The oldest check is in the newest file, as after a copy.
    touch -d 2026-01-02T00:01:00Z checks/a.jsonl
    SLURMD_NODENAME=n1 check --baseline=checks
    succeeded
    contains out '; devices, memlock, firmware, pcie as on n1 at 2026-01-02T00:00:00Z$'
    SLURMD_NODENAME=n2 check --baseline=checks
    refused "n2 passed no check in --baseline 'checks'"

    put "$CARD" fw_ver=20.31.1014
    SLURMD_NODENAME=n2 check --baseline=checks --reference=n1
    says 2 'cb_check: firmware: 20.39.1002, 20.31.1014, but n1 had 20.39.1002'
    check --baseline=checks --reference=n1 --require-same=devices,pcie
    succeeded
    check --baseline=checks --reference=n1 --require-same=mtu
    failed 3 'the baseline of n1 records none of it'
    check --baseline=checks --reference=n1 --require-same=devices,mtu
    failed 3 'the baseline of n1 records no mtu'

    stored n1 2026-01-04T00:00:00Z '["n1"]' unlimited >checks/b.jsonl
    put "$CARD/device" current_link_width=8
    put "root0/$VERBS/mlx5_0/ports/1" "rate=25 Gb/sec (1X EDR)"
    ulimit -S -l 64
    check --baseline=checks --reference=n1
    failed 2 '^cb_check: devices: 1 x .* 25 Gb/s .*; and [23] more$'
    between 50 "$(wc -c <err)" 230
    check --baseline=checks --reference=n1 --require-same=memlock
    says 2 'cb_check: memlock: 64 KiB, but n1 had unlimited'
}

@test "--local refuses what it cannot check" {
    refuses 'add --expect or --baseline' cb_check --local
    refuses '--expect=ucx cannot apply' cb_check --local --expect=ib,ucx
    refuses '--require-same=mpi cannot apply' cb_check --local --baseline=. --require-same=mpi
    refuses '--reference needs --baseline' cb_check --local --expect=ib --reference=n1
    refuses '--reference takes one node' cb_check --local --baseline=. --reference='n[1-2]'
    refuses '--min-bw' cb_check --local --expect=ib --min-bw=100
    refuses 'it takes a Slurm host list' cb_check --reference='n[1-'
    refuses 'it takes a list of devices, firmware' cb_check --require-same=mtu,colour
}

@test "the check for NHC fails a bad node with the reason, and no node for a mistake" {
    good_node
    # shellcheck disable=SC2016
    nhc=(env CB_SYSROOT="$PWD/root0" bash -c 'die() { echo "die $*"; }; log() { echo "log $*"; }; . "$0"; check_cb "$@"'
        "$SOURCE_DIR/examples/cb.nhc" cb_check)
    capture "${nhc[@]}" --expect=efa
    says 1 'die 1 cb_check: 0 of 1 expected efa port active'
    capture "${nhc[@]}" --expect=nothing
    exited 0
    contains out '^log check_cb: the node was not checked'
}

@test "as a Prolog it lets a job run, and drains a node whose MTU has changed with that as the reason" {
    needs_cluster
    stored good 2026-01-01T00:00:00Z '["good"]' | jq -c '.mtu = "1500"' >good.jsonl
    sed -e "s|^cb_check=.*|cb_check=$BUILD_DIR/cb_check|; s|^scontrol=.*|scontrol=$(command -v scontrol)|" \
        -e "s|^options=.*|options=(--baseline=$PWD/good.jsonl --reference=good --require-same=mtu --expect=device:eth0)|" \
        "$SOURCE_DIR/examples/prolog.sh" >prolog
    chmod +x prolog
    # shellcheck disable=SC2016
    CLUSTER_PROLOG=$PWD/prolog capture "$SOURCE_DIR/tests/cluster/run" slurm bash -ec '
        nsenter --net --target "$(<"$CLUSTER_DIR/node2.pid")" ip link set eth0 mtu 1400
        srun -w node1 touch first
        srun -w node2 touch second &
        until sinfo -h -o %E | grep -qv none; do sleep 0.1; done
        scancel --user=root
        wait
        sinfo -h -N -o "%N %E"'
    exited 0
    equal "$(<out)" $'node1 none\nnode2 cb_check: mtu: 1400, but good had 1500'
    [ -f first ] && [ ! -f second ]
}
