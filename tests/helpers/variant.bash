# Builds of cb with other compilers.

# use_variant NAME [TARGET...]: puts that build first on PATH, and its folder in $variant.
use_variant() {
    variant=$("$SOURCE_DIR/tests/build-variant" "$BUILD_DIR" "$@" 3>&-) || return
    PATH=$variant:$PATH
}

use_mpich() {
    # Its ranks never hand over a core that they share.
    use_all_cores
    command -v mpicc.mpich >/dev/null || skip "needs MPICH"
    use_variant mpich "$@"
}
