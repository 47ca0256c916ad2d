#!/usr/bin/env bats
# OSU's options and grammar.

load helpers/all

@test "-h and -v need no launcher" {
    for program in "${PROGRAMS[@]}"; do
        alone "$program" --help
        succeeded
        contains out "^Usage:.* $program "
        contains out '--classic'
        alone "$program" -v
        succeeded
        contains out 'cb.?[0-9]+\.[0-9]+'
        no_table
    done
}

@test "under a launcher, one rank answers -h and -v" {
    launch 3 cb_bcast -h
    succeeded
    equal "$(grep -c ^Usage: out)" 1
    launch 3 cb_bcast --version
    succeeded
    equal "$(grep -c . out)" 1
    contains out '^# OSU MPI Broadcast Latency Test v7\.5-cb'
}

@test "the help lists only what the program takes" {
    alone cb_bcast -h
    contains out '--root-rank'
    lacks out '--window-size|--in-place|-msglog|--nhbr|--sync-option'
}

@test "-m takes MAX, :MAX, MIN: and MIN:MAX" {
    for case in "4=1 2 4" ":2=1 2" "512K:=524288 1048576" "3:13=3 6 12" "0:2=1 2" "1KiB:1k=1024"; do
        launch 2 cb_bcast -i 2 -m "${case%=*}"
        drop_in cb_bcast --sizes="${case#*=}"
    done
}

@test "values may be attached, and OSU's long options abbreviated" {
    for count in -i13 --iterations=13 "--iterations 13" "--iter 13"; do
        # shellcheck disable=SC2086
        launch 2 cb_allreduce --message-size 8:8 --full --warmup=3 $count
        drop_in cb_allreduce --sizes=8 --full
        equal "$(column 5)" 13
    done
    launch 2 cb_allreduce -flm8:8 --t=mpi_float
    refused ambiguous
}

@test "the other long forms are understood" {
    launch 2 cb_allreduce -m 8:8 -i 10 --validation --validation-warmup 1 --tail-lat=75 --type mpi_float \
        --in-place --mem-limit 2097152
    drop_in cb_allreduce --sizes=8 --validation --tails=75 --types=MPI_FLOAT
    launch 4 cb_mbw_mr -m 8:8 -i 10 --window-size 3 --num-pairs 1 --print-rate 0 --buffer-num multiple
    drop_in cb_mbw_mr --sizes=8 --window=3 --no-rate
}

@test "the percentiles of -z may follow as a separate word" {
    launch 2 cb_bcast -m 8:8 -i 100 -z 99,95,50
    drop_in cb_bcast --sizes=8 --tails 99,95,50
}

@test "-f, -c and -z add their columns in OSU's order" {
    launch 2 cb_bcast -m 8:8 -i 100 -z -c -f
    drop_in cb_bcast --sizes=8 --full --validation --tails=50,90,99
    between "$(column 3)" "$(column 2)" "$(column 4)"
    between "$(column 7)" "$(column 8)" "$(column 9)"
}

@test "the high percentiles of bandwidth are the fast end" {
    needs_two_cores
    shim delay CALLS=MPI_Waitall RANK=1 US=2000 SKIP=20 LIMIT=20
    launch 2 cb_bw -m 64:64 -i 100 -x 2 -z10,90 --keep-all-rounds
    drop_in cb_bw --sizes=64 --tails=10,90
    between 0 "$(column 3)" 2.05
    between 4 "$(column 4)" 1e6
}

@test "-T chooses the types, each with its own table" {
    shim record CALLS=MPI_Send RANK=0
    launch 2 cb_latency -m 4:8 -i 10 -T all
    drop_in cb_latency --sizes=4,8 --types=MPI_CHAR,MPI_INT,MPI_FLOAT
    equal "$(calls 'map("\(.type):\(.bytes)") | unique | words')" \
        "MPI_CHAR:4 MPI_CHAR:8 MPI_FLOAT:4 MPI_FLOAT:8 MPI_INT:4 MPI_INT:8"
    launch 2 cb_latency -m 4:8 -i 10 -T MPI_FLOAT -T mpi_int
    drop_in cb_latency --sizes=4,8 --types=MPI_FLOAT,MPI_INT
}

@test "-W is the number of messages in flight" {
    shim record CALLS=MPI_Isend
    launch 2 cb_bw -m 8:8 -i 8 -x 2
    succeeded
    equal "$(calls length)" 640
    launch 2 cb_bw -m 8:8 -i 8 -x 2 -W 5
    succeeded
    equal "$(calls length)" 50
}

@test "mbw_mr pairs each rank of the first half with one of the second" {
    shim record CALLS=MPI_Isend
    launch 6 cb_mbw_mr -m 8:8 -i 2 -x 0 -W 2
    drop_in cb_mbw_mr --sizes=8 --pairs=3 --window=2
    equal "$(calls 'map([.rank, .peer]) | unique')" "[[0,3],[1,4],[2,5]]"
}

@test "-V prints bandwidth and rate for windows from 1 to 128" {
    shim record CALLS=MPI_Isend
    launch 2 cb_mbw_mr -m 2 -i 2 -x 2 --vary-window
    succeeded
    equal "$(calls length)" $((2 * 4 * 255))
    heading=$(printf '#      ' && printf '  %10d' 1 2 4 8 16 32 64 128)
    row=$(printf ' x%.0s' {1..8})
    grep -v '^# cb:' out | sed -E '1d; s/ +[0-9]+\.[0-9]{2}/ x/g' >found
    printf '%s\n' '# [ pairs: 1 ] [ window size: varied ]' '' '# Uni-directional Bandwidth (MB/sec)' \
        '# Datatype: MPI_CHAR.' "$heading" "1$row" "2$row" '' '# Message Rate Profile' "$heading" "1$row" "2$row" |
        diff - found
}

@test "-M leaves out larger sizes, with a warning" {
    launch 2 cb_bcast -m 512K:4M -i 2 -M 1048576
    exited 0
    equal "$(sizes)" "524288 1048576"
    equal "$(grep -c . err)" 1
}

@test "--sizes lists the sizes, and --shuffle changes only the order of measuring" {
    shim record CALLS=MPI_Allreduce RANK=0
    order='group_by(.bytes) | map(first) | sort_by(.index) | map(.bytes) | words'
    list=4,12,40,100,400,1024,2048,4096
    launch 2 cb_allreduce -i 2 --sizes="$list" --shuffle=7
    drop_in cb_allreduce --sizes="$list"
    shuffled=$(calls "$order")
    [ "$shuffled" != "$(sizes)" ]
    launch 2 cb_allreduce -i 2 --sizes="$list" --shuffle=7
    succeeded
    equal "$(calls "$order")" "$shuffled"
}

@test "an option of another program is refused" {
    refuses '-f' cb_latency -f
    refuses '-W' cb_bcast -W 8
    refuses '-l' cb_bcast -l
    refuses '-k' cb_allreduce -k rotate
    refuses '-p' cb_bw -p 1
    refuses '--pairs' cb_bcast --pairs=inter-node
}

@test "an option that is not offered is refused, with the reason or the alternative" {
    refuses '-d.*cuda\|rocm\|managed' cb_latency -d sycl
    refuses '-P.*perf' cb_latency -PPAPI_TOT_CYC:out
    for format in png pdf tty,png; do
        refuses '-G.*(--samples|--csv|--json|cb_report)' cb_latency -G "$format"
    done
}

@test "cb's own options cannot be abbreviated or given one dash" {
    refuses '--classic' cb_bcast --class
    refuses '--classic' cb_bcast -classic
}

@test "a size that is no whole number of elements says what was sent" {
    launch 2 cb_allreduce --sizes=7,8 -i 10 --json=results.json
    exited 0
    equal "$(records row 'map(.carried_bytes) | words')" "4 null"
    contains results.json 'only 4 bytes were sent'
}
