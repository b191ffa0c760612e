"""On every kind of file system a kill loses no completed call, and a full disk no total."""

import csv
import os
import random
import shutil
import signal
import time

import pytest

from support import build, disks, victim
from support.interconnect import is_alive

CALLS = 9000  # several blocks
RANKS = 8
SOAK_KILLS = int(os.environ.get("MPITALLY_SOAK_KILLS", 72))


@pytest.fixture(autouse=True)
def no_job_outlives_a_failure(job):
    started, start = [], job.start
    job.start = lambda *command, **how: started.append(start(*command, **how)) or started[-1]
    yield
    for process in started:
        if process.poll() is None:
            job.stop(process)


@pytest.fixture(params=disks.KINDS)
def disk(request, job):
    with disks.mounted(request.param, job.directory) as top:
        job.trace = top / "trace"
        yield top


@pytest.fixture
def fuse(job):
    with disks.mounted("fuse", job.directory) as top:
        job.trace = top / "trace"
        yield top


def notes(job):
    return " ".join(str(value) for row in job.query("notes") for value in row.values())


def sendrecv_calls(query_result):
    return sum(int(row["calls"]) for row in csv.DictReader(query_result.stdout.splitlines())
               if row["function"] == "MPI_Sendrecv")


def test_ranks_killed_at_random_instructions_lose_no_call(job, disk):
    job.env["OMPI_MCA_orte_enable_recovery"] = "1"  # so that each rank lives until its own moment
    chance = random.Random(f"2026 {disk.name}")
    for number in range(-(-SOAK_KILLS // (RANKS * len(disks.KINDS)))):
        options = [(), ("--mode", "profile"), ("--max-size", "1M")][number % 3]
        seed = chance.randrange(10**6)
        job.finish(victim.start(job, RANKS, 10**12, "timer", seed, options=options), None)
        recorded = victim.recorded(job)
        for rank in range(RANKS):
            # The kill may fall between the call's return and the program's own counting.
            assert recorded.get(rank, 0) - victim.own_count(job, rank)[1] in (0, 1), (seed, options)
        assert victim.deaths(job, RANKS) == [("signal", signal.SIGKILL)] * RANKS
        assert "lost" not in notes(job), (seed, options)
        shutil.rmtree(job.trace)


@pytest.mark.parametrize("ending", ["finalize", "kill"])
def test_a_disk_that_another_writer_fills(job, disk, ending):
    calls = 40000
    process = victim.start(job, 2, calls, "halfway" if ending == "finalize" else "halfway-kill")
    victim.wait_for_calls(job, 2, calls // 2 + 1)
    filler = disks.fill(disk)
    (job.directory / "go").touch()
    result = job.finish(process, 0 if ending == "finalize" else 128 + signal.SIGKILL)
    assert result.stdout.startswith(victim.output(calls) if ending == "finalize" else "")
    assert any("No space left on device" in line for line in victim.said(result))
    job.mpitally("status", job.trace)  # which waits for the helper: a full btrfs is slow
    job.trace = shutil.copytree(job.trace, job.directory / "copy")
    filler.unlink()
    assert victim.recorded(job) == {0: calls, 1: calls}
    assert "lost" not in notes(job)


def test_a_reader_waits_for_the_helper_of_a_dead_rank(job, fuse):
    process = victim.start(job, 1, 10**12)
    victim.wait_for_calls(job, 1, CALLS)
    helper = victim.helper(job)
    with victim.stopped(helper):
        victim.kill(job, 0, signal.SIGKILL)
        job.finish(process, None)
        reader = job.start("mpitally", "query", job.trace, "calls")
        time.sleep(0.5)
    assert sendrecv_calls(job.finish(reader)) - victim.own_count(job, 0)[1] in (0, 1)
    victim.wait_until(lambda: not is_alive(helper))


@pytest.mark.parametrize("helper_signal", [signal.SIGKILL, signal.SIGSTOP])
def test_a_job_that_loses_its_helper_still_ends_whole(job, fuse, helper_signal):
    process = victim.start(job, 2, CALLS, "halfway")
    victim.wait_for_calls(job, 2, CALLS // 2 + 1)
    with victim.stopped(victim.helper(job), helper_signal):
        (job.directory / "go").touch()
        assert job.finish(process).stdout == victim.output(CALLS)
    assert len(list(job.trace.glob("rank-*.h5"))) == 2
    assert victim.recorded(job) == {0: CALLS, 1: CALLS}
    assert job.summary()["complete"] == 1


def test_killed_with_its_helper_a_rank_keeps_what_it_had_at_its_last_beat(job, fuse):
    process = victim.start(job, 1, CALLS, "hang")
    victim.wait_for_calls(job, 1, CALLS)
    victim.wait_until(lambda: victim.recorded(job) == {0: CALLS})
    assert "lost" not in notes(job)
    os.kill(victim.helper(job), signal.SIGKILL)
    victim.kill(job, 0, signal.SIGKILL)
    job.finish(process, None)
    assert victim.recorded(job) == {0: CALLS}
    assert "lost" in notes(job)  # nothing can tell that no call came after that beat


def test_the_helper_outlasts_the_signals_of_a_batch_system(job, fuse):
    process = victim.start(job, 2, 10**12)
    victim.wait_for_calls(job, 2, CALLS)
    helper = victim.helper(job)
    for each in (signal.SIGUSR1, signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        os.kill(helper, each)
    job.stop(process)
    recorded = victim.recorded(job)
    assert all(recorded[rank] - victim.own_count(job, rank)[1] in (0, 1) for rank in (0, 1))


def test_nothing_is_kept_in_dev_shm(job, fuse):
    """It can therefore be full, or emptied at any time, and a kill leaves nothing there."""
    script = 'mount -t tmpfs -o ro none /dev/shm && exec "$@"'
    result = job.run("unshare", "--mount", "sh", "-c", script, "sh", build.MPIRUN, "-np", 1,
                     "mpitally", "record", "-o", job.trace, victim.program(), 10**12, "timer", 1,
                     status=128 + signal.SIGKILL)
    assert victim.said(result) == []
    assert victim.recorded(job).get(0, 0) - victim.own_count(job, 0)[1] in (0, 1)
    assert "lost" not in notes(job)


@pytest.mark.parametrize("kind", ["tmpfs", "fuse"])
@pytest.mark.parametrize("limit", [0, 100000])
def test_totals_stay_exact_when_the_program_lowers_its_file_size_limit(job, kind, limit):
    with disks.mounted(kind, job.directory) as top:
        job.trace = top / "trace"
        result = job.record(1, build.program("faults/own_process.c"), "file-limit", limit)
        assert result.stdout == "done\n"
        assert victim.recorded(job, "MPI_Barrier") == {0: 200000}
        assert "ulimit -f" in notes(job) and "lost" not in notes(job)


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_a_busy_rank_can_be_read_between_its_beats(job, fuse, mode):
    process = victim.start(job, 1, 10**12, options=("--mode", mode, "--max-size", "4M"))
    try:
        victim.wait_for_calls(job, 1, CALLS)
        counts = []
        for _ in range(3):
            result = job.mpitally("query", job.trace, "calls")
            assert "lost" not in result.stderr
            counts.append(sendrecv_calls(result))
            assert counts[-1] <= victim.own_count(job, 0)[1] + 1
    finally:
        job.stop(process)
    assert counts == sorted(counts) and counts[0] > 0
