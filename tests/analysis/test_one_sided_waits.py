"""Waits for locks and for targets, exactly, on synthetic traces. Times are microseconds."""

import pytest

from support import build
from support.synthetic import ANY, EXCLUSIVE, FLUSH, LOCK, PUT, UNLOCK, make_ranks
from support.timeline import Timeline, merge

pytestmark = pytest.mark.sanitize

US = 1000
NAMES = {LOCK: "MPI_Win_lock", UNLOCK: "MPI_Win_unlock", FLUSH: "MPI_Win_flush", PUT: "MPI_Put"}


def does(rank, kind, target, start, end, **details):
    rank.call(NAMES[kind], start * US, end * US).posts(kind, target, **details)


def epoch(rank, target, lock, unlock, flags=EXCLUSIVE):
    does(rank, LOCK, target, *lock, flags=flags)
    does(rank, UNLOCK, target, *unlock)


def waits_us(timeline):
    return {key: ns / US for key, ns in timeline.waits.items()}


@pytest.mark.parametrize("held, wanted, conflicts", [
    ((0, EXCLUSIVE), (0, EXCLUSIVE), True), ((0, EXCLUSIVE), (0, 0), True),
    ((0, 0), (0, EXCLUSIVE), True), ((ANY, 0), (0, EXCLUSIVE), True),
    ((0, EXCLUSIVE), (ANY, 0), True), ((0, 0), (0, 0), False), ((ANY, 0), (ANY, 0), False),
    ((1, EXCLUSIVE), (0, EXCLUSIVE), False)])
def test_a_lock_waits_for_the_holder_of_one_that_conflicts(job, held, wanted, conflicts):
    ranks = make_ranks(3, 1000 * US)
    epoch(ranks[1], held[0], (10, 11), (700, 701), held[1])
    epoch(ranks[2], wanted[0], (100, 702), (710, 711), wanted[1])
    assert waits_us(merge(job, ranks)).get((2, "lock", 1), 0) == 600 * conflicts


def test_a_queue_for_a_lock_is_charged_to_each_holder(job):
    ranks = make_ranks(4, 1000 * US)
    epoch(ranks[1], 0, (0, 1), (500, 501))
    epoch(ranks[2], 0, (100, 502), (700, 701))
    epoch(ranks[3], 0, (100, 702), (999, 1000))
    for rank, end in zip(ranks, [1, 502, 702, 1001]):
        rank.end = end * US
    timeline = merge(job, ranks)
    assert {key: us for key, us in waits_us(timeline).items() if key[1] == "lock"} == {
        (2, "lock", 1): 400, (3, "lock", 1): 400, (3, "lock", 2): 200}
    assert timeline.rows("path", "rank", "end_ns") == [(1, 500 * US), (2, 700 * US), (3, 1001 * US)]
    assert timeline.totals["ideal_ns"] == (499 + 198 + 298) * US


def test_a_lock_that_is_taken_late_waits_in_the_unlock(job):
    """Rank 3 calls unlock just after the holder, but it is last in the queue."""
    ranks = make_ranks(4, 1000 * US)
    epoch(ranks[1], 0, (0, 1), (500, 501))
    epoch(ranks[2], 0, (99, 100), (100, 505))
    epoch(ranks[3], 0, (200, 201), (502, 508))
    assert merge(job, ranks).origins == [
        (1, "MPI_Win_lock", "MPI_Win_unlock", None, "MPI_Win_unlock", 400 * US, 0)]


@pytest.mark.parametrize("target", [1, ANY])
@pytest.mark.parametrize("size, end, waited", [(8, 705, 600), (10 ** 6, 705, 0), (8, 690, 0)])
def test_a_flush_waits_for_a_target_outside_mpi(job, target, size, end, waited):
    """Not if its data explains its length, or if it ended without the target."""
    a, b, _ = ranks = make_ranks(3, 1000 * US)
    does(a, LOCK, target, 1, 2)
    does(a, PUT, 1, 10, 11, size=size)
    does(a, FLUSH, target, 100, end)
    b.call("MPI_Irecv", 50 * US, 51 * US)
    b.call("MPI_Iprobe", 700 * US, 701 * US)
    b.call("MPI_Iprobe", 702 * US, 703 * US)
    assert merge(job, ranks).origins == [
        (1, "MPI_Irecv", "MPI_Iprobe", None, "MPI_Win_flush", waited * US, 0)] * bool(waited)


@pytest.mark.parametrize("polls, waited", [(5, 150), (500, 0)])
def test_a_target_that_polls_is_late_only_if_it_does_so_rarely(job, polls, waited):
    a, b = ranks = make_ranks(2, 1000 * US)
    epoch(a, 1, (1, 2), (350, 500))
    b.call("MPI_Iprobe", 100 * US, 900 * US, polls=polls, gap=790 * US)
    assert waits_us(merge(job, ranks)) == ({(0, "late_target", 1): waited} if waited else {})


def test_a_call_waits_for_the_holder_first_and_then_for_the_target(job):
    ranks = make_ranks(3, 1000 * US)
    epoch(ranks[1], 0, (0, 1), (300, 301))
    epoch(ranks[2], 0, (100, 805), (810, 811))
    ranks[0].call("MPI_Iprobe", 800 * US, 801 * US)
    timeline = merge(job, ranks)
    assert waits_us(timeline) == {(2, "lock", 1): 200, (2, "late_target", 0): 500}
    job.run(build.MPIRUN, "-np", 2, "mpitally", "merge", job.trace)
    assert Timeline(job.trace) == timeline


def test_waits_are_found_across_skewed_clocks(job):
    ranks = make_ranks(3, 1000 * US)
    for rank in ranks:
        rank.host = f"node{rank.number}"
        rank.clock = lambda ns, ahead=10 ** 10 * rank.number: ns + ahead
        for start in (0, 990):
            rank.barrier(start * US, (start + 2) * US)
    epoch(ranks[1], 0, (5, 6), (300, 301))
    epoch(ranks[2], 0, (100, 805), (810, 811))
    ranks[0].call("MPI_Iprobe", 800 * US, 801 * US)
    found = {key: us for key, us in waits_us(merge(job, ranks)).items() if us > 2}
    assert found == pytest.approx({(2, "lock", 1): 200, (2, "late_target", 0): 500}, abs=2)


def test_epochs_that_the_trace_does_not_describe_are_named(job):
    ranks = make_ranks(2, 1000)
    ranks[0].call("MPI_Win_unlock", 100, 700)
    assert merge(job, ranks).totals["ideal_estimated"] == 1
    assert "one-sided" in job.mpitally("query", job.trace, "waits").stderr
