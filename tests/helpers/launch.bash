# Starting programs. Each launch leaves $status, and its output in the files out and err.
# LIMIT is the most seconds that a launch may take.

# capture COMMAND...
# shellcheck disable=SC2034
capture() {
    echo "$*" >launched
    rm -rf calls
    mkdir calls
    status=0
    # A process that outlived the test with Bats's descriptor 3 open would block the run.
    timeout -k 5 "${LIMIT:-60}" "$@" </dev/null >out 2>err 3>&- || status=$?
    [ -n "${KEEP_DOUBTS:-}" ] || drop_doubts
}

# What cb rightly says of a noisy machine is no failure of a test about something else.
drop_doubts() {
    local rules=(-e '/^# cb: warning=(some figures cannot be trusted|other processes interrupted)/d'
        -e '/^# cb: warning=/s/ rows_(uncertain|excluded|mostly_interrupted)=.*//')
    # Beside other tests, ranks may give up the clock start in mid-run.
    [ -z "${SIDE_BY_SIDE:-}" ] || rules+=(-e '/^# cb: warning=the method .* rows_with_dissemination_start=[0-9]*;$/d')
    [ ! -s err ] || sed -i -E "${rules[@]}" err
    [ ! -s out ] || sed -i -E '/^# cb: warning=(a core is contested|a CPU quota throttles)/d' out
}

# locally COMMAND...: with MPI confined to this machine.
locally() {
    local settings
    mapfile -t settings < <(use_local_mpi && env | grep -E '^(OMPI|PRTE|HYDRA|UCX)_')
    # A third of a short launch would go on files that these spare it.
    settings+=(PMIX_MCA_gds=hash)
    [ ! -w /dev/shm ] || settings+=(OMPI_MCA_orte_tmpdir_base=/dev/shm)
    [ -z "${SIDE_BY_SIDE:-}" ] || settings+=(OMPI_MCA_mpi_yield_when_idle=1
        OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none)
    # By default, mpirun waits for seconds after a rank has failed.
    capture env "${settings[@]}" OMPI_MCA_odls_base_sigkill_timeout=0 "$@"
}

# alone PROGRAM ARGUMENT...: without a launcher.
alone() {
    locally "$@"
}

# launch RANKS PROGRAM ARGUMENT...: on this machine.
launch() {
    locally mpirun -np "$1" env "${preload[@]}" "${@:2}"
}

# launch_mpich RANKS PROGRAM ARGUMENT...: after use_mpich.
launch_mpich() {
    locally mpirun.mpich -np "$1" env "${preload[@]}" "${@:2}"
}

# on_cluster 'LAUNCHER OPTION...' PROGRAM ARGUMENT...: on a new cluster. See tests/cluster/run.
on_cluster() {
    local launcher
    needs_cluster
    read -ra launcher <<<"$1"
    capture "$SOURCE_DIR/tests/cluster/run" "${launcher[@]}" env "${preload[@]}" "${@:2}"
}

# on_slurm 'SRUN_OPTION...' PROGRAM ARGUMENT...
on_slurm() {
    on_cluster "srun --mpi=pmix $1" "${@:2}"
}

# shim NAME KEY=VALUE...: preloads a shim into the launches that follow. See tests/shims/shim.h.
# After use_mpich it is that build's, so name it there as a target.
shim() {
    local name=$1 setting
    shift
    preload[0]+=${variant:-$BUILD_DIR}/tests/shims/$name.so:
    [ "$name" != record ] || set -- "DIR=$PWD/calls" "EPOCH=$(date +%s)" "$@"
    for setting; do
        preload+=("SHIM_${name^^}_$setting")
    done
}

no_shims() {
    preload=(LD_PRELOAD=)
}

# Times mean little when ranks take turns on a core.
needs_two_cores() {
    needs_quiet
    (($(nproc) >= 2)) || skip "needs two cores"
}

# first_cores N: a list for taskset.
first_cores() {
    "$PYTHON" -c 'import os, sys; print(*sorted(os.sched_getaffinity(0))[:int(sys.argv[1])], sep=",")' "$1"
}

# busy_loop CORE: keeps it busy for a minute at most. The caller ends $!.
busy_loop() {
    timeout 60 taskset -c "$1" sh -c 'while :; do :; done' 3>&- &
}

# launch_on_cores CORES RANKS PROGRAM ARGUMENT...: crowds the ranks, however large the machine is.
launch_on_cores() {
    locally OMPI_MCA_mpi_yield_when_idle=1 taskset -c "$(first_cores "$1")" \
        mpirun --bind-to none -np "$2" env "${preload[@]}" "${@:3}"
}
