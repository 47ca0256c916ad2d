#!/usr/bin/env bats
# cb touches payloads only through their kind of memory. See tests/memory/opaque.c.

load helpers/all

OPAQUE=$BUILD_DIR/tests/memory/opaque

# opaquely RANKS PROGRAM ARGUMENT...: each rank must move its own data, inside its own calls.
opaquely() {
    OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_smsc=^cma OMPI_MCA_osc=pt2pt launch "$1" "$OPAQUE" "${@:2}"
}

@test "a dereference of that memory is a crash" {
    OPAQUE_PEEK=1 opaquely 2 cb_bcast -m 8 -i 2
    exited 139
}

@test "benchmarks of each kind touch, validate and send it" {
    local command option
    for command in latency "bw -W 2" latency_mt "bw_persistent -W 2" "allreduce -l" alltoallw ibcast "put_bw -W 2 -w create" \
        "get_acc_latency -s fence" "bcast -k fixed:1"; do
        for option in --per-rank -c; do
            # shellcheck disable=SC2086
            opaquely 2 cb_$command --sizes=8,100000 -i 1 -x 0 $option
            exited 0
            equal "$command: $(sizes)" "$command: 8 100000"
        done
    done
}

@test "the emulations copy and clear it" {
    opaquely 3 cb_guidelines --sizes=20 -i 1 -c --test=welch --blocks=3 --start=dissemination
    exited 0
}

@test "cb_check and the probe send it" {
    OMPI_MCA_pml=ob1 on_cluster "mpirun -np 2" "$OPAQUE" cb_check --expect=tcp --trial-time=2
    exited 0
    contains out '^PASS'
}
