# shellcheck shell=bash
# The variables with which a command on the head finds the cluster in $CLUSTER_DIR.

unset "${!SLURM_@}"
export TMPDIR=$CLUSTER_DIR/tmp OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_mpi_yield_when_idle=${OMPI_MCA_mpi_yield_when_idle:-1}

use_slurm() {
    export SLURM_CONF=$CLUSTER_DIR/slurm.conf
    # Slurm 22.05's default fence does not wait for other nodes, and Open MPI then crashes now and then in MPI_Init.
    export SLURM_PMIX_FENCE=ring
}

# For Open MPI 4, Open MPI 5 and MPICH. The nodes share their cores, so ranks must not be bound.
use_mpirun() {
    local agent
    agent=$(realpath "${BASH_SOURCE[0]%/*}/agent")
    export OMPI_MCA_plm_rsh_agent=$agent OMPI_MCA_orte_default_hostfile=$CLUSTER_DIR/hosts.ompi
    export OMPI_MCA_rmaps_base_mapping_policy=node OMPI_MCA_hwloc_base_binding_policy=none
    export PRTE_MCA_plm_ssh_agent=$agent PRTE_MCA_prte_default_hostfile=$CLUSTER_DIR/hosts.ompi
    export PRTE_MCA_rmaps_default_mapping_policy=node PRTE_MCA_hwloc_default_binding_policy=none
    export HYDRA_LAUNCHER=ssh HYDRA_LAUNCHER_EXEC=$agent HYDRA_HOST_FILE=$CLUSTER_DIR/hosts.hydra
}
