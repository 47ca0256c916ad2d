#!/usr/bin/env bats
# cb_check on a test cluster whose links are dead, die, or drop large packets.

load helpers/all
load helpers/data-network

# These tests are not about speed, and they run beside others. So the links are fast, and no speed counts as slow.
export DATA_RATES=10gbit
HASTY=(--timeout=3 --trial-time=1 --load=0 --tolerance=90 --latency-tolerance=1e6)

@test "a node that is dead from the start is named, replaces yesterday's list, and the others are judged" {
    echo node2 >bad
    BEFORE='ip link set data3 down' check_cluster 5 "${HASTY[@]}"
    failed 2 'node node3: no message gets through from node1'
    equal "$(failures) $(<bad)" "unreachable:node3 node3"
    equal "$(records pair length)" 6
    contains out '^checked: 4 nodes and 6 links'
}

@test "a dead first node is named, although rank 0 is on it" {
    BEFORE='ip link set data1 down' check_cluster 3 "${HASTY[@]}"
    failed 2 'node node1: no message gets through to any other node'
    equal "$(failures) $(<bad)" "unreachable:node1 node1"
    contains out '^not checked: the other nodes and links'
}

@test "a node that dies in mid-check is named, and the others are judged" {
    DURING='await type.:.pair results.json; ip link set data4 down' check_cluster 5 "${HASTY[@]}"
    failed 2 'node node4: no answer for [0-9]+ s'
    equal "$(failures) $(<bad)" "unreachable:node4 node4"
    equal "$(records pair 'map(select(.host_a != "node4" and .host_b != "node4")) | length')" 6
    contains out '^checked: 4 nodes'
}

@test "a switch port with too small an MTU is named, with the size that hangs" {
    # A veth lets the kernel's merged segments pass whatever its MTU. This queue splits them, and drops the long ones.
    BEFORE='tc qdisc change dev data3 root tbf rate 1gbit burst 1200 latency 100ms' check_cluster 4 "${HASTY[@]}"
    failed 2 'node node3: small messages pass, but one of 2048 bytes never arrives. Check the MTU'
    equal "$(failures) $(<bad) $(records finding '.[0].hung_bytes')" "hang:node3 node3 2048"
    contains out '^checked: 3 nodes'
}

@test "a link that is down for some seconds under load fails, with the gap" {
    DURING='await ^Ladder out; sleep 0.5; ip link set data2 down; sleep 3; ip link set data2 up' \
        check_cluster 4 "${HASTY[@]}" --timeout=30 --load=3
    failed 2 'node node2: its link carried nothing for [0-9.]+ s, and then came back'
    equal "$(<bad)" node2
    holds "$(records finding 'map(select(.fault == "outage"))')" '.host == "node2" and .figure > 2.5 and .figure < 15'
}

@test "what was proved survives SIGTERM" {
    needs_quiet
    # shellcheck disable=SC2016
    DATA_RATES="400mbit 400mbit 100mbit 400mbit" DURING='await ^Ladder out; scancel --signal=TERM 1.0' \
        check_cluster 4 "${HASTY[@]}" --tolerance=60 --load=100
    lacks out '^PASS'
    contains out '^FAIL: node node3: bandwidth'
    equal "$(failures) $(<bad)" "bandwidth:node3 node3"
    holds "$(records end)" '.reason | contains("SIGTERM")'
}

# blocked NODES HOST ADDRESSES: what the host sends there by UDP, protocol 17, is lost.
blocked() {
    CLUSTER_NODES=$1 on_slurm "-N$1" OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi OMPI_MCA_mtl_ofi_provider_include=udp sh -c \
        "[ \$(hostname) != $2 ] || ip rule add ipproto 17 to $3 iif lo blackhole
         exec cb_check ${HASTY[*]} --json=results.json --bad-nodes=bad"
}

@test "of two nodes that cannot reach each other, neither is blamed alone" {
    blocked 2 node2 10.77.0.0/24
    failed 2 'link node1 - node2: no message gets through'
    equal "$(<bad)" 'node[1-2]'
}

@test "a single link that is blocked from the start is named by the time-out" {
    echo node2 >bad
    blocked 4 node3 10.77.0.4
    failed 4 'timed out: .* testing the pair node3 and node4'
    [ ! -s bad ]
}

@test "if nothing gets through to the only reference, the other node is listed, whichever has rank 0" {
    [ -n "${FULL_MATRIX:-}" ] || skip "takes long: set FULL_MATRIX=1"
    for case in node1:node2 node2:node1; do
        BEFORE='ip link set data2 down' check_cluster 2 --timeout=3 --reference="${case%:*}" --min-bw=1
        exited 2
        equal "$(<bad)" "${case#*:}"
        rm results.json
    done
}

@test "over libfabric too, a node on which large messages hang is named" {
    BEFORE='export OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi OMPI_MCA_mtl_ofi_provider_include=tcp FI_TCP_IFACE=eth1' \
        DURING='await ^Nodes out; tc qdisc change dev data3 root tbf rate 1gbit burst 1200 latency 100ms' \
        check_cluster 4 "${HASTY[@]}" --trial-time=10
    exited 2
    equal "$(<bad)" node3
    lacks err 'Segmentation fault'
}
