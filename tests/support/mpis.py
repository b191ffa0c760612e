"""Every MPI that the installation under test should serve: Debian's two, and those of conda-forge
that scripts/conda-mpis has installed."""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

from support import build

CONDA = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "mpitally" / "mpis"
DEBIAN_MPICH_HEADERS = next(Path("/usr/include").glob("*/mpich"), None)
INTERFACES = ("MPIF_H", "USE_MPI", "USE_F08")


@dataclass
class Mpi:
    name: str
    launcher: str
    c: tuple  # a compiler, and flags that go after the source
    fortran: tuple = ()
    interfaces: tuple = INTERFACES  # of Fortran, that run without mpitally
    env: dict = field(default_factory=dict)
    python: str = None  # one whose mpi4py can use this MPI
    library: tuple = ()  # flags that link it; set if that mpi4py was linked to another name of it

    def __str__(self):
        return self.name

    def program(self, source, *flags):
        compiler, *libraries = self.c if source.endswith(".c") else self.fortran
        return build.program(source, *flags, *libraries, compiler=compiler)

    def run(self, job, ranks, *command, env=None, **options):
        return job.run(self.launcher, "-np", ranks, *command, env={**self.env, **(env or {})},
                       **options)

    def record(self, job, ranks, *command, **options):
        return self.run(job, ranks, "mpitally", "record", "-o", job.trace, *command, **options)

    def python_command(self):
        if not self.library:
            return (self.python,)
        alias = build.program("mpi/others/empty.c", "-shared", "-Wl,-soname,libmpi.so.12",
                              "-Wl,--no-as-needed", *self.library, compiler="gcc")
        return ("sh", "-c", f'LD_PRELOAD="$LD_PRELOAD {alias}" exec "$0" "$@"', self.python)


def installed(name):
    return (CONDA / f"{name}.packages").exists()


def from_conda(name, folder, c_flags, fortran_flags=(), headers=None, env=None,
               gfortran="gfortran", **others):
    """With the machine's compilers: conda-forge's wrappers call ones that are not installed."""
    root = CONDA / folder
    paths = (f"-I{headers or root / 'include'}", f"-L{root}/lib", f"-Wl,-rpath,{root}/lib")
    return Mpi(name, str(root / "bin" / "mpiexec"), ("gcc", *paths, *c_flags),
               (str(gfortran), *paths, *fortran_flags),
               env={"PATH": f"{build.PREFIX}/bin:{os.environ['PATH']}:{root}/bin", **(env or {})},
               **others)


def conda_mpis():
    mpich = (("-lmpi",), ("-lmpifort", "-lmpi"))
    mpich_python = str(CONDA / "mpich5/bin/python")
    if installed("openmpi5"):
        yield from_conda(
            "openmpi5", "openmpi5", ("-lmpi",),
            ("-lmpi_usempif08", "-lmpi_usempi_ignore_tkr", "-lmpi_mpifh", "-lmpi"),
            env={"OMPI_MCA_btl": "self,sm,tcp", "OMPI_MCA_pml": "ob1",
                 "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe"},
            python=str(CONDA / "openmpi5/bin/python"))
    if installed("mpich5"):
        yield from_conda("mpich5", "mpich5", *mpich, python=mpich_python,
                         gfortran=CONDA / "mpich5/bin/gfortran")
    if installed("mpich5") and build.HAS_STANDARD_ABI:
        yield from_conda("mpich5-abi", "mpich5", ("-DMPI_ABI", "-lmpi_abi"), interfaces=())
    if installed("mvapich"):
        yield from_conda("mvapich", "mvapich", *mpich, env={"FI_PROVIDER": "tcp"},
                         python=mpich_python, library=(f"-L{CONDA}/mvapich/lib", "-lmpi",
                                                       f"-Wl,-rpath,{CONDA}/mvapich/lib"))
    # Intel's run time has no headers, and its mpi_f08 cannot read gfortran's array descriptors.
    intel = {"I_MPI_ROOT": str(CONDA / "impi"), "I_MPI_FABRICS": "shm"}
    if installed("impi"):
        yield from_conda("impi", "impi", *mpich, headers=DEBIAN_MPICH_HEADERS, env=intel,
                         interfaces=INTERFACES[:2], python=str(CONDA / "impi/bin/python"))
    if installed("impi") and installed("mpich5") and build.HAS_STANDARD_ABI:
        yield from_conda("impi-abi", "impi", ("-DMPI_ABI", "-lmpi_abi"), env=intel, interfaces=(),
                         headers=CONDA / "mpich5/include")


OPEN_MPI = Mpi("openmpi", "mpirun.openmpi", ("mpicc.openmpi",), ("mpifort.openmpi",),
               python=sys.executable)
MPICH = Mpi("mpich", "mpirun.mpich", ("mpicc.mpich",), ("mpifort.mpich",), library=("-lmpich",),
            python=str(CONDA / "mpich5/bin/python") if installed("mpich5") else None)


def every():
    return [OPEN_MPI, MPICH, *conda_mpis()]


def named(*names):
    """Those of them that are there."""
    return [mpi for mpi in every() if mpi.name in names]
