#!/usr/bin/env bats
# The figures are the time that the calls take.

load helpers/all

# adds LOW HIGH CALLS PROGRAM ARGUMENT...: what 20 us after those calls adds to the second column, or to COLUMN,
# in every row. A launch lasts milliseconds and one busy moment can spoil it, so each row is the median of five.
adds() {
    needs_two_cores
    rm -f plain delayed
    for _ in 1 2 3 4 5; do
        no_shims
        launch 2 "${@:4}"
        succeeded
        column "${COLUMN:-2}" >>plain
        shim delay "CALLS=$3" US=20
        launch 2 "${@:4}"
        succeeded
        column "${COLUMN:-2}" >>delayed
    done
    holds "$(jq -n "[$(median_rows plain), $(median_rows delayed)] | transpose | map(.[1] - .[0])")" "$1 <= . and . <= $2"
}

SHORT_ROWS=(-m 4:256 -i 40)

@test "20 us in a collective adds 20 us" {
    adds 18 24 MPI_Bcast cb_bcast "${SHORT_ROWS[@]}"
    adds 18 24 MPI_Allreduce cb_allreduce "${SHORT_ROWS[@]}"
}

@test "20 us in each receive adds 20 us to half a round trip" {
    adds 18 24 MPI_Recv cb_latency "${SHORT_ROWS[@]}"
    COLUMN=3 adds 18 24 MPI_Recv cb_pingpong "${SHORT_ROWS[@]}"
    COLUMN=3 adds 18 24 MPI_Recv cb_pingpong "${SHORT_ROWS[@]}" --classic
}

@test "time in the barrier is not counted" {
    adds -4 4 MPI_Barrier cb_allreduce "${SHORT_ROWS[@]}" --start=barrier
}

@test "--timer=wtime measures the same" {
    adds 18 24 MPI_Bcast cb_bcast "${SHORT_ROWS[@]}" --timer=wtime
    equal "$(header timer)" wtime
}

@test "--timer=tsc measures the same" {
    grep -qw nonstop_tsc /proc/cpuinfo || skip "needs an invariant time-stamp counter"
    adds 18 24 MPI_Bcast cb_bcast "${SHORT_ROWS[@]}" --timer=tsc
    equal "$(header timer)" tsc
}

@test "bandwidth and message rate are a window's data over its time" {
    needs_two_cores
    # Ten messages in 200 us are 50000 a second.
    shim delay CALLS=MPI_Waitall RANK=1 US=200
    launch 2 cb_bw -m 16:1K -i 10 -W 10
    succeeded
    between 42000 "$(awk '/^[0-9]/ { print $2 * 1e6 / $1 }' out | sort -g | tail -n 1)" 50500
    launch 2 cb_mbw_mr -m 16:1K -i 10 -W 10
    succeeded
    between 42000 "$(most_of_column 3)" 50000
    equal "$(awk '/^[0-9]/ && ($1 * $3 / 1e6 - $2) ^ 2 > 1e-4' out)" ""
    launch 2 cb_uniband -m 16:1K -i 10 -window_size 10
    succeeded
    between 42000 "$(most_of_column 4)" 50000
    equal "$(awk '/^ +[0-9]/ && ($1 * $4 / 1e6 - $3) ^ 2 > 1e-4' out)" ""
}

@test "several pairs' rate is all messages over the slowest pair's time" {
    needs_two_cores
    # Twenty messages in 40 ms are 500 a second.
    shim delay CALLS=MPI_Waitall RANK=3 US=40000
    launch 4 cb_mbw_mr -m 4 -i 4 -x 0 -W 10
    succeeded
    between 440 "$(median_of "$(column 3)")" 525
}

@test "PingPong's bandwidth is the size over the time" {
    launch 2 cb_pingpong -m 64K:64K -i 20
    succeeded
    between 0.99 "$(jq -n "$(column 3) * $(column 4) / 65536")" 1.01
}

@test "minimum, maximum and completion follow the slow rank of each round" {
    needs_two_cores
    shim delay CALLS=MPI_Allreduce RANK=1 US=100
    launch 2 cb_allreduce "${SHORT_ROWS[@]}" -f --json=results.json
    drop_in cb_allreduce --full --sizes="$(doubling 4 256)"
    between 50 "$(least_of_column 2)" 65
    between 0 "$(least_of_column 3)" 15
    between 100 "$(least_of_column 4)" 120
    between 100 "$(records row 'map(.completion_p50_us) | median')" 110
}

@test "slow rounds are kept: they show in the average and the tail, not in the median" {
    needs_two_cores
    shim delay CALLS=MPI_Allreduce US=5000 SKIP=50 LIMIT=5
    for _ in 1 2 3 4 5; do
        launch 2 cb_allreduce -m 8:8 -i 100 -x 2 -z50,99 --start=barrier
        drop_in cb_allreduce --sizes=8 --tails=50,99
        echo "$(column 2) $(column 3) $(column 4)" >>figures
    done
    holds "[$(median_rows figures)]" '250 <= .[0] and .[0] <= 290 and .[1] <= 10 and 4990 <= .[2] and .[2] <= 5500'
}

@test "warm-up rounds are not timed" {
    needs_quiet
    shim delay CALLS=MPI_Allreduce US=50000 LIMIT=5
    launch 2 cb_allreduce -m 8:8 -i 10 -x 5 --start=barrier
    succeeded
    between 0 "$(column 2)" 4000
}
