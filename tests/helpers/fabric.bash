# Made-up nodes, whose devices are sysfs fixtures in root0, root1, ... Shared memory really carries the data, so that no
# socket sees it, and a shim moves the counters. Load it after all.bash.

VERBS=sys/class/infiniband

# put FOLDER NAME=TEXT...
put() {
    local entry file
    for entry in "${@:2}"; do
        file=$1/${entry%%=*}
        [ -d "${file%/*}" ] || mkdir -p "${file%/*}"
        echo "${entry#*=}" >"$file"
    done
}

# verbs_port ROOT DEVICE DRIVER [NAME=TEXT...]: active InfiniBand of 100 Gb/s, but for those files of the port.
verbs_port() {
    put "$1/$VERBS/$2/ports/1" "state=4: ACTIVE" "rate=100 Gb/sec (4X EDR)" link_layer=InfiniBand "${@:4}"
    mkdir -p "$1/$VERBS/$2/device"
    ln -s "../../../bus/pci/drivers/$3" "$1/$VERBS/$2/device/driver"
    put "$1" dev/infiniband/uverbs0= dev/hfi1_0=
}

# mlx5 NODES PORTS: mlx5_0, mlx5_1, ... on each.
mlx5() {
    local node port
    for ((port = 0; port < $2; port++)); do
        verbs_port root0 mlx5_$port mlx5_core counters/port_rcv_data=1000 counters/symbol_error=1000
    done
    for ((node = 1; node < $1; node++)); do
        cp -a root0 root$node
    done
}

# carried_by DEVICE [SETTING...]: its standard counter sees the probes. See tests/shims/device.c.
carried_by() {
    no_shims
    shim device CALLS=MPI_Irecv,MPI_Recv COMM=harness MIN_BYTES=4096 FILE=dev/infiniband/uverbs0 UNIT=4 \
        "COUNTER=$VERBS/$1/ports/1/counters/port_rcv_data" "${@:2}"
}

# on_nodes RANKS PROGRAM ARGUMENT...: the nodes take the first two cores in turn, so that the two ends of
# a pair do not share one.
on_nodes() {
    rm -f results.json
    # shellcheck disable=SC2016
    launch_on_cores 2 "$1" bash -c 'node=$((OMPI_COMM_WORLD_RANK / ${SHIM_DEVICE_RANKS:-1})) cores=(${0//,/ })
        CB_SYSROOT=$PWD/root$node exec taskset -c "${cores[node % ${#cores[@]}]}" "$@"' \
        "$(first_cores 2)" "${@:2}" --json=results.json
}

# Options for cb_check. Shared memory is not as fast as the fixtures' rate, and its speed varies. With these, no speed is
# too low, and the check is short.
# shellcheck disable=SC2034
ANY_SPEED=(--min-bw=0.001 --tolerance=90 --latency-tolerance=1e6 --trial-time=1 --load=0)

# pcie ROOT DEVICE ADDRESS LANES GT_PER_S: a link that is as good as the card can do.
pcie() {
    put "$1/$VERBS/$2/device" uevent=PCI_SLOT_NAME="$3" {current,max}_link_width="$4" {current,max}"_link_speed=$5 GT/s PCIe"
}
