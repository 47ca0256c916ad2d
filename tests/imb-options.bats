#!/usr/bin/env bats
# IMB's options and grammar.

load helpers/all

@test "the benchmark's name may come anywhere, in any case" {
    launch 2 cb_pingpong -msglog 1 pINGpONG -iter 5
    drop_in cb_pingpong --sizes=0,1,2
}

@test "-msglog and -zero_size choose a range" {
    launch 2 cb_pingpong -msglog 3:5 -iter 5
    drop_in cb_pingpong --sizes=0,8,16,32
    contains out '^# Maximum message length in bytes:   32$'
    launch 2 cb_uniband -msglog 3:4 -zero_size off -iter 5
    drop_in cb_uniband --sizes=8,16
}

@test "a list of sizes keeps its order and gets no 0" {
    launch 2 cb_pingpong -msgsize 100,1k,3 -iter 5
    drop_in cb_pingpong --sizes=100,1024,3
    contains out '^# Message lengths were user defined'
}

@test "-data_type is what is sent, and sizes are rounded up to it" {
    shim record CALLS=MPI_Send RANK=0
    launch 2 cb_pingpong -msgsize 3,17 -iter 5 -data_type double
    drop_in cb_pingpong --sizes=8,24
    contains out '^# MPI_Datatype  .*MPI_DOUBLE'
    equal "$(calls 'map("\(.type):\(.bytes)") | unique | words')" "MPI_DOUBLE:24 MPI_DOUBLE:8"
}

@test "Uniband has 256 messages in flight, or -window_size" {
    shim record CALLS=MPI_Isend
    launch 2 cb_uniband -msgsize 8 -i 2 -x 2
    succeeded
    equal "$(calls length)" 1024
    launch 2 cb_uniband -msgsize 8 -i 2 -x 2 -window_size 3
    succeeded
    equal "$(calls length)" 12
}

@test "PingPong uses two ranks of any number" {
    launch 5 cb_pingpong -msglog 0 -iter 5 -npmin 5
    drop_in cb_pingpong --sizes=0,1 --ranks=5
}

@test "Uniband runs on IMB's rank counts from -npmin, each made even" {
    launch 7 cb_uniband -msglog 0 -iter 2 -window_size 2
    drop_in cb_uniband --sizes=0,1 --ranks=7 --tables=2,4,6
    launch 6 cb_uniband -msglog 0 -iter 2 -window_size 2 -npmin 3
    drop_in cb_uniband --sizes=0,1 --ranks=6 --tables=4,6
}

@test "-multi 0 runs groups side by side, with one row for all" {
    shim record CALLS=MPI_Send
    launch 4 cb_pingpong -msglog 0 -iter 5 -multi 0
    drop_in cb_pingpong --sizes=0,1 --ranks=4 --multi=0
    equal "$(calls 'map([.rank]) | unique | length')" 4
    equal "$(awk '/^ +[0-9]/ && !($3 <= $5 && $5 <= $4)' out)" ""
    launch 4 cb_uniband -msglog 0 -iter 5 -multi 0
    drop_in cb_uniband --sizes=0,1 --ranks=4 --multi=0 --tables=2,4
}

@test "-multi 0 changes the columns even for one group" {
    launch 2 cb_pingpong -msglog 0 -iter 5 -multi 0
    drop_in cb_pingpong --sizes=0,1 --multi=0
}

@test "-multi 1 gives each group its own row" {
    needs_quiet
    shim delay CALLS=MPI_Recv RANK=3 US=20000
    launch 5 cb_pingpong -msgsize 8 -i 5 -x 0 -multi 1
    drop_in cb_pingpong --sizes=8 --ranks=5 --multi=1
    read -r fast slow <<<"$(column 4)"
    between 0 "$fast" 8000
    between 10000 "$slow" 1e6
}

@test "-map reorders the ranks" {
    shim record CALLS=MPI_Send
    launch 4 cb_pingpong -msglog 0 -iter 5 -map 2x2
    drop_in cb_pingpong --sizes=0,1 --ranks=4 --mapped
    equal "$(calls 'map(.rank) | unique | words')" "0 2"
    launch 4 cb_pingpong -msglog 0 -iter 5 -map 2x2 -multi 0
    drop_in cb_pingpong --sizes=0,1 --ranks=4 --multi=0
    contains out '^# Group  1:     1    3$'
}

@test "-mem measures no size that needs more" {
    launch 2 cb_pingpong -msglog 19:22 -iter 5 -mem 0.003
    succeeded
    equal "$(sizes)" "0 524288 1048576 2097152 4194304"
    contains out '^      2097152 out-of-mem\.; needed X='
    contains out '^# All processes entering MPI_Finalize'
}

@test "every size that -mem leaves out is named, in the table and the record" {
    launch 2 cb_imb PingPong -msglog 22:24 -mem 0.01 -iter 5 --json=results.json
    succeeded
    equal "$(awk '/out-of-mem/ { print $1 }' out | paste -sd' ')" "8388608 16777216"
    equal "$(records run '.[0].left_out | map(.bytes) | words')" "8388608 16777216"
}

@test "-mem that leaves no size is refused" {
    launch 2 cb_pingpong -msglog 22:22 -mem 0.001
    refused '-mem'
}
