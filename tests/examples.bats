#!/usr/bin/env bats
# The scripts in examples/, through sbatch.

load helpers/all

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
        exit "${BASH_REMATCH[1]}"' bash "${placement[@]}" "$SOURCE_DIR/examples/$1" "${@:2}"
}

@test "bring-up goes through its steps, up to the link that is below the limit" {
    CLUSTER_SLOTS=2 submit bring-up.sbatch tcp 1000000
    exited 2
    equal "$(grep -oE '^(== .*|PASS|FAIL)' out | uniq | paste -sd '|')" "$(printf '== Step %s on each|%s\n' \
        '1: 2 nodes, 1' PASS '2: 2 nodes, 2' PASS '3: 2 nodes, 1' PASS '4: 2 nodes, 1' FAIL | paste -sd '|')"
    equal "$(cd cb-bring-up-1 && echo *)" "step1.jsonl step2.jsonl step3.jsonl step4.jsonl"
}

# Each cluster numbers its jobs from 1, so the night's folder must be moved before the next.
night() {
    BENCHMARKS=latency LAUNCHES=3 CLUSTER_NODES=1 submit nightly.sbatch "all nights" --sizes=8 -i 100 --classic
}

@test "the nightly gate stores a baseline, passes a night within the limit, and fails one beyond it" {
    needs_analysis
    placement=(--nodes=1 --ntasks-per-node=2)
    night
    exited 0
    contains out 'is now the baseline'
    mv "$(readlink -f "all nights/baseline")" "all nights/first"
    ln -sfn first "all nights/baseline"

    MAX_SLOWDOWN=10000000 night
    exited 0
    contains out '^ *8 B .* 3, 3 '
    rm -r "all nights"/*-1

    # No noise can hide a change from this.
    sed -i -E '/"type": *"row"/ s/("(avg|time)_us": *)[^,]*/\10.000001/g' "all nights"/first/cb/*.jsonl
    night
    exited 2
    contains out '^cb_report: a slowdown of more than 10% is confirmed'
}
