#!/bin/bash
#SBATCH --job-name=cb-bring-up
#SBATCH --nodes=2-16384
#SBATCH --exclusive
#SBATCH --time=30
#SBATCH --output=cb-bring-up-%j.out
#
# Checks a new fabric in the three steps of docs/accepting-a-cluster.md. Without --nodes, it takes every node that is free.
#
#   sbatch [--nodes=64] [--ntasks-per-node=RAILS] bring-up.sbatch [FABRIC [MIN_BW]]
#
# FABRIC is what --expect takes, such as efa or ib,ucx, and MIN_BW is what --min-bw takes, such as 9000 or 80%.
# Have cb on PATH, and export the fabric's settings first.
#
# Nodes that fail are left out, and the check goes on with the others. Any other failure ends the job. The folder
# cb-bring-up-JOB gets report.html, the host list bad-nodes.txt, and each launch's results. The status is 2 if a node
# failed, and otherwise that of the last launch. Nothing is drained.
#
#   MPI_TYPE=pmix     for srun --mpi=; pmi2 for MPICH
#   TIMEOUT_SECS=30   --timeout in step 1
#   LADDER_RANKS=8    ranks on a node in step 2, or as many as it has CPUs
#   LOAD_SECS=60      time under load in step 3
#   MAX_LAUNCHES=5    the maximum number of launches in one step
set -euo pipefail
criteria=(${1:+"--expect=$1"} ${2:+"--min-bw=$2"})
rails=${SLURM_NTASKS_PER_NODE:-1}
folder=cb-bring-up-$SLURM_JOB_ID
mkdir -p "$folder/launches"
: >"$folder/bad-nodes.txt"

bad_nodes='' good_count=$SLURM_JOB_NUM_NODES
status=0 unconfirmed='' cancelled=''
# At the time limit, Slurm sends SIGTERM to this script too. It must live on to report what cb_check has proved.
trap 'cancelled=yes' TERM

# finish MESSAGE: makes the page, and ends the job.
finish() {
    echo "== $1"
    if cb_report html "$folder/launches" --title="Bring-up, job $SLURM_JOB_ID" -o "$folder/report.html" >/dev/null; then
        echo "The page is $folder/report.html"
    else
        echo "No page was made" >&2
    fi
    if [ -n "$bad_nodes" ]; then
        echo "FAIL: $bad_nodes, as listed in $folder/bad-nodes.txt"
        echo "To take these nodes out: scontrol update NodeName=$bad_nodes State=DRAIN Reason=cb_check"
        exit 2
    fi
    exit "$status"
}

# launch STEP NUMBER NODES RANKS_PER_NODE OPTION...: runs cb_check on nodes that have not failed, and sets $status.
launch() {
    local results=$folder/launches/step$1-$2.jsonl
    echo "== Step $1: $3 nodes, $4 on each${bad_nodes:+, without $bad_nodes}"
    status=0
    srun --mpi="${MPI_TYPE:-pmix}" --nodes="$3" --ntasks="$(($3 * $4))" --ntasks-per-node="$4" \
        ${bad_nodes:+"--exclude=$bad_nodes"} cb_check "${criteria[@]}" --json="$results" "${@:5}" || status=$?
    [ -s "$results" ] || rm -f "$results"
}

# add_bad_nodes FILE: adds the nodes of a host list to $bad_nodes. Fails if none is new.
add_bad_nodes() {
    local hosts before=$good_count
    [ -s "$1" ] || return
    # Only names in the allocation count, since srun would refuse to exclude a node that Slurm does not know.
    mapfile -t hosts < <(scontrol show hostnames "$bad_nodes,$(<"$1")" | sort -u | grep -Fxf <(scontrol show hostnames))
    good_count=$((SLURM_JOB_NUM_NODES - ${#hosts[@]}))
    ((good_count < before)) || return
    bad_nodes=$(IFS=, && scontrol show hostlistsorted "${hosts[*]}")
    echo "$bad_nodes" >"$folder/bad-nodes.txt"
}

# conclude STEP: ends the job unless the step's last launch passed or was unconfirmed.
conclude() {
    if [ -n "$cancelled" ]; then
        ((status)) || status=1
        finish "The job was cancelled in step $1"
    fi
    ((status == 0 || status == 3)) || finish "Stopped in step $1, which ended with status $status"
    ((status == 0)) || unconfirmed+=" $1"
}

# check_all STEP OPTION...: a dead node can keep a launch from judging the others, so this launches again without the
# nodes that failed, until a launch finds no more.
check_all() {
    local number list=$folder/found.txt
    for ((number = 1; ; number++)); do
        launch "$1" "$number" "$good_count" "$rails" --bad-nodes="$list" "${@:2}"
        add_bad_nodes "$list" || break
        rm "$list"
        [ -z "$cancelled" ] || break
        ((good_count >= 2)) || finish "Fewer than two nodes are left to check"
        ((number < ${MAX_LAUNCHES:-5})) || finish "Step $1 still found bad nodes in launch $number, so there may be more"
    done
    rm -f "$list"
    conclude "$1"
}

check_all 1 --quick --timeout="${TIMEOUT_SECS:-30}"
# Two nodes cannot tell which of them is at fault, so this step adds none to the list.
launch 2 1 2 "${LADDER_RANKS:-$((SLURM_CPUS_ON_NODE < 8 ? SLURM_CPUS_ON_NODE : 8))}"
conclude 2
check_all 3 --load="${LOAD_SECS:-60}"

if ((status)); then
    finish "Step 3 was UNCONFIRMED"
elif [ -n "$bad_nodes" ]; then
    finish "The other $good_count nodes passed step 3"
elif [ -n "$unconfirmed" ]; then
    finish "Step 3 passed, after an UNCONFIRMED result in step$unconfirmed"
else
    finish "All steps passed"
fi
