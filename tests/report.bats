#!/usr/bin/env bats
# cb_report on real launches. Its arithmetic and its readers are tested in tests/python.

load helpers/all

report() {
    needs_analysis
    capture "$SOURCE_DIR/scripts/cb_report" "$@"
}

@test "a slowdown injected by a shim is found, at the sizes that have it" {
    needs_two_cores
    for _ in 1 2 3 4 5 6; do
        no_shims
        launch 2 cb_bcast --sizes=8,4096 -i 20 -x 2 --json=before.jsonl
        exited 0
        shim delay CALLS=MPI_Bcast MIN_BYTES=4096 US=5000
        launch 2 cb_bcast --sizes=8,4096 -i 4 -x 0 --json=after.jsonl
        exited 0
    done
    report compare before.jsonl after.jsonl --max-slowdown=100
    exited 2
    contains out '^4 KiB .* 6, 6 .* after takes [0-9]+% more completion time \([0-9.]+ times slower\)$'
    contains err 'is confirmed at 1 size.* the worst is bcast, .* at 4 KiB'
    report compare before.jsonl before.jsonl --max-slowdown=0
    exited 3
    contains err 'all their launches in common'
}

@test "the table, the JSON and the CSV of a launch give the same results" {
    local program form
    for program in "cb_bcast -m 1K:4K -i 10" "cb_bw -m 1K:4K -i 10" "cb_imb Sendrecv Reduce -msglog 10:12 -iter 10"; do
        rm -f r.*
        # shellcheck disable=SC2086
        launch 2 $program --json=r.jsonl --csv=r.csv
        exited 0
        mv out r.txt
        for form in txt csv; do
            report compare r.jsonl "r.$form" --mean --format=csv
            exited 0
            holds "$(csv out)" '(.base_value | tonumber) - (.other_value | tonumber) | fabs < 0.011'
        done
    done
}

@test "the table, the JSON, the CSV and the samples of a launch name the same arrival pattern" {
    local form
    needs_two_cores
    launch 2 cb_bcast --sizes=8 -i 5 --arrival=random:50 --json=r.jsonl --csv=r.csv --samples=samples.csv
    exited 0
    mv out r.txt
    for form in txt jsonl csv; do
        report export "r.$form"
        exited 0
        holds "$(csv out)" '.arrival == "random:50:1"'
    done
    report plot timeline samples.csv -o timeline.svg
    exited 0
    contains timeline.svg 'arrival random:50:1'
}

@test "a launch that failed validation does not count" {
    launch 2 cb_bcast -m 8:16 -i 5 -c --json=good.jsonl
    launch 2 cb_bcast -m 8:16 -i 5 -c --json=mixed.jsonl
    shim corrupt CALLS=MPI_Bcast MIN_BYTES=16
    launch 2 cb_bcast -m 8:16 -i 5 -c --json=mixed.jsonl
    exited 1
    report compare good.jsonl mixed.jsonl
    exited 0
    contains out 'mixed: 1 of 2 launches failed validation'
    contains out '^ *8 B .* 1, 1 '
}

@test "a label that holds the separator is one label in CSV too" {
    launch 2 cb_bcast --sizes=8 -i 5 --label='config=a;x=b' --label="k=\"\\" --csv=r.csv
    exited 0
    report export r.csv
    exited 0
    holds "$(csv out)" '.label_config == "a;x=b" and .label_k == "\"\\" and .label_x == null'
}

@test "a log with mpirun's timestamps and tags is read" {
    local tag
    for tag in "" 1; do
        OMPI_MCA_orte_timestamp_output=1 OMPI_MCA_orte_tag_output=${tag:-0} launch 2 cb_bcast --sizes=8 -i 5
        exited 0
        grep -q '<stdout>' out || without "needs Open MPI 4"
        mv out log
        report export log
        exited 0
        holds "$(csv out)" '.benchmark == "bcast" and .bytes == 8'
    done
}
