# Running programs in SimGrid's simulator. Load it after all.bash.

# sim_platform NODES CORES [NODE=BANDWIDTH[,LATENCY]]...: for the launches that follow. See tests/sim/platform.
sim_platform() {
    sim_cluster "$1" "$2"
    "$SOURCE_DIR/tests/sim/platform" "$@" >platform.xml
}

# sim_cluster NODES CORES: the same, on the platform of the published results.
sim_cluster() {
    cp "$SOURCE_DIR/tests/sim/cluster.xml" platform.xml
    seq -f "n%g:$2" 0 $(($1 - 1)) >hosts
    sim_ranks=$(($1 * $2))
}

# sim_backbone NODES CORES BANDWIDTH: the same, but all traffic between nodes also shares one link.
sim_backbone() {
    sim_cluster "$1" "$2"
    sed -i "s|<cluster |&bb_bw=\"$3\" bb_lat=\"0.1us\" |" platform.xml
}

# sim_tree LEAVES NODES_A_LEAF [NAME=BANDWIDTH]...: the same, with a rank on each node. See tests/sim/tree.
sim_tree() {
    sim_cluster $(($1 * $2)) 1
    "$SOURCE_DIR/tests/sim/tree" "$@" >platform.xml
}

# sim_layout NODE...: the same, with a rank on each node listed, in that order. "0 1 0" is two nodes, and uneven.
sim_layout() {
    sim_cluster 1 $#
    printf 'n%s\n' "$@" >hosts
}

# simulate PROGRAM ARGUMENT...: with a rank on every core. SIM_OPTIONS holds more options for smpirun; see also
# tests/sim/world.c.
simulate() {
    local options variant
    needs_simulator
    read -ra options <<<"${SIM_OPTIONS:-}"
    variant=$("$SOURCE_DIR/tests/build-variant" "$BUILD_DIR" sim "$1" 3>&-) || return
    capture smpirun -np "$sim_ranks" -platform platform.xml -hostfile hosts --log=root.threshold:error \
        --cfg=smpi/simulate-computation:no "${options[@]}" "$variant/$1" "${@:2}"
}
