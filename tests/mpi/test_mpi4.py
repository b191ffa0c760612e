"""What MPI 4 and 4.1 added, from wrappers/mpi4.c, under every MPI that has it."""

import pytest

from support import mpis
from support.operations import Flag, Kind, Run

LARGE, PARTITIONED, CROSSED, EXCHANGE, WILD_EXCHANGE, GROUPS, TINY, PEEKED, BUFFERED = range(1, 10)

MPI_4_1 = ("mpich5", "mpich5-abi", "mvapich")
MPI_4 = ("mpich", *MPI_4_1)
WITH_SESSIONS = ("openmpi5", *MPI_4)


def under(*names):
    return pytest.mark.parametrize("mpi", mpis.named(*names), ids=str)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    made = {}

    def run_of(mpi):
        if mpi.name not in made:
            made[mpi.name] = Run(tmp_path_factory.mktemp("mpi4"), "mpi4.c", 2, mpi=mpi)
        return made[mpi.name]

    return run_of


@pytest.fixture
def run(runs, mpi):
    return runs(mpi)


def check_sessions(run):
    assert [row["ending"] for row in run.table("ranks")] == ["finalized"] * 2
    calls = run.calls(1)
    assert (calls["MPI_Session_init"][0], calls["MPI_Session_finalize"][0]) == (3, 3)
    run.assert_members_agree()
    assert sorted(run.matched(GROUPS)) == [(0, 1, 1), (0, 1, 2), (0, 1, 3)]
    assert [(op.bytes_received, op.comm.local, op.comm.remote) for op in run.select(1, tag=GROUPS)
            ] == [(3, [1], [0]), (2, [1, 0], []), (1, [0, 1], [])]
    assert [(op.bytes_sent, op.flags) for op in run.select(0, tag=TINY, kind=Kind.SEND)] == [
        (size, 0) for size in range(4)]
    assert run.unmatched() == (0, 0)


@under(*WITH_SESSIONS)
def test_a_program_with_sessions_alone_is_recorded(tmp_path, mpi):
    check_sessions(Run(tmp_path, "mpi4.c", 2, "alone", mpi=mpi))


@under(*WITH_SESSIONS)
def test_sessions_beside_the_world(run):
    check_sessions(run)


@under(*MPI_4)
def test_large_counts(run):
    assert run.calls(0)["MPI_Send_c"] == (1, 2**31 + 5, 0)
    assert run.calls(1)["MPI_Recv_c"] == (1, 0, 2**31 + 5)
    assert run.matched(LARGE) == [(0, 1, 2**31 + 5)]
    assert [run.calls(rank)["MPI_Alltoallv_c"] for rank in (0, 1)] == [(1, 12, 8), (1, 12, 16)]
    assert [run.calls(rank)["MPI_Ibcast_c"] for rank in (0, 1)] == [(1, 0, 28), (1, 28, 0)]


@under(*WITH_SESSIONS)
def test_each_start_of_a_partitioned_request_is_one_message(run):
    assert run.matched(PARTITIONED) == [(0, 1, 160)] * 3
    assert [op.flags for op in run.select(1, tag=PARTITIONED)] == [Flag.PARTITIONED] * 3


@under(*WITH_SESSIONS)
def test_partitioned_requests_pair_up_as_they_were_made(run):
    sends, receives = (run.select(rank, tag=CROSSED) for rank in (0, 1))
    assert [op.bytes_sent for op in sends] == [16, 32]
    assert [op.bytes_received for op in receives] == [32, 16]
    assert sends[0].comm.key == receives[1].comm.key != sends[1].comm.key == receives[0].comm.key
    assert sorted(run.matched(CROSSED)) == [(0, 1, 16), (0, 1, 32)]


@under(*WITH_SESSIONS)
def test_a_persistent_collective_counts_at_each_start(run):
    assert [(op.kind, op.sequence, op.bytes_sent, op.bytes_received, op.end_function)
            for op in run.select(1, function="MPI_Startall")] == [
        (kind, start, sent, received, "MPI_Waitall") for start in (0, 1)
        for kind, sent, received in [(Kind.ALL_TO_ALL, 12, 12), (Kind.ONE_TO_ALL, 0, 20)]]


@under(*WITH_SESSIONS)
def test_isendrecv_is_two_operations_behind_one_request(run, mpi):
    assert run.matched(EXCHANGE) == [(1, 0, 8), (1, 0, 12), (0, 1, 4), (0, 1, 12)]
    assert [op.end_function for op in run.select(0, tag=EXCHANGE, kind=Kind.SEND)] == [
        "MPI_Wait"] * 2
    receives = [(op.flags, op.bytes_received)
                for op in run.select(0, tag=EXCHANGE, kind=Kind.RECEIVE)]
    if mpi.name == "openmpi5":  # the others do not fill the status
        assert receives == [(0, 8), (0, 12)]
        assert run.matched(WILD_EXCHANGE) == [(1, 0, 16), (0, 1, 16)]
    else:
        assert receives == [(Flag.FREED, 0)] * 2


@under(*MPI_4_1)
def test_an_operation_ends_in_the_call_that_first_sees_its_status(run, mpi):
    ends = [f"MPI_Request_get_status_{form}" for form in ("any", "some", "all", "all")]
    if mpi.name != "mpich5-abi" and "from MPICH 4.0" in run.mpitally("--version").stdout:
        ends = ["MPI_Waitall"] * 4  # such an adapter only times the newer calls
    assert [(op.peer, op.bytes_received, op.end_function)
            for op in run.select(0, tag=PEEKED, kind=Kind.RECEIVE)] == [
        (1, size, end) for size, end in enumerate(ends, 1)]


@under(*MPI_4_1)
def test_a_communicators_own_buffer(run):
    assert run.matched(BUFFERED) == [(1, 0, 6), (0, 1, 6)]
    assert run.select(0, function="MPI_Bsend")[0].flags == Flag.BUFFERED
    assert [run.calls(0)[f"MPI_Comm_{verb}_buffer"] for verb in (
        "attach", "iflush", "flush", "detach")] == [(1, 0, 0)] * 4


# The others refuse these calls without mpitally too, as they are built.
@pytest.mark.parametrize("mpi, arguments", [
    *((mpi, ()) for mpi in mpis.named("openmpi", "openmpi5", "mpich5-abi")),
    *((mpi, ("socket",)) for mpi in mpis.named("openmpi", "openmpi5", "mpich5"))], ids=str)
def test_messages_match_after_accept_connect_and_join(tmp_path, mpi, arguments):
    run = Run(tmp_path, "ports.c", 2, *arguments, mpi=mpi)
    run.assert_members_agree()
    assert sorted(run.matched(0)) == [(0, 1, 1), (0, 1, 2)]
    assert [(op.peer, op.bytes_received) for op in run.select(1, kind=Kind.RECEIVE)] == [
        (0, 2), (0, 1)]
    assert run.unmatched() == (0, 0)
