"""The wrapper among other programs, libraries and processes, none of which it may disturb."""

import subprocess

import h5py
import pytest

from support import build, mpis

NO_MPI = "no MPI call was seen"
PRELOAD = {"LD_PRELOAD": str(build.LIBDIR / "libmpitally.so")}


@pytest.fixture(scope="module")
def lodger():
    return build.program("mpi/others/lodger.c")


def count(job, function, trace=None):
    return {row["rank"]: row["calls"] for row in job.query("calls", trace)
            if row["function"] == function}


def assert_whole_ring(job, trace=None):
    summary = job.summary(trace)
    assert (summary["complete"], summary["messages"], summary["unmatched_sends"]) == (1, 4, 0)


def script(job, text, shell="sh"):
    path = job.directory / "job.sh"
    path.write_text(f"#!/bin/{shell}\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.mark.both_mpis
@pytest.mark.sanitize
def test_a_rank_without_the_wrapper_is_missed_but_not_harmed(job, lodger):
    done = job.mpirun(1, lodger, ":", "-np", 1, "mpitally", "record", "-o", job.trace, lodger)
    assert done.stdout == "right\n" * 2
    assert "mpitally report trace" in done.stderr
    assert count(job, "MPI_Sendrecv") == {1: 2}
    assert job.summary()["complete"] == 0


@pytest.mark.both_mpis
def test_an_mpmd_job_is_one_trace(job, lodger):
    linked = build.program("mpi/others/lodger.c", *build.LINKED)
    other = job.directory / "other-program"
    other.write_bytes(linked.read_bytes())
    other.chmod(0o755)
    job.mpirun(1, "mpitally", "record", lodger, ":", "-np", 1, other,
               env={"MPITALLY_OUTPUT": "trace"})
    assert_whole_ring(job)


@pytest.mark.sanitize
@pytest.mark.parametrize("arguments, lines", [
    ((), ["child 42 nothing"] * 2),
    (("multiple",), ["child 42 clock", "child 42 nothing", "parent HEIRLOOM=clock"])])
def test_spawned_children_get_a_trace_and_the_options(job, arguments, lines):
    trace = job.directory / ("long name " * 20) / ("x" * 100)
    trace.parent.mkdir()
    done = job.mpirun(1, "mpitally", "record", "-o", trace, "-e", "minor-faults",
                      build.program("mpi/others/family.c"), *arguments)
    assert sorted(done.stdout.splitlines()) == lines
    assert count(job, "MPI_Send", trace) == {0: 2}
    (children,) = trace.glob("spawn-*")
    assert count(job, "MPI_Recv", children) == {0: 1, 1: 1}
    assert any("minor" in row["event"].lower() for row in job.query("counters", children))


@pytest.mark.parametrize("mpi", mpis.named("openmpi5", "mpich5"), ids=str)
def test_spawning_is_quiet_and_children_are_traced_or_said_to_be_missed(job, mpi):
    done = mpi.record(job, 1, mpi.program("mpi/others/family.c"))
    assert done.stdout.count("child 42 nothing") == 2
    assert all(line.strip().startswith("mpitally:") for line in done.stderr.splitlines())
    traces = [count(job, "MPI_Recv", children) for children in job.trace.glob("spawn-*")]
    assert traces == [{0: 1, 1: 1}] * ("openmpi" in mpi.name)
    assert ("does not pass" in job.mpitally("report", job.trace).stdout) == (not traces)


@pytest.mark.both_mpis
@pytest.mark.sanitize
@pytest.mark.parametrize("deed", ["wander", "atexit"])
def test_fork_system_chdir_and_a_late_finalize_lose_nothing(job, lodger, deed):
    linked = build.program("mpi/others/lodger.c", *build.LINKED)
    command = ("mpitally", "record", lodger) if deed == "wander" else (linked,)
    done = job.mpirun(2, *command, deed, env={"MPITALLY_OUTPUT": "trace"})
    assert done.stdout == "right\n" * 2
    assert done.stderr.count("mpitally:") == 1
    assert sorted(path.name for path in job.trace.glob("rank-*")) == [
        "rank-000000.h5", "rank-000001.h5"]
    assert_whole_ring(job)


@pytest.mark.both_mpis
def test_the_preload_does_nothing_in_programs_without_mpi(job):
    for command in (["sh", "-c", "ls; echo"], ["ls"], [build.MPIRUN, "-np", 1, "true"]):
        assert job.run(*command, env=PRELOAD).stderr == ""
    assert list(job.directory.iterdir()) == []


@pytest.mark.both_mpis
@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_recorded_script_starts_the_real_program(job, lodger, shell):
    path = script(job, f"ls >/dev/null; cd /; {lodger}; echo after", shell)
    done = job.mpirun(2, "mpitally", "record", "-o", "trace", path)
    assert sorted(done.stdout.split()) == ["after", "after", "right", "right"]
    assert done.stderr.count("mpitally:") == 1
    assert_whole_ring(job)


@pytest.mark.both_mpis
def test_record_may_stand_before_mpirun(job, lodger):
    done = job.mpitally("record", "-o", "trace", build.MPIRUN, "-np", 2, lodger)
    assert NO_MPI not in done.stderr
    assert_whole_ring(job)


@pytest.mark.both_mpis
@pytest.mark.parametrize("shell", ["sh", "bash", None])
def test_a_run_without_mpi_says_so_once(job, shell):
    command = [script(job, "ls; (ls; true); exit 0", shell)] if shell else ["ls"]
    done = job.record(2, *command)
    assert done.stderr.count("mpitally:") == done.stderr.count(NO_MPI) == 1
    assert not job.trace.exists()


def test_the_program_may_close_its_own_hdf5_and_papi(job):
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "hdf5-serial"], text=True)
    done = job.record(1, build.program("mpi/others/own_libraries.c", *flags.split(), "-lpapi"))
    assert done.stdout == "right\n"
    with h5py.File(job.directory / "own.h5") as own:
        assert list(own) == ["results"]
    assert count(job, "MPI_Barrier") == {0: 2}
    faults = [row["total"] for row in job.query("counters")
              if "fault" in row["event"].lower() and row["total"]]
    assert max(faults) >= 3000
