#!/usr/bin/env bats
# Input that OSU and IMB misread, ignore or hang on.

load helpers/all
load helpers/variant

@test "sizes take suffixes: -m 1k:4M, -M 1G" {
    launch 2 cb_bcast -m 1k:4M -M 1G -i 2 -x 0
    drop_in cb_bcast --sizes="$(doubling 1024 4194304)"
}

@test "a malformed range or count is refused" {
    for value in 8:1 abc 8-64 '' : 1:2:3:4 -8 4X 99999999999999999999; do
        refuses '-m' cb_latency -m "$value"
    done
    refuses '-x.*abc' cb_bw -x abc
    refuses '-x' cb_bw -x -1
    refuses '-i.*0' cb_bcast -i 0
    refuses '-i' cb_bcast -i 10x
    refuses '-i' cb_bcast -i
    refuses '-W' cb_bw -W 0
    refuses '-z' cb_bw -z101
    refuses '-u' cb_bw -c -u 11
    refuses '-T' cb_bw -T mpi_quad
    refuses '1024' cb_latency 1024
    refuses '101' cb_latency -z 101
}

@test "a malformed value of cb's own options is refused" {
    for option in --start=soon --start=window --start=window:0 --touch=hot --policy=time --policy=time:-1 \
        --policy=precision:nan --timer=sundial --sizes=1,,2 --pairs=far --label=x --timeout=-1 --json=; do
        refuses "${option%%=*}" cb_latency "$option"
    done
}

@test "two different counts for one size are refused" {
    refuses '-i.*size 8 has two' cb_bcast -i 8:5,16:6,8:7
    refuses '-x.*size 1024 has two' cb_bcast -x 1K:5,1024:6
}

@test "-k rotate after -k fixed:R forgets the rank" {
    launch 2 cb_bcast -m 8:8 -i 2 -k fixed:5 -k rotate
    drop_in cb_bcast --sizes=8
}

@test "a job file whose heading has the count before the size is read by that heading" {
    for text in 'operation,rounds,size\nbcast,10,8\n' 'Operation  Size  Rounds\nbcast 8 10\n'; do
        printf '%b' "$text" >listed
        launch 2 cb_run --jobs=listed --json=results.json
        exited 0
    done
    equal "$(records row length)" 2
    holds "$(records row)" '.bytes == 8 and .iterations == 10'
}

@test "a spreadsheet's error is not taken for a comment" {
    printf '0,1\n#N/A,0\n' >edges
    refuses 'line 2: #N/A' cb_neighbor_alltoall -N graph:edges
}

@test "the seeds of make fuzz keep the parsers' promises" {
    for target in options files; do
        capture "$BUILD_DIR/tests/fuzz/replay_$target" "$SOURCE_DIR/tests/fuzz/seeds/$target"/*
        succeeded
    done
}

@test "a refusal is one message on every rank count and under srun" {
    for ranks in 1 2 5; do
        LIMIT=20 launch "$ranks" cb_bcast -m 8:1
        refused '-m.*8:1'
    done
    on_slurm "-N2 -n4" cb_pingpong -iter 0
    refused '-iter'
}

@test "-i 1e3 is 1000 or refused, never 1" {
    launch 2 cb_allreduce -m 8:8 -f -i 1e3
    if [ "$status" = 0 ]; then equal "$(column 5)" 1000; else refused '-i.*1e3'; fi
}

@test "latency -m 0:0 gives a row for 0" {
    launch 2 cb_latency -m 0:0
    drop_in cb_latency --sizes=0
}

@test "-T mpi_double runs doubles" {
    shim record CALLS=MPI_Allreduce
    launch 2 cb_allreduce -m 16 -i 10 -T mpi_double
    drop_in cb_allreduce --sizes=8,16 --types=MPI_DOUBLE
    holds "$(calls)" '.type == "MPI_DOUBLE"'
}

@test "a range with no whole element is refused" {
    launch 2 cb_latency -m 1:2 -T mpi_float
    refused '[Ff][Ll][Oo][Aa][Tt]'
}

@test "options after H H are honoured" {
    launch 2 cb_latency H H -m 8:16 -i 10
    drop_in cb_latency --sizes=8,16
    lacks out 'warning=.*host'
}

@test "D D measures host memory and says so" {
    launch 2 cb_latency -m 8 -x 10 -i 1000 -c D D
    drop_in cb_latency --sizes=1,2,4,8 --validation
    contains out '^# cb: warning=.*host'
}

@test "a wrong rank count is refused" {
    for case in cb_mbw_mr=3 cb_latency=3 cb_bw=4 cb_latency=1 cb_bcast=1 cb_pingpong=1 cb_uniband=1 \
        cb_multi_lat=3 cb_bibw=3 cb_put_latency=3 cb_latency_mt=3 cb_iscatter=1; do
        LIMIT=20 launch "${case#*=}" "${case%=*}"
        refused 'ranks|processes'
    done
}

@test "mbw_mr -p 1 on 4 ranks runs one pair, and -p 3 is refused" {
    shim record CALLS=MPI_Isend,MPI_Irecv
    launch 4 cb_mbw_mr -p 1 -m 8:8 -i 10
    drop_in cb_mbw_mr --sizes=8 --pairs=1
    equal "$(calls 'map(.rank) | unique | words')" "0 2"
    launch 4 cb_mbw_mr -p 3
    refused '-p'
}

@test "allreduce -c -m 1:64 passes" {
    launch 2 cb_allreduce -c -m 1:64
    drop_in cb_allreduce --validation --sizes=4,8,16,32,64
}

@test "bcast at 2 GiB is refused, naming the limit" {
    launch 2 cb_bcast -m 2G:2G -M 4G
    refused '2147483647|2\^31'
    launch 2 cb_bcast -m 2G:2G
    refused '2147483647|2\^31|-M|mem-limit'
}

@test "a v-collective whose displacements pass 2^31 is refused, naming the limit" {
    for program in cb_gatherv cb_iallgatherv cb_alltoallw; do
        LIMIT=20 launch 3 "$program" -m 1G:1G -M 16G
        refused '2147483647|2\^31'
    done
}

@test "bcast at 2 GiB is measured where the library has large counts" {
    (($(awk '/^MemAvailable/ { print $2 }' /proc/meminfo) > 10 << 20)) || skip "needs 10 GiB of free memory"
    use_mpich
    shim record CALLS=MPI_Bcast
    LIMIT=180 launch_mpich 2 cb_bcast -m 2G:2G -M 4G -i 1 -x 0 --classic
    drop_in cb_bcast --sizes=2147483648
    holds "$(calls)" '.bytes == 2147483648'
}

@test "a fan on one node is refused" {
    launch 2 cb_bw_fan_in
    refused 'node'
}

@test "non-blocking scatter on many ranks has real times" {
    launch 12 cb_iscatter -m 1K:1K -i 4 -x 2
    drop_in cb_iscatter --sizes=1024
    for field in 2 3 4; do
        between 0.01 "$(column $field)" 1e7
    done
}

@test "a message of 1 GiB is measured" {
    (($(awk '/^MemAvailable/ { print $2 }' /proc/meminfo) > 6 << 20)) || skip "needs 6 GiB of free memory"
    LIMIT=180 launch 2 cb_bw -m 1G:1G -W 1 -i 1 -x 0
    drop_in cb_bw --sizes=1073741824
}

@test "buffers larger than the node's memory are refused, with the bytes needed" {
    LIMIT=20 launch 2 cb_bw -m 1G:1G -W 65536 -b multiple
    refused '[0-9]{14,} bytes'
}

@test "buffers larger than the job's memory are refused, with the bytes needed" {
    [ -z "${SANITIZED:-}" ] || skip "AddressSanitizer cannot start under a limit on memory"
    LIMIT=20 launch 2 prlimit --as=$((4 << 30)) cb_bw -m 1G:1G -W 5 -b multiple
    refused '[0-9]{10,} bytes'
}

@test "IMB -h and -help print help" {
    for option in -h -help; do
        launch 2 cb_pingpong "$option"
        succeeded
        contains out '-msglog'
        no_table
    done
}

@test "a mistyped benchmark is refused, with a suggestion" {
    refuses 'PingPnog.*PingPong' cb_pingpong PingPnog
}

@test "PingPong -show_tail yes gets a note and runs" {
    launch 2 cb_pingpong PingPong -show_tail yes -msglog 0 -iter 5
    drop_in cb_pingpong --sizes=0,1 --unknown='-show_tail yes'
}

@test "a mistyped check never passes" {
    refuses '--expct' cb_latency --expct=efa
    refuses '--expct' cb_pingpong PingPong --expct=efa
    CB_EXPECT=eaf refuses 'CB_EXPECT.*eaf' cb_latency
    refuses '--expect' cb_pingpong PingPong -expect efa
}

@test "-msglen does not cut a size down" {
    echo 8388608 >lengths
    shim record CALLS=MPI_Send
    launch 2 cb_pingpong -msglen lengths -iter 2
    drop_in cb_pingpong --sizes=8388608
    holds "$(calls)" '.bytes == 8388608'
}

@test "-msglen takes a byte-order mark, CRLF, blank lines and comments" {
    printf '\xef\xbb\xbf8\r\n\r\n# a comment\r\n  1k  # another\r\n100' >lengths
    launch 2 cb_pingpong -msglen lengths -iter 5
    drop_in cb_pingpong --sizes=8,1024,100
}

@test "-msglen missing, empty or negative is refused, with file and line" {
    refuses 'lengths' cb_pingpong -msglen lengths
    : >lengths
    refuses 'lengths' cb_pingpong -msglen lengths
    printf '8\n\n-4\n' >lengths
    launch 2 cb_pingpong -msglen lengths
    refused 'lengths.*line 3'
}

@test "IMB's values out of range are refused" {
    for words in "-iter 0" "-iter -5" "-msglog 8:1" "-msglog 31" "-npmin 0" "-time 0" "-mem 0" "-multi 2" \
        "-iter_policy never" "-data_type quad" "-window_size 0" "-off_cache x" "-zero_size maybe" "-map 2"; do
        refuses "${words% *}" cb_uniband "${words% *}" "${words#* }"
    done
    launch 2 cb_pingpong -map 3x2
    refused '-map'
}

@test "PingPong -msglog 28:28 has at least 10 repetitions, or 5 that agree" {
    LIMIT=180 launch 2 cb_pingpong PingPong -msglog 28:28 --json=results.json
    drop_in cb_pingpong --sizes=0,268435456
    equal "$(column 2)" "$(records row 'map(.iterations) | words')"
    holds "$(records row)" '.iterations >= 10 or (.iterations >= 5 and .ci95_pct != null and .ci95_pct <= 10)'
}

@test "-time 0.001 -iter_policy off keeps every size" {
    launch 2 cb_pingpong -time 0.001 -iter_policy off -msglog 16
    drop_in cb_pingpong --sizes="0 $(doubling 1 65536)"
}

@test "a task of srun that finds itself alone names --mpi=" {
    SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2 refuses '--mpi=' cb_bcast
}

@test "a result file in a missing folder is found before measuring" {
    for option in --json --csv --samples; do
        launch 2 cb_bcast "$option=missing/results"
        refused missing/results
    done
}

@test "a full disk ends with status 1" {
    for option in --json --csv --samples; do
        launch 2 cb_bcast -m 2 -i 10 "$option=/dev/full"
        failed 1 '/dev/full.*[Nn]o space'
    done
}

@test "a description that lacks a function is refused, and the function is named" {
    local program=$BUILD_DIR/tests/descriptions/incomplete function
    launch 2 "$program" -c --sizes=8 -i 2 --start=barrier
    exited 0
    for function in shape origin call nonblocking persistent; do
        LACKS=$function launch 2 "$program" -c --sizes=8 -i 2 --start=barrier
        refused "the operation of mine has no \.$function function"
    done
}
