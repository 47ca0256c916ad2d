#!/usr/bin/env bats
# The results are the times that the calls take.

load helpers/all

# added_time LOW HIGH CALLS PROGRAM ARGUMENT...: observes what 20 us after those calls adds to each row's second
# column, or to COLUMN.
added_time() {
    local plain
    no_shims
    launch 2 "${@:4}"
    succeeded
    plain=$(column "${COLUMN:-2}")
    shim delay "CALLS=$3" US=20
    launch 2 "${@:4}"
    succeeded
    # shellcheck disable=SC2046
    observe added "$1" "$2" $(column "${COLUMN:-2}" |
        awk -v plain="$plain" '{ for (row = split(plain, before); row > 0; row--) $row -= before[row]; print }')
}

adds() {
    needs_two_cores
    in_the_median added_time "$@"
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

# Ten messages in 200 us are 50,000 a second.
window_rates() {
    launch 2 cb_bw -m 16:1K -i 10 -W 10
    succeeded
    # shellcheck disable=SC2046
    observe cb_bw 42000 50500 $(awk '/^[0-9]/ { print $2 * 1e6 / $1 }' out)
    launch 2 cb_mbw_mr -m 16:1K -i 10 -W 10
    succeeded
    observe_column 3 42000 50000
    equal "$(awk '/^[0-9]/ && ($1 * $3 / 1e6 - $2) ^ 2 > 1e-4' out)" ""
    launch 2 cb_uniband -m 16:1K -i 10 -window_size 10
    succeeded
    observe_column 4 42000 50000
    equal "$(awk '/^ +[0-9]/ && ($1 * $4 / 1e6 - $3) ^ 2 > 1e-4' out)" ""
}

@test "bandwidth and message rate are a window's data over its time" {
    needs_two_cores
    shim delay CALLS=MPI_Waitall RANK=1 US=200
    in_the_median window_rates
}

# Twenty messages in 40 ms are 500 a second.
rate_of_two_pairs() {
    launch 4 cb_mbw_mr -m 2 -i 4 -x 0 -W 10
    succeeded
    observe_column 3 440 525
}

@test "several pairs' rate is all messages over the slowest pair's time" {
    needs_two_cores
    shim delay CALLS=MPI_Waitall RANK=3 US=40000
    in_the_median rate_of_two_pairs
}

@test "PingPong's bandwidth is the size over the time" {
    launch 2 cb_pingpong -m 64K:64K -i 20
    succeeded
    between 0.99 "$(jq -n "$(column 3) * $(column 4) / 65536")" 1.01
}

one_slow_rank() {
    rm -f results.json
    launch 2 cb_allreduce "${SHORT_ROWS[@]}" -f --json=results.json
    drop_in cb_allreduce --full --sizes="$(doubling 4 256)"
    observe_column 2 50 65
    observe_column 3 0 15
    observe_column 4 100 120
    # shellcheck disable=SC2046
    observe completion 100 110 $(records row 'map(.completion_p50_us) | words')
}

@test "minimum, maximum and completion follow the slow rank of each iteration" {
    needs_two_cores
    shim delay CALLS=MPI_Allreduce RANK=1 US=100
    in_the_median one_slow_rank
}

five_slow_iterations() {
    launch 2 cb_allreduce -m 8:8 -i 100 -x 2 -z50,99 --start=barrier
    drop_in cb_allreduce --sizes=8 --tails=50,99
    observe_column 2 250 290
    observe_column 3 0 10
    observe_column 4 4990 5500
}

@test "slow iterations are kept: they show in the average and the tail, not in the median" {
    needs_two_cores
    shim delay CALLS=MPI_Allreduce US=5000 SKIP=50 LIMIT=5
    in_the_median five_slow_iterations
}

@test "warm-up iterations are not timed" {
    needs_quiet
    shim delay CALLS=MPI_Allreduce US=50000 LIMIT=5
    launch 2 cb_allreduce -m 8:8 -i 10 -x 5 --start=barrier
    succeeded
    between 0 "$(column 2)" 4000
}
