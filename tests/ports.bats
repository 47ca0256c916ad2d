#!/usr/bin/env bats
# Which ports carry the data, and what is amiss with them.

load helpers/all
load helpers/fabric

SHORT=(-m 8:8 -i 10 --start=barrier)

# InfiniBand is down on host1, and a port for storage is up on both.
storage_port() {
    mlx5 2 2
    put root0/"$VERBS"/mlx5_1/ports/1 link_layer=Ethernet "rate=25 Gb/sec (1X EDR)"
    put root1/"$VERBS"/mlx5_1/ports/1 link_layer=Ethernet "rate=25 Gb/sec (1X EDR)"
    put root1/"$VERBS"/mlx5_0/ports/1 "state=1: DOWN" "rate=10 Gb/sec (4X SDR)"
    carried_by mlx5_1
}

@test "a slow port that carries the job is named, with a warning, and meets only what is true of it" {
    storage_port
    on_nodes 2 cb_latency "${SHORT[@]}" --expect=ib,roce,device:mlx5_1,device:mlx5_1:1,rails:1,rate:25
    drop_in cb_latency --sizes=8
    equal "$(header path) $(header ports) $(header ports_down)" "ib(measured) mlx5_1:1(RoCE,25Gb/s) mlx5_0:1"
    contains out '^# cb: warning=on \(host0\), mlx5_0:1.* is idle, and the data went through mlx5_1:1.*Seen in \(2\) of \(2\)'
    equal "$(records run '.[0].transport.routes | map(.host, (.ports[] | .state, .share_pct)) | words')" \
        "host0 ACTIVE 0 ACTIVE 100 host1 DOWN null ACTIVE 100"
    for word in device:mlx5_0 rate:26 rails:2 infiniband; do
        on_nodes 2 cb_latency "${SHORT[@]}" --expect=$word
        failed 2 "expected $word on .* through mlx5_1:1 \(RoCE, 25 Gb/s\)"
    done
    contains err 'on host1, .*no port of its InfiniBand device is active'
}

@test "cb_check names that port too, and counts the rate and errors of no other" {
    storage_port
    on_nodes 2 cb_check "${ANY_SPEED[@]}"
    exited 0
    contains out '^  ports +mlx5_1:1 \(RoCE, 25 Gb/s\)'
    contains out '^warning: on host1: mlx5_0:1 .* is DOWN, and the data went through mlx5_1:1'
    holds "$(records pair)" '.link_gbit_per_s == 25'
    rm root?/"$VERBS"/mlx5_1/ports/1/counters/symbol_error
    on_nodes 2 cb_check --expect=infiniband "${ANY_SPEED[@]}"
    failed 2 'expected infiniband, but .* through mlx5_1:1'
    holds "$(records pair)" '.a_errors == null'
}

@test "rails are counted over all ranks of a node, for pairs and for collectives" {
    mlx5 2 4
    for program in cb_mbw_mr cb_allreduce; do
        carried_by 'mlx5_#' RANKS=4 RAILS=4
        on_nodes 8 $program "${SHORT[@]}" --expect=rails:4
        succeeded
        equal "$(header rails) $(header ports)" "4/4 mlx5_0:1,mlx5_1:1,mlx5_2:1,mlx5_3:1(InfiniBand,100Gb/s)"
        holds "$(records run '.[0].transport.routes[0].ports')" '.share_pct == 25'
    done
    carried_by mlx5_2 RANKS=4
    on_nodes 8 cb_allreduce "${SHORT[@]}"
    drop_in cb_allreduce --sizes=8
    equal "$(header rails)" 1/4
    contains out 'warning=.*only \(1\) of \(4\) equal, active ports'
    on_nodes 8 cb_allreduce "${SHORT[@]}" --expect=rails:2
    failed 2 'a fair share on 1 of 4 active ports'
}

@test "an open file opens one device, and traffic on another proves nothing" {
    mlx5 2 2
    put root0/sys/class/infiniband_verbs uverbs0/ibdev=mlx5_0
    put root1/sys/class/infiniband_verbs uverbs0/ibdev=mlx5_0
    carried_by mlx5_1
    on_nodes 2 cb_latency "${SHORT[@]}" --expect=ib
    failed 3 'cannot confirm ib'
}

@test "a port that is down and has no counters does not keep shared memory from being confirmed" {
    verbs_port root0 mlx5_0 mlx5_core "state=1: DOWN"
    carried_by mlx5_0 RANKS=2
    on_nodes 2 cb_latency "${SHORT[@]}" --expect=shm
    succeeded
    put root0/"$VERBS"/mlx5_0/ports/1 "state=4: ACTIVE"
    on_nodes 2 cb_latency "${SHORT[@]}" --expect=shm
    failed 3 'cannot confirm shm'
}

# card ROOT [NAME=TEXT...]: a healthy one, but for those files.
card() {
    put "$1/$VERBS/mlx5_0" fw_ver=20.39.1002 device/{current,max}_link_width=16 device/{current,max}"_link_speed=16.0 GT/s PCIe" \
        device/numa_node=0 device/local_cpulist=0-1023 device/net/ib0/mtu=4092 "${@:2}"
}

@test "a card that trained low, or is far from its rank, gets a warning, and a healthy one none" {
    mlx5 2 1
    card root0
    card root1
    carried_by mlx5_0
    on_nodes 2 cb_latency "${SHORT[@]}"
    lacks out 'PCIe|NUMA'
    card root0 device/numa_node=1 device/local_cpulist=2000-2007,2016-2023
    card root1 device/current_link_width=8
    on_nodes 2 cb_latency "${SHORT[@]}"
    drop_in cb_latency --sizes=8
    contains out 'warning=on \(host1\), the PCIe link of mlx5_0:1.trained to \(x8, 16GT/s\), below the card.s \(x16, 16GT/s\)'
    contains out 'warning=on \(host0\), rank \(0\) is bound to another NUMA node than its port'
    holds "$(records run '.[0].transport.routes[1].ports')" '.pcie_lanes == 8 and .firmware == "20.39.1002" and .mtu == 4092'
}

@test "cb_check names the node with another firmware, MTU or PCIe link, and so does its capture" {
    mlx5 3 1
    card root0 fw_ver=20.31.1014
    card root1 device/net/ib0/mtu=2044
    card root2 "device/current_link_speed=8.0 GT/s PCIe" node_guid=0c42:a103:0001:0203
    carried_by mlx5_0
    on_nodes 3 cb_check "${ANY_SPEED[@]}"
    sed -n '/^Nodes/,/^$/p' out >real
    equal "$(grep 'differs on' real | grep -v CPUs)" "    differs on host0: 20.31.1014
    differs on host1: 2044
    differs on host2: x16 at 8 GT/s"

    on_nodes 3 cb_check --capture=saved/here
    succeeded
    equal "$(grep -rl 0c42 saved || true)" ""
    on_nodes 3 cb_check --capture=saved/here
    failed 1 "--capture: cannot make 'saved/here/host0': File exists"
    for node in 0 1 2; do
        rm -r root$node/sys
        mv saved/here/host$node/sys root$node
    done
    on_nodes 3 cb_check "${ANY_SPEED[@]}"
    equal "$(sed -n '/^Nodes/,/^$/p' out)" "$(<real)"
    holds "$(records pair)" '.path == "ib" and .link_gbit_per_s == 100 and .a_errors == 0'
}

@test "an error counter at its maximum is named with its cure, if its port is in use" {
    mlx5 2 2
    put root0/"$VERBS" mlx5_1/ports/1/counters/symbol_error=65535
    put root1/"$VERBS"/mlx5_0/ports/1/counters symbol_error=255 link_downed=254 local_link_integrity_errors=14
    carried_by mlx5_0
    on_nodes 2 cb_latency "${SHORT[@]}"
    succeeded
    lacks out saturated
    put root1/"$VERBS"/mlx5_0/ports/1/counters {symbol_error,port_rcv_errors,port_xmit_discards}=65535 \
        {link_downed,link_error_recovery}=255 local_link_integrity_errors=15
    on_nodes 2 cb_latency "${SHORT[@]}"
    drop_in cb_latency --sizes=8
    local all=symbol_error,port_rcv_errors,link_downed,link_error_recovery,local_link_integrity_errors,port_xmit_discards
    contains out "on \(host1\), saturated error counters of \(mlx5_0:1\) .*: $all\. .* perfquery -C 'mlx5_0' -P '1' -R, as root\. Seen"
    equal "$(records run '.[0].transport.routes[1].ports[0].saturated | join(",")')" $all
    put root1/"$VERBS"/mlx5_0/ports/1 link_layer=Ethernet
    on_nodes 2 cb_latency "${SHORT[@]}"
    contains out 'saturated .* restart the node'
}

@test "cb_check does not pass a node whose error counter is saturated, and does not call it bad" {
    mlx5 2 1
    put root1/"$VERBS"/mlx5_0/ports/1 counters/link_downed=255
    carried_by mlx5_0
    on_nodes 2 cb_check "${ANY_SPEED[@]}" --bad-nodes=bad
    failed 3 "node host1: saturated error counters of \(mlx5_0:1\) .*: link_downed\. .*perfquery -C 'mlx5_0' -P '1' -R"
    equal "$(records finding 'map(.fault, .host, .result) | words') [$(<bad)]" "saturated host1 unconfirmed []"
    put root1/"$VERBS"/mlx5_0/ports/1 counters/link_downed=0
    on_nodes 2 cb_check "${ANY_SPEED[@]}"
    exited 0
}

@test "a device is software only on evidence, and a missing driver link is none" {
    mlx5 1 2
    verbs_port root0 hfi1_0 hfi1
    verbs_port root0 renamed0 none
    verbs_port root0 renamed1 none
    verbs_port root0 rxe0 none
    rm -r root0/"$VERBS"/*/device
    put root0/"$VERBS" renamed0/parent=eth0 "renamed1/node_desc=Software iWARP stack"
    cp -a root0 root1
    carried_by mlx5_0
    on_nodes 2 cb_latency "${SHORT[@]}" --expect=infiniband
    succeeded
    equal "$(records run '.[0].transport.routes[0].ports | map(.kind, .gbit_per_s) | words')" \
        "opa 100 ib 100 ib 100 soft-rdma null soft-rdma null soft-rdma null"
}

@test "UCX_TLS is read in whole words, and is no cause where the fabric works" {
    mlx5 2 1
    carried_by mlx5_0
    OMPI_MCA_btl_tcp_if_include=lo on_nodes 2 env OMPI_MCA_btl=self,tcp UCX_TLS=tcp,sm,self,cuda_copy cb_latency "${SHORT[@]}" --expect=ib
    failed 2 'UCX_TLS=tcp,sm,self,cuda_copy has no RDMA transport'
    on_nodes 2 env UCX_TLS=tcp cb_latency "${SHORT[@]}" --expect=efa
    exited 2
    lacks err 'UCX_TLS|locked memory'
}

@test "malformed expectations of ports are refused" {
    for word in rails rails:0 rails:two rate: rate:-1 device: roce:2; do
        refuses expect cb_latency --expect=$word
    done
}
