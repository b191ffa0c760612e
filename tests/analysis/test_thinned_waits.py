"""What a thinned timeline says of waits, steps and gains is what the whole one would."""

import json

import pytest
from pytest import approx

from support import build
from support.simulated import MS, Run, allreduce, receive, send, work
from support.timeline import Timeline, merge

pytestmark = pytest.mark.sanitize

STEPS = 1400


def lopsided(rank):
    """It takes 10.3 s. Rank 0 is late in the set-up, and rank 2 in each step."""
    yield work("main;read", 500 * MS * (rank == 0))
    yield allreduce(1)
    for _ in range(STEPS):
        yield work("main;common", MS)
        yield work("main;extra", 6 * MS * (rank == 2))
        yield allreduce()
        yield send((rank + 1) % 3)
        yield receive((rank - 1) % 3)


def thinned(program, size, kept_ms):
    """Each rank keeps its start and its end, and so much after each full second."""
    run = Run(program, size)
    for rank, ms in zip(run.ranks, kept_ms):
        rank.thin(*(((1000 * second + ms) * MS, 1000 * (second + 1) * MS)
                    for second in range(1, run.ns // (1000 * MS)) if ms))
    return run


@pytest.mark.parametrize("kept_ms", [(200, 200, 200), (600, 400, 150), (0, 0, 200)])
def test_the_kept_parts_stand_for_the_steps_but_not_for_the_set_up(job, kept_ms):
    run = thinned(lopsided, 3, kept_ms)
    timeline = merge(job, run.ranks)
    culprits = timeline.culprits("cause_rank", "frame")
    assert sum(culprits.values()) == timeline.totals["wait_ns"] == sum(timeline.waits.values())
    assert {key: ns for key, ns in culprits.items() if ns > 500 * MS} == approx(
        {(0, "main;read"): 2 * 500 * MS, (2, "main;extra"): 2 * 6 * STEPS * MS}, rel=0.05)
    assert timeline.sums("transfers", "latency_ns", "site")["MPI_Allreduce"] < 10 * MS
    assert timeline.gains["balance"] == approx((4 * STEPS + 500 * 2 / 3) * MS, rel=0.05)
    assert (timeline.loop["steps"], timeline.loop["outliers"]) == (approx(STEPS, abs=1), 0)
    for number, start, ns, slowest, balance in timeline.rows(
            "iterations", "iteration", "start_ns", "duration_ns", "slowest_rank", "load_balance"):
        assert number == approx((start - 500 * MS) / (7 * MS), abs=3)
        assert (ns, slowest, balance) == (approx(7 * MS, rel=0.01), 2, approx(3 / 7, abs=0.01))
    assert any("estimates for the whole run" in note["text"] for note in job.query("notes"))
    found = job.mpitally("predict", job.trace, "--latency", "1ms", "--format", "json")
    assert json.loads(found.stdout)["predicted_seconds"] == approx(
        Run(lopsided, 3, latency=MS + 1000).ns / 1e9, rel=0.03)


def test_a_long_part_counts_for_no_more_time_than_a_short_one(job):
    """A recorder keeps the whole of a long wait that it meets."""
    def program(rank):
        for step in range(1000):
            yield work("main;step", 10 * MS)
            yield work("main;remesh", 900 * MS * ((rank, step) == (0, 503)))
            yield allreduce()

    run = Run(program, 2)
    for rank in run.ranks:
        rank.thin(*(((1000 * second + (960 if second == 5 else 50)) * MS, 1000 * (second + 1) * MS)
                    for second in range(1, 10)))
    assert merge(job, run.ranks).totals["wait_ns"] == approx(900 * MS, rel=0.05)


def test_processes_agree_with_threads(job):
    serial = merge(job, thinned(lopsided, 3, (600, 400, 150)).ranks)
    (job.trace / "job.h5").unlink()
    job.mpirun(3, "mpitally", "merge", job.trace)
    assert Timeline(job.trace) == serial


def test_a_real_run(job):
    job.record(2, "--max-size", "8MiB", build.program("analysis/loops.c"), "long_run")
    timeline = merge(job)
    assert timeline.totals["left_out_ns"] > 0
    assert timeline.loop["steps"] == approx(200_000, abs=2)
    assert timeline.totals["covered_ns"] == approx(timeline.totals["run_ns"], rel=0.001)
    for row in job.query("ranks"):
        assert 0 < row["wait_seconds"] <= 1.01 * row["mpi_seconds"]
