#!/usr/bin/env bats
# How many iterations are timed.

load helpers/all

@test "-i N gives exactly N timed iterations" {
    for program in "${PROGRAMS[@]}"; do
        rm -f results.json samples.csv
        launch 2 "$program" --sizes=8,16K -i 37 --json=results.json --samples=samples.csv
        succeeded
        holds "$(records row)" '.iterations == 37'
        equal "$(csv samples.csv 'map(select(.rank == 0)) | group_by(.bytes) | map(length) | words')" "37 37"
    done
}

@test "-i and -x make that many calls" {
    shim record CALLS=MPI_Bcast,MPI_Allreduce,MPI_Send RANK=1
    for program in "${PROGRAMS[@]}"; do
        CB_ROOT_RANK=fixed:0 launch 2 "$program" -m 8:8 -i 37 -x 5 --start=barrier
        succeeded
        equal "$program $(calls length)" "$program 42"
    done
}

@test "-i 1 is one iteration, after two untimed ones even with -x 0" {
    shim record CALLS=MPI_Allreduce RANK=1
    launch 2 cb_allreduce -m 8:8 -i 1 -x 0 -f --start=barrier
    drop_in cb_allreduce --sizes=8 --full
    equal "$(column 5) $(calls length)" "1 3"
}

@test "fixed, and -z, take OSU's counts" {
    for case in cb_latency=10000,1000 cb_bw=100,20 cb_mbw_mr=100,100 cb_bcast=1000,100; do
        rm -f results.json
        launch 2 "${case%=*}" -m 8K:16K --policy=fixed --json=results.json
        succeeded
        equal "$(records row 'map(.iterations | tostring) | join(",")')" "${case#*=}"
    done
    launch 2 cb_allreduce -m 8K:16K -f -z
    succeeded
    equal "$(header policy) $(column 5)" "fixed 1000 100"
}

@test "adaptive goes beyond OSU's count only while a row is imprecise, and not beyond -i" {
    needs_two_cores
    launch 2 cb_allreduce -m 4K:32K --json=results.json
    succeeded
    holds "$(records row)" '.iterations >= 5 and .iterations <= (if .bytes > 8192 then 1000 else 10000 end)'

    # Bursts of 50 iterations, of which every fourth is slow.
    shim delay CALLS=MPI_Allreduce US=1000 EVERY=200
    launch 2 cb_allreduce --sizes=8 --keep-all-rounds --start=barrier -f
    stretched=$(column 5)
    launch 2 cb_allreduce --sizes=8 --keep-all-rounds --start=barrier -f --policy=adaptive -i 1000
    between 1500 "$stretched" 10000
    between 10 "$(column 5)" 1000
}

@test "adaptive ends huge iterations that agree before the tenth" {
    needs_two_cores
    shim delay CALLS=MPI_Allreduce US=100000
    launch 2 cb_allreduce -m 8:8 -f
    exited 0
    between 5 "$(column 5)" 9
}

@test "time:SECS runs for about that long" {
    needs_quiet
    shim record CALLS=MPI_Allreduce RANK=0
    shim delay CALLS=MPI_Allreduce US=200
    launch 2 cb_allreduce -m 8:8 -x 2 --policy=time:0.5
    exited 0
    contains out ' policy=time:0.5'
    between 0.4 "$(calls '(last.exit_ns - first.entry_ns) / 1e9')" 1.5
}

@test "precision:PCT runs until the confidence interval is that narrow" {
    needs_quiet
    shim delay CALLS=MPI_Allreduce US=200
    launch 2 cb_allreduce -m 8:8 -x 2 --policy=precision:20 --json=results.json
    exited 0
    holds "$(records row)" '.ci95_pct != null and .ci95_pct <= 20 and .iterations >= 10'
}

@test "a precision that is out of reach is admitted on stderr, by cb_run too" {
    # A hundredfold clock makes the budget pass quickly.
    shim drift "HOST=$(uname -n)" PPM=99000000
    for words in cb_allreduce "cb_run allreduce"; do
        read -ra command <<<"$words"
        launch 2 "${command[@]}" --sizes=8 --policy=precision:0.0001 --start=barrier --timeout=0
        exited 0
        contains err '^# cb: warning=.* rows_short_of_precision=1;$'
    done
}

@test "volume:MIB moves that much at each size" {
    launch 2 cb_allreduce -m 64K:256K -f --policy=volume:8
    succeeded
    equal "$(column 5)" "128 64 32"
}

@test "-iter is a ceiling, and so is the volume" {
    launch 2 cb_pingpong -msglog 15:22 -iter 1000
    succeeded
    equal "$(column 2)" "1000 1000 640 320 160 80 40 20 10"
    launch 2 cb_pingpong -msglog 16:18 -iter 50,4
    succeeded
    equal "$(column 2)" "50 50 32 16"
}

@test "-iter_policy off is exactly N, and #repetitions is the true count" {
    launch 2 cb_pingpong -msglog 22:22 -iter 25 -iter_policy off --samples=samples.csv
    succeeded
    equal "$(column 2) $(csv samples.csv 'map(select(.rank == 0)) | length')" "25 25 50"
}

@test "-iter_policy multiple_np and auto follow IMB's rules" {
    launch 2 cb_pingpong -msglog 20:22 -zero_size off -iter 50 -iter_policy multiple_np
    succeeded
    equal "$(column 2)" "32 24 16"
    launch 2 cb_pingpong -msglog 20:22 -zero_size off -iter 50 -iter_policy auto
    succeeded
    equal "$(column 2)" "40 20 10"
}

@test "-time limits the iterations, however many -iter allows" {
    shim delay CALLS=MPI_Recv US=500
    launch 2 cb_pingpong -msgsize 8 -iter 1000000 -time 0.1
    succeeded
    between 2 "$(column 2)" 110
}

@test "-warm_up off leaves out IMB's warm-up" {
    shim record CALLS=MPI_Send RANK=0
    launch 2 cb_pingpong -msgsize 8 -iter 200 -iter_policy off -warm_up on
    succeeded
    equal "$(calls length)" 220
    launch 2 cb_pingpong -msgsize 8 -iter 200 -iter_policy off -warm_up off
    succeeded
    equal "$(calls length)" 202
}
