#!/bin/bash
#SBATCH --job-name=cb-bring-up
#SBATCH --nodes=2
#SBATCH --exclusive
#SBATCH --time=30
#SBATCH --output=cb-bring-up-%j.out
#
# Checks a new fabric in the four steps of docs/bring-up.md, and stops at the first that fails, with its status.
#
#   sbatch --nodes=64 bring-up.sbatch FABRIC [MIN_MB_PER_S]
#
# FABRIC is what --expect takes, such as efa or ib,ucx. Have cb on PATH, and export the fabric's settings first.
#
#   MPI_TYPE=pmix     for srun --mpi=; pmi2 for MPICH
#   LADDER_RANKS=8    ranks on a node in step 2, or as many as it has CPUs
set -euo pipefail
fabric=${1:?usage: sbatch bring-up.sbatch FABRIC [MIN_MB_PER_S]}
results=cb-bring-up-$SLURM_JOB_ID
mkdir -p "$results"

# step NUMBER NODES RANKS_PER_NODE OPTION...
step() {
    echo "== Step $1: $2 nodes, $3 on each"
    srun --mpi="${MPI_TYPE:-pmix}" --nodes="$2" --ntasks="$(($2 * $3))" --ntasks-per-node="$3" \
        cb_check --expect="$fabric" --json="$results/step$1.jsonl" "${@:4}"
}

step 1 2 1 --timeout=30
step 2 2 "${LADDER_RANKS:-$((SLURM_CPUS_ON_NODE < 8 ? SLURM_CPUS_ON_NODE : 8))}"
step 3 "$SLURM_JOB_NUM_NODES" 1 --quick
step 4 "$SLURM_JOB_NUM_NODES" 1 ${2:+"--min-bw=$2"}
echo "All steps passed. To draw the links: cb_report plot matrix $results/step4.jsonl -o links.png"
