#!/usr/bin/env bats
# cb_guidelines finds what is slow, and nothing else. tests/emulations.bats checks the emulations' results.

load helpers/all
load helpers/sim

# The rows under "Violations", each as "operation size guideline rival".
violations() {
    awk '/^# Violations/ { on = 1 } on && /^[a-z]/ { print $1, $3, $8, $9 }' out | paste -sd,
}

# slow CALLS [SETTING...]: by so much that no noise matters.
slow() {
    no_shims
    shim delay "CALLS=$1" US=2000 "${@:2}"
}

# A barrier start and a yielding library keep these launches short on a busy machine.
guidelines() {
    launch_on_cores 2 2 cb_guidelines --start=dissemination -i 3 "$@"
}

@test "a slowed MPI_Bcast is reported, with the emulation that is not slowed" {
    slow MPI_Bcast,MPI_Allgatherv
    guidelines bcast --sizes=7 --fail-on-violation --json=results.json
    failed 2 'comparisons violate a guideline'
    contains <(violations) 'bcast 7 emulation scatter\+allgather'
    equal "$(records end '.[0].status') $(records row length) $(records run '.[0].settings.warmup')" '2 0 2'

    slow MPI_Bcast,MPI_Scatter
    guidelines MPI_Bcast --sizes=7
    exited 0
    contains <(violations) 'bcast 7 emulation allgatherv'
}

@test "a message that is slower than its pieces is reported" {
    needs_quiet
    slow MPI_Scan MIN_BYTES=2048
    guidelines scan --sizes=4K
    exited 0
    contains <(violations) 'scan 4096 split 8-pieces'
}

@test "a linear broadcast of a large message on 128 ranks is reported" {
    sim_cluster 16 8
    # The simulator's own choice of allgather sends from every rank to every other, which takes it minutes.
    SIM_OPTIONS='--cfg=smpi/bcast:flattree --cfg=smpi/allgather:rdb --cfg=smpi/allgatherv:mpich_rdb' LIMIT=180 \
        simulate cb_guidelines bcast --sizes=256K -i 1 --test=welch --blocks=2 -k fixed:9 --json=results.json
    succeeded
    equal "$(violations)" 'bcast 262144 emulation scatter+allgather'
    # 120 copies leave the root's node, at 12.5 GB/s.
    holds "$(records comparison)" '.library_us > 2516 and .library_us < 2900'
    equal "$(records comparison 'map(select(.violation).rival) | words')" 'allgatherv scatter+allgather lane hierarchical'
}

@test "a message that is slower than a larger one is reported, and violations are ranked" {
    sim_layout 0 1
    SIM_OPTIONS='--cfg=smpi/lat-factor:0:4;100:2;1000:1' simulate cb_guidelines alltoall --sizes=8,512,2K -i 1
    succeeded
    equal "$(violations)" 'alltoall 8 monotonicity size:2048,alltoall 512 monotonicity size:2048'
}

@test "a violation needs both relevance and significance" {
    sim_layout 0 1
    export SIM_OPTIONS='--cfg=smpi/lat-factor:0:1.08;100:1'
    simulate cb_guidelines alltoall --sizes=1,100 -i 1 --fail-on-violation --json=results.json
    succeeded
    holds "$(records comparison 'map(select(.guideline == "monotonicity"))')" '.adjusted_p < 1e-6 and .gain > 1.05'
    simulate cb_guidelines alltoall --sizes=1,100 -i 1 --fail-on-violation --relevance=5
    failed 2 '^cb_guidelines: 1 of 5 comparisons'

    # Here the time depends on the root, so few blocks leave a large gain unconfirmed.
    sim_layout 0 0 0 1 1
    SIM_OPTIONS='' simulate cb_guidelines bcast --sizes=64K -i 1 --blocks=7 --alpha=0.01 --detail
    contains out ' 1\.[2-9][0-9]x .* 8-pieces +unconfirmed$'
    contains out ' lane +VIOLATION$'
}

@test "the entrants take turns in a new order in each block" {
    shim record CALLS=MPI_Alltoall,MPI_Alltoallv RANK=0
    guidelines alltoall --sizes=1 --blocks=40
    exited 0
    # A turn is 5 calls. The rehearsal and the trial block come first.
    # shellcheck disable=SC2016
    equal "$(calls '.[-400:] | [range(0; 400; 10) as $i | [.[$i].call, .[$i + 5].call] | words] | unique | join(",")')" \
        'MPI_Alltoall MPI_Alltoallv,MPI_Alltoallv MPI_Alltoall'
}

@test "the p-values in a result file are SciPy's, and cb_report shows both files alike" {
    needs_analysis
    slow MPI_Scatter MIN_BYTES=64
    guidelines scatter --sizes=8,64 --json=results.json --csv=results.csv --label='rack==7,"b"'
    exited 0
    "$ANALYSIS_PYTHON" - <<'END'
import json
import math
from scipy.stats import mannwhitneyu

records = [json.loads(line) for line in open("results.json")]
times = {(each["bytes"], each["by"]): each["completion_us"] for each in records if each["type"] == "blocks"}
comparisons = [each for each in records if each["type"] == "comparison"]
assert len(comparisons) == 9
for each in comparisons:
    a, b = times[each["bytes"], "library"], times[each["rival_bytes"], each["rival"]]
    method = "exact" if len({*a, *b}) == 40 else "asymptotic"
    assert math.isclose(each["p"], mannwhitneyu(a, b, alternative="greater", method=method).pvalue, rel_tol=1e-6), each
END
    equal "$(csv results.csv 'map(.type) | unique | words')" 'comparison skipped'
    capture cb_report guidelines results.json --detail
    succeeded
    contains out '^scatter, MPI_CHAR +64 B .* emulation +scatterv +violation'
    grep -E '^(scatter|Skipped)' out >from-json
    capture cb_report guidelines results.csv --detail
    grep -E '^(scatter|Skipped)' out | diff from-json -
}

@test "an operation is no slower than itself" {
    sim_layout 0 0 1
    simulate cb_guidelines reduce --sizes=8,4K -i 1 --against-itself --relevance=0 --json=results.json
    succeeded
    equal "$(records comparison 'map(.guideline, .violation) | words')" 'itself false itself false'
}

@test "an operation compared with itself raises an alarm in at most 1 of 20 launches" {
    [ -n "${FULL_MATRIX:-}" ] || skip "set FULL_MATRIX=1"
    for _ in {1..20}; do
        launch_on_cores 2 2 cb_guidelines --start=dissemination --against-itself --sizes=8,4K,256K --json=results.json
        exited 0
    done
    between 0 "$(records guidelines 'map(select(.violations > 0)) | length')" 1
}

@test "an emulation whose scratch memory does not fit is skipped" {
    SLURM_MEM_PER_NODE=30 guidelines alltoall allgather --sizes=4M -i 1 --test=welch --blocks=2
    refused 'not enough memory'
    SLURM_MEM_PER_NODE=30 guidelines allgather --sizes=4M -i 1 --test=welch --blocks=2 --detail
    exited 0
    contains out '^# Skipped: allgather by alltoall: there is not enough memory'
    contains out ' allgatherv '
    lacks out 'emulation +alltoall '
}

@test "what cannot give a verdict is refused" {
    refuses 'barrier' cb_guidelines barrier
    guidelines bcast --blocks=5
    refused '--blocks=5: too few .* Use [0-9]+ or more'
    guidelines bcast --sizes=0,8
    refused 'size 0'
    launch 2 cb_guidelines --start=none
    refused '--start=none'
    guidelines bcast --expect=inter-node
    failed 2 'inter-node'
    lacks out 'violate'
}
