#!/bin/bash
#SBATCH --job-name=cb-nightly
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=60
#SBATCH --output=cb-nightly-%j.out
#
# Measures, and fails if the cluster is confirmed slower than on the first night. See docs/comparing.md.
#
#   sbatch nightly.sbatch FOLDER [BENCHMARK_OPTION...]
#
# All nodes must see FOLDER. FOLDER/baseline links to the first complete night; remove it to begin again.
# Collectives are compared by their completion time.
# Status: 0 a regression is ruled out, 2 it is confirmed, 3 cannot tell, as when a launch failed or the noise is great,
# 1 a mistake in the set-up, or a first night that is not fit to be the baseline.
#
#   MPI_TYPE=pmix                            for srun --mpi=; pmi2 for MPICH
#   BENCHMARKS=latency,bw,allreduce,bcast    latency and bw need exactly two ranks
#   LAUNCHES=10                              of each benchmark; up to four times as many of one that is undecided.
#                                            The baseline gets no more, so on a noisy cluster begin with 20 or more
#   MAX_SLOWDOWN=10                          in per cent
set -euo pipefail
folder=${1:?usage: sbatch nightly.sbatch FOLDER [BENCHMARK_OPTION...]}
night=$(date +%F)-$SLURM_JOB_ID
mkdir -p "$folder"
cd "$folder"

sweep=(cb_sweep --output "$night" --config cb --no-report --launcher "srun --mpi=${MPI_TYPE:-pmix}"
    --benchmarks "${BENCHMARKS:-latency,bw,allreduce,bcast}" --launches "${LAUNCHES:-10}")

# A link to a night that was deleted is an error, not a new start.
if [ -L baseline ] || [ -e baseline ]; then
    exec "${sweep[@]}" --against baseline/cb --max-slowdown="${MAX_SLOWDOWN:-10}" -- "${@:2}"
fi
"${sweep[@]}" -- "${@:2}"
ln -s "$night" baseline
echo "Nothing to compare with yet: $night is now the baseline"
