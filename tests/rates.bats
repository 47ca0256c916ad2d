#!/usr/bin/env bats
# The rate that a port can really carry, on sysfs fixtures.

load helpers/all
load helpers/fabric

NET=sys/class/net

# probe [OPTION...]: two nodes that are both like root0.
probe() {
    rm -rf root1
    cp -a root0 root1
    on_nodes 2 cb_latency -m 8:8 -i 10 --start=barrier "$@"
}

# rates: each port's name, the rate of its link, and the whole Gb/s that it can use.
rates() {
    records run '.[0].transport.routes[0].ports | map(.name, .gbit_per_s, (.usable_gbit_per_s | if . then floor else . end)) | words'
}

# interface NAME SPEED DRIVER | interface NAME SPEED TYPE LOWER...
interface() {
    local lower
    put root0/$NET/"$1" operstate=up speed="$2"
    if (($# == 3)); then put root0/$NET/"$1" device/uevent=DRIVER="$3"; else put root0/$NET/"$1" uevent=DEVTYPE="$3"; fi
    for lower in "${@:4}"; do ln -s "../$lower" "root0/$NET/$1/lower_$lower"; done
}

@test "EFA's 100 Gb/s counts only from a driver that asks the device" {
    verbs_port root0 rdmap0s6 efa hw_counters/rx_bytes=1000
    carried_by rdmap0s6 UNIT=1 "COUNTER=$VERBS/rdmap0s6/ports/1/hw_counters/rx_bytes"
    probe --expect=efa,rate:100
    failed 3 'cannot confirm rate:100'
    for case in 2.12.1g:null 1.16.0g:null 2.13.0g:100 3.0.0g:100; do
        put root0/sys/module/efa version=${case%:*}
        probe
        equal "$(rates)" "rdmap0s6:1 ${case#*:} ${case#*:}"
    done
    rm -r root0/sys/module
    put root0/"$VERBS"/rdmap0s6/ports/1 "rate=400 Gb/sec (8X HDR)"
    probe
    equal "$(rates)" "rdmap0s6:1 400 400"
}

@test "a bonded pair has the rate of its bond as far as PCIe carries it, and no usable rate if the bond is hidden" {
    verbs_port root0 mlx5_bond_0 mlx5_core link_layer=Ethernet counters/port_rcv_data=1000
    pcie root0 mlx5_bond_0 0000:43:00.0 16 8.0
    carried_by mlx5_bond_0
    probe
    equal "$(rates)" "mlx5_bond_0:1 100 null"

    interface eth0 100000 mlx5_core
    interface eth1 100000 mlx5_core
    interface bond0 200000 bond eth0 eth1
    mkdir -p root0/"$VERBS"/mlx5_bond_0/device/net/{eth0,pf0vf0}
    ln -s ../bond0 root0/"$VERBS"/mlx5_bond_0/device/net/eth0/master
    ln -s ../ovs-system root0/"$VERBS"/mlx5_bond_0/device/net/pf0vf0/master
    probe
    equal "$(header ports) $(rates)" "mlx5_bond_0:1(RoCE,200Gb/s) mlx5_bond_0:1 200 126"

    on_nodes 2 cb_check --capture=saved
    succeeded
    rm -r root0/sys
    mv saved/host0/sys root0
    probe
    equal "$(rates)" "mlx5_bond_0:1 200 126"
}

@test "each generation of PCIe limits a port by its own line code" {
    mlx5 1 5
    put root0/"$VERBS" mlx5_{0..4}"/ports/1/rate=800 Gb/sec (4X XDR)"
    pcie root0 mlx5_0 0000:01:00.0 8 5.0
    pcie root0 mlx5_1 0000:02:00.0 16 16.0
    pcie root0 mlx5_2 0000:03:00.0 8 64.0
    pcie root0 mlx5_3 0000:04:00.0 16 64.0
    pcie root0 mlx5_4 0000:05:00.2 255 Unknown
    carried_by mlx5_0
    probe
    equal "$(rates)" "mlx5_0:1 800 32 mlx5_1:1 800 252 mlx5_2:1 800 484 mlx5_3:1 800 800 mlx5_4:1 800 800"
}

@test "only a card has a rate, or a bond or VLAN on cards" {
    put root0/$NET/veth0 operstate=up speed=10000
    interface eth0 25000 mlx5_core
    interface eth1 25000 mlx5_core
    interface virtual 10000 virtio_net
    interface bond0 50000 bond eth0 eth1
    interface bond1 10000 bond virtual
    interface bond0.5 50000 vlan bond0
    interface br0 10000 bridge veth0
    carried_by none
    cp -a root0 root1
    on_nodes 2 cb_check "${ANY_SPEED[@]}"
    equal "$(records node '.[0].ports | map(.name, .gbit_per_s) | words')" \
        "bond0 50 bond0.5 50 bond1 null br0 null eth0 25 eth1 25 veth0 null virtual null"
}

@test "an older PCIe slot gets a warning only if it holds back the ports in use" {
    mlx5 1 2
    pcie root0 mlx5_0 0000:43:00.0 16 8.0
    pcie root0 mlx5_1 0000:43:00.1 16 8.0
    put root0/"$VERBS" mlx5_{0,1}"/device/max_link_speed=16.0 GT/s PCIe"
    carried_by mlx5_0
    probe
    succeeded
    lacks out PCIe

    carried_by 'mlx5_#' RANKS=2 RAILS=2
    on_nodes 4 cb_mbw_mr -m 8:8 -i 10 --start=barrier
    contains out 'PCIe link of mlx5_0:1.trained to \(x16, 8GT/s\)'
    pcie root0 mlx5_1 0000:83:00.0 16 8.0
    pcie root1 mlx5_1 0000:83:00.0 16 8.0
    on_nodes 4 cb_mbw_mr -m 8:8 -i 10 --start=barrier
    equal "$(header rails)" 2/2
    lacks out PCIe

    put root0/"$VERBS"/mlx5_0/ports/1 "rate=200 Gb/sec (4X HDR)"
    carried_by mlx5_0
    probe
    contains out 'PCIe link of mlx5_0:1.trained to \(x16, 8GT/s\)'
}

@test "cb_check holds two rails to the PCIe link that they share" {
    mlx5 1 2
    pcie root0 mlx5_0 0000:43:00.0 16 8.0
    pcie root0 mlx5_1 0000:43:00.1 16 8.0
    cp -a root0 root1
    carried_by 'mlx5_#' RANKS=2 RAILS=2
    on_nodes 4 cb_check "${ANY_SPEED[@]}"
    holds "$(records pair)" '.link_gbit_per_s == 100'
    contains out "the link's rate +15754 MB/s"
    for root in root0 root1; do pcie $root mlx5_0 0000:83:00.0 8 8.0; done
    on_nodes 4 cb_check "${ANY_SPEED[@]}"
    holds "$(records pair)" '.link_gbit_per_s | floor == 63'
    contains out "the link's rate +20377 MB/s"
}

@test "PCIe links that have all lost lanes do not lower the rate that cb_check asks for" {
    mlx5 1 1
    pcie root0 mlx5_0 0000:43:00.0 16 8.0
    put root0/"$VERBS"/mlx5_0/device current_link_width=1
    cp -a root0 root1
    carried_by mlx5_0
    on_nodes 2 cb_check "${ANY_SPEED[@]}"
    holds "$(records pair)" '.link_gbit_per_s == 100'
    contains out "the link's rate +12500 MB/s"
}
