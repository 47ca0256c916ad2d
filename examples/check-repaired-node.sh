#!/bin/bash
# Tests a drained node beside idle nodes that are known to be good, and returns it to service only if it passes. Run it as
# a Slurm administrator. See docs/running-a-cluster.md.
#
#   check-repaired-node.sh FOLDER NODE REFERENCE_HOSTLIST [CB_CHECK_OPTION...]
#
# FOLDER is that of rolling-check.sh. Give the same options as there, since a weaker check does not clear a failure.
# Slurm starts no job on a drained node, so the node is resumed within a reservation that keeps other jobs off it.
# The status is cb_check's. RANKS, PARTITION and MPI_TYPE are as in rolling-check.sh.
set -euo pipefail
usage="usage: check-repaired-node.sh FOLDER NODE REFERENCE_HOSTLIST [CB_CHECK_OPTION...]"
folder=${1:?$usage} node=${2:?$usage} reference=${3:?$usage}
reservation=cb-check-$node
name=$folder/$(date -u +%F/%H%M%S)-$node

if [[ $(sinfo --noheader --nodes="$node" --format=%T) != drained* ]]; then
    echo "check-repaired-node: $node is not a drained node" >&2
    exit 1
fi
mkdir -p "${name%/*}"
count=$(scontrol show hostnames "$node,$reference" | wc -l)
scontrol create reservation ReservationName="$reservation" Nodes="$node,$reference" Users="$(id -un)" \
    StartTime=now Duration=60 Flags=MAINT,IGNORE_JOBS

# However this script ends, the node is drained again before the reservation goes, unless it has passed.
passed=
trap '[ -n "$passed" ] || scontrol update NodeName="$node" State=DRAIN Reason="cb_check: no pass after the repair"
      scontrol delete ReservationName="$reservation"' EXIT
scontrol update NodeName="$node" State=RESUME
srun --immediate=120 --job-name=cb-check --reservation="$reservation" ${PARTITION:+--partition="$PARTITION"} \
    --exclusive --time=15 --nodes="$count" --nodelist="$node,$reference" --ntasks-per-node="${RANKS:-1}" \
    --mpi="${MPI_TYPE:-pmix}" cb_check --reference="$reference" --baseline="$folder" --json="$name.jsonl" "${@:4}"
passed=yes
echo "$node is back in service"
