#!/usr/bin/env bats
# cb_check on made-up nodes, a rank each, whose devices are sysfs fixtures. Shared memory carries the data, and its
# speed varies, so a test with three nodes or more looks only at the faults that it has put in.

load helpers/all

PORT=sys/class/infiniband/mlx5_0/ports/1

# fabric NODES: an InfiniBand port on each.
fabric() {
    local node
    nodes=$1
    for ((node = 0; node < nodes; node++)); do
        mkdir -p root$node/{$PORT/counters,$PORT/../../device,dev/infiniband}
        ln -s ../../../bus/pci/drivers/mlx5_core root$node/$PORT/../../device/driver
        echo "4: ACTIVE" >root$node/$PORT/state
        echo "100 Gb/sec (4X EDR)" >root$node/$PORT/rate
        echo 1000 | tee root$node/$PORT/counters/{port_rcv_data,symbol_error} >root$node/dev/infiniband/uverbs0
    done
}

# Nodes without devices.
bare_nodes() {
    nodes=$1
    shim device
}

counters_move() {
    shim device CALLS=MPI_Irecv COMM=harness MIN_BYTES=65536 FILE=dev/infiniband/uverbs0 \
        COUNTER=$PORT/counters/port_rcv_data UNIT=4
}

check() {
    rm -f results.json
    # shellcheck disable=SC2016
    launch_on_cores 2 "$nodes" sh -c 'CB_SYSROOT=$PWD/root$OMPI_COMM_WORLD_RANK exec "$@"' sh \
        cb_check --json=results.json "$@"
}

# findings FAULT
findings() {
    records finding "map(select(.fault == \"$1\") | .host // .host_a + \"-\" + .host_b) | words"
}

@test "cb_check refuses what it cannot do" {
    refuses 'sizes' cb_check --sizes=8
    refuses 'min-bw' cb_check --min-bw=fast
    refuses 'quick' cb_latency --quick
    launch 2 cb_check
    refused 'needs at least two nodes'
    bare_nodes 2
    for word in coll:tuned intra-node shm; do
        check --expect=$word
        refused "--expect=$word cannot apply"
    done
    check --csv=missing/matrix.csv
    refused "--csv: cannot open"
}

@test "two nodes pass, with a word that they have no peers" {
    fabric 2
    counters_move
    check --expect=ib,inter-node --csv=matrix.csv --label=rack=7
    succeeded
    contains out '^PASS'
    contains out '^note: two nodes have no peers'
    contains out 'devices +1 x ib/mlx5_core ACTIVE 100 Gb/s'
    contains out "the link's rate +12500 MB/s"
    contains out 'every rank +not run'
    equal "$(jq -r .type results.json | paste -sd' ')" "run node node pair ladder verdict end"
    holds "$(records node)" '.ports[0] | .name == "mlx5_0:1" and .state == "ACTIVE" and .gbit_per_s == 100'
    holds "$(records pair)" '.host_a == "host0" and .host_b == "host1" and .path == "ib" and .path_known == "measured"
        and .latency_us > 0 and .a_to_b_mb_per_s > 0 and .b_to_a_mb_per_s > 0 and .a_wrong_bytes == 0 and .b_errors == 0'
    holds "$(records ladder)" '.window_mb_per_s > 0 and .every_rank_mb_per_s == null and .link_mb_per_s == 12500'
    holds "$(records verdict)" '.result == "pass" and .compared == false'
    equal "$(csv matrix.csv 'map(.labels, .host_b, .path, (.a_to_b_mb_per_s | tonumber)) | words')" \
        "$(records pair 'map("rack=7", .host_b, .path, .a_to_b_mb_per_s + 0) | words')"
}

@test "a wrong path fails, and one that cannot be confirmed does not pass" {
    fabric 2
    counters_move
    check --expect=efa
    failed 2 'link host0 - host1: expected efa, but InfiniBand or RoCE carried the data'
    no_shims
    bare_nodes 2
    check --expect=ib
    failed 3 'cannot confirm ib'
    contains out '^UNCONFIRMED'
    lacks out '^PASS'
}

@test "absolute limits judge two nodes, after retests" {
    bare_nodes 2
    check --min-bw=1e8 --max-latency=0.001 --progress
    failed 2 '2 findings, the first: link host0 - host1: bandwidth .* below --min-bw=100000000'
    contains out '^FAIL: link host0 - host1: latency .* above --max-latency=0.001'
    contains err '^# round 1 of 1 done'
    equal "$(records retest length)" 3
    holds "$(records pair)" '.a_errors == null and .link_gbit_per_s == null'
    check --min-bw=0.1 --max-latency=1e6
    succeeded
}

@test "nodes that differ from the rest are named" {
    fabric 3
    echo "25 Gb/sec (1X EDR)" >root0/$PORT/rate
    shim device
    # shellcheck disable=SC2016
    launch_on_cores 2 3 bash -c '[ "$OMPI_COMM_WORLD_RANK" != 2 ] || ulimit -l 12
        CB_SYSROOT=$PWD/root$OMPI_COMM_WORLD_RANK exec cb_check'
    equal "$(grep 'differs on host' out)" "    differs on host0: 1 x ib/mlx5_core ACTIVE 25 Gb/s
    differs on host2: 12 KiB"
    contains out '^note: the set-up differs on 2 nodes'
}

@test "a node that corrupts is named, and so is a link that corrupts one large message" {
    bare_nodes 3
    shim corrupt CALLS=MPI_Recv RANK=1 MIN_BYTES=1000
    check
    failed 2 'node host1: corrupt data on 2 links'
    equal "$(findings corruption)" host1

    no_shims
    bare_nodes 3
    shim corrupt CALLS=MPI_Irecv,MPI_Waitall RANK=2 MIN_BYTES=1000000 LIMIT=2
    check
    failed 2 'link host1 - host2: corrupt data: host2 counted 1 wrong byte with host1, in 1 of'
}

@test "a node that answers late is named" {
    needs_quiet
    bare_nodes 3
    shim delay CALLS=MPI_Recv RANK=1 US=30000 MIN_BYTES=8
    check
    exited 2
    equal "$(records finding 'map(select(.fault == "latency" and .scope == "node") | .host) | words')" host1
    contains out '^FAIL: node host1: latency [0-9]+ us at best; its peers have'
}

@test "a node whose error counters keep growing is named" {
    fabric 3
    shim device CALLS=MPI_Irecv RANK=2 MIN_BYTES=65536 COUNTER=$PORT/counters/symbol_error UNIT=1048576
    check
    exited 2
    equal "$(findings errors)" host2
    contains out '^FAIL: node host2: error counters grow on 2 links'
}

# hangs RANK PAIR
hangs() {
    no_shims
    bare_nodes 4
    shim hang CALLS=MPI_Send "RANK=$1"
    check --timeout=2
    failed 4 "while testing the pair $2 \(round 1 of 3\)"
    holds "$(records end)" ".status == 4 and (.reason | contains(\"$2\"))"
}

@test "a hang names its pair, whether or not rank 0 is in it" {
    hangs 2 'host1 and host2'
    hangs 0 'host0 and host3'
}
