#!/usr/bin/env bats
# cb_check in the simulator, where speeds are exact.

load helpers/all
load helpers/sim

# Speeds are exact here, so a trial of 50 us does, and a simulated second would take minutes.
check() {
    simulate cb_check --trial-time=0.05 "$@"
}

@test "a slow node among 32 is named in 31 rounds, and with --quick in 9" {
    sim_platform 32 1 n21=6.25GBps
    check --load=0 --json=results.json
    failed 2 '^cb_check: node n21: bandwidth'
    equal "$(records verdict '.[0] | [.rounds, .pairs, .findings] | words')" "31 496 1"
    holds "$(records finding)" '.retests == 4'

    rm results.json
    check --quick --json=results.json
    failed 2 '^cb_check: node n21: bandwidth'
    equal "$(records verdict '.[0] | [.rounds, .pairs, .findings] | words')" "9 144 1"
    contains out '^not checked: 352 links, which --quick leaves out'
}

@test "a late node is named, even if it is the first" {
    sim_platform 7 1 n0=12.5GBps,5us
    check --tolerance=60
    exited 2
    contains out '^FAIL: node n0: latency'
    lacks out '^FAIL: (link|node n[1-6])'
}

@test "a healthy fabric passes, and the ladder shows that one message does not fill a link" {
    sim_platform 5 4 n{0..4}=12.5GBps,2us
    check --trial-time=1 --load=0 --json=results.json
    exited 0
    contains out '^PASS: 5 nodes'
    contains out '^note: the path is unknown'
    contains out 'a low PingPong result is no fault'
    holds "$(records ladder)" '.ranks == 4 and .one_message_mb_per_s < .every_rank_mb_per_s and .every_rank_mb_per_s < 12500'
}

@test "13 slow nodes of 16 are named, and written as a host list" {
    sim_platform 16 1 n{0..6}=3.125GBps n{9..13}=3.125GBps n15=3.125GBps
    check --bad-nodes=bad
    failed 2 '13 findings'
    equal "$(grep -c '^FAIL: node' out) $(<bad)" '13 n[0-6,9-13,15]'
}

@test "a node at 80% fails, unless the tolerance is the wider one" {
    sim_platform 4 1 n2=10GBps
    check --bad-nodes=bad
    failed 2 '^cb_check: node n2: bandwidth'
    check --tolerance=25 --bad-nodes=bad
    exited 0
    [ ! -s bad ]
}

@test "a fabric that became slower all over fails against its baseline, with other nodes too" {
    sim_platform 6 1
    check --json=old.json
    sim_platform 8 1
    check --baseline=old.json --json=old.json
    exited 0
    contains out '^  baseline  of 20.* with 6 of these nodes'
    sim_platform 5 1 n{0..4}=10GBps
    check --baseline=old.json
    failed 2 '^cb_check: the whole fabric: bandwidth .* the baseline has'
    check --baseline="$SOURCE_DIR/tests/released/schema-1/check.jsonl"
    contains out '^  baseline  of 20'
}

@test "absolute limits judge two nodes, after retests" {
    sim_platform 2 1
    check --min-bw=1e8 --max-latency=0.001 --progress --json=results.json
    failed 2 '2 findings, the first: link n0 - n1: bandwidth .* below --min-bw=100000000'
    contains out '^FAIL: link n0 - n1: latency .* above --max-latency=0.001'
    contains err '^# round 1 of 1 done'
    holds "$(records finding)" '.retests == 4'
    holds "$(records pair)" '.a_errors == null and .link_gbit_per_s == null'
    check --min-bw=0.1 --max-latency=1e6
    exited 0
}

@test "a check that failed never becomes the baseline" {
    sim_platform 4 1
    check --json=nights.json
    exited 0
    sim_platform 4 1 n{0..3}=10GBps
    for _ in second third; do
        check --baseline=nights.json --json=nights.json
        failed 2 'the baseline has'
    done
}

@test "a slow node that is alone on its leaf is named, with the uplink as the other candidate" {
    sim_platform 7 1 n6=6.25GBps
    printf 'SwitchName=%s Nodes=%s\n' a 'n[0-2]' b 'n[3-5]' c n6 >topology.conf
    check --topology=topology.conf --bad-nodes=bad
    failed 2 '^cb_check: node n6, or the uplink of its switch, which has no other node: bandwidth'
    equal "$(<bad)" n6
    contains out '^not checked: the uplinks of 3 switches. It takes three switches'
}

@test "a tapered tree passes in few rounds, and a slow uplink is named, whether the switches are told or inferred" {
    sim_tree 8 8
    check --quick --json=results.json --load=0.002
    exited 0
    contains out '^  switches  8 \(inferred'
    holds "$(records verdict)" '.rounds + .retest_rounds <= 48'
    holds "$(records load_node)" '.mb_per_s > 3000 and .mb_per_s < 12500'

    sim_tree 8 8 s3=25GBps
    check --quick --load=0 --bad-nodes=bad
    failed 2 '^cb_check: uplink of the switch of n\[24-31\]: bandwidth'
    equal "$(<bad)" 'n[24-31]'
    for leaf in {0..7}; do
        printf 'switchname=leaf%d  Nodes=n[%d-%d] # rack\r\n' "$leaf" $((8 * leaf)) $((8 * leaf + 7))
    done >topology.conf
    echo 'SwitchName=top Level=1 Nodes=n[0-63] Switches=leaf[0-7]' >>topology.conf
    check --quick --load=0 --topology=topology.conf
    failed 2 '^cb_check: uplink of the switch leaf3: bandwidth'
}

@test "1,024 nodes of a tapered tree: healthy, with a slow node, and with a slow uplink" {
    [ -n "${FULL_MATRIX:-}" ] || skip "takes 15 minutes and 6 GiB: set FULL_MATRIX=1"
    # SimGrid makes each failed poll last longer than the last one of any rank. With this many ranks, the roll call
    # would time out.
    export SIM_OPTIONS=--cfg=smpi/grow-injected-times:no
    for case in '|^PASS' 'n700=10.6GBps|^FAIL: node n700: bandwidth' 's9=100GBps|^FAIL: uplink of the switch of n\[288-319\]'; do
        # shellcheck disable=SC2086
        sim_tree 32 32 ${case%|*}
        LIMIT=900 check --quick --json=results.json
        contains out "${case#*|}"
    done
    holds "$(records verdict)" '.findings <= 1 and .rounds + .retest_rounds <= 80'
}

# passed FILE: the nodes that passed the last check of the file.
passed() {
    jq -rs 'map(select(.type == "verdict"))[-1].passed_hosts | join(" ")' "$1"
}

@test "with a folder as the baseline, each node is held to its own last pass, and no rack to another's" {
    mkdir checks
    sim_platform 7 1 n{4..6}=6.25GBps n3=3GBps
    sim_ranks=4 check --load=0 --baseline=checks --json=checks/fast.jsonl
    failed 2 '^cb_check: node n3: bandwidth'
    equal "$(passed checks/fast.jsonl)" "n0 n1 n2"
    contains out '^not checked: changes since an earlier check on n0 n1 n2 n3, which passed none'
    seq -f n%g 4 6 >hosts
    sim_ranks=3 check --load=0 --baseline=checks --json=checks/slow.jsonl
    exited 0

    # These nodes passed a check that failed, and it is not the newest.
    sim_platform 3 1 n{0..2}=10GBps
    check --load=0 --baseline=checks --json=checks/later.jsonl
    failed 2 '^cb_check: the whole fabric: bandwidth .* the baseline has 1[0-9]{4} '
    equal "$(passed checks/later.jsonl)" ""
}

@test "beside one reference a slow node fails alone, against the reference's stored speeds" {
    sim_platform 3 1
    sim_ranks=2 check --load=0 --json=good.json
    sim_platform 3 1 n2=6.25GBps
    printf 'n%s\n' 2 0 >hosts
    # shellcheck disable=SC2034
    sim_ranks=2
    check --reference=n0 --bad-nodes=bad
    refused 'beside one node, a slow node cannot be told from a good one'
    check --reference=n0 --baseline=good.json --bad-nodes=bad --json=results.json
    failed 2 '^cb_check: node n2: bandwidth [56]... MB/s both ways; the reference n0 had 1[0-9]{4} '
    equal "$(<bad) $(passed results.json)" "n2 "
    check --reference=n0 --min-bw=9000 --bad-nodes=bad
    failed 2 '^cb_check: node n2: bandwidth .* below --min-bw=9000'
    equal "$(<bad)" n2

    printf 'n%s\n' 0 1 >hosts
    check --load=0 --reference=n0 --baseline=good.json --json=results.json
    exited 0
    contains out '^checked: 1 node against the stored speeds of the reference n0'
    equal "$(passed results.json)" n1
    check --reference=n7
    refused 'n7 is not one of the job.s nodes'
    check --reference='n[0-1]'
    refused 'leaves none to judge'
}

@test "two references are the control, and one that is slow itself is never listed and passes nobody" {
    sim_platform 5 1 n{2,3}=6.25GBps
    check --load=0 --reference='n[0-1]' --bad-nodes=bad --json=results.json
    failed 2 '2 findings, the first: node n[23]: bandwidth .* its peers have'
    equal "$(<bad) $(passed results.json)" "n[2-3] n4"
    sim_platform 4 1 n1=6.25GBps
    check --load=0 --reference='n[0-1]' --bad-nodes=bad --json=results.json
    failed 2 'n1'
    equal "$(<bad)|$(passed results.json)" "|"
}
