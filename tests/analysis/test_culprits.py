"""Waits are charged to the code that their origin ran and the waiting rank did not."""

import random

import pytest
from pytest import approx

from support.simulated import MS, US, Run, allreduce, local, receive, send, work
from support.timeline import merge

pytestmark = pytest.mark.sanitize


def analyse(job, program, size=2, **options):
    timeline = merge(job, Run(program, size, **options).ranks)
    assert sum(timeline.culprits("cause_rank").values()) == timeline.totals["wait_ns"]
    return timeline


def share(timeline, key, *columns):
    return timeline.culprits(*columns).get(key, 0) / timeline.totals["wait_ns"]


def test_steps_far_shorter_than_a_sample_name_the_caller_of_a_shared_helper(job):
    def program(rank):
        for _ in range(8000):
            yield work("main;common;spin", 200 * US)
            if rank == 1:
                yield work("main;extra;spin", 100 * US)
            yield allreduce()

    timeline = analyse(job, program)
    assert timeline.totals["wait_ns"] == 800 * MS
    assert share(timeline, (1, "main;extra;spin", 1), "cause_rank", "frame", "is_alone") > 0.95


def test_imbalance_that_moves_does_not_cancel(job):
    def program(rank):
        for step in range(6000):
            yield work("main;common", 300 * US)
            if step % 3 == rank:
                yield work("main;extra", 200 * US)
            yield allreduce()

    timeline = analyse(job, program, 3)
    assert timeline.culprits("cause_rank") == {0: 800 * MS, 1: 800 * MS, 2: 800 * MS}
    assert share(timeline, ("main;extra", 0), "frame", "is_alone") > 0.9


def test_more_of_the_same_routine_is_named_although_another_takes_longer(job):
    def program(rank):
        for _ in range(40):
            yield work("main;large", 60 * MS)
            yield work("main;pair", (10 + 20 * rank) * MS)
            yield allreduce()

    assert share(analyse(job, program), ("main;pair", 0), "frame", "is_alone") > 0.9


def test_a_routine_that_both_reach_by_different_paths_is_no_culprit(job):
    def program(rank):
        for _ in range(40):
            yield work(f"main:{10 + rank};solve", 60 * MS)
            if rank == 0:
                yield work("main:10;report", 20 * MS)
            yield allreduce()

    assert share(analyse(job, program), "main;report", "frame") > 0.9


def test_one_long_event_stands_out_from_the_jitter_of_many_steps(job):
    def program(rank):
        chance = random.Random(rank)
        for step in range(2000):
            yield work("main;step", chance.uniform(0.98, 1.02) * MS)
            if (rank, step) == (1, 700):
                yield work("main;remesh", 80 * MS)
            yield allreduce()

    culprits = analyse(job, program).culprits("cause_rank", "frame", "phase")
    assert culprits[1, "main;remesh", "outlier"] == approx(80 * MS, rel=0.02)


def test_a_chain_ends_at_the_code_of_its_first_rank(job):
    def program(rank):
        for _ in range(30):
            yield work("main;common", 20 * MS)
            yield work("main;prepare", 30 * MS) if rank == 0 else receive(rank - 1)
            if rank < 3:
                yield send(rank + 1)
            yield allreduce()

    timeline = analyse(job, program, 4)
    culprits = timeline.culprits("cause_rank", "frame")
    assert culprits[0, "main;prepare"] == approx(2700 * MS, rel=0.02)


@pytest.mark.parametrize("size", [2, 4, 16])
def test_ranks_that_run_the_same_code_in_turn_wait_for_that_code(job, size):
    def program(rank):
        for _ in range(40):
            if rank > 0:
                yield receive(rank - 1)
            yield work("main;sweep", 12 * MS)
            if rank < size - 1:
                yield send(rank + 1)
            yield allreduce(stall=100 * US)

    assert share(analyse(job, program, size), ("main;sweep", "user"), "frame", "state") > 0.98


def test_time_off_the_core_keeps_its_state(job):
    def program(rank):
        for step in range(900):
            yield work("main;step", 5 * MS)
            if rank == 0 and step % 3 == 0:
                yield work("main;write", 3 * MS, "io")
            if rank == 1 and step % 3 == 1:
                yield work("main;nap", 2 * MS, "sleep")
            if rank == 2 and step % 3 == 2:
                yield work("main;step", 4 * MS, "preempted")
            yield allreduce()

    culprits = analyse(job, program, 3).culprits("cause_rank", "frame", "state")
    assert {key: ns for key, ns in culprits.items() if ns > 10 * MS} == approx({
        (0, "main;write", "io"): 1800 * MS, (1, "main;nap", "sleep"): 1200 * MS,
        (2, "main;step", "preempted"): 2400 * MS}, rel=0.02)


@pytest.mark.parametrize("extra", [0, 100 * US])
def test_preemption_in_short_steps_is_not_taken_for_work(job, extra):
    def program(rank):
        chance = random.Random(rank)
        for _ in range(8000):
            yield work("main;common", 200 * US)
            yield work("main;extra", extra * rank)
            yield work("main;common", 3 * MS * (chance.random() < 0.05), "preempted")
            yield allreduce()

    culprits = analyse(job, program).culprits("frame", "state")
    assert culprits.get(("main;common", "user"), 0) < 40 * MS
    assert culprits.get(("main;extra", "user"), 0) == approx(8000 * extra, rel=0.25)


def test_a_rank_that_lost_its_core_inside_mpi_is_not_slow_code_or_transfer(job):
    def program(rank):
        for step in range(100):
            yield work("main;step", 5 * MS)
            yield allreduce(stall=4 * MS * (rank == 1 and step % 2))

    timeline = analyse(job, program)
    assert share(timeline, (1, "preempted"), "cause_rank", "state") > 0.99
    assert timeline.sums("transfers", "latency_ns", "site")["MPI_Allreduce"] < 2 * MS
    assert timeline.gains["preemption"] == approx(200 * MS, rel=0.01)


def test_without_samples_the_rank_and_the_phase_remain(job):
    def program(rank):
        yield work("main;read", 500 * MS * rank)
        for _ in range(50):
            yield work("main;step", (2 - rank) * MS)
            yield allreduce()

    timeline = analyse(job, program, samples=False)
    culprits = timeline.culprits("cause_rank", "frame", "state", "phase")
    assert culprits == {(1, "", "user", "setup"): 499 * MS, (0, "", "user", "steady"): 49 * MS}


@pytest.mark.parametrize("function", ["MPI_Comm_rank", "MPI_Wtime", "MPI_Cart_shift", "MPI_Pack",
                                      "MPI_Type_get_extent", "MPI_Comm_get_attr"])
def test_a_local_call_does_not_end_a_stretch(job, function):
    def program(rank):
        yield allreduce()
        yield work("main;first", 50 * MS * rank)
        yield local(function)
        yield work("main;second", 50 * MS * rank)
        yield allreduce()

    assert [row[1:3] for row in analyse(job, program).origins] == [("MPI_Allreduce",) * 2]


def test_waits_go_to_the_path_of_the_waiting_call(job):
    def program(rank):
        for _ in range(10):
            yield work("main;a", 3 * MS * rank)
            yield allreduce(path="main;energy;sum")
            yield work("main;b", MS * rank)
            yield allreduce(path="main;norm;sum")

    assert analyse(job, program).sums("path_waits", "wait_ns", "frame") == {
        "main;energy;sum": 30 * MS, "main;norm;sum": 10 * MS}
