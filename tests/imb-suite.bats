#!/usr/bin/env bats
# cb_imb: choosing benchmarks, and the options of IMB's collectives.

load helpers/all

QUICK=(-msgsize 8 -iter 4)

# runs 'NAME...' ARGUMENT...
runs() {
    launch 2 cb_imb "${QUICK[@]}" "${@:2}"
    drop_in cb_imb --sizes=8 --names="$1"
}

@test "names come in any case, with commas or spaces, from either set" {
    runs "Bcast PingPing Iallreduce" bcast,PINGPING iallreduce
}

@test "-include goes first, and -exclude takes away" {
    runs "Biband Bcast" Bcast Gather -include biband -exclude gather
    runs "Uniband ${IMB_MPI1[*]:2}" -include Uniband -exclude PingPong,PingPing
}

@test "-input and -msglen give the same result however an editor saved them" {
    printf 'Bcast\nPingPing\n' >unix
    printf '\xef\xbb\xbfBcast\r\n\r\n# a comment\r\n  PingPing\t # another' >windows
    printf 'Bcast\rPingPing\r' >mac
    for file in unix windows mac; do
        runs "Bcast PingPing" -input "$file"
    done
    printf '8\r1k\r' >mac
    launch 2 cb_imb Bcast -iter 2 -msglen mac
    drop_in cb_imb --names=Bcast --sizes=8,1024
}

@test "-input and -msglen read UTF-16" {
    printf '\xef\xbb\xbfBcast\r\n' | iconv -f UTF-8 -t UTF-16LE >names
    printf '\xef\xbb\xbf8\r\n1k\r\n' | iconv -f UTF-8 -t UTF-16BE >lengths
    launch 2 cb_imb -input names -iter 2 -msglen lengths
    drop_in cb_imb --names=Bcast --sizes=8,1024
}

@test "a choice that leaves nothing to run is refused" {
    refuses 'PingPnog.*PingPong' cb_imb PingPnog
    refuses 'names' cb_imb -input names
    : >names
    refuses 'names' cb_imb -input names
    refuses '-exclude' cb_imb Bcast -exclude Bcast
}

@test "-h and -list measure nothing" {
    for option in -h --help -list; do
        launch 2 cb_imb "$option"
        succeeded
        no_table
    done
    contains out '\bReduce_scatter_block\b'
}

@test "collectives climb the ladder, and run side by side under -multi" {
    for multi in "" 0 1; do
        launch 5 cb_imb Exchange Allreduce Barrier "${QUICK[@]}" -c ${multi:+-multi $multi}
        drop_in cb_imb --names="Exchange Allreduce Barrier" --sizes=8 --ranks=5 --tables=2,4,5 --validation \
            ${multi:+--multi=$multi}
    done
}

@test "one rank runs the collectives and skips the pairs" {
    launch 1 cb_imb PingPong Bcast "${QUICK[@]}"
    succeeded
    contains out '^# !! Benchmark PingPong invalid for 1 processes !! $'
    equal "$(sizes)" 8
}

@test "-sync and -imb_barrier choose what separates the calls" {
    shim record CALLS=MPI_Barrier RANK=0
    launch 2 cb_imb Bcast -msgsize 8 -iter 100 -warm_up off --classic
    succeeded
    between 100 "$(calls length)" 110
    for words in -sync=off -imb_barrier=on; do
        launch 2 cb_imb Bcast -msgsize 8 -iter 100 -warm_up off --classic "${words%=*}" "${words#*=}"
        succeeded
        between 0 "$(find calls -type f -exec cat {} + | wc -l)" 10
    done
}

@test "-root_shift moves the root, or holds it" {
    shim record CALLS=MPI_Reduce RANK=0
    for case in "on=0 1 2" off=0; do
        launch 3 cb_imb Reduce -npmin 3 -msgsize 8 -iter 6 -root_shift "${case%=*}"
        succeeded
        equal "$(calls 'map(.root) | unique | words')" "${case#*=}"
    done
}

@test "reductions have their own type, and Reduce_scatter's size is each rank's share" {
    shim record CALLS=MPI_Reduce_scatter,MPI_Bcast RANK=0
    launch 2 cb_imb Reduce_scatter Bcast -msgsize 16 -iter 2 -red_data_type double -data_type int -c
    succeeded
    equal "$(calls 'map("\(.call):\(.type):\(.bytes)") | unique | words')" \
        "MPI_Bcast:MPI_INT:16 MPI_Reduce_scatter:MPI_DOUBLE:16"
    launch 2 cb_reduce_scatter -m 16:16 -i 2
    succeeded
    equal "$(calls 'map(.bytes) | unique | words')" 8
}

@test "-contig_type sends the same bytes in a derived type" {
    shim record CALLS=MPI_Send RANK=0
    for kind in base_vec resize resize_vec; do
        runs "PingPong Alltoall" PingPong Alltoall -contig_type "$kind"
        holds "$(calls)" '.bytes == 8 and .type != "MPI_BYTE"'
    done
}

@test "-off_cache steps through buffers" {
    shim record CALLS=MPI_Allgather RANK=0
    runs Allgather Allgather -off_cache 1
    between 4 "$(calls 'map(.send) | unique | length')" 100
}

@test "-msg_pause sleeps after each size" {
    shim record CALLS=MPI_Bcast RANK=0
    launch 2 cb_imb Bcast -msgsize 1,2 -iter 2 -msg_pause on
    succeeded
    between 1e8 "$(calls 'group_by(.bytes) | .[1][0].entry_ns - .[0][-1].exit_ns')" 1e10
}

@test "-thread_level is accepted at every level" {
    for level in single funneled serialized multiple; do
        runs Barrier Barrier -thread_level "$level"
    done
}

@test "a value that IMB would ignore is refused" {
    for option in -sync -imb_barrier -root_shift -msg_pause -contig_type -red_data_type -thread_level; do
        refuses "$option" cb_imb Bcast "$option" maybe
    done
}

@test "one result file holds every benchmark's rows" {
    runs "Sendrecv Ibcast" Sendrecv Ibcast --json=results.json
    equal "$(records row 'map(.benchmark | ascii_downcase) | words') $(records run length)" "sendrecv ibcast 1"
}
