#!/usr/bin/env bats
# The rolling check and the check of a repaired node in examples/, under a real Slurm.

load helpers/all

# on_head FUNCTION [WRAPPER]: runs one of this file's functions on the head of a new cluster.
on_head() {
    needs_cluster
    needs_python
    EXAMPLES=$SOURCE_DIR/examples LIMIT=${LIMIT:-120} capture "$SOURCE_DIR/tests/cluster/run" slurm "${@:2}" \
        bash -ec "$(declare -f "$1" await_idle a_day_passes on_node set_rate); $1"
}

# await_idle COUNT
await_idle() {
    until [ "$(sinfo -h -N -o %t | grep -cx idle)" = "$1" ]; do sleep 0.1; done
}

# Makes all checks a day older.
a_day_passes() {
    local file
    for file in checks/*/*.jsonl; do
        jq -c 'if .type == "run" then .date |= (fromdate - 86400 | todate) else . end' "$file" >aged
        mv aged "$file"
    done
}

on_node() {
    nsenter --net --target "$(<"$CLUSTER_DIR/node$1.pid")" "${@:2}"
}

# set_rate NODE RATE
set_rate() {
    tc qdisc change dev "data$1" root tbf rate "$2" burst 64kb latency 100ms
    on_node "$1" tc qdisc change dev eth1 root tbf rate "$2" burst 64kb latency 100ms
}

# In place of cb_check, a program that passes its nodes, or ends with the status in the file "status".
scripted_check() {
    mkdir bin
    cat >bin/cb_check <<'END'
#!/bin/bash
((SLURM_PROCID == 0)) || exit 0
[ ! -f status ] || exit "$(<status)"
for option; do [[ $option != --json=* ]] || file=${option#*=}; done
scontrol show hostnames | jq -cRn --arg id "$SLURM_JOB_ID" '{type: "run", program: "cb_check", date: (now | todate),
    hosts: [inputs]}, {type: "verdict", result: "pass"} | .run_id = $id' >"$file"
END
    chmod +x bin/cb_check
    PATH=$PWD/bin:$PATH
}

two_rolling_checks() {
    mkdir -p checks/old
    jq -nc '{type: "run", program: "cb_check", date: "2020-01-01T00:00:00Z", hosts: ["node1", "node3"]},
        {type: "verdict", result: "pass"} | .run_id = "old"' >checks/old/check.jsonl
    scontrol update NodeName=node2 State=DRAIN Reason=test
    salloc --quiet --no-shell -w node4
    BATCH=3 "$EXAMPLES/rolling-check.sh" checks
    await_idle 5
    BATCH=3 "$EXAMPLES/rolling-check.sh" checks
}

@test "the rolling check takes idle nodes in batches, the longest unchecked first, and waits for no other" {
    scripted_check
    CLUSTER_NODES=7 on_head two_rolling_checks
    exited 0
    equal "$(<out)" "5 nodes are idle, and 5 of them are due
node[5-7]: PASS
node[1,3,7]: PASS
5 nodes are idle, and 0 of them are due"
    equal "$(sed -n 's/^cb_node_health{host="\(.*\)",state="unchecked"} 1/\1/p' checks/cb.prom | paste -sd ' ')" "node2 node4"
    contains checks/nodes.html '7 nodes at .*: 2 not checked, 5 healthy'
}

two_repairs() {
    scontrol update NodeName=node2 State=DRAIN Reason=test
    echo 2 >status
    "$EXAMPLES/check-repaired-node.sh" checks node2 node1 >/dev/null || echo "status $?"
    sinfo -h -n node2 -o %E
    rm status
    until [[ $(sinfo -h -n node2 -o %T) == drained* ]]; do sleep 0.1; done
    "$EXAMPLES/check-repaired-node.sh" checks node2 node1 | tail -n 1
    await_idle 2
    scontrol show reservation
}

@test "a drained node is back in service only after it has passed" {
    scripted_check
    on_head two_repairs
    exited 0
    equal "$(<out)" "status 2
cb_check: no pass after the repair
node2 is back in service
No reservations in the system"
}

# Leaves each day's digest, metrics and page.
a_week() {
    local day node idle=7 options=(--load=0 --tolerance=25 --latency-tolerance=1000)
    for day in 1 2 3 4 5 6 7; do
        case $day in
            2) scontrol update NodeName=node7 State=DRAIN Reason=disk && idle=6 ;;
            3) set_rate 3 50mbit ;;
            5)
                scontrol update NodeName=node3 State=DRAIN Reason=slow
                "$EXAMPLES/check-repaired-node.sh" checks node3 node1 "${options[@]}" >unrepaired.out 2>&1 || true
                set_rate 3 100mbit
                until [[ $(sinfo -h -n node3 -o %T) == drained* ]]; do sleep 0.1; done
                "$EXAMPLES/check-repaired-node.sh" checks node3 node1 "${options[@]}" >repaired.out
                ;;
            6) for node in {1..7}; do on_node "$node" sh -c 'ip link set eth0 mtu 1400 && ip link set eth1 mtu 1400'; done ;;
        esac
        await_idle $idle
        BATCH=4 "$EXAMPLES/rolling-check.sh" checks "${options[@]}"
        cb_report status checks >"day$day.txt" || echo "status $?" >>"day$day.txt"
        cp checks/cb.prom "day$day.prom"
        cp checks/nodes.html "day$day.html"
        await_idle $idle
        ((day == 7)) || a_day_passes
    done
}

# digest DAY: on one line, without its dates and speeds.
digest() {
    sed -E '/^$/d; s/^ +//; s/ at .* UTC//; s/20[0-9-]{8}/DATE/; s/bandwidth .*/bandwidth/' "day$1.txt" | paste -sd '|'
}

@test "a week in which a node is drained, another slows down and is repaired, and the MTU changes everywhere" {
    [ -n "${FULL_MATRIX:-}" ] || skip "takes minutes: set FULL_MATRIX=1"
    needs_quiet
    CLUSTER_NODES=7 DATA_RATES=100mbit LIMIT=1200 on_head a_week "$SOURCE_DIR/tests/cluster/data-network"
    exited 0
    drained='Not checked for 3 days|node7  last on DATE'
    equal "$(digest 1)" "7 nodes: 7 healthy"
    equal "$(digest 2)" "7 nodes: 7 healthy"
    equal "$(digest 3)" "7 nodes: 1 bad, 6 healthy|Newly bad|node3  since DATE: bandwidth|status 2"
    equal "$(digest 4)" "7 nodes: 1 bad, 1 not checked, 5 healthy|Still bad|node3  since DATE: bandwidth|$drained|status 2"
    contains unrepaired.out '^FAIL: node node3: bandwidth .* the reference node1 had'
    equal "$(digest 5)" "7 nodes: 1 not checked, 6 healthy|Recovered|node3  on DATE, from: bandwidth|$drained|status 3"
    equal "$(digest 6)" "7 nodes: 1 not checked, 6 healthy|$drained|Changed set-up|node[1-6]  mtu from 1500 to 1400|status 3"
    equal "$(digest 7)" "7 nodes: 1 not checked, 6 healthy|$drained|status 3"
    cat checks/*/*.log >logs
    contains logs '^note: on all nodes, mtu has changed since the baseline, from 1500 to 1400'
    equal "$(grep 'state="bad"} 1' day?.prom | paste -sd ' ')" \
        'day3.prom:cb_node_health{host="node3",state="bad"} 1 day4.prom:cb_node_health{host="node3",state="bad"} 1'
    cells=(passed passed failed failed failed passed passed)
    for day in {1..7}; do
        equal "$(sed -n '/<th title="node3">/,/<\/tr>/ s/.*<td class="\([a-z-]*\)".*/\1/p' "day$day.html" | paste -sd ' ')" \
            "${cells[*]:0:day}"
    done
}
