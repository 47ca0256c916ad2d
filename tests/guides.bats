#!/usr/bin/env bats
# The manual: its links, and the commands and code that it shows. guides/replay.py says how output is compared.
# REPLAY_FLAGS=--print shows each command's whole output, without the settings that shorten the runs.

load helpers/all

# replay WHERE [PREFIX...]: runs the commands of all pages that belong there, in a folder that looks like the source's.
# shellcheck disable=SC2154
replay() {
    ln -s "$SOURCE_DIR/tests" tests
    "${@:2}" "$PYTHON" tests/guides/replay.py ${REPLAY_FLAGS:+"$REPLAY_FLAGS"} "$1" \
        "$SOURCE_DIR/README.md" "$SOURCE_DIR"/docs/*.md </dev/null >replayed 2>&1 3>&- || status=$?
    if [ -n "${REPLAY_FLAGS:-}" ]; then cat replayed >&3; else cat replayed; fi
    equal "${status:-0}" 0
}

@test "every link in the manual leads to a page and a heading" {
    "$PYTHON" "$SOURCE_DIR/tests/guides/links.py" "$SOURCE_DIR"
}

@test "the guides' commands on the test cluster print what the guides show" {
    needs_cluster
    needs_analysis
    needs_layers
    needs_two_cores
    mkdir bin checks
    # What the scripted week of check-rolling.bats left, without the records of single tests.
    cp "$SOURCE_DIR/tests/guides/week.jsonl" checks
    ln -s "$SOURCE_DIR/examples/check-repaired-node.sh" bin
    ln -s "$BUILD_DIR/cb_latency" bin/osu_latency
    ln -s "$BUILD_DIR/cb_bcast" bin/osu_bcast
    PATH=$PWD/bin:$PATH CLUSTER_NODES=5 DATA_RATES="400mbit 400mbit 400mbit 400mbit 200mbit" \
        replay cluster "$CLUSTER/run" slurm "$CLUSTER/data-network"
}

@test "the guides' commands in the simulator print what the guides show" {
    needs_simulator
    needs_analysis
    replay simulator env "BUILD_DIR=$BUILD_DIR"
}

@test "the collective in the developer's guide builds, and its data is right" {
    # shellcheck disable=SC2016
    sed -n '/^```c$/,/^```$/ { /^```/!p }' "$SOURCE_DIR/docs/developing.md" >reduce_bcast.c
    # shellcheck disable=SC2016
    make -s -C "$BUILD_DIR" "HERE=$PWD" example --eval='example: ; $(COMPILE) $(LDFLAGS) -DPROGRAM=cb_program_reduce_bcast \
        -o $(HERE)/cb_reduce_bcast $(srcdir)/common/main.c $(HERE)/reduce_bcast.c $(LDADD) $(LIBS)'
    launch 3 ./cb_reduce_bcast -c -m 4:16 -i 10
    exited 0
    equal "$(grep -c ' Pass$' out)" 3
}
