"""Calls from inside other calls are counted, and leaving a call by a jump loses nothing."""

import h5py
import pytest

from support import build

PAUSE_SECONDS = 0.2


def record(job, way, *options, ranks=2, status=0):
    job.record(ranks, *options, build.program("mpi/process/callbacks.c"), way, status=status)
    return {(row["rank"], row["function"]): row for row in job.query("calls")}


def assert_no_calls_overlap(job):
    with h5py.File(job.trace / "rank-000000.h5") as trace:
        start, duration = trace["calls/start_ns"][:], trace["calls/duration_ns"][:]
    assert (start[:-1] + duration[:-1] <= start[1:]).all()


@pytest.mark.sanitize
@pytest.mark.parametrize("mode", ["trace", "profile"])
@pytest.mark.parametrize("way, outer", [("finalize", "MPI_Finalize"), ("free", "MPI_Comm_free")])
@pytest.mark.both_mpis
def test_an_attributes_callback_has_calls_of_its_own(job, way, outer, mode):
    calls = record(job, way, "--mode", mode)
    for rank in (0, 1):
        assert calls[rank, "MPI_Allreduce"]["calls"] == 7
        assert calls[rank, "MPI_Allreduce"]["bytes_sent"] == 7 * 4
        assert calls[rank, outer]["calls"] == 1
    assert job.query("ranks")[0]["wall_seconds"] >= PAUSE_SECONDS
    if mode == "trace":
        assert_no_calls_overlap(job)
        assert max(job.query("waits"), key=lambda row: row["seconds"])["cause_rank"] == 0


@pytest.mark.both_mpis
def test_a_reduction_that_calls_back_still_waits_for_the_late_rank(job):
    calls = record(job, "reduction")
    assert [calls[rank, "MPI_Allreduce"]["calls"] for rank in (0, 1)] == [1, 1]
    assert any(function == "MPI_Type_size" for _, function in calls)
    longest = max(job.query("waits"), key=lambda row: row["seconds"])
    assert (longest["rank"], longest["cause_rank"]) == (1, 0)


@pytest.mark.sanitize
@pytest.mark.both_mpis
def test_the_time_after_a_longjmp_is_not_the_abandoned_calls(job):
    calls = record(job, "longjmp")
    assert [calls[0, name]["calls"] for name in ("MPI_Send", "MPI_Comm_rank", "MPI_Barrier")] == [
        1, 2, 100]
    assert job.query("ranks")[0]["compute_seconds"] >= PAUSE_SECONDS
    assert_no_calls_overlap(job)


@pytest.mark.both_mpis
def test_calls_after_an_exception_are_counted(job):
    program = build.program("mpi/process/exception.cpp", "-fno-inline", "-lstdc++",
                            "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", compiler=build.MPICC)
    assert "caught" in job.record(2, program).stdout
    assert [r["calls"] for r in job.query("calls") if r["function"] == "MPI_Barrier"] == [100] * 2


@pytest.mark.both_mpis
def test_an_abort_from_a_signal_handler_damages_nothing(job):
    calls = record(job, "signal", ranks=1, status=None)
    assert calls[0, "MPI_Sendrecv_replace"]["calls"] > 0
    assert job.query("ranks")[0]["ending"] == "aborted"
    assert not any("lost" in row["text"] for row in job.query("notes"))


def test_an_exit_from_a_handler_that_has_interrupted_malloc_does_not_hang(job):
    """On Open MPI alone: the destructor of MPICH's UCX calls free, and hangs without us too."""
    for trial in range(4):
        job.trace = job.directory / f"trace-{trial}"
        record(job, "malloc", ranks=1, status=None)
        assert job.query("ranks")[0]["ending"] == "exited"
