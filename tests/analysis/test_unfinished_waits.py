"""Time in calls that never returned is waiting, and never transfer. On synthetic traces."""

import signal

import pytest

from support import build
from support.synthetic import ALL_TO_ALL, ANY, RECEIVE, SEND, UNKNOWN, WRITE, make_ranks
from support.timeline import Timeline, merge

pytestmark = pytest.mark.sanitize


def killed_ranks(count):
    ranks = make_ranks(count, 10_000)
    for rank in ranks:
        rank.ending = UNKNOWN
    return ranks


def test_one_of_four_crashes_before_a_reduction(job):
    ranks = killed_ranks(4)
    for rank in ranks:
        rank.barrier(500, 600)
        if rank.number != 1:
            rank.stick("MPI_Allreduce", 2000, ALL_TO_ALL)
    ranks[1].end = 1000
    timeline = merge(job, ranks)
    assert timeline.waits == {(rank, "unfinished", 1): 8000 for rank in (0, 2, 3)}
    assert timeline.origins == [(1, "MPI_Barrier", None, None, "MPI_Allreduce", 24_000, 0)]
    assert (timeline.totals["stalled_ns"], timeline.totals["ideal_ns"]) == (8000, 9900)
    assert timeline.tables["bins"]["mpi_ns"].sum() == 4 * 100
    assert timeline.rows("path_ranks", "compute_ns", "mpi_ns") == [(1900, 100)]
    assert job.summary()["transfer_efficiency"] == pytest.approx(0.99, abs=0.045)
    job.run(build.MPIRUN, "-np", 2, "mpitally", "merge", job.trace)
    assert Timeline(job.trace) == timeline


def test_the_blame_passes_along_stuck_ranks_to_the_one_that_hangs(job):
    ranks = killed_ranks(4)
    ranks[1].stick("MPI_Recv", 3000, RECEIVE, 0)
    ranks[2].stick("MPI_Waitall", 1000, RECEIVE, 1)
    ranks[2].stick("MPI_Waitall", 1000, SEND, 3)
    ranks[3].stick("MPI_Recv", 5000, RECEIVE, 2)
    timeline = merge(job, ranks)
    assert timeline.waits == {(1, "unfinished", 0): 7000, (2, "unfinished", 1): 2000,
                              (2, "unfinished", 0): 7000, (3, "unfinished", 0): 5000}
    assert (timeline.totals["stalled_ns"], timeline.totals["ideal_ns"]) == (0, 10_000)


def test_in_a_deadlock_each_blames_the_next(job):
    ranks = killed_ranks(3)
    for rank, peer in zip(ranks, [1, 0, 1]):
        rank.stick("MPI_Recv", 1000, RECEIVE, peer)
    timeline = merge(job, ranks)
    assert timeline.waits == {(rank, "unfinished", peer): 9000
                              for rank, peer in enumerate([1, 0, 1])}
    assert timeline.totals["ideal_ns"] == 10_000


@pytest.mark.parametrize("ended_by, cause", [(signal.SIGSEGV, 2), (signal.SIGTERM, -1)])
def test_a_wildcard_waits_for_a_rank_that_crashed_or_else_for_nobody_known(job, ended_by, cause):
    ranks = killed_ranks(3)
    ranks[0].stick("MPI_Recv", 1000, RECEIVE, ANY)
    ranks[2].signal = int(ended_by)
    assert merge(job, ranks).waits == {(0, "unfinished", cause): 9000}


def test_a_rank_that_the_library_ends_passes_the_blame_to_the_one_that_was_killed_first(job):
    ranks = killed_ranks(4)
    for rank, ended_by in zip(ranks, [signal.SIGKILL, signal.SIGABRT, *[signal.SIGTERM] * 2]):
        rank.end, rank.signal = 10 ** 8 * (rank.number + 1), int(ended_by)
    for rank, peer in zip(ranks[1:], [0, 1, ANY]):
        rank.stick("MPI_Recv", 0, RECEIVE, peer)
    assert merge(job, ranks).waits == {(rank, "unfinished", 0): ranks[rank].end
                                       for rank in (1, 2, 3)}


def test_a_loop_of_polls_waits_for_a_rank_without_a_trace(job):
    rank, _ = killed_ranks(2)
    rank.call("MPI_Test", 1000, 10_000, polls=100, gap=3000)
    rank.stick("MPI_Test", 1000, RECEIVE, 1, polls=100)
    assert merge(job, [rank, None]).waits == {(0, "unfinished", 1): 9000}


def test_own_file_access_waits_for_nobody(job):
    ranks = killed_ranks(2)
    ranks[0].stick("MPI_File_write", 1000, WRITE)
    assert merge(job, ranks).waits == {}
