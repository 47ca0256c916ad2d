#!/bin/bash
# Checks the nodes that are idle now in small batches, the longest unchecked first. Run it every hour from cron, on a
# login node. See docs/running-a-cluster.md.
#
#   rolling-check.sh FOLDER [CB_CHECK_OPTION...]
#
# Each node is held to its peers in the batch, and to its own last pass. A batch that cannot start at once is skipped.
# FOLDER gets each batch's results and output, the page nodes.html, and cb.prom for Prometheus. Nothing is drained.
#
#   BATCH=8          nodes in a batch; at least 3, since two nodes have no peers
#   EVERY_HOURS=20   a node is due when its last check is this old
#   PARTITION=       by default Slurm's default partition. Its nodes should be of one kind
#   RANKS=1          on each node; one for each rail
#   MPI_TYPE=pmix    for srun --mpi=; pmi2 for MPICH
#
# The status is 0 whatever the checks find, and 1 if one could not run. Ask cb_report status FOLDER for the findings.
set -euo pipefail
folder=${1:?usage: rolling-check.sh FOLDER [CB_CHECK_OPTION...]}
batch_size=${BATCH:-8} hours=${EVERY_HOURS:-20}

die() {
    echo "rolling-check: $*" >&2
    exit 1
}

# Statuses 2 and 3 are findings, and no error.
state_of_nodes() {
    cb_report status "$folder" "$@" || [[ $? == [23] ]]
}

[[ $batch_size =~ ^([3-9]|[1-9][0-9]+)$ ]] || die "BATCH must be a number of at least 3"
[[ $hours =~ ^[0-9]+$ ]] || die "EVERY_HOURS must be a whole number"
mkdir -p "$folder"
exec 9>"$folder/.lock"
flock --nonblock 9 || { echo "An earlier rolling check is still running" && exit 0; }

partition=${PARTITION:-$(sinfo --noheader --format=%P | sed -n 's/\*$//p')}
all=$(sinfo --noheader --partition="${partition:?there is no default partition}" --format=%N)
[ -n "$all" ] || die "the partition $partition has no nodes"
# A node that is drained, reserved, powered down or not responding has another word, or a mark after this one.
idle=$(sinfo --noheader --partition="$partition" --format='%t %N' | awk '$1 == "idle" { print $2 }')

nodes=() due=0
if [ -n "$idle" ]; then
    table=$(state_of_nodes --nodes="$idle" --format=table)
    mapfile -t nodes < <(tail -n +2 <<<"$table" | cut -f 1)
    # The fourth column is the date of the last check. It is "-" if there was none, which sorts before any date.
    due=$(LC_ALL=C awk -F '\t' -v limit="$(date -u -d "$hours hours ago" +%FT%TZ)" \
        'NR > 1 && $4 <= limit { due++ } END { print due + 0 }' <<<"$table")
fi
echo "${#nodes[@]} nodes are idle, and $due of them are due"
((${#nodes[@]} >= 3)) || due=0

errors=0
for ((next = 0; next < due; next += batch_size)); do
    # A last batch that would be short takes some nodes of the one before.
    first=$((next + batch_size <= ${#nodes[@]} ? next : ${#nodes[@]} - batch_size))
    batch=("${nodes[@]:first > 0 ? first : 0:batch_size}")
    list=$(scontrol show hostlistsorted "$(IFS=, && echo "${batch[*]}")")
    name=$folder/$(date -u +%F/%H%M%S)-$$-$next
    mkdir -p "${name%/*}"
    status=0
    SLURM_EXIT_IMMEDIATE=75 srun --immediate=10 --job-name=cb-check --partition="$partition" --exclusive --time=15 \
        --nodes=${#batch[@]} --nodelist="$list" --ntasks-per-node="${RANKS:-1}" --mpi="${MPI_TYPE:-pmix}" \
        cb_check --baseline="$folder" --json="$name.jsonl" "${@:2}" </dev/null >"$name.log" 2>&1 9>&- || status=$?
    case $status in
        0) echo "$list: PASS" ;;
        2) echo "$list: FAIL; see $name.log" ;;
        3) echo "$list: UNCONFIRMED; see $name.log" ;;
        75) echo "$list: no longer idle" ;;
        *) echo "$list: ended with status $status; see $name.log" >&2 && errors=1 ;;
    esac
done

state_of_nodes --nodes="$all" --output="$folder/nodes.html"
state_of_nodes --nodes="$all" --output="$folder/cb.prom"
exit $errors
