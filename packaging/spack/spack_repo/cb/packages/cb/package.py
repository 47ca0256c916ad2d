# SPDX-License-Identifier: BSD-3-Clause
# flake8: noqa: F403,F405

from pathlib import Path

from spack_repo.builtin.build_systems.autotools import AutotoolsPackage

from spack.package import *


class Cb(AutotoolsPackage):
    """Comparable MPI benchmarks: the options and tables of the OSU Micro-Benchmarks and the Intel MPI
    Benchmarks, with synchronised starts, fresh data and proof of the fabric used."""

    # The clone that holds this file. In a copy of the recipe, put your own repository's URL here.
    git = (Path(__file__).resolve().parent / "../../../../../..").resolve().as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("aliases", default=False, description="Also install under the names osu_* and IMB-*")
    variant("analysis", default=True, description="Python and its libraries for cb_sweep and cb_report")
    variant("fabric-hooks", default=True, description="Ask libfabric and UCX for their names")
    variant("ofi", default=False, description="--layer=ofi: measure on libfabric directly")
    variant("ucx", default=False, description="--layer=ucx: measure on UCX directly")

    depends_on("c", type="build")
    depends_on("autoconf@2.69:", type="build")
    depends_on("automake", type="build")
    # cb does not use it, but Spack's autoreconf phase insists.
    depends_on("libtool", type="build")
    depends_on("m4", type="build")
    depends_on("mpi@3:")
    depends_on("pkgconfig", type="build")
    depends_on("libfabric@1.5:", when="+ofi")
    depends_on("ucx@1.10:", when="+ucx")

    with when("+analysis"):
        depends_on("python@3.11:", type=("build", "run"))
        depends_on("py-matplotlib", type="run")
        depends_on("py-numpy", type="run")
        depends_on("py-scipy", type="run")

    sanity_check_is_file = ["bin/cb_bcast", "bin/cb_check", "bin/cb_report"]

    def configure_args(self):
        return [f"CC={self.spec['mpi'].mpicc}", *self.enable_or_disable("fabric-hooks"),
                *self.with_or_without("ofi"), *self.with_or_without("ucx")]

    @property
    def install_targets(self):
        return ["install-aliases" if self.spec.satisfies("+aliases") else "install"]

    def setup_run_environment(self, env):
        if self.spec.satisfies("+aliases"):
            env.set("OSU_MPI_DIR", join_path(self.prefix.libexec, "osu-micro-benchmarks", "mpi"))
        if self.spec.satisfies("+analysis"):
            env.set("CB_PYTHON", self.spec["python"].command.path)
