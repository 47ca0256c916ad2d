#!/usr/bin/env bats
# cb_report on real launches. Its arithmetic and its readers are tested in tests/python.

load helpers/all

report() {
    needs_analysis
    capture "$SOURCE_DIR/scripts/cb_report" "$@"
}

# forced ALGORITHM ARGUMENT...: a launch of an algorithm sweep.
forced() {
    OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_bcast_algorithm=$1 \
        launch 2 cb_bcast -i 20 -x 2 --json=sweep.jsonl --label=algorithm="$1" "${@:2}"
    exited 0
}

# messages_of_broadcasts SIZE: how many messages rank 0 sends for 100 of them, by Open MPI's own count.
messages_of_broadcasts() {
    OMPI_MCA_pml_monitoring_enable=2 OMPI_MCA_pml_monitoring_enable_output=3 OMPI_MCA_pml_monitoring_filename=sent \
        launch 2 env OMPI_MCA_pml=ob1,monitoring cb_bcast --classic --start=none -m "$1:$1" -i 100 -x 0
    exited 0
    awk '$1 == "I" && $2 == 0 && $3 == 1 { print $6 }' sent.0.prof
}

@test "a slowdown injected by a shim is found, at the sizes that have it" {
    needs_two_cores
    for _ in 1 2 3 4 5 6; do
        no_shims
        launch 2 cb_bcast --sizes=8,4096 -i 20 -x 2 --json=before.jsonl
        exited 0
        shim delay CALLS=MPI_Bcast MIN_BYTES=4096 US=20000
        launch 2 cb_bcast --sizes=8,4096 -i 4 -x 0 --json=after.jsonl
        exited 0
    done
    report compare before.jsonl after.jsonl --max-slowdown=100
    exited 2
    contains out '^4 KiB .* 6, 6 .* after takes [0-9]+% more time$'
    contains err 'is confirmed at 1 size.* the worst is bcast, .* at 4 KiB'
    report compare before.jsonl before.jsonl --max-slowdown=0
    exited 0
}

@test "the table, the JSON and the CSV of a launch give the same figures" {
    local program form
    for program in "cb_bcast -m 1K:4K -i 10" "cb_bw -m 1K:4K -i 10" "cb_imb Sendrecv Reduce -msglog 10:12 -iter 10"; do
        rm -f r.*
        # shellcheck disable=SC2086
        launch 2 $program --json=r.jsonl --csv=r.csv
        exited 0
        mv out r.txt
        for form in txt csv; do
            report compare r.jsonl "r.$form" --format=csv
            exited 0
            holds "$(csv out)" '(.base_value | tonumber) - (.other_value | tonumber) | fabs < 0.011'
        done
    done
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

@test "Open MPI follows a generated rules file, at the size that it names" {
    needs_two_cores
    ompi_info --param pml monitoring | grep -q monitoring || skip "needs Open MPI's pml monitoring"
    # The shim makes the default lose at 4 KiB. The winner cuts a message into 16, which can be counted.
    for _ in 1 2 3 4 5; do
        no_shims
        OMPI_MCA_coll_tuned_bcast_algorithm_segmentsize=256 forced 3 -m 4096:4096
        shim delay CALLS=MPI_Bcast US=20000
        forced 0 -m 4096:4096 -i 4 -x 0
    done
    no_shims
    report rules sweep.jsonl -o tuned.rules
    succeeded
    contains tuned.rules '^ +4096 3 4 256 '

    local size plain
    export OMPI_MCA_coll_tuned_use_dynamic_rules=1
    plain=$(messages_of_broadcasts 4096)
    export OMPI_MCA_coll_tuned_dynamic_rules_filename=$PWD/tuned.rules
    between 1400 $(($(messages_of_broadcasts 4096) - plain)) 1700
    for size in 2048 8192; do
        between -50 $(($(messages_of_broadcasts "$size") - plain)) 50
    done
}
