#!/usr/bin/env bats
# What is sent, and from where.

load helpers/all

# payloads RANK CALLS PROGRAM ARGUMENT...: of 1000 bytes, so that the last cache line is partial.
payloads() {
    no_shims
    shim record "RANK=$1" "CALLS=$2" PAYLOAD=1 MIN_BYTES=1000
    launch 2 "${@:3}" -m 1000:1000 -i 300 -x 2
    succeeded
}

@test "every cache line of a collective's data is new in every iteration" {
    payloads 1 MPI_Bcast cb_bcast -k fixed:1
    holds "$(calls)" '.stale_lines == 0 and .sent != "0"'
    for type in int float; do
        payloads 1 MPI_Allreduce cb_allreduce -T "mpi_$type"
        holds "$(calls)" '.stale_lines == 0 and .sent != "0"'
    done
}

@test "each root sends new data, and that is what arrives" {
    payloads "" MPI_Bcast cb_bcast
    holds "$(calls)" '.stale_lines == 0'
    holds "$(calls 'group_by(.index) | map(sort_by(.send))')" '.[0].received == .[1].sent'
}

@test "every cache line is new in every window" {
    for program in "cb_bw -W" "cb_mbw_mr -W" "cb_uniband -window_size"; do
        payloads 0 MPI_Isend "${program% *}" "${program#* }" 4
        holds "$(calls 'map(select(.index % 4 == 0))')" '.stale_lines == 0 and .sent != "0"'
    done
}

@test "ping-pong sends back the buffer just received, and the payload differs in every iteration" {
    for program in cb_latency cb_pingpong; do
        payloads "" MPI_Send,MPI_Recv "$program"
        echoes='[.[:-1], .[1:]] | transpose | map(select(.[0].call == "MPI_Recv" and .[0].rank == .[1].rank))'
        holds "$(calls "$echoes")" '.[1].send == .[0].recv and (.[0].rank == 0 or .[1].sent == .[0].received)'
        holds "$(calls 'map(select(.call == "MPI_Send") | .sent) | [.[:-1], .[1:]] | transpose')" '.[0] != .[1]'
    done
}

@test "--touch=none sends the same data every time" {
    payloads 0 MPI_Bcast cb_bcast -k fixed:0 --touch=none
    equal "$(calls 'map(.sent) | unique | length') $(header touch)" "1 none"
    payloads 1 MPI_Send,MPI_Recv cb_latency --touch=none
    equal "$(calls 'map(.send + .recv) | unique | length')" 2
}

@test "--touch=cold steps through a large pool" {
    shim record CALLS=MPI_Allreduce RANK=0
    launch 2 cb_allreduce -m 64K:64K -i 20 -x 2 --touch=cold --start=barrier
    succeeded
    equal "$(header touch)" cold
    holds "$(calls '[map(.send), map(.recv)]')" '(unique | length) == length and max - min >= 20 * 65536'
}

@test "-off_cache steps through about twice the cache's size" {
    shim record CALLS=MPI_Send RANK=0
    for case in 1=1 1,128=1 -1=8; do
        launch 2 cb_pingpong -msgsize 65536 -i 600 -off_cache "${case%=*}"
        succeeded
        equal "$(header touch)" cold
        between "${case#*=}" "$(calls 'map(.send) | unique | length / 16')" $((4 * ${case#*=} + 1))
    done
}

@test "buffers are page-aligned" {
    shim record CALLS=MPI_Allreduce
    launch 2 cb_allreduce -m 64 -i 10
    succeeded
    holds "$(calls 'map(.send, .recv) | unique')" '. - (. / 4096 | floor) * 4096 == 0'
}

@test "-b multiple gives each message in flight its own buffer" {
    shim record CALLS=MPI_Isend,MPI_Irecv
    for case in single=1 multiple=8; do
        launch 2 cb_bw -m 64:64 -i 10 -W 8 -b "${case%=*}"
        succeeded
        holds "$(calls 'group_by(.rank)')" "map(.send + .recv) | unique | length == ${case#*=}"
    done
}

@test "--classic -c keeps one buffer for a window, as OSU does, and -c alone checks every message" {
    shim record CALLS=MPI_Isend,MPI_Irecv
    for case in --classic=1 "--classic -bmultiple=8" =8; do
        read -ra options <<<"${case%=*}"
        launch 2 cb_bw -c -m 64:64 -i 5 -x 2 -W 8 "${options[@]}"
        succeeded
        holds "$(calls 'group_by(.rank)')" "map(.send + .recv) | unique | length == ${case#*=}"
    done
}

@test "-l reduces in place" {
    shim record CALLS=MPI_Allreduce
    launch 2 cb_allreduce -m 8 -i 10 -l
    succeeded
    holds "$(calls)" .in_place
    launch 2 cb_allreduce -m 8 -i 10
    succeeded
    holds "$(calls)" '.in_place == false'
}
