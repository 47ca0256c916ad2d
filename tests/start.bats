#!/usr/bin/env bats
# How an iteration begins. The record shim reads the true entry times from a clock that all nodes share.

load helpers/all

export SHARE_CLUSTERS=1

BCAST=(cb_bcast -m 8:8 -i 500 -x 10)

EVERY_CALL=MPI_Barrier,MPI_Send,MPI_Recv,MPI_Sendrecv,MPI_Iprobe,MPI_Isend,MPI_Irecv,MPI_Test,MPI_Wait

# hold_rank RANK CALLS
hold_rank() {
    needs_two_cores
    no_shims
    shim record CALLS=MPI_Bcast
    shim delay "CALLS=$2" "RANK=$1" COMM=any US=50
}

observe_skew() {
    "${@:3}"
    exited 0
    observe skew "$1" "$2" "$(true_skew_us)"
}

# skew_is LOW HIGH LAUNCH...: in microseconds.
skew_is() {
    in_the_median observe_skew "$@"
}

two_clocks() {
    CLUSTER_CLOCKS="0 1000" on_slurm -N2 "$@"
}

@test "ranks enter together although one leaves every barrier 50 us late" {
    hold_rank 1 MPI_Barrier
    skew_is 0 1 launch 2 "${BCAST[@]}"
}

@test "with --classic they enter 50 us apart" {
    hold_rank 1 MPI_Barrier
    skew_is 45 60 launch 2 "${BCAST[@]}" --classic
}

@test "ranks enter together although one is held after every call" {
    for rank in 0 1; do
        hold_rank "$rank" $EVERY_CALL
        skew_is 0 1 launch 2 "${BCAST[@]}"
    done
}

@test "a delay in a barrier's last call does part the ranks under --start=dissemination" {
    # It waits twice: for its message from the other, and for its own to leave.
    hold_rank 1 MPI_Wait
    skew_is 90 120 launch 2 "${BCAST[@]}" --start=dissemination
}

@test "the calls that these tests hold are all that start an iteration" {
    needs_two_cores
    shim record CALLS=all COMM=any RANK=1
    launch 2 "${BCAST[@]}"
    succeeded
    equal "$(calls 'map(.call | select(. != "MPI_Iprobe")) | words | split(" MPI_Bcast ") | median')" "MPI_Send MPI_Recv"
}

@test "the cluster's clocks are 1000 s apart" {
    two_clocks "$PYTHON" -c 'import time; print(time.monotonic() - time.time())'
    exited 0
    between 999 "$(jq -s 'max - min' out)" 1001
}

@test "clocks 1000 s apart: ranks enter together although one leaves every barrier late" {
    hold_rank 1 MPI_Barrier
    skew_is 0 1 two_clocks "${BCAST[@]}"
    equal "$(header nodes) $(header start)" "2 clock"
}

@test "clocks 1000 s apart: with --classic they enter 50 us apart" {
    hold_rank 1 MPI_Barrier
    skew_is 35 70 two_clocks "${BCAST[@]}" --classic
}

# No method can tell a one-sided delay from an offset of the clocks. Half of the two held calls
# remains, and cb_sync must allow for it.
@test "clocks 1000 s apart: a rank that is held after every call enters late, within the stated bound" {
    hold_rank 1 $EVERY_CALL
    skew_is 35 60 two_clocks "${BCAST[@]}"
    two_clocks cb_sync -i 10 --json=results.json
    between 25 "$(records clock '.[0].bound_us')" 100
}

@test "clocks 1000 s apart: samples and completion are on one clock, with every timer" {
    for timer in monotonic wtime; do
        rm -f samples.csv results.json
        two_clocks "${BCAST[@]}" --timer="$timer" --samples=samples.csv --json=results.json
        exited 0
        between 0 "$(csv samples.csv 'group_by(.round) | map(map(.entry_ns) | max - min) | median')" 1e6
        holds "$(records row)" '.completion_p50_us > 0 and .completion_p50_us < 10000'
    done
}

@test "the reported skew is the true one" {
    hold_rank 1 MPI_Barrier
    launch 2 cb_bcast -m 64 -i 200 --start=barrier --json=results.json
    succeeded
    between 45 "$(records row 'map(.skew_us) | median')" 70
}

@test "each start is named in the header and gives a table" {
    needs_two_cores
    for start in clock barrier double-barrier dissemination window:100 none; do
        launch 2 cb_allreduce -m 8 -i 20 --start="$start"
        drop_in cb_allreduce --sizes=4,8
        contains out " start=${start%:*}[:;]"
    done
}

@test "an iteration has one barrier, two or none, as the start says" {
    shim record CALLS=MPI_Barrier,MPI_Allreduce RANK=0
    for case in barrier=1 double-barrier=2 dissemination=0 none=0 auto=0; do
        launch 2 cb_allreduce -m 8:8 -i 100 --start="${case%=*}"
        succeeded
        equal "$(calls 'map(select(.call == "MPI_Allreduce").index) | [.[1:], .[:-1]] | transpose |
                        map(.[0] - .[1] - 1) | median')" "${case#*=}"
    done
}

@test "--start=window begins an iteration every so many microseconds" {
    needs_two_cores
    shim record CALLS=MPI_Allreduce RANK=1
    launch 2 cb_allreduce -m 8:8 -i 400 -x 2 --start=window:500 --samples=samples.csv
    exited 0
    gaps='map(.entry_ns) | [.[1:], .[:-1]] | transpose | map((.[0] - .[1]) / 1000)'
    # After a stall, late iterations catch up in a burst. They do not count, but the shim sees them.
    between 490 "$(csv samples.csv "map(select(.rank == 1)) | $gaps | median")" 510
    between 200 "$(calls "$gaps | map(select(490 <= . and . <= 510)) | length")" 100000
}

@test "an iteration whose start a rank learns too late is repeated and counted" {
    needs_two_cores
    shim record CALLS=MPI_Bcast RANK=1
    # Far enough in for the timed iterations to be under way.
    shim delay CALLS=MPI_Irecv,MPI_Recv COMM=harness RANK=1 US=2000 SKIP=5000 LIMIT=3
    launch 2 cb_bcast -m 8:8 -i 10000 -x 2 -k fixed:0 --json=results.json
    exited 0
    holds "$(records row)" ".iterations == 10000 and .late_rounds >= 1 and $(calls length) >= 10002 + .late_rounds"
}

@test "3 and 8 ranks on 2 cores finish in seconds, and the header says how they started" {
    needs_quiet
    for ranks in 3 8; do
        began=$SECONDS
        LIMIT=45 launch_on_cores 2 "$ranks" cb_bcast
        echo "# $ranks ranks: $((SECONDS - began)) s" >&3
        drop_in cb_bcast
        equal "$(header ranks) $(header start)" "$ranks dissemination"
    done
}

@test "--start=clock fails where ranks cannot start together" {
    launch_on_cores 1 4 cb_bcast --start=clock
    refused 'start=clock'
}
