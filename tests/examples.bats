#!/usr/bin/env bats
# The scripts in examples/, through sbatch.

load helpers/all
load helpers/install

# submit SCRIPT ARGUMENT...: leaves the job's status, and its output in out. sbatch --wait would poll too slowly.
submit() {
    local reason
    reason=$("$SOURCE_DIR/tests/cluster/run" check 2>&1) || skip "$reason"
    # shellcheck disable=SC2016
    LIMIT=120 capture "$SOURCE_DIR/tests/cluster/run" slurm bash -c '
        job=$(sbatch --parsable "$@") || exit 125
        while [ -n "$(squeue -h -j "$job" -t PENDING,CONFIGURING,RUNNING)" ]; do sleep 0.2; done
        cat ./cb-*-"$job".out
        [[ $(scontrol show job "$job") =~ \ ExitCode=([0-9]+):0 ]] || exit 125
        exit "${BASH_REMATCH[1]}"' bash "$SOURCE_DIR/examples/$1" "${@:2}"
}

@test "bring-up goes through its steps, up to the link that is below the limit" {
    CLUSTER_SLOTS=2 submit bring-up.sbatch tcp 1000000
    exited 2
    equal "$(grep -oE '^(== .*|PASS|FAIL)' out | uniq | paste -sd '|')" "$(printf '== Step %s on each|%s\n' \
        '1: 2 nodes, 1' PASS '2: 2 nodes, 2' PASS '3: 2 nodes, 1' PASS '4: 2 nodes, 1' FAIL | paste -sd '|')"
    equal "$(cd cb-bring-up-1 && echo *)" "step1.jsonl step2.jsonl step3.jsonl step4.jsonl"
}

@test "the nightly gate stores a baseline, passes an equal night, and fails a slower one" {
    needs_analysis
    export BENCHMARKS=latency LAUNCHES=3 MAX_SLOWDOWN=100
    CLUSTER_RATES="100mbit 100mbit" submit nightly.sbatch "all nights" --sizes=64K -i 2 -x 1 --classic
    exited 0
    contains out 'is now the baseline'
    # Each cluster numbers its jobs from 1.
    mv "all nights"/*-1 "all nights/first" && ln -sfn first "all nights/baseline"
    CLUSTER_RATES="100mbit 100mbit" submit nightly.sbatch "all nights" --sizes=64K -i 2 -x 1 --classic
    exited 0
    contains out '^64 KiB .* 3, 3 '
    rm -r "all nights"/*-1
    CLUSTER_RATES="4mbit 4mbit" submit nightly.sbatch "all nights" --sizes=64K -i 2 -x 1 --classic
    exited 2
    contains out '^64 KiB .* slower'
}
