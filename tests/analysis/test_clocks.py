"""Aligning the clocks of nodes, on synthetic traces whose true times are known."""

import random

import pytest

from support.synthetic import ALL_TO_ALL, make_ranks, write_halo
from support.timeline import Timeline, merge

pytestmark = pytest.mark.sanitize

LATENCY_NS = 2000
STEP_NS = 10 ** 7


def skewed_ranks(count, steps):
    """Each on a node of its own, with up to 5 s of offset and 50 ppm of drift."""
    ranks = make_ranks(count, steps * STEP_NS)
    for rank, share in zip(ranks, [0, 1, -1, 0.4, -0.3]):
        rank.host = f"node{rank.number}"
        rank.clock = lambda ns, share=share: ns + share * (5e9 + 50e-6 * ns)
    return ranks


def transfer(ranks, sender, receiver, send_ns, chance, posted_ns=None):
    receive_ns = send_ns + LATENCY_NS + chance.randrange(LATENCY_NS)
    ranks[sender].send(receiver, send_ns, send_ns + 100)
    ranks[receiver].receive(sender, posted_ns or receive_ns - 3 * LATENCY_NS, receive_ns)
    return receiver, send_ns, receive_ns


def worst_error_ns(timeline, truth):
    """Job time starts where the fit puts the first rank's start, so that much is common to all."""
    found = timeline.rows("messages", "send_ns", "receive_ns")
    assert len(found) == len(truth)
    errors = [ours - true for row, (_, *times) in zip(found, sorted(truth))
              for ours, true in zip(row, times)]
    return max(abs(error - timeline.tables["clocks"]["anchor_job_ns"][0]) for error in errors)


def test_offset_and_drift_are_found_within_a_latency(job):
    chance, ranks = random.Random(1), skewed_ranks(5, 300)
    truth = [transfer(ranks, *pair, step * STEP_NS + 10 ** 5 * (2 * node + turn), chance)
             for step in range(300) for node in range(1, 5)
             for turn, pair in enumerate([(node - 1, node), (node, node - 1)])]
    timeline = merge(job, ranks)
    assert timeline.totals["clock_violation_ns"] == 0
    assert worst_error_ns(timeline, truth) < LATENCY_NS
    clock = job.query("clocks")[1]
    assert clock["offset_seconds"] == pytest.approx(-5, abs=2e-6)
    assert clock["drift_ppm"] == pytest.approx(-50, abs=0.2)
    assert clock["uncertainty_seconds"] == pytest.approx(2e-6, rel=0.1)


def test_a_ring_that_runs_one_way(job):
    chance, ranks = random.Random(2), skewed_ranks(3, 200)
    truth = [transfer(ranks, node, (node + 1) % 3, step * STEP_NS + 10 ** 5 * (node + 1), chance)
             for step in range(200) for node in range(3)]
    timeline = merge(job, ranks)
    assert timeline.totals["clock_violation_ns"] == 0
    assert worst_error_ns(timeline, truth) <= timeline.totals["clock_uncertainty_ns"]
    assert timeline.totals["clock_uncertainty_ns"] < 4 * LATENCY_NS


def test_a_rank_that_is_always_late_does_not_bend_the_clock(job):
    """The collectives leave a gap of milliseconds, and the truth is at one edge of it."""
    chance, ranks = random.Random(3), skewed_ranks(3, 200)
    delays = [chance.randrange(4 * 10 ** 6, 6 * 10 ** 6) for _ in range(200)]
    for step, delay in enumerate(delays):
        for rank in ranks:
            start = step * STEP_NS + 1000
            rank.call("MPI_Allreduce", start + delay * (rank.number == 1),
                      start + delay + LATENCY_NS + chance.randrange(500)).posts(ALL_TO_ALL)
    waits = merge(job, ranks).waits
    for rank in (0, 2):
        assert waits[rank, "collective", 1] == pytest.approx(sum(delays), abs=200 * LATENCY_NS)


def test_one_way_traffic_keeps_order_and_admits_doubt(job):
    chance, ranks = random.Random(4), skewed_ranks(2, 50)
    for step in range(50):
        transfer(ranks, 1, 0, step * STEP_NS + 10 ** 5, chance)
    totals = merge(job, ranks).totals
    assert (totals["clock_violation_ns"], totals["clock_uncertainty_ns"]) == (0, -1)


def test_a_clock_that_changes_its_rate_is_reported(job):
    chance, ranks = random.Random(5), skewed_ranks(2, 200)
    ranks[1].clock = lambda ns: ns + 50e-6 * abs(ns - 100 * STEP_NS)
    for step in range(200):
        transfer(ranks, 0, 1, step * STEP_NS + 10 ** 5, chance)
        transfer(ranks, 1, 0, step * STEP_NS + 10 ** 6, chance)
    timeline = merge(job, ranks)
    # It bends by 50 microseconds, so even the best line is 25 off, less the latency.
    assert 20_000 < timeline.totals["clock_violation_ns"] < 50_000
    assert timeline.totals["clock_uncertainty_ns"] >= timeline.totals["clock_violation_ns"]
    assert all(send <= receive for send, receive
               in timeline.rows("messages", "send_ns", "receive_ns"))


def test_skewed_clocks_give_the_waits_of_true_ones(job):
    halo = dict(ranks=16, nodes=8, steps=300, compute_ns=10 ** 6, jitter_ns=20_000, slow_rank=5,
                delay_ns=300_000)
    write_halo(job.directory / "true", **{**halo, "nodes": 1})
    write_halo(job.trace, **halo, offset_ns=5 * 10 ** 9, drift_ppm=50)
    job.mpitally("merge", "true")
    true, fitted = Timeline(job.directory / "true"), merge(job)
    for column in ("send_ns", "receive_ns"):
        errors = fitted.tables["messages"][column] - true.tables["messages"][column]
        assert abs(errors).max() < LATENCY_NS
    for key, ns in true.waits.items():
        assert fitted.waits.get(key, 0) == pytest.approx(ns, abs=300 * LATENCY_NS / 10)


def test_uncertainty_covers_real_time_clocks_that_were_right(job):
    """Latencies grow one way and shrink the other, which looks like drift."""
    ranks = make_ranks(2, 100 * STEP_NS)
    ranks[1].host = "other"
    for step in range(100):
        for sender, latency_ns in enumerate([1000 + 1000 * step, 100_000 - 1000 * step]):
            send_ns = step * STEP_NS + 10 ** 6 * (sender + 1)
            ranks[sender].send(1 - sender, send_ns, send_ns + 100)
            ranks[1 - sender].receive(sender, send_ns - 10 ** 5, send_ns + latency_ns)
    clocks = merge(job, ranks).rows("clocks", "offset_ns", "drift", "uncertainty_ns")
    offset_ns, drift, uncertainty_ns = clocks[1]
    assert max(abs(offset_ns), abs(offset_ns + drift * 100 * STEP_NS)) <= uncertainty_ns + 1
