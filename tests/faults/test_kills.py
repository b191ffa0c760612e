"""However a job ends, its trace has every completed call and the call that each rank was in."""

import os
import random
import shutil
import signal
import time

import pytest

from support import build, victim

CALLS = 9000  # several blocks
KILLS = int(os.environ.get("MPITALLY_TEST_KILLS", 12))


def wait_until_receiving(job):
    victim.wait_for_calls(job, 2, CALLS)
    victim.wait_until(lambda: "MPI_Recv" in job.mpitally("status", job.trace).stdout)


def check_remains(job, endings):
    assert victim.recorded(job) == {0: CALLS, 1: CALLS}
    assert [row["ending"] for row in job.query("ranks")] == endings
    stuck = next(row for row in job.query("pending") if row["rank"] == 0)
    assert (stuck["function"], stuck["peer"], stuck["tag"]) == ("MPI_Recv", 1, 99)
    clocks = [row for row in job.query("counters")
              if row["thread"] == 0 and row["event"] == "perf::TASK-CLOCK"]
    assert len(clocks) == 2 and all(row["total"] > 0 for row in clocks)
    assert job.summary()["complete"] == 0
    assert "MPI_Recv" in job.mpitally("report", job.trace).stdout


@pytest.mark.sanitize
@pytest.mark.parametrize("fate, ending, status", [
    ("kill", "unknown", 128 + signal.SIGKILL),
    ("segv", "unknown", 128 + signal.SIGSEGV),
    ("_exit", "unknown", victim.OWN_STATUS),
    ("abort", "aborted", victim.OWN_STATUS),
    ("exit", "exited", victim.OWN_STATUS),
])
def test_one_rank_ends_early(job, fate, ending, status):
    process = victim.start(job, 2, CALLS, fate)
    wait_until_receiving(job)
    (job.directory / "go").touch()
    job.finish(process, status)
    check_remains(job, ["unknown", ending])
    waiter, first = victim.deaths(job, 2)
    assert first == (("signal", status - 128) if status > 128 else ("status", status))
    assert waiter in (("signal", signal.SIGTERM), ("signal", signal.SIGKILL))
    died = [victim.attributes(job, rank)["died_ns"] for rank in (0, 1)]
    assert min(died) > 0


def test_the_rank_that_crashes_is_seen_to_end_first(job):
    """With mpirun's own delays, and without the pidfd that old kernels lack. Until the stopped
    mpirun reaps the rank, /proc has its signal."""
    del job.env["OMPI_MCA_odls_base_sigkill_timeout"]
    process = victim.start(job, 2, CALLS, "segv",
                           before=(build.program("faults/refuse.c"), "pidfd"))
    victim.wait_for_calls(job, 2, CALLS)
    with victim.stopped(process.pid):
        before_ns = time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW)
        (job.directory / "go").touch()
        victim.wait_until(lambda: job.query("ranks")[1]["ending"] != "running")
        after_ns = time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW)
    job.finish(process, 128 + signal.SIGSEGV)
    assert victim.recorded(job) == {0: CALLS, 1: CALLS}
    assert victim.deaths(job, 2)[1] == ("signal", signal.SIGSEGV)
    died = [victim.attributes(job, rank)["died_ns"] for rank in (0, 1)]
    assert before_ns < died[1] < after_ns < died[0]


@pytest.mark.both_mpis
@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_mpirun_is_terminated(job, mode):
    process = victim.start(job, 2, CALLS, "hang", options=("--mode", mode))
    try:
        wait_until_receiving(job)
        assert [row["ending"] for row in job.query("ranks")] == ["running"] * 2
        time.sleep(1)
    finally:
        job.stop(process)
    victim.wait_until(lambda: all(row["ending"] != "running" for row in job.query("ranks")))
    check_remains(job, ["unknown"] * 2)
    # The time in the call is known although the rank never returned from it.
    assert job.query("pending")[0]["seconds"] > 0.5
    assert job.query("ranks")[0]["mpi_seconds"] > 0.5


def test_exit_from_a_signal_handler_does_not_hang(job):
    result = victim.start(job, 1, 10**12, "alarm", options=("--interval", "0"))
    job.finish(result, victim.OWN_STATUS)
    assert victim.recorded(job)[0] - victim.own_count(job, 0)[1] in (0, 1)
    assert job.query("ranks")[0]["ending"] == "exited"


def kill_at_random(job, chance):
    """Returns what was killed, for the message of a failure."""
    calls, ranks = 200000, chance.choice([1, 2])
    options = chance.choice([(), (), ("--mode", "profile"), ("--max-size", "1M")])
    moment = chance.choice(["start", "run", "run", "pack"])
    process = victim.start(job, ranks, calls, options=options)
    if moment == "start":
        victim.wait_for_calls(job, ranks, 0)
        victim.wait_until(job.trace.exists)
    else:
        victim.wait_for_calls(job, ranks, calls if moment == "pack" else chance.randrange(calls))
    time.sleep(chance.uniform(0, {"start": 0.005, "run": 0.001, "pack": 0.15}[moment]))
    for rank in chance.sample(range(ranks), chance.randint(1, ranks)):
        victim.kill(job, rank, signal.SIGKILL)
    job.finish(process, None)
    return ranks, f"{moment} {options}"


def test_kills_at_random_moments(job):
    chance = random.Random(2026)
    for round_number in range(KILLS):
        ranks, what = kill_at_random(job, chance)
        counts = [victim.own_count(job, rank)[1] for rank in range(ranks)]
        readable = job.mpitally("report", job.trace, status=None).returncode
        assert readable == 0 or (readable == 1 and not any(counts)), (round_number, what)
        recorded = victim.recorded(job) if readable == 0 else {}
        for rank, count in enumerate(counts):
            # The kill may fall between the call's return and the program's own counting.
            assert recorded.get(rank, 0) - count in (0, 1), (round_number, what)
            (job.directory / f"count-{rank}").unlink()
        shutil.rmtree(job.trace)
