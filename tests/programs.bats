#!/usr/bin/env bats
# With Open MPI, every program prints the table of OSU or IMB, validates, and notices a corrupt byte. Each runs on one rank
# count. Other counts get a sample of the programs, or all with FULL_MATRIX=1.

load helpers/all
load helpers/families

export SHARE_CLUSTERS=1

needs_persistent_collectives() {
    [ -x "$BUILD_DIR/cb_bcast_persistent" ] || without "the library has no persistent collectives"
}

@test "Open MPI: one pair" {
    family 2 "${PAIRS[@]}"
}

@test "Open MPI: several pairs" {
    family "2 4" mbw_mr multi_lat
}

@test "Open MPI: fan-in and fan-out" {
    fans mpirun
}

@test "Open MPI: one-sided" {
    family 2 "${ONE_SIDED[@]}"
}

@test "Open MPI: blocking collectives" {
    family "3 2 4" "${BLOCKING[@]}"
}

@test "Open MPI: non-blocking collectives" {
    family "3 2 4" "${BLOCKING[@]/#/i}"
}

@test "Open MPI: persistent collectives" {
    needs_persistent_collectives
    family "3 2 4" "${PERSISTENT[@]}"
}

@test "Open MPI: neighbourhood collectives" {
    family "3 4" "${NEIGHBOURS[@]}"
}

# Ranks then run at the same moment, and collectives start by the clock.
@test "Open MPI: with a core for each rank" {
    needs_two_cores
    each validates 2 "${PAIRS[@]}" "${ONE_SIDED[@]}" mbw_mr multi_lat
    for check in validates detects; do
        sample $check 2 "${BLOCKING[@]}" "${BLOCKING[@]/#/i}"
    done
}

@test "Open MPI: init and hello" {
    start_up
}

@test "Open MPI: IMB-MPI1" {
    imb_family "${IMB_MPI1[@]}" "${IMB_EXTRA[@]}"
}

@test "Open MPI: IMB-NBC" {
    imb_family "${IMB_NBC[@]}" "${IMB_NBC[@]/%/_pure}"
}
