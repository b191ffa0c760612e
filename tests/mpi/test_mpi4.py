"""Sessions, large counts, partitions and MPI_Isendrecv, from wrappers/mpi4.c."""

import pytest

from support.operations import Flag, Kind, Run

pytestmark = pytest.mark.mpich_only

LARGE, PARTITIONED, EXCHANGE = 1, 2, 3


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Run(tmp_path_factory.mktemp("mpi4"), "mpi4.c", 2)


def test_a_program_with_sessions_alone_is_recorded_until_the_last_one_ends(run):
    assert [row["ending"] for row in run.table("ranks")] == ["finalized"] * 2
    calls = run.calls(1)
    assert (calls["MPI_Session_init"][0], calls["MPI_Session_finalize"][0]) == (2, 2)
    run.assert_members_agree()
    assert run.unmatched() == (0, 0)


def test_large_counts(run):
    assert run.calls(0)["MPI_Send_c"] == (1, 2**31 + 5, 0)
    assert run.matched(LARGE) == [(0, 1, 2**31 + 5)]
    assert [run.calls(rank)["MPI_Alltoallv_c"] for rank in (0, 1)] == [(1, 12, 8), (1, 12, 16)]


def test_each_start_of_a_partitioned_request_is_one_message(run):
    assert run.matched(PARTITIONED) == [(0, 1, 160)] * 3
    assert [op.flags for op in run.select(1, tag=PARTITIONED)] == [Flag.PARTITIONED] * 3


def test_isendrecv_is_two_operations_behind_one_request(run):
    assert run.matched(EXCHANGE) == [(1, 0, 8), (1, 0, 12), (0, 1, 4), (0, 1, 12)]
    assert [op.end_function for op in run.select(0, tag=EXCHANGE, kind=Kind.SEND)] == [
        "MPI_Wait"] * 2
    assert [(op.flags, op.bytes_received) for op in run.select(0, tag=EXCHANGE, kind=Kind.RECEIVE)
            ] == [(Flag.FREED, 0)] * 2
