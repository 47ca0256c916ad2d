# shellcheck shell=bash
# Lets mpirun start any number of ranks on this machine, as root too, and keeps their traffic on it.

use_local_mpi() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    # Open MPI 4. It would look for ssh although it needs none.
    export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_plm_rsh_agent=false
    # Open MPI 5
    export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    # MPICH
    export HYDRA_IFACE=lo UCX_TLS=self,sm
}

# confine LAUNCHER: sets the array $confined to what must go before a command that starts this launcher.
# Open MPI 5's listens on every interface, whatever it is told, so it gets a network that has only loopback.
confine() {
    confined=()
    [[ $("$1" --version 2>&1) == *"(Open MPI) 5"* ]] || return 0
    confined=(unshare --net)
    [ "$(id -u)" = 0 ] || confined+=(--map-current-user --keep-caps)
    # shellcheck disable=SC2016
    confined+=(sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"' -)
    "${confined[@]}" true 2>/dev/null && return
    confined=()
    echo "${0##*/}: no network namespace can be made, so $1 will listen on this machine's interfaces" >&2
}
