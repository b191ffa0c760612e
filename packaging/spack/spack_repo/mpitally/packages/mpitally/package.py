# flake8: noqa: F403, F405
# mypy: ignore-errors
import os

from spack_repo.builtin.build_systems.autotools import AutotoolsPackage

from spack.package import *


class Mpitally(AutotoolsPackage):
    """Finds out where an MPI job's time went, and which code caused it."""

    # The tarball of `make dist`, in the directory that Spack is run from.
    url = f"file://{os.getcwd()}/mpitally-0.1.0.tar.gz"
    manual_download = True

    license("BSD-3-Clause")

    version("0.1.0")

    variant("otf2", default=True, description="Export to OTF2")
    variant("perfetto", default=True, description="Export to Perfetto")
    variant("fortran", default=True, description="The Fortran module for regions")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("pkgconfig", type="build")

    # Its header gives the adapter, which serves every MPI of the same binary interface.
    depends_on("mpi", type="build")
    depends_on("libpfm4")
    depends_on("hdf5@1.10.3: ~mpi")
    depends_on("isa-l")
    depends_on("libdeflate@1.15:")
    depends_on("xxhash")
    depends_on("elfutils")
    depends_on("jansson")
    depends_on("libevent@2.1:")
    depends_on("otf2@3:", when="+otf2")
    depends_on("protobuf-c", when="+perfetto")
    depends_on("python@3.9:", type=("build", "run"))
    extends("python")

    requires("platform=linux")

    def configure_args(self) -> list[str]:
        mpi = self.spec["mpi"]
        return [
            f"--with-adapters={mpi.mpicc}",
            f"MPIFC={mpi.mpifc if self.spec.satisfies('+fortran') else 'false'}",
            f"PYTHON={self.spec['python'].command.path}",
            "--disable-static-hdf5",
            *self.with_or_without("otf2"),
            *self.with_or_without("perfetto"),
        ]
