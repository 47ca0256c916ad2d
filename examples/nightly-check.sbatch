#!/bin/bash
#SBATCH --job-name=cb-check
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=60
#SBATCH --output=cb-check-%j.out
#
# Checks the whole allocation against the first night that passed. See docs/accepting-a-cluster.md.
#
#   sbatch --nodes=512 --ntasks-per-node=RAILS nightly-check.sbatch FOLDER [CB_CHECK_OPTION...]
#
# Each night leaves DATE-JOB.jsonl, .html and .bad in FOLDER. FOLDER/baseline.jsonl links to the first night that passed;
# remove it to begin again. The status is cb_check's. Nothing is drained.
#
#   MPI_TYPE=pmix    for srun --mpi=; pmi2 for MPICH
set -euo pipefail
folder=${1:?usage: sbatch nightly-check.sbatch FOLDER [CB_CHECK_OPTION...]}
night=$folder/$(date +%F)-$SLURM_JOB_ID
mkdir -p "$folder"

# At the time limit, Slurm sends SIGTERM to this script too. It must live on to report what cb_check has proved.
trap : TERM

# If the baseline is a link to a night that was deleted, cb_check must refuse it. Starting afresh would hide a slowdown.
baseline=()
[ ! -L "$folder/baseline.jsonl" ] && [ ! -e "$folder/baseline.jsonl" ] || baseline=(--baseline="$folder/baseline.jsonl")
status=0
srun --mpi="${MPI_TYPE:-pmix}" cb_check --quick "${baseline[@]}" --json="$night.jsonl" --bad-nodes="$night.bad" "${@:2}" ||
    status=$?

cb_report html "$night.jsonl" -o "$night.html" || echo "No page was made" >&2
if [ -s "$night.bad" ]; then
    echo "To take the bad nodes out: scontrol update NodeName=$(<"$night.bad") State=DRAIN Reason=cb_check"
fi
if ((${#baseline[@]} == 0 && status != 0)); then
    echo "There is no baseline yet, since no night has passed"
elif ((${#baseline[@]} == 0)); then
    ln -s "${night##*/}.jsonl" "$folder/baseline.jsonl"
    echo "Tonight is now the baseline"
fi
exit $status
