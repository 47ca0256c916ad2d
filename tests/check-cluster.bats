#!/usr/bin/env bats
# cb_check's verdicts on speed, on the test cluster. Its links are limited, since faster ones would only measure the
# shared cores. check-broken.bats has the links that carry nothing.

load helpers/all
load helpers/data-network

@test "equal links pass, with a list of what was not judged, and no switches are inferred from noise" {
    needs_quiet
    RANKS=2 check_cluster 3 --expect=tcp --load=1
    exited 0
    contains out '^PASS: 3 nodes'
    contains out 'path +tcp\(measured\) on 3'
    contains out 'switches +none could be inferred'
    contains out '^checked: 3 nodes and 3 links against their peers'
    contains out '^not checked: uplinks, since no switches are known'
    contains out "^not checked: the bandwidth against the links' rate, which is unknown"
    equal "$(records note 'map(select(.kind == "not_judged")) | length')" "$(grep -c '^not checked' out)"
    holds "$(records ladder)" '.ranks == 2 and
        ([.one_message_mb_per_s, .window_mb_per_s, .every_rank_mb_per_s] | min > 12 and max < 26)'
}

@test "a node with a slow link is named, and the load does not add its partners" {
    needs_quiet
    DATA_RATES="400mbit 400mbit 200mbit 400mbit" check_cluster 4 --load=1
    failed 2 '^cb_check: node node3: bandwidth'
    equal "$(failures) $(<bad)" "bandwidth:node3 node3"
    holds "$(records finding)" '.figure < 26 and .peers > 36 and .retests >= 4'
    equal "$(records pair 'map(.host_a + .host_b) | unique | length')" 6
}

@test "an uplink at half speed is named by --quick" {
    needs_quiet
    DATA_UPLINKS="600mbit 600mbit 300mbit 600mbit" check_cluster 12 --quick --topology=topology.conf --load=0
    failed 2 '^cb_check: uplink of the switch leaf3: bandwidth'
    equal "$(failures) $(<bad)" "bandwidth:leaf3 node[7-9]"
}

@test "the default check finds a link that runs at half speed now and then" {
    needs_quiet
    DURING='await ^Ladder out; while sleep 0.7; do set_rate 3 200mbit; sleep 0.8; set_rate 3 400mbit; done' \
        DATA_RATES=400mbit check_cluster 4
    failed 2 '^cb_check: node node3: its throughput dropped under load'
    equal "$(failures) $(<bad)" "sag:node3 node3"
    holds "$(records load)" '.mb_per_s > 80 and .mb_per_s < 200 and .p99_us >= .p50_us'
}

@test "TCP in the place of EFA fails, with the cause" {
    on_slurm -N2 FI_PROVIDER=efa cb_check --expect=efa --load=0 --trial-time=1
    failed 2 'expected efa, but TCP carried the data.*FI_PROVIDER=efa had no effect'
}

@test "ranks that compete for a core get no link blamed, and Slurm's switches are known" {
    needs_two_cores
    busy_loop "$(first_cores 1)"
    # shellcheck disable=SC2016
    CLUSTER_NODES=4 on_slurm -N4 bash -c 'cores=(${0//,/ })
        export SLURM_TOPOLOGY_ADDR=top.leaf$((SLURM_NODEID / 2)).$(hostname) SLURM_TOPOLOGY_ADDR_PATTERN=switch.switch.node
        exec taskset -c "${cores[SLURM_NODEID % 2]}" cb_check --load=1 --json=results.json' "$(first_cores 2)"
    kill $!
    lacks out '^FAIL'
    contains out 'its CPU is busy|other processes took CPU time'
    equal "$(records switch 'map(.name, .hosts[]) | words')" "leaf0 node1 node2 leaf1 node3 node4"
}
