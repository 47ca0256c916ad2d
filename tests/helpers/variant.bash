# Builds of cb with other compilers, made once and kept below the build tree.

# build_variant NAME CONFIGURE_ARGUMENT...: builds the programs in $BUILD_DIR/variants/NAME, and puts them on PATH.
build_variant() {
    local variant=$BUILD_DIR/variants/$1 copy=$BUILD_DIR/variants/source
    # From a copy, since Automake cannot build elsewhere while the source tree is configured.
    mkdir -p "$variant" "$copy"
    (cd "$SOURCE_DIR" && find Makefile.am Makefile.in configure configure.ac aclocal.m4 build-aux README.md LICENSE \
        common pt2pt collective suite scripts tests -type f ! -name '*.o' ! -name '*.so' ! -path '*/.deps/*' 2>/dev/null |
        xargs cp -pu --parents -t "$copy")
    (
        cd "$variant" || exit
        [ -f Makefile ] || "$copy/configure" --quiet "CFLAGS=${CFLAGS:--O2}" "${@:2}"
        make -s -j "$(nproc)"
    ) >"$variant/log" 2>&1 3>&- || fail "the $1 build failed: $(tail -n 20 "$variant/log")" || return
    PATH=$variant:$PATH
}

use_mpich() {
    command -v mpicc.mpich >/dev/null || skip "needs MPICH"
    build_variant mpich CC=mpicc.mpich
}
