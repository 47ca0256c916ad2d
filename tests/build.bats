#!/usr/bin/env bats
# Building, installing, and the C unit tests.

load helpers/all
load helpers/variant

# A copy, since the source tree may be configured in place.
copy_sources() {
    mkdir source
    tar -C "$SOURCE_DIR" -c --exclude=.git --exclude='./build*' --exclude='./cb_*' --exclude='*.[oa]' \
        --exclude=.deps --exclude=.dirstamp --exclude=config.status --exclude=Makefile . | tar -C source -x
}

@test "the C unit tests pass" {
    for source in "$SOURCE_DIR"/tests/unit/test_*.c; do
        capture "$BUILD_DIR/tests/unit/$(basename "$source" .c)"
        grep -v '^ok' out || true
        exited 0
        contains out '^ok'
    done
}

@test "make install puts programs that stand alone in bin" {
    capture make -C "$BUILD_DIR" install DESTDIR="$PWD/root" prefix=/opt/cb
    exited 0
    for program in "${PROGRAMS[@]}"; do
        [ -x "root/opt/cb/bin/$program" ]
    done
    cp root/opt/cb/bin/cb_bcast copy
    capture make -C "$BUILD_DIR" uninstall DESTDIR="$PWD/root" prefix=/opt/cb
    exited 0
    equal "$(find root -type f)" ""
    launch 2 ./copy -m 1
    drop_in cb_bcast --sizes=1
    readelf -d copy | grep NEEDED | grep -vE '\[(libc|libm|libmpi[a-z]*|ld-[^.]*)\.so' >others || true
    lacks others .
}

@test "quickstart builds out of tree from nothing, honours CFLAGS, and runs on one core" {
    copy_sources
    rm source/configure
    LIMIT=300 capture env -u CC BUILD_DIR="$PWD/elsewhere" CFLAGS="-O0 -pipe" sh -c \
        "source/scripts/quickstart -v && taskset -c $(first_cores 1) source/scripts/quickstart -m 4"
    exited 0
    equal "$(sizes)" "1 2 4"
    contains elsewhere/Makefile '^CFLAGS = -O0 -pipe$'
    equal "$(find source -name '*.o' -o -name 'cb_bcast')" ""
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
