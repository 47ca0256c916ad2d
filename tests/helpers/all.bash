# Loaded by every test file. Each test runs in an empty folder of its own.

SOURCE_DIR=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
BUILD_DIR=$(realpath -m "${BUILD_DIR:-$SOURCE_DIR/build}")
PYTHON=${PYTHON:-python3}
# shellcheck disable=SC2034
PROGRAMS=(cb_latency cb_bw cb_mbw_mr cb_pingpong cb_uniband cb_bcast cb_allreduce)

# shellcheck source=scripts/lib/local-mpi.sh
. "$SOURCE_DIR/scripts/lib/local-mpi.sh"
# shellcheck source=scripts/lib/conda.sh
. "$SOURCE_DIR/scripts/lib/conda.sh"
# shellcheck source=tests/helpers/launch.bash
. "$SOURCE_DIR/tests/helpers/launch.bash"
# shellcheck source=tests/helpers/cluster.bash
. "$SOURCE_DIR/tests/helpers/cluster.bash"
# shellcheck source=tests/helpers/median.bash
. "$SOURCE_DIR/tests/helpers/median.bash"
# shellcheck source=tests/helpers/assert.bash
. "$SOURCE_DIR/tests/helpers/assert.bash"
# shellcheck source=tests/helpers/read.bash
. "$SOURCE_DIR/tests/helpers/read.bash"

setup() {
    # Bats notes the call stack before every command, which would take a quarter of a short test. It may skip the
    # helpers: their assertions say what failed, and the test's own line says where.
    if declare -F bats_add_debug_exclude_path >/dev/null; then bats_add_debug_exclude_path "$BATS_TEST_DIRNAME/helpers"; fi
    unset "${!CB_@}" "${!SHIM_@}" "${!SLURM_@}" "${!CLUSTER_@}"
    export LC_ALL=C PYTHONDONTWRITEBYTECODE=1
    export "${QUICK_START[@]:0:2}"
    # Found once by scripts/test: the search would take longer than most reports.
    [ -z "${ANALYSIS_PYTHON:-}" ] || export CB_PYTHON=$ANALYSIS_PYTHON
    PATH=$BUILD_DIR:$PATH
    scratch=$(mktemp -d)
    cd "$scratch" || return
    no_shims
    # Shims load before the sanitizer does, and MPI libraries leak. Reports go to files, since a launch
    # that is meant to fail would hide them.
    export ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0:allocator_may_return_null=1:log_path=$scratch/sanitizer
    export UBSAN_OPTIONS=print_stacktrace=1:log_path=$scratch/sanitizer
}

# without REASON: skips the test. In CI that would be a pass that was not earned.
without() {
    [ -z "${REQUIRE_ALL:-}" ] || fail "$1" || return
    skip "$1"
}

needs_simulator() {
    command -v smpicc >/dev/null || without "needs smpicc (Debian: libsimgrid-dev)"
}

# For a test that times something. scripts/test runs it later, when nothing else runs.
needs_quiet() {
    [ -z "${SIDE_BY_SIDE:-}" ] || skip deferred
}

needs_analysis() {
    [ -n "${ANALYSIS_PYTHON:-}" ] || without "needs Python 3.11 with NumPy, SciPy and Matplotlib"
}

needs_python() {
    [ -n "${ANALYSIS_PYTHON:-}" ] || cb_sweep --help >/dev/null 2>&1 || without "needs Python 3.11"
}

needs_layers() {
    cb_latency --layer=ofi,ucx --help >/dev/null 2>&1 || without "needs the headers of libfabric and UCX"
}

# needs_program NAME
needs_program() {
    command -v "$1" >/dev/null || without "needs $1"
}

# Bats shows this only when the test has failed.
teardown() {
    local name reports=''
    if [[ -z ${BATS_TEST_COMPLETED:-} && -f $scratch/launched ]]; then
        echo "last launch, status $status: $(<"$scratch/launched")"
        for name in out err excused witnessed; do
            [ -s "$scratch/$name" ] || continue
            echo "==> $name"
            # Both ends: a header comes first, and a verdict last.
            head -n 30 "$scratch/$name"
            tail -n +31 "$scratch/$name" | tail -n 30
        done
    fi
    if compgen -G "$scratch/sanitizer.*" >/dev/null; then
        reports=$(cat "$scratch"/sanitizer.* | grep -A 30 -E 'ERROR|runtime error' | head -n 60)
    fi
    rm -rf "$scratch"
    [ -z "$reports" ] || fail "$reports"
}

# IMB's default sets, in running order.
# shellcheck disable=SC2034
IMB_MPI1=(PingPong PingPing Sendrecv Exchange Allreduce Reduce Reduce_local Reduce_scatter Reduce_scatter_block
    Allgather Allgatherv Gather Gatherv Scatter Scatterv Alltoall Alltoallv Bcast Barrier)
# shellcheck disable=SC2034
IMB_NBC=(Ibcast Iallgather Iallgatherv Igather Igatherv Iscatter Iscatterv Ialltoall Ialltoallv Ireduce
    Ireduce_scatter Iallreduce Ibarrier)
