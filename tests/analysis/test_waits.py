"""Waits, their origins, the critical path and the replay, exactly, on synthetic traces."""

import pytest

from support.synthetic import (ALL_TO_ALL, ALL_TO_ONE, BARRIER, BUFFERED, MANAGE, NONE,
                               ONE_TO_ALL, PROBE, RECEIVE, SCAN, SEND, SYNCHRONOUS, make_ranks,
                               write_halo)
from support.timeline import merge

pytestmark = pytest.mark.sanitize


def test_late_sender(job):
    a, b = ranks = make_ranks(2, 1000)
    a.send(1, 700, 710)
    b.receive(0, 100, 720)
    timeline = merge(job, ranks)
    assert timeline.waits == {(1, "late_sender", 0): 600}
    assert timeline.origins == [(0, "MPI_Init", "MPI_Send", None, "MPI_Recv", 600, 0)]
    assert job.query("waits") == [
        {"rank": 1, "kind": "late_sender", "cause_rank": 0, "seconds": 600e-9}]


@pytest.mark.parametrize("send_end, flags, waited", [
    (720, 0, 600), (720, SYNCHRONOUS, 600), (690, 0, 0), (720, BUFFERED, 0)])
def test_late_receiver_only_if_the_send_outlasts_it(job, send_end, flags, waited):
    a, b = ranks = make_ranks(2, 1000)
    a.send(1, 100, send_end, flags=flags)
    b.receive(0, 700, 730)
    assert merge(job, ranks).waits == ({(0, "late_receiver", 1): waited} if waited else {})


def test_waitall_counts_its_time_once(job):
    a, b, c, d = ranks = make_ranks(4, 1000)
    wait = a.call("MPI_Waitall", 100, 900)
    a.call("MPI_Irecv", 10, 11).posts(RECEIVE, 1, ends=wait)
    a.call("MPI_Irecv", 20, 21).posts(RECEIVE, 2, ends=wait)
    a.call("MPI_Isend", 30, 31).posts(SEND, 3, ends=wait)
    b.send(0, 500, 501)
    c.send(0, 300, 301)
    d.receive(0, 800, 900)
    assert merge(job, ranks).waits == {(0, "late_sender", 1): 400, (0, "late_receiver", 3): 300}


def test_threads_that_wait_together_count_once(job):
    a, b, c = ranks = make_ranks(3, 1000)
    a.receive(1, 100, 810, thread=1)
    a.receive(2, 300, 510)
    b.send(0, 800, 801)
    c.send(0, 500, 501)
    assert merge(job, ranks).waits == {(0, "late_sender", 2): 200, (0, "late_sender", 1): 500}


@pytest.mark.parametrize("probe", ["MPI_Probe", "MPI_Mprobe"])
def test_the_wait_is_in_the_probe(job, probe):
    a, b = ranks = make_ranks(2, 1000)
    a.send(1, 700, 701)
    if probe == "MPI_Probe":
        b.call(probe, 100, 710).posts(PROBE, 0)
        b.receive(0, 720, 730)
    else:
        b.call(probe, 100, 710).posts(RECEIVE, 0, ends=b.call("MPI_Mrecv", 720, 730))
    timeline = merge(job, ranks)
    assert timeline.origins == [(0, "MPI_Init", "MPI_Send", None, probe, 600, 0)]
    assert timeline.counts == {"matched": 1}


@pytest.mark.parametrize("polls, waited", [(1000, 80_000), (10, 20_000)])
def test_polls_wait_but_work_between_them_does_not(job, polls, waited):
    """A quarter of the loop is inside MPI. The rest is 75 ns a poll, or 7.5 microseconds."""
    a, b = ranks = make_ranks(2, 200_000)
    a.send(1, 81_000, 81_010)
    b.call("MPI_Test", 1000, 101_000, polls=polls, gap=75_000)
    b.call("MPI_Irecv", 10, 20).posts(RECEIVE, 0, ends=b.call("MPI_Test", 101_050, 101_100))
    assert merge(job, ranks).waits[1, "late_sender", 0] == pytest.approx(waited, abs=30)


@pytest.mark.parametrize("kind, root, ends, expected", [
    (BARRIER, NONE, [710] * 4, {(0, 2): 600, (1, 2): 300, (3, 2): 500}),
    (ALL_TO_ALL, NONE, [700] * 4, {(0, 2): 600, (1, 2): 300, (3, 2): 500}),
    (ONE_TO_ALL, 1, [420, 410, 710, 420], {(0, 1): 300, (3, 1): 200}),
    (ONE_TO_ALL, 0, [720, 410, 720, 210], {(0, 2): 600}),
    (ALL_TO_ONE, 3, [110, 410, 710, 720], {(3, 2): 500}),
    (ALL_TO_ONE, 2, [720, 410, 720, 210], {(0, 2): 600}),
    (SCAN, NONE, [110, 410, 710, 720], {(3, 2): 500}),
    (MANAGE, NONE, [710, 410, 710, 710], {(0, 2): 600, (3, 2): 500}),
])
def test_collectives(job, kind, root, ends, expected):
    ranks = make_ranks(4, 1000)
    for rank, start, end in zip(ranks, [100, 400, 700, 200], ends):
        rank.call("MPI_Collective", start, end).posts(kind, root)
    assert merge(job, ranks).waits == {(rank, "collective", cause): ns
                                       for (rank, cause), ns in expected.items()}


def test_nonblocking_collective_waits_in_its_wait(job):
    a, b = ranks = make_ranks(2, 1000)
    a.call("MPI_Ibarrier", 100, 110).posts(BARRIER, ends=a.call("MPI_Wait", 400, 720))
    b.call("MPI_Ibarrier", 700, 710).posts(BARRIER, ends=b.call("MPI_Wait", 900, 910))
    assert merge(job, ranks).origins == [(1, "MPI_Init", "MPI_Ibarrier", None, "MPI_Wait", 300, 0)]


def test_intercommunicator_waits_for_the_other_group(job):
    ranks = make_ranks(4, 1000)
    for rank, start in zip(ranks, [100, 700, 300, 200]):
        groups = [[0, 1], [2, 3]]
        rank.comm(2, *(groups if rank.number < 2 else reversed(groups)))
        rank.barrier(start, 710, comm=2)
    assert merge(job, ranks).waits == {
        (0, "collective", 2): 200, (2, "collective", 1): 400, (3, "collective", 1): 500}


@pytest.mark.parametrize("kind, peer, waited", [(ALL_TO_ALL, NONE, "collective"),
                                                (RECEIVE, 0, "late_sender")])
def test_a_call_that_a_callback_split_waits_from_its_first_piece(job, kind, peer, waited):
    a, b = ranks = make_ranks(2, 1000)
    a.call("MPI_Split", 700, 710).posts(SEND if kind == RECEIVE else kind, 1 if peer == 0 else NONE)
    b.call("MPI_Split", 100, 720).posts(kind, peer, ends=b.call("MPI_Split", 800, 810))
    b.call("MPI_Type_size", 750, 751)
    assert merge(job, ranks).waits == {(1, waited, 0): 600}


def chain():
    """Rank 0 computes for 1000; each of the others gets a message, computes 100 and sends on."""
    ranks = make_ranks(4, 0)
    for rank in ranks:
        sends_at = 1000 + 110 * rank.number
        if rank.number > 0:
            rank.receive(rank.number - 1, 0, sends_at - 100)
        if rank.number < 3:
            rank.send(rank.number + 1, sends_at, sends_at + 1)
        rank.end = sends_at + (rank.number < 3)
    return ranks


def test_a_chain_is_charged_to_its_origin(job):
    waits = merge(job, chain()).waits
    assert {key: ns for key, ns in waits.items() if key[1] == "late_sender"} == {
        (1, "late_sender", 0): 1000,
        (2, "late_sender", 0): 1000, (2, "late_sender", 1): 110,
        (3, "late_sender", 0): 1000, (3, "late_sender", 1): 110, (3, "late_sender", 2): 110}
    assert sum(ns for key, ns in waits.items() if key[:2] == (0, "finalize")) == 1330 - 1001


def test_critical_path_and_ideal_network_of_the_chain(job):
    timeline = merge(job, chain())
    assert timeline.rows("path", "rank", "start_ns", "end_ns") == [
        (0, 0, 1000), (1, 1000, 1110), (2, 1110, 1220), (3, 1220, 1330)]
    assert timeline.rows("path_ranks", "rank", "compute_ns", "mpi_ns") == [
        (0, 1000, 0), (1, 100, 10), (2, 100, 10), (3, 100, 10)]
    assert [(timeline.sites[site], *times) for site, *times
            in timeline.rows("path_sites", "site", "compute_ns", "mpi_ns")] == [
        ("MPI_Send", 1200, 0), ("MPI_Finalize", 100, 0), ("MPI_Recv", 0, 30)]
    assert (timeline.totals["run_ns"], timeline.totals["ideal_ns"]) == (1330, 1300)
    assert (0, "MPI_Init", "MPI_Send", None, "MPI_Recv", 1000, 2000) in timeline.origins


def test_a_delay_is_followed_into_the_next_step(job):
    """When rank 2 waits, rank 1 is computing again: it is late only because it waited before."""
    a, b, c = ranks = make_ranks(3, 2000)
    a.send(1, 700, 700)
    b.send(2, 500, 500)
    b.receive(0, 500, 700)
    b.send(2, 1200, 1200)
    c.receive(1, 500, 500)
    c.receive(1, 1000, 1200)
    assert merge(job, ranks).waits == {(1, "late_sender", 0): 200, (2, "late_sender", 0): 200}


def test_a_delay_that_both_shared_explains_nothing(job):
    a, b, c = ranks = make_ranks(3, 2000)
    a.send(1, 500, 500)
    a.send(2, 500, 500)
    b.receive(0, 0, 500)
    b.send(2, 900, 900)
    c.receive(0, 0, 500)
    c.receive(1, 600, 900)
    assert merge(job, ranks).waits == {
        (1, "late_sender", 0): 500, (2, "late_sender", 0): 500, (2, "late_sender", 1): 300}


def test_taking_turns_blames_each_other(job):
    a, b = ranks = make_ranks(2, 4000)
    for start in range(0, 4000, 400):
        a.send(1, start + 100, start + 100)
        a.receive(1, start + 100, start + 400)
        b.receive(0, start, start + 100)
        b.send(0, start + 400, start + 400)
    timeline = merge(job, ranks)
    assert timeline.waits == {(0, "late_sender", 1): 3000, (1, "late_sender", 0): 1000}
    assert timeline.totals["ideal_ns"] == 4000


def test_origin_is_the_long_stretch_and_its_innermost_region(job):
    a, b = ranks = make_ranks(2, 20_000)
    a.call("MPI_Startall", 8000, 8001)
    for start in range(14_000, 16_000, 10):
        a.call("MPI_Irecv", start, start + 1)
    a.call("MPI_Wtime", 11_000, 11_001)
    a.send(1, 16_000, 16_001)
    a.visit("main", 0, 20_000)
    a.visit("setup", 10, 7990, depth=1)
    for start in range(9000, 13_000, 1000):
        a.visit("force", start, start + 900, depth=1)
    a.visit("pack", 13_500, 13_900, depth=1)
    b.receive(0, 9000, 16_010)
    assert merge(job, ranks).origins == [
        (0, "MPI_Startall", "MPI_Irecv", "force", "MPI_Recv", 7000, 0)]


def test_replay_keeps_a_dependency_that_a_slow_network_hid(job):
    """Rank 1 did not wait, since it spent 600 in a transfer. Without that it would have."""
    a, b, c = ranks = make_ranks(3, 1000)
    c.send(1, 0, 600)
    a.send(1, 500, 900, flags=BUFFERED)
    b.receive(2, 0, 600)
    b.receive(0, 600, 610)
    timeline = merge(job, ranks)
    assert timeline.waits == {}
    assert timeline.totals["ideal_ns"] == 500 + 390


def test_bins_and_a_long_path_are_bounded_and_add_up(job):
    ranks, steps = 3, 6000
    write_halo(job.trace, ranks=ranks, steps=steps, jitter_ns=50_000)
    timeline = merge(job)
    totals, bins = timeline.totals, timeline.tables["bins"]
    assert (totals["lanes"], totals["bins"], totals["path_sampled"]) == (3, 1024, 1)
    assert bins["wait_ns"].sum() == totals["wait_ns"]
    assert bins["compute_ns"].sum() == round(
        1e9 * sum(row["compute_seconds"] for row in job.query("ranks")))
    assert sum(column.sum() for column in bins.values()) == ranks * totals["run_ns"]
    path = timeline.rows("path", "start_ns", "end_ns")
    assert 1000 < len(path) <= 8192
    assert [start for start, _ in path] == [0, *(end for _, end in path[:-1])]
    assert path[-1][1] == totals["run_ns"] == sum(
        map(sum, timeline.rows("path_ranks", "compute_ns", "mpi_ns")))
