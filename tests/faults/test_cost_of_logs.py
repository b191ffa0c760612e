"""The recorder of a centre's log rests when calls come too fast, and says so."""

import pytest

from support import build, centre

pytestmark = pytest.mark.sampled


def run(job, *arguments, status=0):
    logs = job.directory / "logs"
    logs.mkdir()
    result = job.mpirun(1, build.program("faults/many_calls.c"), *arguments, status=status, env={
        "LD_PRELOAD": str(build.LIBDIR / "libmpitally.so"), "MPITALLY_LOG_DIR": str(logs)})
    [row] = centre.await_jobs(job, logs, 1)
    job.trace = row["path"]
    return map(float, result.stdout.split())


@pytest.mark.both_mpis
def test_most_calls_pass_and_samples_tell_their_time(job):
    calls, worked = run(job, 3)
    barriers = next(row for row in job.query("calls") if row["function"] == "MPI_Barrier")
    assert 0 < barriers["calls"] < calls / 2
    [rank] = job.query("ranks")
    assert rank["compute_seconds"] == pytest.approx(worked, abs=0.2 * rank["wall_seconds"])
    assert sum("lower bounds" in row["text"] for row in job.query("notes")) == 1


def test_a_hang_that_begins_in_a_rest_has_its_place(job):
    run(job, 1, "hang", status=None)
    crash = job.query("findings")[0]
    assert crash["kind"] == "crash"
    assert " main " in crash["place"] and "many_calls.c" in crash["place"]
    assert "MPI" in crash["headline"] and "outside" not in crash["headline"]


def test_a_users_own_profile_counts_every_call(job):
    result = job.record(1, "--mode", "profile", build.program("faults/many_calls.c"), 1)
    barriers = next(row for row in job.query("calls") if row["function"] == "MPI_Barrier")
    assert barriers["calls"] == int(result.stdout.split()[0])
