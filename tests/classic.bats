#!/usr/bin/env bats
# --classic measures as OSU and IMB do.

load helpers/all

@test "a collective has OSU's counts, root 0, unchanged data and a barrier before each iteration" {
    shim record CALLS=MPI_Bcast,MPI_Barrier RANK=0 PAYLOAD=1
    launch 2 cb_bcast -m 8K:16K -f --classic
    drop_in cb_bcast --sizes=8192,16384 --full
    equal "$(header start) $(header root) $(header touch) $(header policy)" "barrier fixed:0 none fixed"
    equal "$(column 5)" "1000 100"
    equal "$(calls 'map(select(.bytes > 0)) | group_by(.bytes) | map(length) | words')" "1100 110"
    equal "$(calls 'map(select(.bytes > 0) | [.bytes, .root, .sent]) | unique | map(.[1]) | words')" "0 0"
    between 1208 "$(calls 'map(select(.call == "MPI_Barrier")) | length')" 1220
}

@test "-x 0 means no untimed call" {
    shim record CALLS=MPI_Send RANK=0
    launch 2 cb_latency -m 8:8 -i 7 -x 0 --classic
    succeeded
    equal "$(calls length)" 7
}

@test "ping-pong does not send back what it received" {
    shim record CALLS=MPI_Send,MPI_Recv RANK=1
    for program in cb_latency cb_pingpong; do
        launch 2 "$program" -m 8:8 -i 10 --classic
        succeeded
        equal "$(calls 'map([.call, .send + .recv]) | unique | map(.[1]) | [length, .[0] != .[1]] | words')" "2 true"
    done
}

@test "IMB's programs have IMB's counts" {
    launch 2 cb_pingpong -msglog 15:17 --classic
    drop_in cb_pingpong --sizes=0,32768,65536,131072
    equal "$(column 2)" "1000 1000 640 320"
}

@test "mbw_mr has a barrier before each window" {
    shim record CALLS=MPI_Barrier RANK=0
    launch 2 cb_mbw_mr -m 8:8 -i 50 -x 0 --classic
    drop_in cb_mbw_mr --sizes=8
    between 50 "$(calls length)" 110
}

@test "other options override its parts, in either order" {
    launch 2 cb_bcast -m 1 --touch=write --classic -k rotate
    succeeded
    equal "$(header start) $(header root) $(header touch) $(header policy)" "barrier rotate write fixed"
}
