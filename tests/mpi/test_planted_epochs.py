"""Planted delays at neighbourhood collectives, fences, locks and flushes, in a real program."""

import pytest

from support.timeline import run_planted

pytestmark = pytest.mark.both_mpis


@pytest.fixture(scope="module")
def reached(module_job):
    """Open MPI's pt2pt, like MPICH, needs the target of an accumulate to be in MPI."""
    return run_planted(module_job, "mpi/planted_epochs.c", OMPI_MCA_osc="sm,pt2pt")


@pytest.fixture(scope="module")
def tables(module_job, reached):
    return {name: module_job.query(name) for name in ("waits", "origins", "critical_path")}


@pytest.mark.parametrize("phase, kind, cause, waiters, call", [
    ("blocking", "collective", 0, [1], "MPI_Neighbor_alltoall"),
    ("nonblocking", "collective", 1, [2], "MPI_Wait"),
    ("persistent", "collective", 2, [3], "MPI_Wait"),
    ("fence", "collective", 3, [0, 1, 2], "MPI_Win_fence"),
    ("lock", "lock", 1, [2], "MPI_Win_"),
    ("flush", "late_target", 3, [0], "MPI_Win_flush_all"),
])
def test_each_kind(reached, tables, phase, kind, cause, waiters, call):
    true = sum(reached[phase][cause] - reached[phase][rank] for rank in waiters)
    origins = [row for row in tables["origins"]
               if row["region"] == phase and row["waiting_call"].startswith(call)]
    assert {(row["cause_rank"], row["kind"]) for row in origins} == {(cause, kind)}
    assert sum(row["seconds"] for row in origins) == pytest.approx(true, rel=0.2)


def test_the_delays_are_on_the_critical_path_and_in_the_replay(module_job, tables):
    computed = {row["rank"]: row["compute_seconds"] for row in tables["critical_path"]}
    assert all(computed[rank] >= 0.15 * delays for rank, delays in enumerate([1, 2, 1, 2]))
    assert module_job.summary()["ideal_seconds"] >= 6 * 0.15
