#!/usr/bin/env bats
# The checks of tests/programs.bats with the system's MPICH. Every program is launched and validates its data.

load helpers/all
load helpers/families
load helpers/variant

export SHARE_CLUSTERS=1

finds_wrong_data() {
    start "$1" "cb_$2" -m 1200:1200 -i 2 -x 0 -c
    failed 1 'validation failed'
}

@test "MPICH: one pair" {
    use_mpich
    family 2 "${PAIRS[@]}"
    each validates 2 partitioned_latency
    each detects 2 partitioned_latency
}

@test "MPICH: several pairs" {
    use_mpich
    family "2 4" mbw_mr multi_lat
}

@test "MPICH: fan-in and fan-out" {
    use_mpich
    fans mpirun.mpich
}

@test "MPICH: one-sided" {
    use_mpich
    family 2 "${ONE_SIDED[@]}"
}

@test "MPICH: blocking collectives" {
    use_mpich
    family "3 2 4" "${BLOCKING[@]}"
}

@test "MPICH: non-blocking collectives" {
    use_mpich
    family "3 2 4" "${BLOCKING[@]/#/i}"
}

@test "MPICH: persistent collectives" {
    use_mpich
    # MPICH 4.0 delivers wrong data from these three, to any program. If an update of 4.0 mends one, this test says so.
    if mpichversion | grep -qE '^MPICH Version:\s+4\.0'; then
        each finds_wrong_data 2 {allgather,gather,scatter}_persistent
        mapfile -t PERSISTENT < <(printf '%s\n' "${PERSISTENT[@]}" | grep -vE '^(allgather|gather|scatter)_p')
    fi
    family "3 2 4" "${PERSISTENT[@]}"
}

@test "MPICH: neighbourhood collectives" {
    use_mpich
    family "3 4" "${NEIGHBOURS[@]}"
}

@test "MPICH: init and hello" {
    use_mpich
    start_up
}

@test "MPICH: IMB-MPI1" {
    use_mpich
    imb_family "${IMB_MPI1[@]}" "${IMB_EXTRA[@]}"
}

@test "MPICH: IMB-NBC" {
    use_mpich
    imb_family "${IMB_NBC[@]}" "${IMB_NBC[@]/%/_pure}"
}
