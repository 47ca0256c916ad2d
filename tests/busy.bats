#!/usr/bin/env bats
# Results on a node that has other things to do, and what cb says when it cannot trust them.

load helpers/all

export KEEP_WARNINGS=1

# pinned PROGRAM ARGUMENT...: two ranks on a core each. They leave their process ids in the file pids.
pinned() {
    # shellcheck disable=SC2016,SC2154
    locally mpirun --bind-to none -np 2 bash -c 'echo $$ >>pids; cores=(${0//,/ })
        exec taskset -c "${cores[OMPI_COMM_WORLD_RANK]}" "$@"' "$(first_cores 2)" env "${preload[@]}" "$@"
}

# beside_busy_loop PROGRAM ARGUMENT...: the loop is on rank 1's core.
beside_busy_loop() {
    local cores loop
    cores=$(first_cores 2)
    busy_loop "${cores#*,}"
    loop=$!
    pinned "$@"
    kill "$loop"
}

@test "beside a busy loop the result holds, the header names rank and host, and both results are stored" {
    needs_two_cores
    shim delay CALLS=MPI_Bcast US=20
    beside_busy_loop cb_bcast -m 8:64 -i 4000 --json=results.json --samples=samples.csv
    drop_in cb_bcast --sizes=8,16,32,64
    contains out "^# cb: warning=CPU contention: .* rank \(1\) on \($(uname -n)"
    holds "$(records row)" '.iterations == 4000 and .avg_us > 20 and .avg_us < 25 and .rounds_set_aside > 0 and
        .rounds_set_aside <= .interrupted_rounds and .all_time_us > .time_us and .all_round_max_us > 500'
    equal "$(csv samples.csv 'map(select(.rank == 0) | .interrupted) | add')" "$(records row 'map(.interrupted_rounds) | add')"
}

@test "iterations with no common start hold too" {
    needs_two_cores
    shim delay CALLS=MPI_Send US=20
    beside_busy_loop cb_latency -m 8:16 -i 10000 --json=results.json
    succeeded
    holds "$(records row)" '.avg_us < 13 and .all_time_us > 1.3 * .avg_us'
}

@test "--keep-all-rounds and --classic exclude nothing" {
    needs_two_cores
    shim delay CALLS=MPI_Send US=20
    for option in --keep-all-rounds --classic; do
        beside_busy_loop cb_latency -m 8:8 -i 10000 $option --json=results.json
        exited 0
    done
    holds "$(records row)" '.rounds_set_aside == 0 and .avg_us > 13 and .all_time_us == .time_us'
    equal "$(records row 'map(.interrupted_rounds > 0) | words')" "true false"
}

@test "a stall in the library is not hidden by a daemon that runs during it" {
    needs_two_cores
    shim stall CALLS=MPI_Bcast US=400 LONG_US=1500 DAEMON_US=250
    pinned cb_bcast -m 8:8 -i 400 --json=results.json
    exited 0
    # The mean is 675 us of CPU time, and 738 us with the daemon's.
    holds "$(records row)" '.avg_us > 650 and .avg_us < 800 and .p99_us >= 1500 and .rounds_set_aside < 40'
}

@test "a time slice that is lost during a stall is subtracted, and the stall stays" {
    needs_two_cores
    shim stall CALLS=MPI_Bcast RANK=1 US=400 LONG_US=1500 DAEMON_US=3000
    pinned cb_bcast -m 8:8 -i 400 --json=results.json
    exited 0
    holds "$(records row)" '.max_us > 620 and .max_us < 760 and .all_time_us > 1.8 * .time_us'
}

@test "when many iterations are excluded, one comment on stderr says so, and no share of them changes the method" {
    needs_two_cores
    shim stall CALLS=MPI_Bcast US=400 LONG_US=400 DAEMON_US=3000
    pinned cb_bcast -m 8:8 -i 200 --json=results.json
    exited 0
    equal "$(wc -l <err)" 1
    contains err '^# cb: warning=.* rows_excluded=1; excluded=bcast:8B\([2-4][0-9]%\);$'
    : >err
    parse_strictly cb_bcast --sizes=8
    no_shims
    shim stall CALLS=MPI_Bcast US=400 LONG_US=400 DAEMON_US=3000 LONG_OF_FOUR=3
    pinned cb_bcast -m 8:8 -i 200 --json=results.json
    exited 0
    holds "$(records row)" '.avg_us > 400 and .avg_us < 440'
    holds "$(records row '.[1:]')" '.rounds_set_aside > 120'
}

@test "where every iteration is preempted, that is said, and no limit counts as met" {
    needs_two_cores
    shim delay CALLS=MPI_Allreduce US=30000
    beside_busy_loop cb_allreduce -m 8:8 -i 20 -x 2 --json=results.json
    exited 0
    holds "$(records row)" '.interrupted_rounds > 10 and any(.warnings[]; test("most iterations"))'
    contains err '^# cb: warning=.* mostly_interrupted=allreduce:8B;$'
    beside_busy_loop cb_allreduce -m 8:8 -i 20 -x 2 --max-uncertainty=90
    failed 3 'allreduce:8B\(interrupted\)'
}

@test "a job that is suspended in mid-row gives the undisturbed result" {
    needs_two_cores
    shim delay CALLS=MPI_Allreduce US=500
    (
        for ((i = 0; i < 600; i++)); do ! grep -qs '^# Size' out || break; sleep 0.05; done
        mapfile -t ranks <pids
        for _ in 1 2 3; do
            sleep 0.1
            kill -STOP "${ranks[@]}"
            sleep 0.5
            kill -CONT "${ranks[@]}"
        done
    ) 3>&- &
    pinned cb_allreduce -m 8:8 -i 2000 --start=barrier --json=results.json
    wait $!
    succeeded
    holds "$(records row)" '.avg_us < 560 and .all_time_us > 700'
}

@test "slow calls of the library stay in the result, on a busy node too" {
    needs_two_cores
    shim delay CALLS=MPI_Allreduce US=200 EVERY=100
    for way in pinned beside_busy_loop; do
        $way cb_allreduce -m 8:8 -i 20000 --start=barrier --json=results.json
        exited 0
    done
    holds "$(records row)" '.avg_us > .p50_us + 1.6 and .round_max_us >= 200'
}

@test "a CPU quota below a core a rank is named in the header" {
    local parent group
    parent=/sys/fs/cgroup/cpu$(sed -nE 's/^[0-9]+:([^:]*,)?cpu(,[^:]*)?://p' /proc/self/cgroup)
    [ -f "$parent/cpu.cfs_quota_us" ] || parent=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)
    group=$(mktemp -d "$parent/cb-test.XXXXXX") || skip "cannot make a control group"
    if [ -f "$group/cpu.max" ]; then
        echo 50000 100000 >"$group/cpu.max"
    elif [ -f "$group/cpu.cfs_quota_us" ]; then
        echo 50000 >"$group/cpu.cfs_quota_us"
    else
        rmdir "$group"
        skip "cannot set a CPU quota"
    fi
    # shellcheck disable=SC2016
    launch 2 sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$group" cb_latency -m 8:8 -i 10
    rmdir "$group"
    exited 0
    contains out '^# cb: warning=a CPU quota throttles rank \(0\) .* \(0.5\) cores for \(2\) ranks'
}

@test "a row known to worse than 50% is named on stderr, and the table is as ever" {
    needs_two_cores
    shim delay CALLS=MPI_Allreduce US=300000 MIN_BYTES=16 SKIP=50 LIMIT=1
    launch 2 cb_allreduce -m 16:16 -i 100 -x 2 --start=barrier --keep-all-rounds
    exited 0
    equal "$(wc -l <err)" 1
    contains err '^# cb: warning=.* rows_uncertain=1; uncertain=allreduce:16B\(\+-[0-9]+%\);$'
    : >err
    parse_strictly cb_allreduce --sizes=16
}

@test "--max-uncertainty gives status 3 for a wide confidence interval or none, and 0 for a narrow one" {
    needs_two_cores
    shim delay CALLS=MPI_Allreduce US=200
    launch 2 cb_allreduce -m 8:8 -i 200 --max-uncertainty=50
    succeeded
    launch 2 cb_allreduce -m 8:16 -i 3 --max-uncertainty=50 --json=results.json
    failed 3 '2 row.*allreduce:8B\(no_interval\),allreduce:16B'
    equal "$(sizes) $(records end '.[0].status')" "8 16 3"
    no_shims
    shim delay CALLS=MPI_Allreduce US=20000 SKIP=50 LIMIT=1
    CB_MAX_UNCERTAINTY=10 launch 2 cb_run allreduce -m 8:8 -i 100 -x 2 --keep-all-rounds
    failed 3 'allreduce:8B\(\+-'
}

@test "no percentile is given that the iterations cannot support" {
    for iterations in 3 20 200; do
        launch 2 cb_allreduce -m 8:8 -i $iterations --keep-all-rounds --stats --json=results.json
        exited 0
        lacks out 'nan'
    done
    equal "$(records row 'map([.p50_us, .p90_us, .p99_us] | map(values) | length) | words')" "1 2 3"
    rm results.json
    KEEP_WARNINGS='' launch 2 cb_allreduce -m 8:8 -i 3 -z --json=results.json
    drop_in cb_allreduce --sizes=8 --tails 50,90,99
    holds "$(records row)" "$(column 5) >= .avg_us - 0.01 and any(.warnings[]; test(\"too few iterations\"))"
}
