# Running programs in SimGrid's simulator. Load it after all.bash.

# sim_build PROGRAM: builds it with smpicc in $BUILD_DIR/sim, unless it is up to date.
sim_build() {
    local dir=$BUILD_DIR/sim
    command -v smpicc >/dev/null || skip "needs smpicc (Debian: libsimgrid-dev)"
    [ ! -f "$SOURCE_DIR/config.status" ] || skip "needs a build folder apart from the sources"
    mkdir -p "$dir"
    (
        cd "$dir" || exit
        unset CC CFLAGS MAKEFLAGS
        # Configure runs what it compiles, which a program for the simulator does not allow.
        [ -f Makefile ] || SMPI_PRETEND_CC=1 "$SOURCE_DIR/configure" CC=smpicc CFLAGS=-O1 || exit
        make -j "$(nproc)" "$1"
    ) >"$dir/build.log" 2>&1 3>&- || fail "the build for the simulator failed: $(tail -n 20 "$dir/build.log")"
}

# sim_platform NODES CORES [NODE=BANDWIDTH[,LATENCY]]...: for the launches that follow. See tests/sim/platform.
sim_platform() {
    "$SOURCE_DIR/tests/sim/platform" "$@" >platform.xml
    seq -f "n%g:$2" 0 $(($1 - 1)) >hosts
    sim_ranks=$(($1 * $2))
}

# simulate PROGRAM ARGUMENT...: with a rank on every core. SIM_OPTIONS holds more options for smpirun.
simulate() {
    local options
    read -ra options <<<"${SIM_OPTIONS:-}"
    sim_build "$1"
    capture smpirun -np "$sim_ranks" -platform platform.xml -hostfile hosts --log=root.threshold:error \
        --cfg=smpi/simulate-computation:no "${options[@]}" "$BUILD_DIR/sim/$1" "${@:2}"
}
