#!/usr/bin/env bats
# Building, and the C unit tests.

load helpers/all
load helpers/variant

export SHARE_CLUSTERS=1

@test "the C unit tests pass" {
    for source in "$SOURCE_DIR"/tests/unit/test_*.c; do
        LIMIT=300 capture "$BUILD_DIR/tests/unit/$(basename "$source" .c)"
        grep -v '^ok' out || true
        exited 0
        contains out '^ok'
    done
}

@test "CC chooses MPICH, which runs under --mpi=pmi2 and refuses the wrong --mpi=" {
    use_mpich
    on_cluster "srun --mpi=pmi2 -N2" cb_bcast -m 2 -c
    drop_in cb_bcast --sizes=1,2 --validation
    equal "$(header nodes)" 2
    contains out ' mpi=MPICH'
    on_cluster "srun --mpi=none -N2" cb_bcast
    refused '--mpi='
}

@test "without apt-get, the scripts list what is missing" {
    mkdir bin
    for program in dirname realpath id; do ln -s "$(command -v "$program")" bin; done
    capture env PATH="$PWD/bin" "$SOURCE_DIR/scripts/quickstart"
    exited 1
    contains err 'please install.* make .*libopenmpi-dev'
}
