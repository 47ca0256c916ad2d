# shellcheck shell=bash
# Lets mpirun start any number of ranks on this machine, as root too, and keeps their traffic on it.

use_local_mpi() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    # Open MPI 4. It would look for ssh although it needs none.
    export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_plm_rsh_agent=false
    # Open MPI 5. Its launcher refuses to be kept to lo if there is another interface, and so listens there too.
    export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    # MPICH
    export HYDRA_IFACE=lo UCX_TLS=self,sm
}
