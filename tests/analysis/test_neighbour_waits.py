"""Waits in neighbourhood collectives, exactly, on synthetic traces."""

import pytest

from support.synthetic import ALL_TO_ALL, NEIGHBOR, make_ranks, write
from support.timeline import Timeline, merge

pytestmark = pytest.mark.sanitize


def take_turns(kind, lists_neighbours=True):
    """In each step one of two ranks computes for 900, and the exchange takes 100."""
    ranks = make_ranks(2, 10_000)
    for rank in ranks:
        if lists_neighbours:
            rank.listen_to(1 - rank.number, 1 - rank.number)
        for step in range(10):
            start = 1000 * step + 900 * (step % 2 == rank.number)
            rank.call("MPI_Exchange", start, 1000 * (step + 1)).posts(kind)
    return ranks


def test_two_ranks_get_the_answer_of_an_all_to_all(job):
    write(job.directory / "all", take_turns(ALL_TO_ALL))
    job.mpitally("merge", "all")
    timeline = merge(job, take_turns(NEIGHBOR))
    assert timeline.waits == {(0, "collective", 1): 4500, (1, "collective", 0): 4500}
    assert (timeline.totals["ideal_ns"], timeline.totals["ideal_estimated"]) == (9000, 0)
    assert timeline == Timeline(job.directory / "all")


def test_without_the_neighbours_the_replay_is_a_marked_estimate(job):
    timeline = merge(job, take_turns(NEIGHBOR, lists_neighbours=False))
    assert timeline.waits == {}
    assert (timeline.totals["ideal_ns"], timeline.totals["ideal_estimated"]) == (9000, 1)
    assert "neighbourhood" in job.mpitally("query", job.trace, "waits").stderr


def test_a_rank_waits_only_for_its_own_sources(job):
    """Rank 2 enters last while rank 1 is still in the call, but is no neighbour of it."""
    ranks = make_ranks(4, 1000)
    for rank, source, start, end in zip(ranks, [1, 0, 3, 2], [500, 100, 700, 200], [510, 720] * 2):
        rank.listen_to(source)
        rank.call("MPI_Neighbor_alltoall", start, max(end, start + 10)).posts(NEIGHBOR)
    assert merge(job, ranks).waits == {(1, "collective", 0): 400, (3, "collective", 2): 500}


def test_a_delay_travels_down_a_pipeline_whose_head_runs_ahead(job):
    ranks = make_ranks(3, 2000)
    ranks[1].listen_to(0)
    ranks[2].listen_to(1)
    ranks[0].listen_to(0)
    calls = [[(1000, 1001), (1001, 1002)], [(0, 1100), (1100, 1101)], [(50, 50), (50, 1110)]]
    for rank, times in zip(ranks, calls):
        for start, end in times:
            rank.call("MPI_Neighbor_allgather", start, end).posts(NEIGHBOR)
    assert merge(job, ranks).waits == {
        (1, "collective", 0): 1000, (2, "collective", 0): 950, (2, "collective", 1): 100}


@pytest.mark.parametrize("end, waited", [(720, 600), (110, 0)])
def test_a_source_waits_for_its_destination_only_if_the_call_lasts(job, end, waited):
    a, b = ranks = make_ranks(2, 1000)
    a.listen_to(0)
    b.listen_to(0)
    a.call("MPI_Neighbor_alltoall", 100, end).posts(NEIGHBOR)
    b.call("MPI_Neighbor_alltoall", 700, 730).posts(NEIGHBOR)
    assert merge(job, ranks).waits == ({(0, "collective", 1): waited} if waited else {})
