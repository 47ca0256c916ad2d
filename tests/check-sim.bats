#!/usr/bin/env bats
# cb_check in the simulator, where speeds are exact.

load helpers/all
load helpers/sim

@test "a slow node among 32 is named in 31 rounds, and with --quick in 9" {
    sim_platform 32 1 n21=6.25GBps
    simulate cb_check --json=results.json
    failed 2 '^cb_check: node n21: bandwidth'
    equal "$(records verdict '.[0] | [.rounds, .pairs, .findings] | words')" "31 496 1"
    between 3 "$(records retest length)" 9

    rm results.json
    simulate cb_check --quick --json=results.json
    failed 2 '^cb_check: node n21: bandwidth'
    equal "$(records verdict '.[0] | [.rounds, .pairs, .findings] | words')" "9 144 1"
    contains out '^note: --quick left 352 links untested'
}

@test "a late node is named, even if it is the first" {
    sim_platform 7 1 n0=12.5GBps,5us
    simulate cb_check
    exited 2
    contains out '^FAIL: node n0: latency'
    lacks out '^FAIL: (link|node n[1-6])'
}

@test "a sound fabric passes, and the ladder shows that one message does not fill a link" {
    sim_platform 5 4 n{0..4}=12.5GBps,2us
    simulate cb_check --json=results.json
    exited 0
    contains out '^PASS: 5 nodes'
    contains out '^note: the path is unknown'
    contains out 'a low PingPong figure is no fault'
    holds "$(records ladder)" '.ranks == 4 and .one_message_mb_per_s < .every_rank_mb_per_s and .every_rank_mb_per_s < 12500'
}
