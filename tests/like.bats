#!/usr/bin/env bats
# --like: another release's output, line for line. tests/compare checks it against the releases themselves.

load helpers/all
load helpers/sim
load helpers/variant

# prints 'LINE|LINE...' PROGRAM ARGUMENT...: of each row, only the size counts.
prints() {
    KEEP_WARNINGS=1 launch 2 "${@:2}" -i 2
    succeeded
    equal "$(sed -E 's/-cb[0-9.]+$/-cb/; s/^([0-9]+) .*/\1/' out | paste -sd '|')" "$1"
    lacks err .
}

@test "OSU 7.5 and 7.4 differ in the version, and in the datatype and rows of a reduction" {
    local heading='# Size       Avg Latency(us)'
    prints "|# OSU MPI Allreduce Latency Test v7.5-cb|# Datatype: MPI_INT.|$heading|4|8" cb_allreduce -m 1:8 --like=osu-7.5
    prints "|# OSU MPI Allreduce Latency Test v7.4-cb|# Datatype: MPI_CHAR.|$heading|1|2|4|8" CB_LIKE=osu-7.4 cb_allreduce -m 1:8
    alone CB_LIKE=osu-7.4 cb_bw -v
    contains out ' Test v7\.4-cb'
}

@test "OSU 5 has no datatype line, and its own blank lines, headings and rows" {
    export CB_LIKE=osu-5
    prints "# OSU MPI Latency Test v5.9-cb|# Size          Latency (us)|0|1|2" cb_latency -m 2
    prints "# OSU MPI Latency Test v5.9-cb|# Size          Latency (us)|1|2" cb_latency -m 1:2
    prints "# OSU MPI Bandwidth Test v5.9-cb|# Size      Bandwidth (MB/s)|1" cb_bw -m 1
    prints "# OSU MPI Multiple Bandwidth / Message Rate Test v5.9-cb||# [ pairs: 1 ] [ window size: 64 ]|$(
        printf '%-10s%18s%18s' '# Size' MB/s Messages/s)|1" cb_mbw_mr -m 1
    prints "|# OSU MPI Reduce Latency Test v5.9-cb|# Size       Avg Latency(us)|4" cb_reduce -m 4 --json=results.json
    launch 2 cb_fop_latency -i 2 -c --json=results.json
    succeeded
    equal "$(records row 'map("\(.datatype):\(.bytes)") | words')" "MPI_FLOAT:4 MPI_LONG_LONG:8"
}

@test "the method stays cb's, and every warning goes to the result file alone" {
    KEEP_WARNINGS=1 launch_on_cores 1 2 cb_bcast -m 1M:1M -i 20 --like=osu-7.4 --json=results.json
    succeeded
    cat out err >log
    lacks log '[Ww]arn|# cb'
    holds "$(records run)" '.settings.like == "osu-7.4" and .settings.touch == "write" and (.warnings | any(test("share a core")))'
    holds "$(records row)" '.roots == 2'
}

@test "a failure is still told" {
    launch 2 cb_latency --like=osu-5 --expect=inter-node
    failed 2 inter-node
}

@test "one variable serves both suites, but the option must name the program's own" {
    launch 2 CB_LIKE=osu-5 cb_imb Bcast -msgsize 8 -iter 2
    drop_in cb_imb --names=Bcast --sizes=8
    contains out '^#    Intel\(R\) MPI Benchmarks 2021\.11-cb[0-9.]+, MPI-1 part$'
    lacks out '# cb:'
    prints "|# OSU MPI Latency Test v7.5-cb|# Datatype: MPI_CHAR.|# Size       Avg Latency(us)|1" CB_LIKE=imb cb_latency -m 1
    refuses '--like=imb.*OSU' cb_latency --like=imb
    refuses '--like=osu-5.*IMB' cb_imb --like=osu-5
    refuses 'like.*osu-7\.4' cb_latency --like=osu-6
    refuses 'stats.*like' cb_latency --like=osu-5 --stats
}

@test "osu_hello and osu_init take any words, as OSU's do, but none of cb's goes unheeded" {
    launch 2 cb_hello --message-size 1024 --iterations 10 -x 5 --np 2 D D --like=osu-7.4
    succeeded
    equal "$(sed 's/-cb.*//' out | paste -sd '|')" "# OSU MPI Hello World Test v7.4|This is a test with 2 processes"
    launch 2 cb_init -m 8 -i 10
    succeeded
    contains out '^nprocs: 2,'
    refuses 'expect' cb_hello --expect=efa
    refuses 'timeout' cb_hello --timeot=5
}

@test "OSU's partitioned latency is a test of overlap" {
    use_mpich
    launch_mpich 2 cb_partitioned_latency -m 64:64 -i 4 -q 4 -c --like=osu-7.5 --json=results.json
    succeeded
    contains out $'^# Partitions: 4\t$'
    contains out '^# Size +Overall\(us\) +Compute\(us\) +Pure Comm\.\(us\) +Overlap\(%\) +Validation$'
    holds "$(records row)" '.benchmark == "partitioned_overlap" and .pure_us > 0 and .compute_us > 0'
}

@test "no repetition count that cb chooses equals one of the table's sizes" {
    sim_cluster 2 1
    local options counts
    for options in "PingPong Bcast" "PingPong -time 0.0001" "PingPong --policy=volume:0.001"; do
        read -ra options <<<"$options"
        # The simulator repeats itself exactly, so a size that equals the count would be certain to collide.
        simulate cb_imb "${options[@]}" -msgsize 64
        counts=$(column 2 | tr ' ' ,)
        simulate cb_imb "${options[@]}" -msgsize "64,$counts" --like=imb --json=results.json
        succeeded
        holds "$(records row)" ".repetitions | IN(64, $counts) | not"
    done
}
