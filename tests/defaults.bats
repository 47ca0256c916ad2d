#!/usr/bin/env bats
# The seven programs as they come.

load helpers/all

export SHARE_CLUSTERS=1

@test "cb_latency with no options is a drop-in under mpirun" {
    LIMIT=180 launch 2 cb_latency
    drop_in cb_latency
}

@test "cb_bw with no options is a drop-in under mpirun" {
    LIMIT=180 launch 2 cb_bw
    drop_in cb_bw
}

@test "cb_mbw_mr with no options is a drop-in under mpirun" {
    LIMIT=180 launch 2 cb_mbw_mr
    drop_in cb_mbw_mr
}

@test "cb_pingpong with no options is a drop-in under mpirun" {
    LIMIT=180 launch 2 cb_pingpong
    drop_in cb_pingpong
}

@test "cb_uniband with no options is a drop-in under mpirun" {
    LIMIT=180 launch 2 cb_uniband
    drop_in cb_uniband
}

@test "cb_bcast with no options is a drop-in under mpirun" {
    needs_quiet
    LIMIT=180 launch 2 cb_bcast
    drop_in cb_bcast
}

@test "cb_allreduce with no options is a drop-in under mpirun" {
    needs_quiet
    LIMIT=180 launch 2 cb_allreduce
    drop_in cb_allreduce
}

@test "cb_latency with no options is a drop-in under srun on two nodes" {
    LIMIT=300 on_slurm -N2 cb_latency
    drop_in cb_latency
    equal "$(header nodes)" 2
}

@test "cb_bw with no options is a drop-in under srun on two nodes" {
    LIMIT=300 on_slurm -N2 cb_bw
    drop_in cb_bw
    equal "$(header nodes)" 2
}

# Windows of the largest messages take long over TCP, so only cb_bw sends them unless FULL_MATRIX=1.
@test "cb_mbw_mr is a drop-in under srun on two nodes" {
    [ -n "${FULL_MATRIX:-}" ] || local sizes=("--sizes=1,65536")
    LIMIT=300 on_slurm -N2 cb_mbw_mr "${sizes[@]}"
    drop_in cb_mbw_mr "${sizes[@]}"
    equal "$(header nodes)" 2
}

@test "cb_pingpong with no options is a drop-in under srun on two nodes" {
    LIMIT=300 on_slurm -N2 cb_pingpong
    drop_in cb_pingpong
    equal "$(header nodes)" 2
}

@test "cb_uniband is a drop-in under srun on two nodes" {
    [ -n "${FULL_MATRIX:-}" ] || local sizes=("--sizes=1,65536")
    LIMIT=300 on_slurm -N2 cb_uniband "${sizes[@]}"
    drop_in cb_uniband "${sizes[@]}"
    equal "$(header nodes)" 2
}

@test "cb_bcast with no options is a drop-in under srun on two nodes" {
    LIMIT=300 on_slurm -N2 cb_bcast
    drop_in cb_bcast
    equal "$(header nodes)" 2
}

@test "cb_allreduce with no options is a drop-in under srun on two nodes" {
    LIMIT=300 on_slurm -N2 cb_allreduce
    drop_in cb_allreduce
    equal "$(header nodes)" 2
}

@test "mpirun starts a job across two nodes" {
    on_cluster "mpirun -np 2" cb_allreduce -m 8
    drop_in cb_allreduce --sizes=4,8
    equal "$(header nodes)" 2
}

@test "the header names the job and the default method" {
    needs_two_cores
    launch 2 cb_bcast -m 1
    succeeded
    equal "$(header ranks) $(header nodes) $(header timer)" "2 1 monotonic"
    equal "$(header start) $(header root) $(header touch) $(header policy)" "clock rotate write adaptive"
    contains out '^# cb:.* mpi=[A-Za-z][^; ]*[0-9][^; ]*;'
    contains out '^# OSU MPI Broadcast Latency Test v7\.5-cb[0-9]+\.[0-9]+'
    equal "$(header warning)" ""
}

@test "a lone pair has no common start" {
    for program in cb_latency cb_bw cb_pingpong; do
        launch 2 "$program" -m 1 -i 10
        succeeded
        equal "$(header start)" none
    done
}
