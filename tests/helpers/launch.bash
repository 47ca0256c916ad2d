# Starting programs. Each launch leaves $status, and its output in the files out and err.
# LIMIT is the maximum time of a launch, in seconds.

# capture COMMAND...: fails if cb gave a false warning.
# shellcheck disable=SC2034
capture() {
    echo "$*" >launched
    : >witnessed
    : >excused
    [ ! -d calls ] || rm -f calls/*
    status=0
    # A process that outlived the test with Bats's descriptor 3 open would block the run.
    timeout -k 5 "${LIMIT:-60}" "$@" </dev/null >out 2>err 3>&- || status=$?
    check_warnings "$*"
}

# check_warnings COMMAND: moves the launcher's warnings, and cb's true warnings about noise, from out and err to the file
# "excused". KEEP_WARNINGS=1 leaves cb's where they are. See warnings.awk.
check_warnings() {
    local results='' quotas=''
    if ((status == 0)) && [[ $1 =~ --json=([^ ]+) && -f ${BASH_REMATCH[1]} ]]; then results=${BASH_REMATCH[1]}; fi
    [[ $(<out) != *"CPU quota throttles"* ]] || quotas=$(cpu_quotas)
    awk -v results="$results" -v quotas="$quotas" -v keep="${KEEP_WARNINGS:-}" -f "$SOURCE_DIR/tests/helpers/warnings.awk"
}

# The quotas of this machine's control groups, in cores.
cpu_quotas() {
    local file quota period
    find /sys/fs/cgroup/ -name cpu.max -o -name cpu.cfs_quota_us 2>/dev/null | while read -r file; do
        read -r quota period <"$file"
        echo "$quota ${period:-$(<"${file%/*}/cpu.cfs_period_us")}"
    done | awk '$1 + 0 > 0 { printf "%s ", $1 / $2 }'
}

# locally COMMAND...: with MPI confined to this machine.
locally() {
    # By default, mpirun waits for seconds after a rank has failed.
    local settings=("${LOCAL_MPI[@]}" "${QUICK_START[@]}" "${witness[@]}" OMPI_MCA_odls_base_sigkill_timeout=0)
    [ ! -w /dev/shm ] || settings+=(OMPI_MCA_orte_tmpdir_base=/dev/shm)
    [ -z "${SIDE_BY_SIDE:-}" ] || settings+=("${SHARED_CORES[@]}")
    capture env "${settings[@]}" "$@"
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

# shim NAME KEY=VALUE...: preloads a shim into the launches that follow. See tests/shims/shim.h.
# After use_mpich it is that build's.
shim() {
    local name=$1 setting
    shift
    preload[0]+=${variant:-$BUILD_DIR}/tests/shims/$name.so:
    if [ "$name" = record ]; then
        mkdir -p calls
        set -- "DIR=$PWD/calls" "EPOCH=$EPOCHSECONDS" "$@"
    fi
    for setting; do
        preload+=("SHIM_${name^^}_$setting")
    done
}

# Leaves only the libraries that every launch has.
no_shims() {
    witness=("LD_PRELOAD=$BUILD_DIR/tests/shims/witness.so:" "WITNESS_FILE=$PWD/witnessed")
    preload=("${witness[@]}")
    [ -z "${variant:-}" ] || preload[0]+=$BUILD_DIR/tests/shims/yield.so:
}

# Times mean little when ranks take turns on a core.
needs_two_cores() {
    needs_quiet
    (($(nproc) >= 2)) || skip "needs two cores"
}

# first_cores N: a list for taskset.
first_cores() {
    awk -v wanted="$1" '/^Cpus_allowed_list:/ {
        for (i = 1; i <= split($2, ranges, ","); i++) {
            last = split(ranges[i], ends, "-")
            for (core = ends[1] + 0; core <= ends[last] + 0 && found < wanted; core++) printf "%s%d", found++ ? "," : "", core
        }
        print ""
    }' /proc/self/status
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
