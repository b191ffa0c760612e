"""A job that crashed, hung or was killed: every renderer opens with that, and says the same."""

import re
import shutil
import signal
import time

import pytest

from support import build, page, ring, synthetic

SOURCE = (build.SOURCE / "tests/analysis/endings.c").read_text().splitlines()
MS = 10**6


def place(remark):
    (line,) = (n for n, text in enumerate(SOURCE, 1) if f"/* the {remark} */" in text)
    return rf"\w+ \(endings\.c:{line}\)"


def opening(job):
    """The first finding, once each renderer is seen to begin with it."""
    first = job.query("findings")[0]
    report = " ".join(job.mpitally("report", job.trace).stdout.split("\n", 1)[1].split())
    assert report.startswith(f"1. {first['headline']}")
    assert page.data_of(job)["summary"]["findings"][0]["headline"] == first["headline"]
    screen = job.mpitally("status", job.trace).stdout
    assert " ".join(screen.split("\n\n")[1].split()).startswith(first["headline"])
    return first


def await_end(job):
    """The node's helper notes each death a moment after it."""
    deadline = time.monotonic() + 30
    while re.search("running|last seen", screen := job.mpitally("status", job.trace).stdout):
        assert time.monotonic() < deadline, screen
        time.sleep(0.1)


AFTER_BARRIER = rf"[\d.]+ m?s after MPI_Barrier at {place('barrier')}"


@pytest.mark.parametrize("how, told", [
    pytest.param("segv", rf"died first, of SIGSEGV \(Segmentation fault\), {AFTER_BARRIER}",
                 marks=pytest.mark.sanitize),
    ("kill", rf"died first, of SIGKILL \(Killed\), {AFTER_BARRIER}"),
    ("exit", f"exited without MPI_Finalize, with status 7, {AFTER_BARRIER}"),
    ("abort", f"called MPI_Abort, with code 3, at {place('abort')}"),
], ids=["segv", "kill", "exit", "abort"])
def test_the_rank_that_ended_first_is_named_with_how_and_where(job, how, told):
    job.record(4, build.program("analysis/endings.c"), how, status=None)
    await_end(job)
    first = opening(job)
    assert (first["kind"], first["rank"]) == ("crash", 1)
    assert re.fullmatch(rf"Rank 1 {told}; ranks 0,2-3 waited for it\.", first["headline"])
    kinds = {row["kind"] for row in job.query("findings")}
    assert not kinds & {"imbalance", "serial_chain", "tiny_messages", "hang"}
    report = job.mpitally("report", job.trace).stdout
    assert re.search(rf"^MPI_Allreduce \(unfinished\) +{place('allreduce')} .* 3 ", report, re.M)

    shutil.copy(job.trace / "job.h5", job.directory / "alone.h5")
    assert re.fullmatch(rf"Rank 1 {told}\.", job.query("findings", "alone.h5")[0]["headline"])


def test_a_rank_that_the_launcher_kills_on_its_way_out_of_mpi_finalize_is_no_crash(job):
    tool = build.program("mpi/others/slow_finalize.c", "-shared", "-fPIC")
    job.record(3, build.program("mpi/centre/work.c"), 0, 0, 3, status=3,
               env={"LD_PRELOAD": str(tool)})
    await_end(job)
    assert (1, "MPI_Finalize") in [(row["rank"], row["function"]) for row in job.query("pending")]
    assert [row["ending"] for row in job.query("ranks")] == ["finalized"] * 3
    assert job.summary()["complete"] == 1
    assert not {row["kind"] for row in job.query("findings")} & {"crash", "hang"}
    assert "finalize" in {row["kind"] for row in job.query("waits")}
    assert "The job has finished" in job.mpitally("status", job.trace).stdout
    assert "kill" not in job.mpitally("report", job.trace).stdout


def test_a_job_that_is_killed_as_a_whole_blames_no_rank(job):
    running = job.start(build.MPIRUN, "-np", 3, "mpitally", "record", "-o", job.trace,
                        build.program("analysis/endings.c"), "steps")
    try:
        # A rank has its spool a moment before the node's helper watches it.
        ring.wait_until((job.directory / "steps").exists)
    finally:
        job.stop(running)
    await_end(job)
    first = opening(job)
    assert first["headline"].startswith("The job was killed as a whole, by SIG")
    assert first["rank"] is None


TERM, KILL, SEGV, ABRT = signal.SIGTERM, signal.SIGKILL, signal.SIGSEGV, signal.SIGABRT
WHOLE = "The job was killed as a whole, by SIGTERM, after "


def write_ends(job, ends, **node_of_last):
    """Ranks that compute after a barrier until each one's (signal, ms)."""
    ranks = synthetic.make_ranks(len(ends), 0)
    for rank, (number, end) in zip(ranks, ends):
        rank.barrier(MS, 2 * MS)
        rank.ending, rank.signal, rank.end = synthetic.UNKNOWN, int(number), end * MS
    vars(ranks[-1]).update(node_of_last)
    synthetic.write(job.trace, ranks)


@pytest.mark.sanitize
@pytest.mark.parametrize("ends, rank, told", [
    ([(TERM, 9003), (TERM, 9000), (TERM, 9200)], None, WHOLE),
    ([(KILL, 39000), (TERM, 9000), (KILL, 39000)], None, WHOLE),
    ([(TERM, 9000), (ABRT, 9002), (TERM, 9001)], None, WHOLE),
    ([(KILL, 9001), (KILL, 9000), (KILL, 9002)], None, "The job was killed as a whole, by SIGKILL"),
    ([(TERM, 9002), (KILL, 9000), (TERM, 9002)], 1, "Rank 1 died first, of SIGKILL"),
    ([(ABRT, 9002), (KILL, 9000), (ABRT, 9003)], 1, "Rank 1 died first, of SIGKILL"),
    ([(TERM, 10000), (TERM, 9000), (TERM, 10000)], 1, "Rank 1 died first, of SIGTERM"),
    ([(KILL, 9000), (SEGV, 9001), (KILL, 9002)], 1, "Rank 1 died first, of SIGSEGV"),
    ([(SEGV, 9001), (SEGV, 9000), (KILL, 9002)], 1, "Ranks 0-1 died first, of SIGSEGV"),
    ([(0, 9000), (0, 7000), (0, 9000)], 1, "Rank 1 died first."),
    ([(0, 9000), (0, 8800), (0, 9000)], None, "The job was killed or fell silent after 9.00 s"),
], ids=["time limit", "some catch SIGTERM", "one loses a peer", "all SIGKILL", "out of memory",
        "peers give up", "one is terminated", "a fault is seen late", "two faults",
        "last signs apart", "last signs together"])
def test_who_is_blamed(job, ends, rank, told):
    write_ends(job, ends)
    first = opening(job)
    assert (first["kind"], first["rank"]) == ("crash", rank)
    assert first["headline"].startswith(told)


def test_ranks_that_are_killed_after_mpi_finalize_are_no_crash(job):
    ranks = synthetic.make_ranks(2, 9000 * MS)
    ranks[1].signal = int(TERM)
    synthetic.write(job.trace, ranks)
    assert job.query("findings") == []


def test_a_node_with_a_wrong_clock_is_not_blamed(job):
    write_ends(job, [(TERM, 9000)] * 3, host="other", real_time_error=-3600 * 10**9)
    assert opening(job)["headline"].startswith(WHOLE)


@pytest.mark.parametrize("number, told", [
    (0, "was last seen outside MPI"), (KILL, "was last seen outside MPI"),
    (TERM, "was still computing")])
def test_a_rank_is_still_computing_only_if_it_is_known_to_have_lived(job, number, told):
    waiting, late = ranks = synthetic.make_ranks(2, 25000 * MS)
    for rank in ranks:
        rank.barrier(MS, 2 * MS)
        rank.ending, rank.signal = synthetic.UNKNOWN, int(number)
    waiting.stick("MPI_Barrier", 3 * MS, synthetic.BARRIER)
    synthetic.write(job.trace, ranks)
    first = opening(job)
    assert (first["kind"], first["rank"]) == ("hang", 1)
    assert first["headline"].endswith(f" Rank 1 {told}; rank 0 waited for it.")
    assert len(job.query("findings")) == 1


def test_a_deadlock_reaches_every_renderer(job):
    ranks = synthetic.make_ranks(2, 5000 * MS)
    for rank in ranks:
        rank.signal = int(TERM)
        rank.stick("MPI_Recv", MS, synthetic.RECEIVE, 1 - rank.number)
    synthetic.write(job.trace, ranks)
    first = opening(job)
    assert (first["kind"], first["rank"]) == ("hang", None)
    assert first["headline"].startswith(f"{WHOLE}5.00 s. Deadlock, a cycle of 2 ranks: rank 0 ")
