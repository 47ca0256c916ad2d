#!/usr/bin/env bats
# The scripts in examples/, through sbatch.

load helpers/all

# submit SCRIPT ARGUMENT...: leaves the job's status, and its output in out. sbatch --wait would poll too slowly,
# and a faster poll would take a core from the job.
submit() {
    needs_cluster
    # shellcheck disable=SC2016
    LIMIT=120 capture "$SOURCE_DIR/tests/cluster/run" slurm bash -c '
        job=$(sbatch --parsable "$@") || exit 125
        grep -q "^JobId=$job " <(tail -n +1 -f "$CLUSTER_DIR/ended")
        cat ./cb-*-"$job".out
        [[ $(scontrol show job "$job") =~ \ ExitCode=([0-9]+):0 ]] || exit 125
        exit "${BASH_REMATCH[1]}"' bash "$SOURCE_DIR/examples/$1" "${@:2}"
}

# cb_check rightly fails no link if a rank shares its core, or loses it to a hypervisor.
calm_nodes() {
    needs_two_cores
    shim calm
    mkdir bin
    # shellcheck disable=SC2154
    printf '#!/bin/bash\nexec env %s "$@"\n' "${preload[*]@Q} ${BUILD_DIR@Q}/cb_check" >bin/cb_check
    chmod +x bin/cb_check
    CLUSTER_CORES=$(first_cores 2 | tr , ' ')
    export CLUSTER_CORES PATH=$PWD/bin:$PATH
}

@test "bring-up goes through its steps, up to the link that is below the limit" {
    calm_nodes
    CLUSTER_SLOTS=2 submit bring-up.sbatch tcp 1000000
    exited 2
    equal "$(grep -oE '^(== .*|PASS|FAIL)' out | uniq | paste -sd '|')" "$(printf '== Step %s on each|%s\n' \
        '1: 2 nodes, 1' PASS '2: 2 nodes, 2' PASS '3: 2 nodes, 1' PASS '4: 2 nodes, 1' FAIL | paste -sd '|')"
    equal "$(cd cb-bring-up-1 && echo *)" "step1.jsonl step2.jsonl step3.jsonl step4.jsonl"
}

# Each cluster numbers its jobs from 1, so the night's folder must be moved before the next.
night() {
    BENCHMARKS=latency LAUNCHES=3 submit nightly.sbatch "all nights" --sizes=256K -i 4 -x 1
    [ -z "$(find "all nights" -name '*-1')" ] || mv "all nights"/*-1 "all nights/$1"
}

# The links' rate sets the times, so the machine's noise cannot.
@test "the nightly gate passes a healthy cluster, fails a throttled node, and cannot tell if a benchmark is killed" {
    needs_analysis
    export MAX_SLOWDOWN=100 CLUSTER_RATES="- 100mbit"
    night first
    exited 0
    contains out 'is now the baseline'
    ln -sfn first "all nights/baseline"

    night healthy
    exited 0
    contains out '^256 KiB .* 3, [0-9]+ '

    CLUSTER_RATES="- 10mbit" night throttled
    exited 2
    contains out '^cb_sweep: a slowdown of more than 100% is confirmed'

    mkdir killing
    printf '#!/bin/sh\nexec "%s" --bin="%s" "$@"\n' "$(command -v cb_sweep)" "$PWD/killing" >killing/cb_sweep
    printf '#!/bin/sh\nexec timeout -s KILL 1 "%s" "$@" -i 1000\n' "$(command -v cb_latency)" >killing/cb_latency
    chmod +x killing/*
    PATH=$PWD/killing:$PATH night killed
    exited 3
    contains out '^cb_sweep: cannot rule out .* launches failed'
}

@test "the nightly check keeps a baseline, and fails a cluster that has become slower all over" {
    needs_analysis
    calm_nodes
    CLUSTER_RATES="400mbit 400mbit" submit nightly-check.sbatch "all nights"
    exited 0
    contains out 'is now the baseline'
    mv "all nights"/*-1.jsonl "all nights/first"
    ln -sfn first "all nights/baseline.jsonl"
    CLUSTER_RATES="200mbit 200mbit" submit nightly-check.sbatch "all nights"
    exited 2
    contains out '^FAIL: .* the baseline has'
    contains out 'NodeName=node\[1-2\] State=DRAIN'
    contains "all nights"/*-1.html 'FAIL'
}
