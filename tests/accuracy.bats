#!/usr/bin/env bats
# The results against a known truth, in the simulator, with every node's clock off by its own offset and drift.

load helpers/all
load helpers/sim

BARRIERS=(ompi_tree ompi_bruck ompi_recursivedoubling)

# broadcast BARRIER PROGRAM ARGUMENT...
broadcast() {
    rm -f results.json
    SIM_OPTIONS="--cfg=smpi/barrier:$1 --cfg=smpi/bcast:binomial_tree" SIM_CLOCKS=${SIM_CLOCKS-1} simulate "${@:2}"
    exited 0
}

# within_1_percent VALUE TRUTH
within_1_percent() {
    between "$2 * 0.99" "$1" "$2 * 1.01"
}

# is_true_under_every_barrier ROOT_OPTION ITERATIONS
is_true_under_every_barrier() {
    local barrier average completion roots
    for barrier in "${BARRIERS[@]}"; do
        rm -f samples.csv
        broadcast "$barrier" cb_bcast -m 8:8 -i "$2" -x 0 -k "$1" --json=results.json --samples=samples.csv
        holds "$(records row)" '.start == "clock"'
        read -r average completion <<<"$(records row '.[0] | "\(.avg_us) \(.completion_us)"')"
        read -ra roots <<<"$(csv samples.csv 'map(.root) | unique | words')"
        [ -f truth ] || { SIM_CLOCKS='' broadcast "$barrier" truth "${roots[@]}" && cp out truth; }
        within_1_percent "$average" "$(cut -d' ' -f1 truth)"
        within_1_percent "$completion" "$(cut -d' ' -f2 truth)"
    done
}

@test "128 ranks: the barrier algorithm does not move the result" {
    sim_cluster 4 32
    is_true_under_every_barrier fixed:0 3
    within_1_percent "$(cut -d' ' -f1 truth)" 3.04
}

@test "132 ranks: nor with a count that is no power of two" {
    sim_cluster 6 22
    is_true_under_every_barrier fixed:0 3
    within_1_percent "$(cut -d' ' -f2 truth)" 7.69
}

@test "132 ranks: nor with a rotating root" {
    sim_cluster 6 22
    is_true_under_every_barrier rotate 8
    equal "$(csv samples.csv 'map(.root) | unique | length')" 8
}

@test "under --classic it does, severalfold" {
    sim_cluster 4 32
    broadcast ompi_tree cb_bcast -m 8:8 -i 3 -x 2 --classic
    tree=$(column 2)
    broadcast ompi_bruck cb_bcast -m 8:8 -i 3 -x 2 --classic
    between "3 * $tree" "$(column 2)" "6 * $tree"
}

@test "late wake-ups are skew, not lateness" {
    sim_cluster 4 32
    SIM_LATE_WAKEUPS=1 broadcast ompi_tree cb_bcast -m 8:8 -i 100 -x 0 -k fixed:0 --json=results.json
    holds "$(records row)" '.start == "clock" and .late_rounds < 5 and .skew_p99_us > 4'
}

@test "cb_sync shows what the barrier does" {
    sim_cluster 4 8
    broadcast ompi_tree cb_sync -i 3 -x 0 --json=results.json
    holds "$(records row 'map(select(.start == "clock"))')" '.skew_us < 0.03'
    holds "$(records row 'map(select(.start == "barrier" and .benchmark == "bcast"))')" '.skew_us > 1'
    contains out '^barrier .* -[0-9][0-9]% '
    holds "$(records clock)" '.setup_ms < 50 and .error_us < 0.03 and .bound_us > 1'
}

@test "cb_sync on crowded cores prints no result for the clock start" {
    launch_on_cores 1 3 cb_sync -i 20
    succeeded
    contains out '^clock( +-){6}$'
    contains out '^barrier +[0-9.]+ '
}

@test "a drifting clock is followed" {
    needs_two_cores
    # 500 ppm would put the ranks a millisecond apart by the end.
    shim record CALLS=MPI_Bcast
    shim delay CALLS=MPI_Bcast US=100
    shim drift HOST=node2 PPM=500
    on_slurm -N2 cb_bcast -m 8:8 --policy=time:2 --start=clock
    exited 0
    between 0 "$(true_skew_us)" 10
}

@test "the simulated nodes' clocks do differ" {
    sim_cluster 4 1
    SIM_CLOCKS='' broadcast ompi_tree cb_bcast -m 8:8 -i 1 --start=none --samples=same.csv
    broadcast ompi_tree cb_bcast -m 8:8 -i 1 --start=none --samples=own.csv
    holds "$(csv same.csv)" '(.entry_ns | tonumber) < 1e9'
    holds "$(csv own.csv)" '(.entry_ns | tonumber) > 1e12'
}

@test "the bus bandwidth of a gather is no more than the root's link carries" {
    sim_cluster 8 1
    simulate cb_gather -m 60K:60K -i 3 --json=results.json
    succeeded
    holds "$(records row)" '.bus_mb_per_s > 6000 and .bus_mb_per_s <= 12500 and .bus_time_us == .completion_us'
}
