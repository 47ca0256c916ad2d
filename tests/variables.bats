#!/usr/bin/env bats
# Options as CB_* variables.

load helpers/all

@test "variables set options, those of OSU and IMB too" {
    CB_START=double-barrier CB_ROOT_RANK=fixed:1 CB_TOUCH=none CB_MESSAGE_SIZE=8:16 CB_ITERATIONS=12 CB_FULL=1 \
        launch 2 cb_bcast
    drop_in cb_bcast --sizes=8,16 --full
    equal "$(header start) $(header root) $(header touch) $(column 5)" "double-barrier fixed:1 none 12 12"
    CB_MSGLOG=1 CB_ITER=7 launch 2 cb_pingpong
    succeeded
    equal "$(column 2)" "7 7 7"
}

@test "CB_CLASSIC turns --classic on and off" {
    for case in 1=none 0=write; do
        CB_CLASSIC=${case%=*} launch 2 cb_bcast -m 1
        succeeded
        equal "$(header touch)" "${case#*=}"
    done
}

@test "the command line wins" {
    CB_START=barrier CB_SIZES=100 launch 2 cb_bcast -m 2 --start=none
    drop_in cb_bcast --sizes=1,2
    equal "$(header start)" none
}

@test "rank 0's settings hold for all ranks" {
    locally mpirun -np 1 env CB_SIZES=24 CB_START=barrier cb_allreduce : -np 1 env CB_SIZES=48 CB_START=none cb_allreduce
    drop_in cb_allreduce --sizes=24
    equal "$(header start)" barrier
}

@test "a variable for another program, or of other software, is ignored" {
    CB_ROOT_RANK=fixed:9 CB_MSGLOG=3 CB_DATABASE_URL=x launch 2 cb_latency -m 1 -i 10
    drop_in cb_latency --sizes=1
}

@test "a bad value or a mistyped name is refused" {
    CB_START=soon refuses 'CB_START.*soon' cb_bcast
    CB_EXPCT=inter-node refuses 'CB_EXPCT.*CB_EXPECT' cb_bcast
}
