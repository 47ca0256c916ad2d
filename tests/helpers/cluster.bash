# Launches on the test cluster. See tests/cluster/run for the cluster and its CLUSTER_ variables.
#
# Each launch gets a new cluster, unless the test file sets SHARE_CLUSTERS=1. Its launches then reuse one cluster for each
# set of CLUSTER_ variables, so they must leave the network and the daemons as they found them.

CLUSTER=$SOURCE_DIR/tests/cluster

needs_cluster() {
    local reason
    [ ! -f "$BATS_FILE_TMPDIR/cluster-works" ] || return 0
    reason=$("$CLUSTER/run" check 2>&1) || without "$reason" || return
    : >"$BATS_FILE_TMPDIR/cluster-works"
}

# on_cluster 'LAUNCHER OPTION...' PROGRAM ARGUMENT...
# shellcheck disable=SC2154
on_cluster() {
    local launcher shared
    needs_cluster
    read -ra launcher <<<"$1"
    if [ -z "${SHARE_CLUSTERS:-}" ]; then
        capture "$CLUSTER/run" "${launcher[@]}" env "${preload[@]}" "${@:2}"
        return
    fi
    share_cluster "${launcher[0]}" || return
    [ "${launcher[0]}" != slurm ] || launcher=()
    capture "$CLUSTER/enter" "$(<"$shared.dir")" "${launcher[@]}" env "${preload[@]}" "${@:2}" || return
    # A launch that timed out or was killed may have left ranks behind.
    ((status < 4)) || stop_cluster "$shared"
}

# on_slurm 'SRUN_OPTION...' PROGRAM ARGUMENT...
on_slurm() {
    on_cluster "srun --mpi=pmix $1" "${@:2}"
}

# share_cluster LAUNCHER: starts a cluster unless a suitable one is up. The files $shared.pid and $shared.dir name it.
share_cluster() {
    local kind=nodes
    [[ $1 != srun && $1 != slurm ]] || kind=slurm
    # Slurm's tasks inherit the cores of its daemons, so those are part of what makes a cluster suitable.
    shared=$kind/${CLUSTER_NODES:-2}/${CLUSTER_SLOTS:-4}/${CLUSTER_CLOCKS:-}/${CLUSTER_RATES:-}/${CLUSTER_CORES:-}
    shared=$BATS_FILE_TMPDIR/cluster-${shared//[\/ ]/_}-$(awk '/^Cpus_allowed:/ { print $2 }' /proc/self/status)
    [ ! -s "$shared.dir" ] || return 0
    # The hour is a last resort, for a run of the tests that is killed outright.
    # shellcheck disable=SC2016
    env -C "$BATS_FILE_TMPDIR" "$CLUSTER/run" $kind sh -c 'echo "$CLUSTER_DIR" >"$0" && exec sleep 3600' "$shared.dir" \
        </dev/null >"$shared.log" 2>&1 3>&- 4>&- &
    echo $! >"$shared.pid"
    until [ -s "$shared.dir" ]; do
        kill -0 $! 2>/dev/null || { rm "$shared.pid" && fail "$(<"$shared.log")"; } || return
        sleep 0.05
    done
}

stop_cluster() {
    kill "$(<"$1.pid")"
    rm -f "$1.pid" "$1.dir"
}

teardown_file() {
    local file
    for file in "$BATS_FILE_TMPDIR"/cluster-*.pid; do
        [ ! -f "$file" ] || stop_cluster "${file%.pid}"
    done
}
