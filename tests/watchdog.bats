#!/usr/bin/env bats
# A job that makes no progress ends with status 4.

load helpers/all

@test "a hung rank ends the job under mpirun, and the finished rows are kept" {
    for rank in 0 1; do
        rm -f results.json
        no_shims
        shim hang CALLS=MPI_Allreduce "RANK=$rank" MIN_BYTES=16
        LIMIT=20 launch 2 cb_allreduce -i 10 --timeout=1 --json=results.json
        failed 4 'timed out.*--timeout'
        equal "$(sizes), $(records row 'map(.bytes) | words')" "4 8, 4 8"
        holds "$(records end)" '.status == 4 and (.reason | test("timed out"))'
    done
}

@test "a hung rank ends the job under srun" {
    shim hang CALLS=MPI_Recv RANK=1 MIN_BYTES=16
    CB_TIMEOUT=2 LIMIT=30 on_slurm -N2 cb_pingpong -i 10
    failed 4 'timed out'
}

@test "a hang before the first iteration is caught too" {
    shim hang CALLS=MPI_Send,MPI_Isend,MPI_Recv,MPI_Irecv COMM=harness RANK=1
    LIMIT=20 launch 2 cb_bcast --timeout=1
    failed 4 'timed out'
    no_table
}

@test "a slow job that makes progress is left alone, idle ranks included" {
    shim delay CALLS=MPI_Recv US=10000
    launch 3 cb_pingpong -m 8:8 -i 150 -x 0 --timeout=1.5
    drop_in cb_pingpong --sizes=8 --ranks=3
}

@test "--timeout=0 turns it off" {
    shim delay CALLS=MPI_Allreduce RANK=1 US=1000000 LIMIT=1
    CB_TIMEOUT=0.3 launch 2 cb_allreduce -m 8:8 -i 10 --timeout=0
    drop_in cb_allreduce --sizes=8
}
