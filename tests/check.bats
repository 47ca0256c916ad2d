#!/usr/bin/env bats
# cb_check on made-up nodes, a rank each, whose devices are sysfs fixtures. Shared memory carries the data, and its
# speed varies, so a test with three nodes or more looks only at the faults that it has put in.

load helpers/all
load helpers/fabric

PORT=$VERBS/mlx5_0/ports/1

# fabric NODES: an InfiniBand port on each.
fabric() {
    nodes=$1
    mlx5 "$1" 1
}

# Nodes without devices.
bare_nodes() {
    nodes=$1
    shim device
}

# Short trials, and no load unless a test asks for it.
check() {
    on_nodes "$nodes" cb_check --trial-time=1 --load=0 "$@"
}

# findings FAULT
findings() {
    records finding "map(select(.fault == \"$1\") | .host // .host_a + \"-\" + .host_b) | words"
}

@test "cb_check refuses what it cannot do" {
    refuses 'sizes' cb_check --sizes=8
    refuses 'min-bw' cb_check --min-bw=fast
    refuses 'min-bw' cb_check --min-bw=101%
    refuses 'min-bw' cb_check --min-bw=80%%
    refuses 'tolerance' cb_check --tolerance=0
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
    check --bad-nodes=results.json
    refused "--bad-nodes would overwrite"
    cp "$SOURCE_DIR/tests/released/schema-1/check.jsonl" old.json
    check --bad-nodes=old.json
    refused "--bad-nodes would overwrite 'old.json', which holds something other than a host list"
    cmp old.json "$SOURCE_DIR/tests/released/schema-1/check.jsonl"
    echo host_a,host_b >old.csv
    check --baseline=old.csv
    refused "--baseline 'old.csv' holds no finished check"
    for case in 'SwitchName=s Nodes=host0|no switch has the node host1' 'SwitchName=s Nodes=host[1-0]|line 1: .* not a host list' \
        'host0 s|line 1: expected SwitchName' $'SwitchName=s Nodes=host[0-1]\nSwitchName=s Switches=s|go in a circle'; do
        echo "${case%|*}" >topology.conf
        check --topology=topology.conf
        refused "--topology 'topology.conf': .*${case#*|}"
    done
}

@test "two nodes pass, with a word that they have no peers" {
    fabric 2
    carried_by mlx5_0
    check --expect=ib,inter-node --csv=matrix.csv --label=rack=7 "${ANY_SPEED[@]}"
    succeeded
    contains out '^PASS'
    contains out '^not checked: the speed against peers, since two nodes have none'
    contains out 'devices +1 x ib/mlx5_core ACTIVE 100 Gb/s'
    contains out "the link's rate +12500 MB/s"
    contains out 'every rank +not run'
    equal "$(jq -r .type results.json | uniq | paste -sd' ')" "run node pair retest node_speed ladder note verdict end"
    holds "$(records node)" '.ports[0] | .name == "mlx5_0:1" and .state == "ACTIVE" and .gbit_per_s == 100'
    holds "$(records pair)" '.host_a == "host0" and .host_b == "host1" and .path == "ib" and .path_known == "measured"
        and .latency_us > 0 and .a_to_b_mb_per_s > 0 and .b_to_a_mb_per_s > 0 and .a_wrong_bytes == 0 and .b_errors == 0'
    holds "$(records ladder)" '.window_mb_per_s > 0 and .every_rank_mb_per_s == null and .link_mb_per_s == 12500'
    holds "$(records verdict)" '.result == "pass" and .compared == false'
    equal "$(csv matrix.csv 'map(select(.type == "pair") | .labels, .host_b, .path, (.a_to_b_mb_per_s | tonumber)) | words')" \
        "$(records pair 'map("rack=7", .host_b, .path, .a_to_b_mb_per_s + 0) | words')"
}

@test "a wrong path fails, and one that cannot be confirmed does not pass" {
    fabric 2
    carried_by mlx5_0
    check --expect=efa "${ANY_SPEED[@]}"
    failed 2 'link host0 - host1: expected efa, but InfiniBand or RoCE carried the data'
    no_shims
    bare_nodes 2
    check --expect=ib
    failed 3 'cannot confirm ib'
    contains out '^UNCONFIRMED'
    lacks out '^PASS'
}

@test "a limit that is missed because of a busy CPU fails nothing" {
    needs_two_cores
    local core limit spinners=()
    bare_nodes 2
    check
    limit=$(records pair '.[0].a_to_b_mb_per_s * 0.9')
    for core in $(first_cores 2 | tr , ' '); do
        busy_loop "$core"
        spinners+=($!)
    done
    taskset -pc "$(first_cores 2)" $BASHPID
    check --min-bw="$limit"
    kill "${spinners[@]}"
    failed 3 'its CPU is busy'
    lacks out '^FAIL'
}

@test "nodes that differ from the rest are named" {
    fabric 3
    echo "25 Gb/sec (1X EDR)" >root0/"$PORT"/rate
    shim device
    # shellcheck disable=SC2016
    launch_on_cores 2 3 bash -c '[ "$OMPI_COMM_WORLD_RANK" != 2 ] || ulimit -l 12
        CB_SYSROOT=$PWD/root$OMPI_COMM_WORLD_RANK exec cb_check --trial-time=1 --load=0'
    equal "$(grep 'differs on host' out)" "    differs on host0: 1 x ib/mlx5_core ACTIVE 25 Gb/s InfiniBand
    differs on host2: 12 KiB"
    contains out '^note: the set-up differs in devices on host0: host0 has .*25 Gb/s.*, and most nodes have .*100 Gb/s'
    contains out '^note: the set-up differs in memlock on host2'
}

@test "a node that corrupts is named, and so is a link that corrupts one large message" {
    bare_nodes 3
    shim corrupt CALLS=MPI_Irecv,MPI_Test RANK=1 MIN_BYTES=1000
    check "${ANY_SPEED[@]}"
    failed 2 'node host1: corrupt data on 2 links'
    equal "$(findings corruption)" host1

    no_shims
    bare_nodes 3
    shim corrupt CALLS=MPI_Irecv,MPI_Test RANK=2 MIN_BYTES=1000000 MESSAGE=0
    check "${ANY_SPEED[@]}"
    failed 2 'link host1 - host2: corrupt data: host2 counted 1 wrong byte with host1, in 1 test'
}

@test "a node whose error counters keep growing is named" {
    fabric 3
    shim device CALLS=MPI_Irecv RANK=2 MIN_BYTES=65536 "COUNTER=$PORT/counters/symbol_error" UNIT=1048576
    check "${ANY_SPEED[@]}"
    exited 2
    equal "$(findings errors)" host2
    contains out '^FAIL: node host2: error counters grow by .* for each 100 GB; its peers. by .*mlx5_0:1 symbol_error \+[0-9]+'
}

@test "two nodes whose counters keep growing do not pass, and the counters are named" {
    fabric 2
    shim device CALLS=MPI_Irecv RANK=1 MIN_BYTES=65536 "COUNTER=$PORT/counters/symbol_error" UNIT=1048576
    check "${ANY_SPEED[@]}"
    failed 3 ': 1 link: error counters grow in every test'
    contains out '^note: counters on host1: mlx5_0:1 symbol_error \+[0-9]+$'
    holds "$(records counter)" '.host == "host1" and .name == "symbol_error" and .growth > 0'
}

# rate TEXT: of every port.
rate() {
    local port
    for port in root?/"$VERBS"/*/ports/1; do put "$port" "rate=$1"; done
}

@test "a fabric that delivers under half its rate does not pass, unless --min-bw allows it" {
    fabric 2
    rate "80000 Gb/sec"
    carried_by mlx5_0
    check --bad-nodes=bad
    failed 3 "the whole fabric: bandwidth .* with 1 rank on each node, which is 0% of the links' rate. More ranks on a node may"
    [ ! -s bad ]
    check --min-bw=1
    succeeded
    contains out "^PASS: .* at 0% of the links' rate"
    rate "0.1 Gb/sec"
    check
    succeeded
    contains out "^checked: the bandwidth against half of the links' rate"
}

@test "a share of the rate can be a limit, but not where the rate is unknown" {
    needs_two_cores
    fabric 2
    rate "80000 Gb/sec"
    carried_by mlx5_0
    check --min-bw=80% --bad-nodes=bad
    failed 2 '[01]% of the rate, below --min-bw=80%'
    equal "$(<bad)" 'host[0-1]'
    rm -r root?
    check --min-bw=80% --bad-nodes=bad
    failed 3 'rate is unknown'
    [ ! -s bad ]
}

@test "every rail is tested, and a bad one is named by its port" {
    mlx5 2 2
    carried_by 'mlx5_#' RANKS=2 RAILS=2
    shim corrupt CALLS=MPI_Irecv,MPI_Test RANK=3 MIN_BYTES=1000
    nodes=4
    check --expect=rails:2,device:mlx5_1 "${ANY_SPEED[@]}"
    failed 2 'link host0 mlx5_1:1 - host1 mlx5_1:1: corrupt data'
    equal "$(records pair length) $(records rail_pair length) $(records ladder '.[0].link_mb_per_s')" "1 1 25000"

    carried_by mlx5_1 RANKS=2
    check --expect=rails:2 "${ANY_SPEED[@]}"
    failed 2 'expected rails:2, but its ranks together use 1 of 2 active ports'
    contains out '^not checked: on host0 host1, an active port .* is untested'
}

@test "a rail that is slow on every node is named" {
    needs_two_cores
    mlx5 2 2
    carried_by 'mlx5_#' RANKS=2 RAILS=2
    shim delay CALLS=MPI_Isend RANK=1 US=10000 MIN_BYTES=1000000
    nodes=4
    check --min-bw=0.001 --tolerance=80
    failed 2 'the whole fabric on rail 2: bandwidth .* from host0; the fastest rail has'
}

@test "corruption that only the load brings about is found" {
    bare_nodes 2
    shim corrupt CALLS=MPI_Irecv,MPI_Test RANK=1 MIN_BYTES=262144 MAX_BYTES=262144
    check --load=0.2
    failed 2 'link host0.*host1: corrupt data under load'
}

@test "a rank that hangs is named, and the other nodes are judged" {
    bare_nodes 4
    shim hang CALLS=MPI_Isend RANK=2
    check --timeout=2 --bad-nodes=bad "${ANY_SPEED[@]}"
    # The launcher's status is 4 if the rank that hangs has timed out before the others leave.
    between 2 "$status" 4
    holds "$(records verdict)" '.result == "fail"'
    equal "$(findings unreachable) $(<bad) $(records pair length)" "host2 host2 3"
}

@test "if rank 0 itself hangs, the time-out names its pair" {
    bare_nodes 4
    shim hang CALLS=MPI_Isend RANK=0
    echo host1 >bad
    check --timeout=2 --bad-nodes=bad
    failed 4 "while testing the pair host0 and host3 \(round 1 of 3\)"
    holds "$(records end)" '.status == 4 and (.reason | contains("host0 and host3"))'
    [ ! -s bad ]
}

# firmware VERSION...: of each node.
firmware() {
    local node=0 version
    for version; do put "root$((node++))/$VERBS/mlx5_0" "fw_ver=$version"; done
}

# The findings about the set-up, each as its node or "fabric".
setup_findings() {
    records finding 'map(select(.fault == "setup" and .aspect == "firmware") | .host // .scope) | words'
}

@test "a change since the baseline is named, and --require-same makes any difference a failure" {
    fabric 3
    carried_by mlx5_0
    firmware 1.0 1.0 2.0
    check "${ANY_SPEED[@]}" --require-same=firmware,mtu --bad-nodes=bad
    equal "$status $(setup_findings) $(<bad)" "2 host2 host2"
    contains out '^FAIL: node host2: firmware differs between nodes: it has 2.0, and most nodes have 1.0'
    contains out '^UNCONFIRMED: the whole fabric: mtu cannot be compared, since no node reports it'
    # The speeds of shared memory vary, so the baseline gets the inventory alone.
    jq -c 'select(.type | test("^(run|node|verdict)$")) | .firmware = "1.0" | .passed_hosts = ["host0", "host1", "host2"]' \
        results.json >old.json

    firmware 2.0 2.0 2.0
    check "${ANY_SPEED[@]}" --baseline=old.json
    equal "$(setup_findings)" ""
    contains out '^note: on all nodes, firmware has changed since the baseline, from 1.0 to 2.0$'
    check "${ANY_SPEED[@]}" --baseline=old.json --require-same=firmware --bad-nodes=bad
    equal "$status $(setup_findings) $(<bad)" "2 fabric "

    # The node that has not changed is in the minority, and still not at fault.
    firmware 2.0 1.0 2.0
    check "${ANY_SPEED[@]}" --baseline=old.json --require-same=firmware
    equal "$(setup_findings)" "host0 host2"
    check "${ANY_SPEED[@]}" --baseline=old.json --require-same=firmware --reference=host0
    equal "$(setup_findings)" host1

    nodes=2
    check "${ANY_SPEED[@]}" --require-same=firmware --bad-nodes=bad
    equal "$status $(setup_findings) $(<bad)" "2 fabric "
}
