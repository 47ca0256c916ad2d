# Other MPI libraries than the build's own.

# Puts a build with MPICH first on PATH, and its folder in $variant. Call it before any shim.
use_mpich() {
    needs_program mpicc.mpich
    variant=$("$SOURCE_DIR/tests/build-variant" "$BUILD_DIR" mpich 3>&-) || return
    PATH=$variant:$PATH
    no_shims
}

# use_conda PACKAGE=VERSION: puts that package of conda-forge's first on the paths, and its folder in $prefix.
use_conda() {
    prefix=$(conda_prefix "$1" 2>absent) || without "$(<absent)" || return
    export PATH=$prefix/bin:$PATH LD_LIBRARY_PATH=$prefix/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# use_open_mpi VERSION: conda-forge's, which are CUDA builds. Both 4.1 and 5.0 run programs that were built with 4.
use_open_mpi() {
    [[ $(mpirun --version) == *"Open MPI"* ]] || without "needs a build with Open MPI" || return
    use_conda "openmpi=$1"
}

use_open_mpi_5() {
    use_open_mpi 5.0
}
