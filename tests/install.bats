#!/usr/bin/env bats
# Installing from a clone and with DESTDIR, and what the tarball holds. scripts/check-release builds the tarball.
# shellcheck disable=SC2154

load helpers/all
load helpers/install

# Of the working tree, so that uncommitted work is tested, and so is a tree that came as a tarball.
make_repository() {
    needs_program git
    git init -q --bare origin.git
    local git=(git -C "$SOURCE_DIR" --git-dir="$PWD/origin.git" --work-tree=. -c user.name=test -c user.email=test@localhost)
    "${git[@]}" add --all
    "${git[@]}" commit -q --no-gpg-sign --no-verify -m test
}

works_as_installed() {
    LIMIT=600 capture "$SOURCE_DIR/tests/installed" "$1"
    exited 0
    ! grep '# skip' out >skipped || without "only in part: $(<skipped)"
}

@test "make install honours DESTDIR, its programs stand alone, and make uninstall leaves no file" {
    stage install
    exited 0
    equal "$(ls "a root")" opt
    for file in "${PROGRAMS[@]/#/bin/}" share/man/man1/{cb,cb_check,cb_report}.1 share/zsh/site-functions/_cb \
        share/bash-completion/completions/cb_bw \
        share/doc/cb/{README.md,docs/reference/install.md,examples/nightly.sbatch}; do
        [ -s "$prefix/$file" ] || fail "$file is missing"
    done
    contains "$prefix/share/man/man1/cb_bw.1" '"/opt/cb/share/doc/cb"'
    equal "$(grep -rlF "$PWD/a root" "$prefix")" ""
    works_as_installed "$prefix"
    cp "$prefix/bin/cb_bcast" copy
    stage uninstall
    exited 0
    equal "$(find "a root" ! -type d)" ""
    launch 2 ./copy -m 1
    drop_in cb_bcast --sizes=1
    readelf -d copy | grep NEEDED |
        grep -vE "\[(libc|libm|libmpi[a-z]*|ld-[^.]*${SANITIZED:+|lib[a-z]*san})\.so" >others || true
    lacks others .
}

@test "quickstart runs on one core" {
    # Without CC and CFLAGS it takes the build as it is.
    LIMIT=300 capture env -u CC -u CFLAGS BUILD_DIR="$BUILD_DIR" taskset -c "$(first_cores 1)" \
        "$SOURCE_DIR/scripts/quickstart" -m 4
    exited 0
    equal "$(sizes)" "1 2 4"
}

# A build takes long, so this one also stands for clang with MPICH, which scripts/check-release leaves to it.
@test "quickstart builds a clone out of tree, with clang and MPICH; its installation outlives both trees" {
    local flags='-O0 -pipe -Wall -Wextra -Werror'
    needs_program clang
    needs_program mpicc.mpich
    mkdir bin
    printf '#!/bin/sh\nexec mpicc.mpich "$@"\n' >bin/mpicc
    printf '#!/bin/sh\nLD_PRELOAD=%s exec mpirun.mpich "$@"\n' "$BUILD_DIR/tests/shims/yield.so" >bin/mpirun
    chmod +x bin/*
    PATH=$PWD/bin:$PATH
    make_repository
    git clone -q "file://$PWD/origin.git" source
    LIMIT=900 capture env BUILD_DIR="$PWD/elsewhere" CC=clang CFLAGS="$flags" source/scripts/quickstart -m 4
    exited 0
    equal "$(sizes)" "1 2 4"
    contains out ' mpi=MPICH'
    contains elsewhere/Makefile "^CFLAGS = $flags\$"
    equal "$(find source -name '*.o' -o -name 'cb_bcast')$(git -C source status --short)" ""
    capture make -C elsewhere install prefix="$PWD/prefix"
    exited 0
    rm -rf source elsewhere origin.git
    works_as_installed prefix
}

@test "the tarball holds every source file, and nothing that was built but the descriptions" {
    make_repository
    capture make -C "$BUILD_DIR" distdir distdir="$PWD/dist"
    exited 0
    equal "$(diff <(git -C origin.git ls-files | sort) <(find dist -type f -printf '%P\n' | sort) | grep '^[<>]' |
        grep -vE '^> (build-aux/.*|aclocal.m4|configure|Makefile.in|packaging/manual/.*\.tsv)$')" ""
    contains dist/packaging/manual/benchmarks.tsv '^program.cb_check'
    contains dist/packaging/manual/scripts.tsv '^program.cb_report'
}
