#!/usr/bin/env bats
# What a job meets on a real cluster: lost ranks, the scheduler, full disks and other jobs. No hang, no success
# that is none, and no finished row lost.

load helpers/all

FILES=(--json=results.json --csv=results.csv --samples=samples.csv)

# The launch failed by itself, and all its files hold the rows of 4 and 8 bytes.
kept_two_rows() {
    case $status in 0 | 124) fail "status $status" || return ;; esac
    # The time limit's last resort gives status 137 too.
    between 0 $((SECONDS - began)) $((LIMIT - 1))
    equal "$(sizes), $(records row 'map(.bytes) | words'), $(csv results.csv 'map(.bytes) | words')" "4 8, 4 8, 4 8"
    equal "$(csv samples.csv 'map(select(.bytes <= 8)) | length')" 40
    holds "[$(records end)]" 'all(.status != 0)'
    rm results.json results.csv samples.csv
}

# strikes SIGNAL RANK LAUNCHER...
strikes() {
    no_shims
    shim hang CALLS=MPI_Allreduce "RANK=$2" MIN_BYTES=16 "SIGNAL=$(kill -l "$1")"
    began=$SECONDS LIMIT=30
    "${@:3}" cb_allreduce -i 10 --timeout=1.5 "${FILES[@]}"
}

@test "a rank that is killed or stopped ends the job under mpirun" {
    for mishap in "KILL 0" "KILL 1" "STOP 0" "STOP 1"; do
        strikes "${mishap% *}" "${mishap#* }" launch 2
        kept_two_rows
    done
}

@test "a rank that is killed or stopped ends the job under srun" {
    for mishap in "KILL 1" "STOP 0" "STOP 1"; do
        strikes "${mishap% *}" "${mishap#* }" on_slurm -N2
        kept_two_rows
    done
}

@test "a job that the scheduler cancels says so, on stderr and on file" {
    shim hang CALLS=MPI_Allreduce RANK=1 MIN_BYTES=16
    began=$SECONDS LIMIT=30
    cat >cancel <<'END'
srun --mpi=pmix -N2 "$@" &
until [ "$(grep -sc '"row"' results.json)" = 2 ]; do sleep 0.1; done
sleep 0.3
scancel --signal=TERM --user=root
wait $!
END
    needs_cluster
    # shellcheck disable=SC2154
    capture "$SOURCE_DIR/tests/cluster/run" slurm bash cancel env "${preload[@]}" cb_allreduce -i 10 "${FILES[@]}"
    failed 143 'ended by SIGTERM while measuring allreduce at 16 bytes'
    equal "$(records end 'map(.status) | words')" 143
    kept_two_rows
}

@test "SIGINT leaves an end record, and a signal that the user ignores stays ignored" {
    strikes INT 0 launch 2
    failed 130 'ended by SIGINT'
    equal "$(records end 'map(.status) | words')" 130
    strikes TERM 0 launch 2 env --ignore-signal=TERM
    failed 4 'timed out'
}

@test "a disk that fills up in mid-run leaves whole records" {
    unshare --mount true || without "needs permission to mount"
    cat >fill <<'END'
mkdir -p disk && mount -t tmpfs -o size=12k tmpfs disk || exit 125
mpirun -np 2 cb_bcast --sizes="$(seq -s, 100)" -i 3 "$1=disk/$2"
status=$?
cp "disk/$2" . && exit $status
END
    for file in "--json results.json" "--csv results.csv" "--samples samples.csv"; do
        locally unshare --mount bash fill "${file% *}" "${file#* }"
        failed 1 'cannot write.*[Nn]o space'
        equal "$(tail -c 1 "${file#* }" | wc -l)" 1
    done
    holds "$(records row '[map(.bytes)]') $(csv results.csv '[map(.bytes)]')" 'length > 3 and . == [range(1; length + 1)]'
    holds "$(csv samples.csv)" '.exit_ns >= .entry_ns'
}

@test "a file that fails does not cost the others their last row" {
    # The limit is on each file's size, and would stop shared memory's too. The CSV is the last to reach it.
    for trial in "--samples=samples.csv 600" "--json=results.json 2"; do
        rm -f results.csv
        launch 2 env OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo bash -c 'ulimit -f 64 && exec "$@"' - \
            cb_bcast --sizes="$(seq -s, 100)" -i "${trial#* }" --start=none "${trial% *}" --csv=results.csv
        failed 1 "${trial%=*}: cannot write"
        equal "$(csv results.csv 'map(.bytes) | words')" "$(sizes)"
    done
}

@test "a result file that blocks ends the job with a time-out that says so" {
    mkfifo results.json
    exec 4<>results.json
    LIMIT=30 launch 2 cb_bcast --sizes="$(seq -s, 2000)" -i 2 --start=none --timeout=1.5 --json=results.json
    exec 4>&-
    failed 4 'timed out.*while writing a result file. Check the file system'
}

@test "a closed standard output is an error, and the table goes nowhere else" {
    for redirection in '>&-' '>/dev/full' '> >(head -n 1 >/dev/null)'; do
        rm -f results.json
        shim delay CALLS=MPI_Bcast US=2000
        launch 2 bash -c "exec cb_bcast -i 100 -x 2 --json=results.json $redirection"
        failed 1 'cannot write to standard output'
        equal "$(records end 'map(.status) | words')" 1
    done
    alone bash -c 'exec cb_bcast --help >&-'
    failed 1 'cannot write to standard output'
}

@test "jobs that write to one file at the same time lose nothing" {
    cat >both <<'END'
for job in 1 2; do
    mkdir "tmp$job"
    TMPDIR=$PWD/tmp$job mpirun -np 2 cb_bcast --sizes="$(seq -s, 300)" -i 2 --start=none "$@" >"out$job" &
done
wait -n && wait -n
END
    # Both find the new file locked, and so begin together.
    exec 4>results.csv
    flock 4
    (sleep 1 && flock -u 4) 3>&- &
    locally bash both "${FILES[@]}" 4>&-
    exec 4>&-
    succeeded
    for rows in "$(records row)" "$(csv results.csv)"; do
        equal "$(jq -c 'group_by(.run_id) | map(map(.bytes) == [range(1; 301)])' <<<"$rows")" '[true,true]'
    done
    equal "$(grep -c ^run_id results.csv) $(csv samples.csv length) $(records end length)" "1 2400 2"
}

@test "a lock that is never released does not hold a job up" {
    LIMIT=20 locally flock results.json mpirun -np 2 cb_bcast -m 64 -i 3 --json=results.json
    succeeded
    equal "$(records row length)" 7
}

# Of the cluster itself. MPI_Finalize ends with the same fence as MPI_Init, where a late rank would crash.
@test "Slurm's PMIx fence waits for a late node" {
    shim delay CALLS=MPI_Barrier COMM=harness RANK=0 US=2000000
    # shellcheck disable=SC2016
    on_slurm -N2 sh -c 'cb_hello && date +%s.%N >"ended$SLURM_PROCID"'
    succeeded
    between -1.5 "$(jq -s '.[0] - .[1]' ended0 ended1)" 1.5
}
