#!/usr/bin/env bats
# The options of OSU's non-blocking, neighbourhood, threaded and one-sided programs, and derived types.

load helpers/all
load helpers/variant

@test "every window validates with every synchronisation, and makes its calls" {
    shim record CALLS=all RANK=0
    windows=(create allocate dynamic) programs=(put_latency get_bw acc_latency get_acc_latency put_bw) turn=0
    for case in flush=flush flush_local=flush_local lock=unlock lock_all=unlock_all pscw=complete fence=fence; do
        for window in "${windows[@]}"; do
            program=cb_${programs[turn++ % 5]}
            launch 2 "$program" -m 100:200 -i 4 -x 2 -c -w "$window" -s "${case%=*}"
            drop_in "$program" --sizes=100,200 --validation --win="$window" --sync="${case%=*}"
            between 8 "$(calls "map(select(.call == \"MPI_Win_${case#*=}\")) | length")" 1000
        done
    done
}

@test "corruption is noticed under every synchronisation" {
    shim corrupt CALLS=all
    for sync in flush_local lock lock_all pscw fence; do
        for program in cb_put_latency cb_get_latency; do
            launch 2 "$program" -m 100:100 -i 2 -x 2 -c -s "$sync"
            failed 1 'rank [01]'
        done
    done
}

@test "an atomic operation is checked at its target too" {
    shim corrupt CALLS=all SENT=1
    for program in cb_get_acc_latency cb_fop_latency cb_cas_latency; do
        launch 2 "$program" -m 8:8 -i 4 -c
        failed 1 'rank [01]'
    done
}

@test "a window or synchronisation that does not exist or apply is refused" {
    refuses '-w' cb_put_latency -w shared
    refuses '-s' cb_put_latency -s never
    launch 2 cb_put_bibw -s flush
    refused '-s'
    refuses '-w' cb_latency -w create
}

@test "the atomic operations have one row, of the type's size" {
    for program in cb_fop_latency cb_cas_latency; do
        launch 2 "$program" -i 10 -T mpi_int -c
        drop_in "$program" --sizes=4 --types=MPI_INT --validation
    done
}

@test "a non-blocking collective has OSU's full table, and -t calls MPI_Test" {
    shim record CALLS=MPI_Test RANK=0
    launch 2 cb_iallreduce -m 8:8 -i 10 -x 0 -f -z50 -t 3 --classic
    drop_in cb_iallreduce --sizes=8 --full --tails=50
    equal "$(calls length)" 30
    between "$(column 8)" "$(column 7)" "$(column 9)"
    between 0 "$(column 10)" 100
}

slow_wait() {
    launch 2 cb_ibcast -m 1:8 -i 10 -x 2
    drop_in cb_ibcast --sizes=1,2,4,8
    observe_column 4 2000 1e6
    observe_column 5 0 25
}

@test "time spent in MPI_Wait is not overlap" {
    needs_two_cores
    shim delay CALLS=MPI_Wait US=2000
    in_the_median slow_wait
}

@test "the barriers have one row, without a size" {
    for program in cb_barrier cb_ibarrier; do
        launch 2 "$program" -i 100 -f -z
        drop_in "$program" --full --tails=50,90,99
    done
}

@test "-l works in place, and validates" {
    shim record CALLS=all
    for name in allgather allgatherv alltoall alltoallv alltoallw gather gatherv scatter scatterv reduce \
        reduce_scatter reduce_scatter_block scan exscan ialltoall ireduce; do
        launch 3 "cb_$name" -m 1000:1000 -i 3 -x 2 -l -c --start=dissemination
        drop_in "cb_$name" --sizes=1000 --validation
        equal "$(calls 'any(.in_place)')" true
    done
}

@test "roots rotate in every form of a rooted collective, unless -k fixes one" {
    shim record CALLS=all RANK=0
    for program in cb_gatherv cb_iscatter; do
        launch 3 "$program" -m 8:8 -i 6
        succeeded
        equal "$(calls 'map(select(.bytes > 0).root) | unique | words')" "0 1 2"
        launch 3 "$program" -m 8:8 -i 6 -k fixed:2
        succeeded
        equal "$(calls 'map(select(.bytes > 0).root) | unique | words')" 2
    done
}

@test "a persistent request is made outside the timed region, not in each iteration" {
    shim record CALLS=MPI_Send_init,MPI_Start RANK=0
    launch 2 cb_latency_persistent -m 8:8 -i 20 -x 0 --classic
    succeeded
    equal "$(calls 'group_by(.call) | map(length) | words')" "1 40"
}

@test "-D sends a derived type and prints the bytes sent" {
    printf '# displacement, length\n0,2\n4,3\n' >indices
    shim record CALLS=MPI_Send,MPI_Bcast RANK=0
    for case in cont=16 vect:4:2=8 indx:indices=5; do
        for program in cb_latency cb_bcast; do
            launch 2 "$program" -m 16:16 -i 4 -D "${case%=*}"
            drop_in "$program" --sizes=16 --ddt
            equal "$(column 3) $(calls 'map(.bytes) | unique | words')" "${case#*=} ${case#*=}"
        done
    done
}

@test "a derived type that makes no sense is refused" {
    echo 0,x >bad
    for value in round vect vect:0:0 vect:2:4 indx:missing indx:bad; do
        refuses '-D|missing|bad' cb_latency -D "$value"
    done
    refuses '-D' cb_allreduce -D cont
}

@test "-N takes a grid or a graph" {
    printf '# source, destination\n0,1\n1,2\n2,0\n0,2\n' >graph
    launch 3 cb_neighbor_alltoallv -m 8:8 -i 2 -x 2 -c --start=dissemination -N graph:graph
    drop_in cb_neighbor_alltoallv --sizes=8 --validation
    launch 9 cb_ineighbor_allgather -m 8:8 -i 2 -x 2 -c --start=dissemination -N cart:2:1
    drop_in cb_ineighbor_allgather --sizes=8 --validation
    contains out '^Dimensions size = 3 3 $'
}

@test "a topology that does not fit is refused" {
    echo 0,7 >graph
    for value in cart:0:1 cart:1:5 ring graph:missing graph:graph; do
        launch 3 cb_neighbor_allgather -N "$value"
        refused '-N|missing|graph'
    done
}

@test "-t sets the threads or processes of each side" {
    launch 2 cb_latency_mt -m 8:8 -i 4 -t 2:3 -c
    drop_in cb_latency_mt --sizes=8 --validation
    equal "$(awk '/^# Number/ { print $NF }' out | paste -sd' ')" "2 3"
    launch 2 cb_latency_mp -m 8:8 -i 4 -t 1:3
    drop_in cb_latency_mp --sizes=8
    equal "$(awk '/^# Number/ { print $NF }' out | paste -sd' ')" "1 3"
    refuses '-t' cb_latency_mt -t 0
    refuses '-t' cb_latency_mp -t 1:x
}

@test "-m takes a factor and powers" {
    launch 2 cb_latency -m 2^4:2^8:4 -i 2
    drop_in cb_latency --sizes=16,64,256
    refuses '-m' cb_latency -m 1:8:1
}

@test "-i and -x take counts by size" {
    shim record CALLS=MPI_Bcast RANK=0
    launch 2 cb_bcast -m 8:32 -f -i 16:7:3 -x 16:2:1 --classic
    drop_in cb_bcast --sizes=8,16,32 --full
    equal "$(column 5), $(calls 'group_by(.bytes) | map(length) | words')" "7 7 3, 9 9 4"
    launch 2 cb_bcast -m 8:32 -f -i 8:5,16:4,32:3
    drop_in cb_bcast --sizes=8,16,32 --full
    equal "$(column 5)" "5 4 3"
}

@test "-a, and -t on bw, are accepted as in OSU" {
    launch 2 cb_ibcast -m 1 -i 2 -a 64
    drop_in cb_ibcast --sizes=1
    launch 2 cb_bw -m 1 -i 2 -t 4
    drop_in cb_bw --sizes=1
}

@test "-G tty draws below the table" {
    launch 2 cb_latency -m 1 -i 20
    plain=$(wc -l <out)
    launch 2 cb_latency -m 1 -i 20 -G tty
    succeeded
    between $((plain + 3)) "$(wc -l <out)" 200
}

@test "-I needs MPI-4" {
    use_mpich
    launch_mpich 2 cb_allreduce -I -m 4 -i 2 -c
    drop_in cb_allreduce --sizes=4 --validation
}

@test "MPI is asked for the thread level that was chosen, in a session too" {
    use_mpich
    mpicc.mpich -shared -fPIC -o level.so "$SOURCE_DIR/tests/shims/level.c"
    preload[0]=LD_PRELOAD=$PWD/level.so:${preload[0]#*=}
    for level in funneled serialized multiple; do
        launch_mpich 2 cb_imb Barrier -iter 2 -thread_level $level
        exited 0
        equal "$(sort -u err)" "asked for MPI_THREAD_${level^^}"
    done
    for case in latency=SINGLE latency_mt=MULTIPLE; do
        launch_mpich 2 "cb_${case%=*}" -I -m 1 -i 2 -x 0
        exited 0
        equal "$(sort -u err)" "a session asked for MPI_THREAD_${case#*=}"
    done
}

@test "-q is the number of partitions" {
    use_mpich
    shim record CALLS=MPI_Pready RANK=0
    launch_mpich 2 cb_partitioned_latency -m 64:64 -i 5 -x 0 -q 4 --classic
    succeeded
    equal "$(calls length)" 20
}

@test "a new program writes result files and takes cb's options" {
    for program in cb_put_bw cb_ialltoall cb_bibw cb_barrier; do
        launch 2 "$program" -m 8:8 -i 10 --json=results.json --start=dissemination --touch=cold --expect=shm
        succeeded
    done
    equal "$(records row 'map(.iterations) | words')" "10 10 10 10"
    holds "$(records row)" '.start == "dissemination" and .time_us > 0'
}
