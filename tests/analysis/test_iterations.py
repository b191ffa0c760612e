"""The main loop is found from the calls alone, and its slow steps are told from noise."""

import random

import pytest
from pytest import approx

from support.simulated import MS, US, Run, allreduce, receive, send, work
from support.synthetic import write_halo
from support.timeline import merge

pytestmark = pytest.mark.sanitize


def analyse(job, program, size=2, **options):
    return merge(job, Run(program, size, **options).ranks)


def excess(timeline, kind):
    sums = timeline.sums("excess", "duration_ns", "kind", "frame", "state")
    return {key[1:]: ns for key, ns in sums.items() if key[0] == kind}


def exchange(rank, site=0):
    yield send(1 - rank, site=site)
    yield receive(1 - rank, site=site)


def test_steps_their_balance_and_the_set_up(job):
    def program(rank):
        yield work("main:2;read", 300 * MS)
        for step in range(50):
            yield work("main:4;step", (10 if step % 2 == rank else 6) * MS)
            yield allreduce(path="main:5")
        yield work("main:7;finish", 100 * MS)

    timeline = analyse(job, program, latency=0)
    assert timeline.rows("iterations", "iteration", "start_ns", "duration_ns", "slowest_rank",
                         "load_balance") == [
        (step, (300 + 10 * step) * MS, 10 * MS, step % 2, 0.8) for step in range(50)]
    loop = timeline.loop
    assert (loop["steps"], loop["median_ns"], loop["outliers"], loop["slowdown_ns"]) == (
        50, 10 * MS, 0, 0)
    assert timeline.stack(loop["frame"]) == "main"
    assert excess(timeline, "setup") == {("main;read", "user"): 600 * MS}


def test_an_earlier_loop_is_no_set_up(job):
    def program(_):
        for name, steps, site in ("main;prepare", 30, 1), ("main;solve", 80, 2):
            for _ in range(steps):
                yield work(name, 10 * MS)
                yield allreduce(site)

    timeline = analyse(job, program)
    assert (timeline.loop["steps"], excess(timeline, "setup")) == (80, {})


def test_a_body_that_ends_with_its_work(job):
    def program(rank):
        for _ in range(20):
            yield from exchange(rank)
            yield work("main;step", 10 * MS)

    durations = analyse(job, program).rows("iterations", "duration_ns")
    assert durations == [(approx(10 * MS, rel=0.001),)] * 20


def test_a_run_without_repetition_has_no_loop(job):
    def program(_):
        for site in range(10):
            yield work("main;part", 10 * MS)
            yield allreduce(site)

    assert analyse(job, program).loop is None


@pytest.mark.parametrize("samples", [True, False])
def test_a_solver_inside_the_steps_is_not_the_loop(job, samples):
    def program(rank):
        chance = random.Random(0)
        for _ in range(25):
            yield work("main:1;assemble", 8 * MS)
            for _ in range(chance.randint(12, 20)):
                yield from exchange(rank)
                yield work("main:2;solve:1;multiply", MS)
                yield allreduce(1, "main:2;solve:2")
            yield allreduce(2, "main:3")

    assert analyse(job, program, samples=samples).loop["steps"] == 25


def test_a_solver_of_fixed_length_is_told_by_its_stack(job):
    def program(_):
        for _ in range(20):
            yield work("main:1;assemble", 10 * MS)
            for _ in range(10):
                yield work("main:2;solve:1;multiply", 3 * MS)
                yield allreduce(1, "main:2;solve:2")
            yield allreduce(2, "main:3")

    loop = analyse(job, program).loop
    assert (loop["steps"], loop["outliers"]) == (20, 0)


def test_steps_are_found_where_all_calls_go_through_one_wrapper(job):
    def program(_):
        chance = random.Random(0)
        for _ in range(30):
            yield work("main:1;assemble", 5 * MS)
            yield allreduce(path="main:1;assemble;sum", size=24)
            for _ in range(chance.randint(20, 30)):
                yield work("main:2;solve:1;multiply", MS)
                yield allreduce(path="main:2;solve:2;sum")

    assert analyse(job, program).loop["steps"] == 30


def test_steps_of_which_some_take_another_branch(job):
    """As in molecular dynamics, which exchanges in bursts and rebuilds its lists now and then."""
    def program(rank):
        chance, since = random.Random(0), 0
        for _ in range(300):
            since += 1
            rebuilds = since > chance.randint(6, 14)
            since *= not rebuilds
            for _ in range(4):
                yield from exchange(rank, 1 if rebuilds else 2)
            yield work("main;run:1;rebuild", 3 * MS * rebuilds)
            yield work("main;run:2;pair", 2 * MS)
            for _ in range(4):
                yield from exchange(rank, 3)

    assert analyse(job, program).loop["steps"] == 300


@pytest.mark.parametrize("has_own_call", [False, True])
def test_checkpoints_are_outliers_with_a_period(job, has_own_call):
    def program(rank):
        for step in range(100):
            yield work("main:1;step:1;kernel", 4 * MS)
            yield allreduce(1, "main:1;step:2")
            if step % 10 == 4:
                yield work("main:2;checkpoint", 30 * MS * (rank == 0), "io")
                if has_own_call:
                    yield allreduce(2, "main:2;checkpoint")

    timeline = analyse(job, program)
    loop = timeline.loop
    assert (loop["steps"], loop["outliers"], loop["outlier_period"]) == (100, 10, 10)
    assert loop["outlier_excess_ns"] == approx(300 * MS, rel=0.01)
    assert excess(timeline, "outliers") == {("main;checkpoint", "io"): approx(300 * MS, rel=0.01)}
    assert timeline.rows("excess", "ranks", "max_rank") == [(1, 0)]


def test_irregular_outliers_are_named_by_number_and_code(job):
    def program(_):
        for step in range(200):
            yield work("main;step", 5 * MS)
            yield work("main;remesh", 150 * MS * (step in (31, 77, 180)))
            yield allreduce()

    timeline = analyse(job, program)
    assert [step for step, is_outlier in timeline.rows("iterations", "iteration", "is_outlier")
            if is_outlier] == [31, 77, 180]
    assert timeline.loop["outlier_period"] == 0
    assert excess(timeline, "outliers")["main;remesh", "user"] == approx(900 * MS, rel=0.05)


def test_a_slowdown_its_cost_and_its_code(job):
    def program(_):
        for step in range(200):
            yield work("main;step", 8 * MS)
            yield work("main;search", step * 50 * US)
            yield allreduce()

    timeline = analyse(job, program)
    cost = sum(range(200)) * 50 * US
    assert (timeline.loop["slowdown_ns"], timeline.loop["outliers"]) == (approx(cost, rel=0.05), 0)
    assert excess(timeline, "slowdown")["main;search", "user"] == approx(2 * cost, rel=0.1)


def test_preemption_makes_no_trend_and_no_outlier(job):
    def program(rank):
        chance = random.Random(rank)
        for step in range(300):
            yield work("main;step", chance.uniform(4.8, 5.2) * MS)
            yield work("main;step", step * 30 * US + 40 * MS * (step % 50 == 7 * rank), "preempted")
            yield allreduce(stall=30 * MS * (step % 40 == rank))

    loop = analyse(job, program).loop
    assert (loop["steps"], loop["outliers"], loop["slowdown_ns"]) == (300, 0, 0)


def test_the_loop_is_that_of_the_largest_group(job):
    def program(rank):
        for step in range(40):
            if rank > 0:
                yield work("main;worker", 5 * MS)
                yield send(3 - rank, site=1)
                yield receive(3 - rank, site=1)
            if rank == 0 and step % 8 == 0:
                yield receive(1, site=2)
                yield work("main;server", 39 * MS)
            if rank == 1 and step % 8 == 0:
                yield send(0, site=2)

    assert analyse(job, program, 3).loop["steps"] == 40


def test_a_window_has_the_steps_of_the_whole_run(job):
    """Within one step, the solver's iterations would be a loop too."""
    def program(_):
        for step in range(12):
            yield work("main:1;assemble", 10 * MS)
            for _ in range(40 + 5 * (step % 3)):
                yield work("main:2;solve:1;multiply", 2 * MS)
                yield allreduce(1, "main:2;solve:2")
            yield allreduce(2, "main:3")

    analyse(job, program, latency=0)
    found = job.mpitally("query", job.trace, "iterations", "--from", "0.25", "--to", "0.55").stdout
    assert [line.split(",")[:3] for line in found.splitlines()[1:]] == [
        ["3", "0.300000000", "0.090000000"], ["4", "0.390000000", "0.100000000"]]


def test_very_many_steps_share_rows(job):
    write_halo(job.trace, ranks=2, steps=70_000, compute_ns=2000)
    timeline = merge(job)
    assert timeline.loop["steps"] == sum(timeline.tables["iterations"]["steps"]) == 70_000
    assert len(timeline.tables["iterations"]["steps"]) <= 2 ** 15
