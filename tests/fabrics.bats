#!/usr/bin/env bats
# RDMA fabrics, played by sysfs fixtures whose counters move, through the real reading code.

load helpers/all

# verbs_port ROOT DEVICE DRIVER STATE COUNTER
verbs_port() {
    local device=$1/sys/class/infiniband/$2
    mkdir -p "$device"/ports/1/{counters,hw_counters} "$device/device" "$1/dev/infiniband"
    ln -s "../../../bus/pci/drivers/$3" "$device/device/driver"
    echo "$4" >"$device/ports/1/state"
    echo "100 Gb/sec (4X EDR)" >"$device/ports/1/rate"
    echo 1000 >"$device/ports/1/$5"
    touch "$1/dev/infiniband/uverbs0" "$1/dev/hfi1_0"
}

# fabric KIND NODES: a root for each node, and in $device the settings of the shim that plays the device.
fabric() {
    local node ports=sys/class/infiniband
    for ((node = 0; node < $2; node++)); do
        case $1 in
            efa)
                verbs_port root$node rdmap0s6 efa "4: ACTIVE" hw_counters/rx_bytes
                device=(FILE=dev/infiniband/uverbs0 "COUNTER=$ports/rdmap0s6/ports/1/hw_counters/rx_bytes")
                ;;
            opa)
                verbs_port root$node hfi1_0 hfi1 "4: ACTIVE" counters/port_rcv_data
                device=(FILE=dev/hfi1_0 "COUNTER=$ports/hfi1_0/ports/1/counters/port_rcv_data" UNIT=8)
                ;;
            ib)
                verbs_port root$node mlx5_0 mlx5_core "1: DOWN" counters/port_rcv_data
                verbs_port root$node mlx5_1 mlx5_core "4: ACTIVE" counters/port_rcv_data
                device=(FILE=dev/infiniband/uverbs0 "COUNTER=$ports/mlx5_1/ports/1/counters/port_rcv_data" UNIT=4)
                ;;
            cxi)
                local counter=sys/class/cxi/cxi0/device/telemetry/hni_sts_rx_ok_octets
                mkdir -p "root$node/${counter%/*}" root$node/dev
                echo 1000@1700000000.5 >root$node/$counter
                touch root$node/dev/cxi0
                device=(FILE=dev/cxi0 "COUNTER=$counter" SUFFIX=@1700000001.5)
                ;;
        esac
    done
}

# on_fabric NODES PROGRAM ARGUMENT...: shared memory really carries the data, so that no socket sees it.
on_fabric() {
    no_shims
    shim device CALLS=MPI_Irecv,MPI_Recv COMM=harness MIN_BYTES=4096 "${device[@]}"
    sed -i -E 's/^[0-9]+/1000/' root*/"$(printf '%s\n' "${device[@]}" | sed -n 's/^COUNTER=//p')" 2>/dev/null || true
    # shellcheck disable=SC2016
    launch "$1" sh -c 'CB_SYSROOT=$PWD/root$OMPI_COMM_WORLD_RANK exec "$@"' sh "${@:2}" -m 8:8 -i 10 --start=barrier
}

passes_fails_and_cannot_confirm() {
    fabric "$1" 2
    on_fabric 2 cb_latency "--expect=$1,rdma,inter-node" --json=results.json
    drop_in cb_latency --sizes=8
    equal "$(header path)" "$1(measured)"
    contains out 'warning=CB_SYSROOT'
    holds "$(records run '.[0].transport.routes')" ".measured | .$1.bytes == .device_payload_bytes"

    on_fabric 2 cb_latency "--expect=$2"
    failed 2 "expected $2 on host0, host1, but .* carried the data"
    no_table

    # The device is there and open, but its counter stands still.
    device=("${device[0]}")
    on_fabric 2 cb_latency "--expect=$1"
    failed 3 "cannot confirm $1 .* on the $1 device: 0%"
    no_table
}

@test "EFA passes, fails and cannot be confirmed" {
    passes_fails_and_cannot_confirm efa ib
}

@test "Omni-Path passes, fails and cannot be confirmed" {
    passes_fails_and_cannot_confirm opa efa
}

@test "InfiniBand passes, fails and cannot be confirmed" {
    passes_fails_and_cannot_confirm ib cxi
}

@test "Slingshot passes, fails and cannot be confirmed" {
    passes_fails_and_cannot_confirm cxi opa
}

@test "another job's traffic on a device that this one has not opened proves nothing" {
    fabric efa 2
    device=("${device[1]}")
    on_fabric 2 cb_latency --expect=efa
    failed 3 'has not opened'
}

@test "the Omni-Path device does not prove the psm2 library" {
    fabric opa 2
    on_fabric 2 cb_latency --expect=psm2
    failed 2 'expected psm2.*pml ob1'
}

@test "one node without the device fails a collective, and is the one named" {
    fabric efa 5
    rm -r root3/sys
    on_fabric 5 cb_bcast --expect=efa
    failed 3 'efa on host3: .*no efa device'
}

@test "a port that is down is given as the cause" {
    fabric ib 2
    echo "2: INIT" >root1/sys/class/infiniband/mlx5_1/ports/1/state
    OMPI_MCA_btl_tcp_if_include=lo on_fabric 2 env OMPI_MCA_btl=self,tcp cb_latency --expect=ib
    failed 2 'expected ib on host1, but TCP carried the data.*no port of its ib device is active'
}
