# Other MPI libraries than the build's own.

# Puts a build with MPICH first on PATH, and its folder in $variant. Call it before any shim.
use_mpich() {
    needs_program mpicc.mpich
    variant=$("$SOURCE_DIR/tests/build-variant" "$BUILD_DIR" mpich 3>&-) || return
    PATH=$variant:$PATH
    no_shims
}

# Puts conda-forge's Open MPI 5 first on PATH, and its folder in $prefix. It is a CUDA build, and it runs programs that
# were built with Open MPI 4.
use_open_mpi_5() {
    [[ $(mpirun --version) == *"Open MPI"* ]] || without "needs a build with Open MPI" || return
    prefix=$(conda_prefix openmpi=5.0 2>absent) || without "$(<absent)" || return
    export PATH=$prefix/bin:$PATH LD_LIBRARY_PATH=$prefix/lib
}
