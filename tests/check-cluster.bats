#!/usr/bin/env bats
# cb_check on the test cluster. Its links are limited, since faster ones would only measure the shared cores.

load helpers/all

@test "a node with a link of half the speed is named, and no other" {
    needs_quiet
    CLUSTER_NODES=6 CLUSTER_RATES="200mbit 200mbit 200mbit 100mbit 200mbit 200mbit" LIMIT=120 \
        on_slurm -N6 cb_check --json=results.json --timeout=3
    failed 2 '^cb_check: node node4: bandwidth'
    equal "$(records finding 'map(.host) | words')" node4
    holds "$(records finding)" '.figure < 13 and .peers > 18 and .retests >= 3'
    equal "$(records pair 'map(.host_a + .host_b) | unique | length')" 15
}

@test "equal links pass, and no rung of the ladder exceeds them" {
    needs_quiet
    CLUSTER_NODES=3 CLUSTER_RATES="200mbit 200mbit 200mbit" on_slurm '-N3 -n6' cb_check --expect=tcp --json=results.json
    exited 0
    contains out '^PASS: 3 nodes'
    contains out 'path +tcp\(measured\) on 3'
    holds "$(records ladder)" '.ranks == 2 and
        ([.one_message_mb_per_s, .window_mb_per_s, .every_rank_mb_per_s] | min > 12 and max < 26)'
}

@test "TCP in the place of EFA fails, with the cause" {
    on_slurm -N2 FI_PROVIDER=efa cb_check --expect=efa
    failed 2 'expected efa, but TCP carried the data.*FI_PROVIDER=efa had no effect'
}

# blocked NODES HOST ADDRESSES: what the host sends there by UDP, protocol 17, is lost.
blocked() {
    on_slurm "-N$1" OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi OMPI_MCA_mtl_ofi_provider_include=udp sh -c \
        "[ \$(hostname) != $2 ] || ip rule add ipproto 17 to $3 iif lo blackhole; exec cb_check --timeout=2"
}

@test "a blocked data path ends with status 4 and a reason" {
    blocked 2 node2 10.77.0.0/24
    failed 4 'timed out: .* waiting on node1 for the first message of rank 1'
}

@test "a link that is blocked from the start is named" {
    CLUSTER_NODES=4 blocked 4 node3 10.77.0.4
    failed 4 'timed out: .* testing the pair node3 and node4'
}

@test "--load catches a link that is throttled for one second in five" {
    needs_quiet
    export CLUSTER_NODES=4 CLUSTER_RATES="200mbit 200mbit 200mbit 200mbit"
    # shellcheck disable=SC2016
    on_slurm -N4 sh -c '[ "$(hostname)" != node3 ] || (
            until grep -q "^Ladder" out; do sleep 0.1; done
            for _ in 1 2; do
                sleep 1.5; tc qdisc change dev eth0 root tbf rate 40mbit burst 16kb latency 200ms
                sleep 1; tc qdisc change dev eth0 root tbf rate 200mbit burst 16kb latency 200ms
                sleep 2.5
            done) >/dev/null 2>&1 &
        exec cb_check --load=10 --json=results.json'
    failed 2 '^cb_check: node node3: sags under load'
    equal "$(records finding 'map(.host) | words')" node3
    holds "$(records load)" '.mb_per_s > 40 and .mb_per_s < 105 and .p99_us >= .p50_us'
}

@test "ranks that compete for a core get no link blamed, and Slurm's switches are known" {
    needs_two_cores
    busy_loop "$(first_cores 1)"
    # shellcheck disable=SC2016
    CLUSTER_NODES=4 on_slurm -N4 bash -c 'cores=(${0//,/ })
        export SLURM_TOPOLOGY_ADDR=top.leaf$((SLURM_NODEID / 2)).$(hostname) SLURM_TOPOLOGY_ADDR_PATTERN=switch.switch.node
        exec taskset -c "${cores[SLURM_NODEID % 2]}" cb_check --json=results.json' "$(first_cores 2)"
    kill $!
    lacks out '^FAIL'
    contains out 'CPU is contested|contested the CPU'
    equal "$(records switch 'map(.name, .hosts[]) | words')" "leaf0 node1 node2 leaf1 node3 node4"
}
