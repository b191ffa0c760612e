"""A wrapper steps aside, with a message, for a program that was built for the other MPI."""

import sys

import pytest

from support import build

pytestmark = pytest.mark.both_mpis

OTHER = "openmpi" if build.IS_MPICH else "mpich"
FORTRAN = ("-w", "-fallow-argument-mismatch", "-ffree-line-length-none")
HOST = "import ctypes, sys; print('host', flush=True); ctypes.CDLL(sys.argv[1]).run()"


def compile_for(mpi, source, *flags):
    compiler = "mpicc" if source.endswith(".c") else "mpifort"
    return build.program(f"mpi/{source}", *flags, compiler=f"{compiler}.{mpi}")


def run_aside(job, *command):
    done = job.run(f"mpirun.{OTHER}", "-np", 2, *command, env={"MPITALLY_OUTPUT": "trace"})
    assert done.stderr.count("mpitally:") == 1, done.stderr
    assert f"built for {'MPICH' if build.IS_MPICH else 'Open MPI'}" in done.stderr
    assert not job.trace.exists()
    return done.stdout


@pytest.mark.parametrize("source, flags", [
    ("languages/relay.c", ["-w"]),
    ("languages/relay.F90", ["-DMPIF_H", *FORTRAN]),
    ("languages/relay.F90", ["-DUSE_F08", *FORTRAN])], ids=["C", "mpif.h", "mpi_f08"])
def test_a_preloaded_wrapper_steps_aside(job, source, flags):
    assert run_aside(job, "mpitally", "record", compile_for(OTHER, source, *flags)) == "right\n"


@pytest.mark.parametrize("source, flags", [
    ("languages/relay.c", ["-w"]),
    ("languages/relay.F90", ["-DUSE_MPI", *FORTRAN])], ids=["C", "use mpi"])
def test_a_linked_wrapper_steps_aside(job, source, flags):
    program = compile_for(OTHER, source, *flags, "-Wl,--no-as-needed", *build.LINKED)
    assert run_aside(job, program) == "right\n"


def test_a_program_that_lost_its_mpi_to_the_linker_is_told_so(job):
    """An Open MPI program keeps its library, whose variables it names; an MPICH one does not."""
    program = compile_for(OTHER, "languages/relay.c", "-w", "-Wl,--as-needed", *build.LINKED)
    done = job.run(f"mpirun.{OTHER}", "-np", 2, program, status=0 if build.IS_MPICH else None)
    assert done.stderr.count("./configure MPICC=") == 1


@pytest.mark.parametrize("source", ["others/plugin.c", "others/plugin.f90"])
def test_the_wrapper_steps_aside_for_an_mpi_that_is_loaded_late(job, source):
    plugin = compile_for(OTHER, source, "-shared", "-fPIC")
    output = run_aside(job, "mpitally", "record", sys.executable, "-c", HOST, plugin)
    assert output.count("2 ranks") == output.count("host") == 2


@pytest.mark.mpich_only
def test_the_wrapper_steps_aside_for_mpi4py(job):
    script = build.SOURCE / "tests/mpi/languages/objects.py"
    assert int(run_aside(job, "mpitally", "record", sys.executable, script)) > 100


@pytest.mark.parametrize("linked", [False, True])
def test_the_own_mpi_is_recorded_when_it_is_loaded_late(job, linked):
    flags = ("-Wl,--as-needed", *build.LINKED) if linked else ()
    plugin = build.program("mpi/others/plugin.f90", "-shared", "-fPIC", *flags)
    done = job.mpirun(2, *(() if linked else ("mpitally", "record")), sys.executable, "-c", HOST,
                      plugin, env={"MPITALLY_OUTPUT": "trace"})
    assert done.stdout.count("2 ranks") == 2
    (site,) = [row for row in job.query("sites") if row["function"] == "MPI_Allreduce"]
    assert (site["line"], site["calls"], site["bytes_sent"]) == (8, 2, 8)
