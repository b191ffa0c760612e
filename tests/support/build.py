"""The build under test, and test programs compiled for it."""

import configparser
import fcntl
import hashlib
import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["MPITALLY_TEST_BUILD"])
PREFIX = BUILD / "stage"
MPITALLY = PREFIX / "bin" / "mpitally"
LIBDIR = PREFIX / "lib"
LIBEXEC = PREFIX / "libexec" / "mpitally"

_settings = configparser.ConfigParser()
_settings.read(PREFIX / "build.ini")
SANITIZE = _settings["build"]["sanitize"]
# The tests use configure's first MPI, or the one that this names: openmpi or mpich.
if "MPITALLY_TEST_MPI" in os.environ:
    MPICC = _settings["build"][os.environ["MPITALLY_TEST_MPI"]]
    MPIFC, MPIRUN = (name.join(MPICC.rsplit("mpicc", 1)) for name in ("mpifort", "mpirun"))
else:
    MPICC, MPIFC, MPIRUN = (_settings["build"][name] for name in ("mpicc", "mpifc", "mpirun"))
IS_MPICH = MPICC == _settings["build"]["mpich"]
HAS_STANDARD_ABI = (LIBDIR / "mpitally" / "mpi_abi.so").exists()

# Flags that link a program to the wrapper and let it include <mpitally.h>.
LINKED = (f"-I{PREFIX}/include", f"-L{LIBDIR}", f"-Wl,-rpath,{LIBDIR}", "-lmpitally")


def program(source, *flags, compiler=None):
    """Compile a C or Fortran file (a path below tests/) once, and return the executable."""
    source = SOURCE / "tests" / source
    is_c = source.suffix == ".c"
    command = [compiler or (MPICC if is_c else MPIFC), "-g", "-O1", "-pthread", *SANITIZE.split()]
    command += ["-D_GNU_SOURCE", f"-I{SOURCE}/tests"] if is_c else []
    command += [str(source), *map(str, flags)]
    inputs = [source, *sorted(source.parent.glob("*.h")), *sorted(SOURCE.glob("tests/support/*.h"))]
    digest = hashlib.sha1(repr(command).encode() + b"".join(p.read_bytes() for p in inputs))
    output = BUILD / "test-programs" / digest.hexdigest()[:12] / source.stem
    output.parent.mkdir(parents=True, exist_ok=True)
    with open(output.parent / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not output.exists():
            subprocess.run([*command, "-o", output], cwd=output.parent, check=True, timeout=300)
    return output
