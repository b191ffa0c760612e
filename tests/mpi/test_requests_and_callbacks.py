"""Following handles while the program's own code runs inside MPI, from wrappers/callbacks.c."""

import pytest

from support import build
from support.job import Job
from support.operations import Kind, Run, reports

pytestmark = [pytest.mark.both_mpis, pytest.mark.sanitize]

KEPT, TRUNCATED, NESTED = 1, 2, 3
ROUNDS = 1000


# At the highest level, a jump out of MPICH leaves its own lock held.
@pytest.fixture(scope="module", params=["single"] if build.IS_MPICH else ["single", "multiple"])
def run(request, tmp_path_factory):
    run = Run(tmp_path_factory.mktemp("callbacks"), "callbacks.c", 2, request.param)
    run.level = request.param
    return run


def test_requests_outlive_a_jump_out_of_their_wait(run):
    assert [(op.bytes_received, op.end_function)
            for op in run.select(1, tag=KEPT, kind=Kind.RECEIVE)] == [
        (size, "MPI_Waitall") for i in range(ROUNDS) for size in range(2 if i % 50 else 40)]


def test_a_receive_that_was_jumped_out_of_keeps_its_place(run):
    assert [op.bytes_received for op in run.select(1, tag=TRUNCATED)][2::3] == [7] * ROUNDS
    assert [(row["bytes"], row["receive_seconds"] > row["send_seconds"])
            for row in run.table("messages") if row["tag"] == TRUNCATED].count((7, True)) == ROUNDS
    assert run.unmatched() == (0, 0)


def test_refused_and_nested_collectives_keep_the_ranks_in_one_order(run):
    def order(rank):
        return sorted((op.comm.key, op.sequence, op.function) for op in run.ranks[rank].operations
                      if op.kind in (Kind.BARRIER, Kind.MANAGE))

    assert order(0) == order(1)
    assert run.select(1, function="MPI_Comm_free")[0].sequence == 1


def test_a_callback_may_get_a_handle_that_its_own_call_freed(run):
    assert [(op.bytes_received, op.end_function)
            for op in run.select(0, tag=NESTED, kind=Kind.RECEIVE)] == [
        (3, "MPI_Waitsome"), (4, "MPI_Wait")]


def test_jumps_take_no_memory(run, tmp_path):
    """One lost request in each round would be over 90,000 bytes."""
    Job(tmp_path).mpirun(2, run.program, run.level)
    assert int(reports(run.directory)[1][0]) - int(reports(tmp_path)[1][0]) < 45_000
