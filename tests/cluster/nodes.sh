# shellcheck shell=bash
# The hosts and their network. The head is the switch.

subnet=10.77.0

start_head() {
    local k
    must hostname head
    must mount -t sysfs sysfs /sys
    must mount -t tmpfs tmpfs /dev/shm
    must ip -batch - <<END
link set lo up
link add eth0 type bridge
link set eth0 addrgenmode none
addr add $subnet.254/24 dev eth0
link set eth0 up
END
    {
        echo "127.0.0.1 localhost"
        echo "$subnet.254 head"
        for ((k = 1; k <= CLUSTER_NODES; k++)); do echo "$subnet.$k node$k"; done
    } >"$CLUSTER_DIR/hosts"
    must mount --bind "$CLUSTER_DIR/hosts" /etc/hosts
}

# start_node NAME CLOCK_OFFSET
# With the host's /sys, UCX sees the wrong interfaces. With its shared memory or boot id, libraries find a
# short cut between "nodes". With one folder for temporary files, PMIx fails to launch.
start_node() {
    cat /proc/sys/kernel/random/uuid >"$CLUSTER_DIR/$1.boot_id"
    # shellcheck disable=SC2016
    unshare --net --uts --ipc --mount --time --monotonic "$2" --fork sh -ec '
        hostname "$1"
        mount -t sysfs sysfs /sys
        mount -t tmpfs tmpfs /dev/shm
        mount -t tmpfs tmpfs "$CLUSTER_DIR/tmp"
        mount --bind "$CLUSTER_DIR/$1.boot_id" /proc/sys/kernel/random/boot_id
        echo $$ >"$CLUSTER_DIR/$1.pid"
        exec sleep infinity' sh "$1" </dev/null >"$CLUSTER_DIR/$1.log" 2>&1 &
    await "$1" test -s "$CLUSTER_DIR/$1.pid"
}

# connect_node NUMBER RATE
connect_node() {
    must ip -batch - <<END
link add port$1 type veth peer name eth0 netns $(<"$CLUSTER_DIR/node$1.pid")
link set port$1 addrgenmode none
link set port$1 master eth0 up
END
    must on "node$1" ip -batch - <<END
link set lo up
link set eth0 addrgenmode none
addr add $subnet.$1/24 dev eth0
link set eth0 up
END
    if [ "$2" != - ]; then
        must tc qdisc add dev "port$1" root tbf rate "$2" burst 16kb latency 200ms
        must on "node$1" tc qdisc add dev eth0 root tbf rate "$2" burst 16kb latency 200ms
    fi
}

start_nodes() {
    local k clocks rates
    read -ra clocks <<<"${CLUSTER_CLOCKS:-}"
    read -ra rates <<<"${CLUSTER_RATES:-}"
    start_head
    for ((k = 1; k <= CLUSTER_NODES; k++)); do
        start_node "node$k" "${clocks[k - 1]:-0}"
        connect_node "$k" "${rates[k - 1]:--}"
    done
    # The kernel reports a carrier some time after the link is set up.
    for ((k = 1; k <= CLUSTER_NODES; k++)); do
        await "the link of node$k" on "node$k" grep -qx up /sys/class/net/eth0/operstate
    done
}
