"""A real program's planted delays come back with their rank, kind, place and length."""

import pytest

from support.timeline import run_planted

pytestmark = pytest.mark.both_mpis


@pytest.fixture(scope="module")
def reached(module_job):
    return run_planted(module_job, "mpi/planted_delays.c")


@pytest.fixture(scope="module")
def tables(module_job, reached):
    return {name: module_job.query(name) for name in ("waits", "origins", "critical_path")}


@pytest.mark.parametrize("phase, kind, cause, waiters, call", [
    ("sender", "late_sender", 0, [1], "MPI_Recv"),
    ("receiver", "late_receiver", 3, [2], "MPI_Send"),
    ("collective", "collective", 2, [0, 1, 3], "MPI_Allreduce"),
    ("polls", "late_sender", 1, [0], "MPI_Test"),
    ("finalize", "finalize", 1, [0, 2, 3], "MPI_Finalize"),
])
def test_each_kind(reached, tables, phase, kind, cause, waiters, call):
    true = {rank: reached[phase][cause] - reached[phase][rank] for rank in waiters}
    origins = [row for row in tables["origins"]
               if row["region"] == phase and row["waiting_call"].startswith(call)]
    assert {(row["cause_rank"], row["kind"]) for row in origins} == {(cause, kind)}
    assert sum(row["seconds"] for row in origins) == pytest.approx(sum(true.values()), rel=0.1)
    waits = {row["rank"]: row["seconds"] for row in tables["waits"]
             if (row["kind"], row["cause_rank"]) == (kind, cause)}
    assert all(waits[rank] > 0.9 * true[rank] for rank in waiters)


def test_chain_over_four_ranks(reached, tables):
    """A rank passes on no more of the delay than it waited itself."""
    times = reached["chain"]
    waits = {row["rank"]: row["seconds"] for row in tables["waits"]
             if (row["kind"], row["cause_rank"]) == ("late_sender", 3)}
    for rank in range(3):
        passed_on = times[3] - max(times[other] for other in range(rank, 3))
        assert 0.9 * passed_on < waits[rank] < 1.1 * (times[3] - times[rank])


def test_the_critical_path_runs_through_every_delay(module_job, tables):
    computed = {row["rank"]: row["compute_seconds"] for row in tables["critical_path"]}
    assert all(computed[rank] >= 0.15 * delays for rank, delays in enumerate([1, 2, 1, 2]))
    summary = module_job.summary()
    assert 6 * 0.15 <= summary["ideal_seconds"]
    assert summary["matched_messages"] == summary["messages"] == 6
