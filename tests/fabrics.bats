#!/usr/bin/env bats
# RDMA fabrics, played by sysfs fixtures whose counters move, through the real reading code.

load helpers/all
load helpers/fabric

# fabric KIND NODES: a root for each node, and in $device the settings of the shim that plays the device.
fabric() {
    local node
    for ((node = 0; node < $2; node++)); do
        case $1 in
            efa)
                verbs_port root$node rdmap0s6 efa hw_counters/rx_bytes=1000
                device=(FILE=dev/infiniband/uverbs0 "COUNTER=$VERBS/rdmap0s6/ports/1/hw_counters/rx_bytes")
                ;;
            opa)
                verbs_port root$node hfi1_0 hfi1 counters/port_rcv_data=1000
                device=(FILE=dev/hfi1_0 "COUNTER=$VERBS/hfi1_0/ports/1/counters/port_rcv_data" UNIT=8)
                ;;
            ib)
                verbs_port root$node mlx5_0 mlx5_core "state=1: DOWN" counters/port_rcv_data=1000
                verbs_port root$node mlx5_1 mlx5_core counters/port_rcv_data=1000
                device=(FILE=dev/infiniband/uverbs0 "COUNTER=$VERBS/mlx5_1/ports/1/counters/port_rcv_data" UNIT=4)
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

# on_fabric NODES PROGRAM ARGUMENT...
on_fabric() {
    no_shims
    shim device CALLS=MPI_Irecv,MPI_Recv COMM=harness MIN_BYTES=4096 "${device[@]}"
    on_nodes "$@" -m 8:8 -i 10 --start=barrier
}

passes_fails_and_cannot_confirm() {
    fabric "$1" 2
    on_fabric 2 cb_latency "--expect=$1,rdma,inter-node"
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

@test "Intel's and Broadcom's RoCE are measured by counters of their own" {
    for card in irdma0,ice,ip4InOctets bnxt_re0,bnxt_en,rx_bytes; do
        IFS=, read -r name driver counter <<<"$card"
        rm -rf root?
        for node in 0 1; do
            verbs_port root$node "$name" "$driver" link_layer=Ethernet "hw_counters/$counter=1000"
        done
        device=(FILE=dev/infiniband/uverbs0 "COUNTER=$VERBS/$name/ports/1/hw_counters/$counter")
        on_fabric 2 cb_latency --expect=roce,ib,rdma
        succeeded
        equal "$(header path) $(header ports)" "ib(measured) $name:1(RoCE,100Gb/s)"
    done
}

@test "a counter that is refreshed once a second is waited for" {
    needs_quiet
    local port=$VERBS/bnxt_re0/ports/1 node refresher
    for node in 0 1; do
        verbs_port root$node bnxt_re0 bnxt_en link_layer=Ethernet hw_counters/rx_bytes=1000 true_bytes=1000
    done
    while sleep 0.95; do
        for node in 0 1; do
            cp root$node/"$port"/true_bytes next && mv next root$node/"$port"/hw_counters/rx_bytes
        done
    done 3>&- &
    refresher=$!
    device=(FILE=dev/infiniband/uverbs0 "COUNTER=$port/true_bytes")
    on_fabric 2 cb_latency --expect=roce
    kill $refresher
    succeeded
}

@test "EFA's counters count by their growth, whichever total is larger" {
    fabric efa 2
    put root0/"$VERBS"/rdmap0s6/ports/1/hw_counters rx_bytes=999999999999 rdma_read_bytes=0
    put root1/"$VERBS"/rdmap0s6/ports/1/hw_counters rx_bytes=999999999999 rdma_read_bytes=0
    device[1]=COUNTER=$VERBS/rdmap0s6/ports/1/hw_counters/rdma_read_bytes
    on_fabric 2 cb_latency --expect=efa
    succeeded
}

@test "Slingshot's state and rate are read, on both generations of card" {
    fabric cxi 2
    put root0/sys/class/cxi/cxi0/device port/link=up port/speed=BS_200G
    put root1/sys/class/cxi/cxi0/device 'port/link=NOT IMPLEMENTED!!' properties/link=1 properties/speed=400000
    on_fabric 2 cb_latency --expect=cxi,rate:200
    succeeded
    equal "$(header ports)" "cxi0(cxi,200Gb/s)+cxi0(cxi,400Gb/s)"
    put root0/sys/class/cxi/cxi0/device port/link=down
    on_fabric 2 cb_latency --expect=cxi
    failed 3 'on host0.*no port of its cxi device is active'
}
