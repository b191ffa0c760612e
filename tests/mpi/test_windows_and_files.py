"""One-sided calls and MPI-IO, from wrappers/windows_and_files.c."""

import pytest

from support.operations import ANY_PEER, Flag, Kind, Run

pytestmark = [pytest.mark.both_mpis, pytest.mark.sanitize]

ACCESSES = ["{}", "{}_at", "{}_all", "{}_at_all", "{}_shared", "{}_ordered", "i{}", "i{}_at",
            "i{}_all", "i{}_at_all", "i{}_shared", "{}_all_begin", "{}_at_all_begin",
            "{}_ordered_begin"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Run(tmp_path_factory.mktemp("windows"), "windows_and_files.c", 2)


@pytest.mark.parametrize("rank", [0, 1])
def test_one_sided_calls_carry_their_target_and_the_origins_bytes(run, rank):
    assert [(op.function, op.kind, op.bytes_sent, op.bytes_received)
            for op in run.select(rank, peer=1 - rank) if op.kind <= Kind.ACCUMULATE] == [
        ("MPI_Put", Kind.PUT, 4, 0),
        ("MPI_Get", Kind.GET, 0, 8),
        ("MPI_Accumulate", Kind.ACCUMULATE, 12, 0),
        ("MPI_Get_accumulate", Kind.ACCUMULATE, 0, 16),
        ("MPI_Fetch_and_op", Kind.ACCUMULATE, 4, 4),
        ("MPI_Compare_and_swap", Kind.ACCUMULATE, 8, 4),
        ("MPI_Rput", Kind.PUT, 20, 0),
        ("MPI_Rget", Kind.GET, 0, 24),
        ("MPI_Raccumulate", Kind.ACCUMULATE, 28, 0),
        ("MPI_Rget_accumulate", Kind.ACCUMULATE, 32, 32)]
    assert run.calls(rank)["MPI_Put"] == (2, 4, 0)


@pytest.mark.parametrize("rank", [0, 1])
def test_locks_and_flushes_carry_their_target(run, rank):
    assert [(op.function, op.kind, op.peer, op.flags)
            for op in run.ranks[rank].operations if op.kind >= Kind.LOCK] == [
        ("MPI_Win_lock_all", Kind.LOCK, ANY_PEER, 0),
        ("MPI_Win_flush_local_all", Kind.FLUSH, ANY_PEER, Flag.BUFFERED),
        ("MPI_Win_flush_all", Kind.FLUSH, ANY_PEER, 0),
        ("MPI_Win_unlock_all", Kind.UNLOCK, ANY_PEER, 0),
        ("MPI_Win_lock", Kind.LOCK, 1 - rank, Flag.EXCLUSIVE if rank else 0),
        ("MPI_Win_flush_local", Kind.FLUSH, 1 - rank, Flag.BUFFERED),
        ("MPI_Win_flush", Kind.FLUSH, 1 - rank, 0),
        ("MPI_Win_unlock", Kind.UNLOCK, 1 - rank, 0)]


def test_a_fence_that_may_end_an_epoch_is_a_barrier_of_its_window(run):
    assert [(op.kind, op.comm.name) for op in run.select(0, function="MPI_Win_fence")] == [
        (Kind.MANAGE, "window"), (Kind.BARRIER, "window"), (Kind.BARRIER, "window")]


def test_one_sided_calls_are_no_point_to_point_messages(run):
    assert sum(row["messages"] for row in run.table("matrix")) == 0


def test_every_write_carries_its_bytes(run):
    assert [(op.function, op.bytes_sent) for op in run.select(1, kind=Kind.WRITE)] == [
        ("MPI_File_" + form.format("write"), 4 * count) for count, form in enumerate(ACCESSES, 1)]


def test_every_read_carries_what_it_really_read(run):
    assert [(op.function, op.bytes_received) for op in run.select(1, kind=Kind.READ)] == [
        *(("MPI_File_" + form.format("read"), 4 * count) for count, form in enumerate(ACCESSES, 1)),
        ("MPI_File_read_at", 100)]


def test_a_split_collective_ends_in_its_end_call(run):
    operations = run.select(0, function="MPI_File_write_all_begin")
    assert [op.end_function for op in operations] == ["MPI_File_write_all_end"] * 2
    assert not [op for op in run.ranks[0].operations if op.flags & Flag.UNFINISHED]


def test_windows_and_files_have_their_own_order(run):
    run.assert_members_agree()
    assert [comm.name for comm in run.ranks[0].comms[3:]] == ["window", "data"]
