#!/usr/bin/env bats
# -c checks every byte.

load helpers/all
load helpers/sim

@test "OSU's programs pass on a healthy library" {
    for program in cb_latency cb_bw cb_mbw_mr cb_bcast cb_allreduce; do
        launch 2 "$program" -c --sizes=4,1000,128K -i 10
        drop_in "$program" --validation --sizes=4,1000,131072
    done
}

@test "IMB's programs count no defects on a healthy library" {
    for program in cb_pingpong cb_uniband; do
        launch 2 "$program" -c -msgsize 0,1,1000 -iter 10
        drop_in "$program" --validation --sizes=0,1,1000
        equal "$(column 5)" "0.00 0.00 0.00"
    done
}

@test "allreduce passes with every type, in place too, on an odd number of ranks" {
    for place in -f -l; do
        launch 3 cb_allreduce -c -m 1:64 -i 10 -T all -T mpi_double "$place"
        succeeded
        equal "$(grep -c Pass out) $(sizes | wc -w)" "21 21"
    done
}

@test "it passes with every way of treating buffers" {
    for option in --classic --touch=none --touch=cold -bmultiple; do
        for program in cb_latency cb_bw; do
            launch 2 "$program" -c -m 100:200 -i 10 "$option"
            drop_in "$program" --validation --sizes=100,200
        done
    done
}

@test "a corrupt last byte on one rank fails, naming the rank and the offset" {
    shim corrupt CALLS=MPI_Recv,MPI_Irecv,MPI_Waitall,MPI_Bcast,MPI_Allreduce RANK=1 MIN_BYTES=1000
    for program in cb_latency cb_bw cb_mbw_mr cb_bcast cb_allreduce; do
        launch 2 "$program" -c -m 500:2000 -i 10
        failed 1 'rank 1\b'
        contains message '\b999\b'
        equal "$(sizes): $(awk '/^[0-9]/ { print $NF }' out | paste -sd' ')" "500 1000: Pass Fail"
        contains out '^DATA VALIDATION ERROR:'
    done
}

@test "a corrupt byte is a defect in IMB's programs" {
    shim corrupt CALLS=MPI_Recv,MPI_Irecv,MPI_Waitall RANK=1 MIN_BYTES=1000
    for program in cb_pingpong cb_uniband; do
        launch 2 "$program" -c -msgsize 1000 -iter 10
        failed 1 'rank 1\b'
        between 0.01 "$(column 5)" 1e9
    done
}

@test "one corrupt byte in one iteration is enough" {
    shim corrupt CALLS=MPI_Bcast RANK=2 OFFSET=77 SKIP=30 LIMIT=1
    launch 3 cb_bcast -c -m 1K:1K -i 50 -x 2 -k fixed:0 --json=results.json
    failed 1 'rank 2\b'
    contains message '\b77\b'
    holds "$(records row)" '.validation | ascii_downcase == "fail"'
    holds "$(records end)" '.status == 1 and (.reason | length > 0)'
}

@test "without -c nothing is checked, and nothing is said to be" {
    shim corrupt CALLS=MPI_Allreduce RANK=1
    launch 2 cb_allreduce -m 8 -i 10 --json=results.json
    drop_in cb_allreduce --sizes=4,8
    holds "$(records row)" '.validation == null'
}

@test "-clog:DIR lists the wrong bytes" {
    mkdir logs
    shim corrupt CALLS=MPI_Allreduce RANK=1
    launch 2 cb_allreduce -clog:logs -m 1000:1000 -i 10
    failed 1 'rank 1\b'
    cat logs/* >log
    contains log '\b99[69]\b'
}

@test "-u adds untimed calls before each timed one" {
    shim record CALLS=MPI_Allreduce RANK=0
    launch 2 cb_allreduce -c -u 3 -m 8:8 -i 20 -x 0 -f --classic
    succeeded
    equal "$(column 5) $(calls length)" "20 80"
}

@test "the timed iterations are the same with -c as without, and as many again are validated in buffers of their own" {
    shim record CALLS=MPI_Isend RANK=0
    launch 2 cb_bw -m 256K:256K -W 8 -i 10 -x 2
    equal "$(calls 'length, (map(.send) | unique | length)' | xargs)" "96 1"
    launch 2 cb_bw -m 256K:256K -W 8 -i 10 -x 2 -c --samples=samples.csv
    succeeded
    equal "$(calls 'length, (.[:96], .[96:] | map(.send) | unique | length)' | xargs)" "192 8 1"
    equal "$(csv samples.csv 'map(select(.rank == 0)) | length')" 10
}

@test "the time of the validated iterations is in no result" {
    shim delay CALLS=MPI_Allreduce US=20000 LIMIT=12
    launch 2 cb_allreduce -m 8:8 -i 10 -x 2 -c --start=barrier --json=results.json
    succeeded
    holds "$(records row)" '.iterations == 10 and .p50_us < 10000'
}

@test "corruption of any one message of a window is caught" {
    for message in 0 3 7; do
        no_shims
        # The fifth iteration only. Each is eight receives and a wait.
        shim corrupt CALLS=MPI_Irecv,MPI_Waitall RANK=1 MIN_BYTES=1000 SKIP=36 LIMIT=9 MESSAGE=$message
        launch 2 cb_bw -c -m 1K:1K -W 8 -i 10 -x 2
        failed 1 "rank 1 .* of message $message "
    done
}

@test "in the simulator, -c changes no time of IMB-RMA, IMB-EXT or the bandwidth benchmarks" {
    sim_cluster 2 1
    for command in "cb_imb_rma Compare_and_swap Fetch_and_op Put_all_local -msgsize 8" "cb_imb_ext Unidir_Put -msgsize 64" \
        "cb_bw -m 64K:64K" "cb_put_bw -m 64K:64K"; do
        for option in "" -c; do
            # shellcheck disable=SC2086
            simulate $command $option -i 2 -x 2 --json=results.json
            succeeded
        done
    done
    holds "$(records row 'group_by(.benchmark) | map(map(.time_us))')" 'length == 2 and (.[1] / .[0] - 1 | fabs) < 0.01'
}
