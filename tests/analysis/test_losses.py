"""Simulated jobs of many ranks: each loss has its cause, its code and the gain that the fixed
program shows."""

import random

import pytest
from pytest import approx

from support import made_up, synthetic
from support.made_up import SECOND
from support.simulated import MS, US, Run, allreduce, receive, send, work

RANKS, STEPS = 16, 120


def halo(rank):
    for side in (1, -1):
        yield send((rank + side) % RANKS, site=1)
    for side in (1, -1):
        yield receive((rank + side) % RANKS, site=2)


def heavy_rank_in_a_halo(rank, step, fixed):
    yield work("main;force", (10 / RANKS if fixed else 10 * (rank == 5)) * MS)
    yield from halo(rank)


def heavy_rank_that_rebuilds_too(rank, step, fixed):
    """Its slow steps are slow for the same reason as its others."""
    load = (RANKS + 3) / RANKS if fixed else 4 if rank == 5 else 1
    yield work("main;force", 8 * load * MS)
    yield work("main;rebuild", 30 * load * MS * (step % 20 == 19))
    yield allreduce()


def random_load(rank, step, fixed):
    loads = random.Random(step).choices([0, 1, 2, 12], [5, 5, 5, 1], k=RANKS)
    yield work("main;particles", (sum(loads) / RANKS if fixed else loads[rank]) * MS)
    yield allreduce()


def gathered_output(rank, step, fixed):
    if step % 10 == 9 and rank > 0:
        yield send(0, site=3)
    elif step % 10 == 9:
        for source in range(1, RANKS):
            yield receive(source, site=4)
            yield work("main;dump", 5 * MS * (not fixed), "io")
    yield allreduce()


def sleeper(rank, step, fixed):
    yield work("main;poll_file", 40 * MS * (rank == 3 and step % 4 == 0 and not fixed), "sleep")
    yield allreduce()


def pipeline(rank, step, fixed):
    yield work("main;sweep", MS * fixed)
    if rank > 0:
        yield receive(rank - 1)
    yield work("main;sweep", MS * (not fixed))
    if rank < RANKS - 1:
        yield send(rank + 1)
    yield allreduce()


def set_up_on_one_rank(rank, step, fixed):
    yield work("main;partition", 1000 * MS * (step == rank == 0 and not fixed))
    yield allreduce()


def list_that_grows_on_one_rank(rank, step, fixed):
    yield work("main;search", 200 * US * step * (rank == 7 and not fixed))
    yield allreduce()


def rare_slow_steps(rank, step, fixed):
    yield work("main;refine", 300 * MS * (rank == 2 and step in (17, 60, 101) and not fixed))
    yield allreduce()


def daemons(rank, step, fixed):
    is_hit = random.Random(step).randrange(RANKS) == rank and not fixed
    yield work("main;solve", 5 * MS * is_hit, "preempted")
    yield allreduce()


def busy_node(rank, step, fixed):
    yield work("main;solve", 10 * MS * (rank == 9 and not fixed), "preempted")
    yield allreduce()


def shared_helper(rank, step, fixed):
    yield work("main;smooth;kernel;inner", 5 * MS)
    yield work("main;boundary;kernel;inner", (12 / RANKS if fixed else 12 * (rank == 0)) * MS)
    yield allreduce()


def simulate(cause, fixed=False):
    def program(rank):
        for step in range(STEPS):
            yield work("main;solve", 10 * MS)
            yield from cause(rank, step, fixed)

    return Run(program, RANKS)


CAUSES = [
    (heavy_rank_in_a_halo, "imbalance", 5, "force"),
    (heavy_rank_that_rebuilds_too, "imbalance", 5, "force"),
    (shared_helper, "imbalance", 0, "boundary"),
    (random_load, "moving_imbalance", None, "particles"),
    (gathered_output, "io", 0, "dump"),
    (sleeper, "sleep", 3, "poll_file"),
    (pipeline, "serial_chain", None, "sweep"),
    (set_up_on_one_rank, "startup", 0, "partition"),
    (list_that_grows_on_one_rank, "slowdown", 7, "search"),
    (rare_slow_steps, "outlier_steps", 2, "refine"),
    (daemons, "noise", None, ""),
    (busy_node, "preemption", 9, "node"),
]


@pytest.mark.sanitize
@pytest.mark.parametrize("cause, kind, rank, place", CAUSES,
                         ids=[row[0].__name__ for row in CAUSES])
def test_one_cause_is_one_finding(job, cause, kind, rank, place):
    run = simulate(cause)
    synthetic.write(job.trace, run.ranks)
    report = job.mpitally("report", job.trace).stdout
    assert [row["kind"] for row in job.query("findings")] == [kind], report
    (finding,) = job.query("findings")
    assert rank in (None, finding["rank"]) and (finding["place"] or "").startswith(place), report
    assert finding["gain_seconds"] * SECOND == approx(run.ns - simulate(cause, True).ns,
                                                      abs=0.05 * run.ns), report
    losses = {row["kind"]: row["core_seconds"] for row in job.query("losses")}
    assert losses.get("unexplained", 0) < 0.01 * sum(losses.values())


def test_the_losses_add_up_to_all_that_is_not_work(job):
    def three_causes(rank, step, fixed):
        for cause in (heavy_rank_in_a_halo, gathered_output, sleeper):
            yield from cause(rank, step, fixed)

    run = simulate(three_causes)
    synthetic.write(job.trace, run.ranks)
    work_ns = (RANKS + 1) * STEPS * 10 * MS
    assert sum(row["core_seconds"] for row in job.query("losses")) * SECOND == approx(
        RANKS * run.ns - work_ns, rel=0.01)


def test_a_healthy_run_is_told_where_its_time_goes(job):
    def program(rank):
        for _ in range(20):
            yield work("main;solve;multiply", 600 * MS)
            yield work("main;solve;precondition", 300 * MS)
            yield work("main;norm", 100 * MS)
            yield allreduce(path="main;norm")

    synthetic.write(job.trace, Run(program, 2).ranks)
    assert job.query("findings") == []
    assert ("The time goes to main (100%) > solve (90%), and within that to multiply (60%), "
            "precondition (30%).") in " ".join(job.mpitally("report", job.trace).stdout.split())


@pytest.mark.parametrize("cpus, findings", [
    ("0-7", [("unused_cores", "The job has 8 CPUs, and uses 2.", 7.5)]), ("4,6", []), ("", [])])
def test_cores_that_the_job_was_given(job, cpus, findings):
    made_up.run(job.trace, [10, 10], allowed_cpus=cpus)
    assert [(row["kind"], row["headline"], row["gain_seconds"])
            for row in job.query("findings")] == findings


@pytest.mark.parametrize("stalled, findings", [(700, [("memory_bound", 7)]), (100, [])])
def test_the_hottest_function_waits_for_memory(job, stalled, findings):
    counts = dict(PAPI_TOT_CYC=1000, PAPI_TOT_INS=400, PAPI_MEM_SCY=stalled)
    made_up.rank(
        job.trace, 0, 1, sample_period_ns=10**7, modules=[dict(path="app.py")],
        frames=[dict(parent=-1, name="gather", offset=12, flags=4)],
        stacks=[dict(duration_ns=10 * SECOND)], times=[dict(duration_ns=10 * SECOND)],
        events=[dict(name=name) for name in counts],
        **dict.fromkeys(["counters", "frame_counters"], [
            dict(event=event, total=total) for event, total in enumerate(counts.values())]))
    rows = job.query("findings")
    assert [(row["kind"], row["gain_seconds"]) for row in rows] == findings
    assert all(row["place"] == "gather (app.py:12)" and "70% of its cycles" in row["evidence"]
               for row in rows)


def test_a_rank_that_runs_the_same_work_slower_is_not_told_to_give_work_away(job):
    for rank, compute in enumerate([6, 6, 9]):
        made_up.rank(job.trace, rank, 3, mpi=10 - compute, events=[dict(name="PAPI_TOT_INS")],
                     counters=[dict(total=1000)])
    first = job.query("findings")[0]
    assert (first["kind"], first["headline"], first["gain_seconds"]) == (
        "slow_node", "The same work takes 50% longer on rank 2.", 3)
