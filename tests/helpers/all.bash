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
# shellcheck source=tests/helpers/assert.bash
. "$SOURCE_DIR/tests/helpers/assert.bash"
# shellcheck source=tests/helpers/read.bash
. "$SOURCE_DIR/tests/helpers/read.bash"

setup() {
    unset "${!CB_@}" "${!SHIM_@}" "${!SLURM_@}" "${!CLUSTER_@}"
    export LC_ALL=C PYTHONDONTWRITEBYTECODE=1
    # hwloc's plugins look for displays and graphics cards, which takes a third of a short launch.
    export HWLOC_PLUGINS_PATH=/nonexistent HWLOC_COMPONENTS=-x86,-linuxio
    # Found once by scripts/test: the search would take longer than most reports.
    [ -z "${ANALYSIS_PYTHON:-}" ] || export CB_PYTHON=$ANALYSIS_PYTHON
    PATH=$BUILD_DIR:$PATH
    scratch=$(mktemp -d)
    cd "$scratch" || return
    no_shims
    # Shims load before the sanitizer does, and MPI libraries leak: see leaks.bats. Reports go to files, since a launch
    # that is meant to fail would hide them.
    export ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0:allocator_may_return_null=1:log_path=$scratch/sanitizer
    export UBSAN_OPTIONS=print_stacktrace=1:log_path=$scratch/sanitizer
}

# without REASON: skips the test. In CI that would be a pass that was not earned.
without() {
    [ -z "${REQUIRE_ALL:-}" ] || fail "$1" || return
    skip "$1"
}

needs_cluster() {
    local reason
    reason=$("$SOURCE_DIR/tests/cluster/run" check 2>&1) || without "$reason"
}

needs_simulator() {
    command -v smpicc >/dev/null || without "needs smpicc (Debian: libsimgrid-dev)"
}

# For a test that times something. scripts/test runs it later, when nothing else runs.
needs_quiet() {
    [ -z "${SIDE_BY_SIDE:-}" ] || skip deferred
}

# Beside other tests, scripts/test gives a test one core.
use_all_cores() {
    [ -z "${ALL_CORES:-}" ] || taskset -pc "$ALL_CORES" $BASHPID >/dev/null
}

needs_analysis() {
    [ -n "${ANALYSIS_PYTHON:-}" ] || skip "needs Python 3.11 with NumPy, SciPy and Matplotlib"
}

# Bats shows this only when the test has failed.
teardown() {
    local name reports
    if [ -f "$scratch/launched" ]; then
        echo "last launch, status $status: $(<"$scratch/launched")"
        for name in out err; do
            echo "==> $name"
            # Both ends: a header comes first, and a verdict last.
            head -n 30 "$scratch/$name"
            tail -n +31 "$scratch/$name" | tail -n 30
        done
    fi
    reports=$(cat "$scratch"/sanitizer.* 2>/dev/null | grep -A 30 -E 'ERROR|runtime error' | head -n 60)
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
