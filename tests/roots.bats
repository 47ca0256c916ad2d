#!/usr/bin/env bats
# Root rotation.

load helpers/all

@test "the root visits every rank, in equal shares" {
    shim record CALLS=MPI_Bcast RANK=0
    launch 4 cb_bcast -m 8:8 -i 42 --samples=samples.csv
    succeeded
    equal "$(calls 'map(.root) | unique | words')" "0 1 2 3"
    equal "$(csv samples.csv 'map(select(.rank == 0)) | group_by(.root) | map(length) | sort | words')" "10 10 11 11"
}

@test "the default policy stops after a whole cycle of roots" {
    launch 3 cb_bcast -m 64K:64K --samples=samples.csv
    succeeded
    equal "$(csv samples.csv 'group_by(.root) | map(length) | [length, max - min <= 1] | words')" "3 true"
}

@test "a row counts only the roots that its iterations reached" {
    for method in --start=barrier --classic; do
        rm -f results.json samples.csv
        launch 3 cb_bcast -m 8:8 -i 2 -k rotate "$method" --json=results.json --samples=samples.csv
        succeeded
        equal "$(records row 'map(.roots) | words') $(csv samples.csv 'map(.root) | unique | length')" "2 2"
    done
}

@test "the calls just after a change of root are not timed" {
    shim record CALLS=MPI_Bcast RANK=0
    launch 3 cb_bcast -m 8:8 -i 600 -x 0 --start=barrier --samples=samples.csv
    succeeded
    changes='map(.root) | [.[1:], .[:-1]] | transpose | map(select(.[0] != .[1])) | length'
    stretches=$(($(calls "$changes") + 1))
    between 3 "$stretches" 100
    between $((600 + 2 * stretches)) "$(calls length)" 1000
}

@test "a large job uses eight roots at most, on both nodes" {
    CLUSTER_SLOTS=6 on_slurm "-N2 -n12" cb_bcast -m 8:8 -i 16 -x 0 --samples=samples.csv
    succeeded
    between 4 "$(csv samples.csv 'map(.root) | unique | length')" 8
    equal "$(csv samples.csv 'map(.root / 6 | floor) | unique | words')" "0 1"
}

@test "-k fixes the root" {
    shim record CALLS=MPI_Bcast
    launch 3 cb_bcast -m 8:8 -i 20 -k fixed:2
    succeeded
    holds "$(calls)" '.root == 2'
    equal "$(header root)" fixed:2
}

@test "a root that does not exist is refused" {
    launch 2 cb_bcast --root-rank=fixed:2
    refused 'root|-k'
}
