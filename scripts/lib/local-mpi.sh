# shellcheck shell=bash
# Lets mpirun start any number of ranks on this machine, as root too, and keeps their traffic on it.

LOCAL_MPI=(
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 "OMPI_MCA_btl=self,vader"
    # Open MPI 4. It would look for ssh although it needs none.
    OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_plm_rsh_agent=false
    # Open MPI 5
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    # MPICH
    HYDRA_IFACE=lo "UCX_TLS=self,sm"
)

# For launches that share their cores with other work. A rank that waits for a message gives up its core, and the kernel
# may move it to another.
# shellcheck disable=SC2034
SHARED_CORES=(OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none
    PRTE_MCA_hwloc_default_binding_policy=none)

# hwloc's plugins search for displays and graphics cards, and PMIx writes its data to files. Each takes a third of a
# short launch.
# shellcheck disable=SC2034
QUICK_START=(HWLOC_PLUGINS_PATH=/nonexistent "HWLOC_COMPONENTS=-x86,-linuxio" PMIX_MCA_gds=hash)

use_local_mpi() {
    export "${LOCAL_MPI[@]}"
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
