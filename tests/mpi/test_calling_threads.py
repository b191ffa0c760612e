"""Handles under MPI_THREAD_MULTIPLE, and the memory that following them takes."""

import pytest

from support import build
from support.operations import Kind, Run, reports

THREADS, ROUNDS, BATCH = 16, 200, 4
SUPPRESSIONS = build.SOURCE / "tests/mpi/wrappers/tsan.supp"


@pytest.mark.both_mpis
@pytest.mark.sanitize
@pytest.mark.tsan
def test_sixteen_threads_that_complete_each_others_requests_lose_no_record(tmp_path):
    run = Run(tmp_path, "threads.c", 1, env={"TSAN_OPTIONS": f"suppressions={SUPPRESSIONS}"})
    total = 0
    for thread in range(THREADS):
        sizes = [count * (1 + (thread + step) % 16)
                 for step in range(ROUNDS) for count in range(1, BATCH + 1)]
        assert [op.bytes_sent for op in run.select(0, tag=thread, kind=Kind.SEND)] == sizes
        assert [op.bytes_received for op in run.select(0, tag=thread, kind=Kind.RECEIVE)] == sizes
        assert run.matched(thread) == [(0, 0, size) for size in sizes]
        total += sum(sizes)
    assert all(op.end_function for op in run.ranks[0].operations)
    calls = run.calls(0)
    assert calls["MPI_Issend"] == (THREADS * ROUNDS * BATCH, total, 0)
    assert calls["MPI_Irecv"] == (THREADS * ROUNDS * BATCH, 0, total)
    assert calls["MPI_Waitall"][0] == THREADS * ROUNDS
    run.assert_members_agree()


@pytest.mark.both_mpis
def test_making_and_freeing_handles_without_end_takes_no_memory(job):
    """In 2,000 rounds, so the smallest leak in each would be 64,000 bytes."""
    program = build.program("mpi/wrappers/churn.c")
    job.mpirun(1, program)
    bare = int(reports(job.directory)[0][0])
    job.record(1, program)
    assert int(reports(job.directory)[0][0]) - bare < 32_000
