"""The findings: exact on made-up runs, and on real programs with a planted habit."""

import os

import pytest

from support import build, made_up, synthetic
from support.made_up import ERROR, NODE, SECOND, site

HABITS = "analysis/habits.c"
MS = 10**6


def explained(job):
    """Made-up calls often take longer than anything in their trace accounts for."""
    return [row for row in job.query("findings") if row["kind"] != "unexplained"]


def only(job, kind):
    (finding,) = explained(job)
    assert finding["kind"] == kind
    return finding


@pytest.mark.parametrize("compute, headline, gain", [
    ([9.2, 2], "Rank 1 waits because rank 0 computes 4.6 times as long.", 3.6),
    ([2, 2, 8, 2], "Ranks 0-1,3 wait because rank 2 computes 4.0 times as long.", 4.5),
    ([6, 6, 9, 9], "Ranks 0-1 wait because ranks 2-3 compute 50% longer.", 1.5),
    ([0, 10], "Rank 0 waits because rank 1 does nearly all the work.", 5),
])
def test_imbalance_opens_the_report(job, compute, headline, gain):
    made_up.run(job.trace, compute)
    assert only(job, "imbalance")["gain_seconds"] == gain
    assert job.mpitally("report", job.trace).stdout.splitlines()[2] == f"1. {headline}"


def test_slight_imbalance_is_no_finding(job):
    made_up.run(job.trace, [9, 9.5, 9.9])
    assert job.query("findings") == []


@pytest.mark.parametrize("compute, balanced", [([9, 9.5], True), ([7.2, 9.1], False)])
def test_a_run_without_findings_is_called_balanced_only_if_it_is(job, compute, balanced):
    made_up.run(job.trace, compute)
    verdict = job.mpitally("report", job.trace).stdout.splitlines()[2]
    assert verdict.startswith("No findings") and ("balanced" in verdict) == balanced


def two_nodes(job, instructions):
    for rank, compute in enumerate([6, 6, 9, 9]):
        made_up.rank(job.trace, rank, 4, mpi=10 - compute, host=f"n{rank // 2}",
                     events=[dict(name="PAPI_TOT_INS")],
                     counters=[dict(total=instructions[rank] + 500, in_mpi=500)])


@pytest.mark.sanitize
def test_equal_instructions_in_more_time_blame_the_node(job):
    two_nodes(job, [1000, 1000, 1010, 1010])
    finding = only(job, "slow_node")
    assert finding["headline"] == "Node n1 is slow: the same work takes 50% longer there."
    assert finding["gain_seconds"] == 3


def test_more_instructions_blame_the_load(job):
    two_nodes(job, [1000, 1000, 1500, 1500])
    assert "node n1" in only(job, "imbalance")["evidence"]


@pytest.mark.parametrize("cpus, cpu_seconds, gains", [
    ("3", 5, [5]), ("3", 0.001, []), ("2-3", 5, [])], ids=["shared", "asleep", "enough cores"])
def test_ranks_that_share_a_core(job, cpus, cpu_seconds, gains):
    made_up.run(job.trace, [10, 10], cpus=cpus, preemptions=2000,
                events=[dict(name="perf::TASK-CLOCK", unit="ns")],
                counters=[dict(total=int(cpu_seconds * SECOND))])
    assert [(f["kind"], f["gain_seconds"]) for f in job.query("findings")] == [
        ("shared_core", gain) for gain in gains]
    said = "off their CPUs for up to 50%" in job.mpitally("report", job.trace).stdout
    assert said == (cpu_seconds == 5)


def chatter(size, peer, messages=10**6):
    sent = dict(messages_sent=messages, bytes_sent=size * messages)
    return dict(sites=[site("MPI_Send", 4, messages, message_bytes=size * messages, **sent)],
                peers=[dict(peer=peer, **sent)],
                sizes=[dict(min_bytes=size, messages=messages, bytes=size * messages)],
                profile_mode=1, timeline_end_ns=made_up.START)


MAY_WAIT = ("Calls of MPI_Send take far longer than their data explains; ranks may wait there for "
            "each other.")


@pytest.mark.parametrize("size, messages, kind, headline", [
    (8, 10**6, "tiny_messages", "Time goes to 2.00 M tiny messages, of 8 B on average."),
    (2**20, 10**4, "bandwidth", "Time goes to moving data: the ranks send 21.0 GB."),
    (8, 4 * 10**4, "latency", "Time goes to the latency of MPI calls, most of all of MPI_Send."),
    (8, 1000, "unexplained", MAY_WAIT), (4096, 1000, "unexplained", MAY_WAIT),
])
def test_four_seconds_of_messages(job, size, messages, kind, headline):
    for rank in range(2):
        made_up.rank(job.trace, rank, 2, mpi=4, **chatter(size, 1 - rank, messages))
    assert [(f["kind"], f["headline"], f["gain_seconds"], f["place"])
            for f in job.query("findings")] == [
        (kind, headline, pytest.approx(4, rel=0.02), "MPI_Send in app+0x10")]


POLLS = site("MPI_Test", 3, 50001, polls=50000, poll_ns=3 * SECOND)


def test_busy_polling(job):
    made_up.rank(job.trace, 0, 2, mpi=3)
    made_up.rank(job.trace, 1, 2, mpi=3, sites=[POLLS])
    finding = only(job, "busy_polling")
    assert finding["headline"] == "Rank 1 polls busily: 50,000 calls find nothing."
    assert "30% of its time" in finding["evidence"] and "MPI_Test" in finding["place"]


ERRORS = dict(events=[dict(name="symbol_error", flags=NODE | ERROR)],
              counters=[dict(thread=-1, total=12)])


def test_interconnect_errors(job):
    made_up.rank(job.trace, 0, 2)
    made_up.rank(job.trace, 1, 2, host="n1", **ERRORS)
    finding = only(job, "interconnect_errors")
    assert "node n1" in finding["headline"] and "symbol_error rose by 12" in finding["evidence"]
    assert finding["gain_seconds"] is None


@pytest.mark.sanitize
def test_findings_are_ranked_by_the_time_at_stake(job):
    """Rank 1 waits for 3 s, and each rank's messages take 4 s."""
    for rank, mpi in enumerate([4, 7]):
        tables = chatter(8, 1 - rank)
        tables["sites"][0]["duration_ns"] = mpi * SECOND
        made_up.rank(job.trace, rank, 2, mpi=mpi, **tables, **ERRORS)
    assert [(f["kind"], f["gain_seconds"]) for f in job.query("findings")] == [
        ("tiny_messages", pytest.approx(4, rel=0.01)), ("imbalance", 1.5),
        ("interconnect_errors", None)]


def line_of(comment):
    lines = (build.SOURCE / "tests" / HABITS).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if comment in line)


def found(job, kind):
    """On a busy machine a real run may have other findings too."""
    (finding,) = [row for row in job.query("findings") if row["kind"] == kind]
    return finding


def test_without_stacks_a_delay_is_placed_between_its_calls(job):
    job.record(2, build.program(HABITS), "late", env={"MPITALLY_SAMPLE": "off"})
    first = found(job, "imbalance")
    assert first["rank"] == 1
    assert first["place"] == (
        f"rank 1's work between MPI_Barrier in late (habits.c:{line_of('before the delay')}) "
        f"and MPI_Barrier in late (habits.c:{line_of('after the delay')})")
    report = job.mpitally("report", job.trace).stdout
    assert "mpitally's overhead" in report
    assert max(map(len, report.splitlines())) <= 100


@pytest.mark.sanitize
def test_a_chain_is_told_from_its_transfers(job):
    """Three ranks compute for 200 ms in turn, and the two messages between them take 50 ms each."""
    ranks = synthetic.make_ranks(3, 700 * MS)
    for number, rank in enumerate(ranks):
        start = 250 * MS * number
        if number > 0:
            rank.receive(number - 1, 0, start)
        if number < 2:
            rank.send(number + 1, start + 200 * MS, start + 200 * MS)
        rank.barrier(start + 200 * MS, 700 * MS)
    synthetic.write(job.trace, ranks)
    assert only(job, "serial_chain")["gain_seconds"] == pytest.approx(0.4)
    summary = job.summary()
    assert summary["serialisation_efficiency"] == pytest.approx(200 / 600)
    assert summary["transfer_efficiency"] == pytest.approx(600 / 700)


def test_spinning_on_a_poll_is_not_taken_for_work(job):
    """Rank 1 polls for rank 0's message, and is between polls for 400 of those 500 ms."""
    sender, receiver = ranks = synthetic.make_ranks(2, 500 * MS + 10)
    sender.send(1, 500 * MS, 500 * MS + 1)
    posting = receiver.call("MPI_Irecv", 1, 2)
    receiver.call("MPI_Test", 3, 500 * MS, polls=10**7, gap=400 * MS)
    posting.posts(synthetic.RECEIVE, 0, ends=receiver.call("MPI_Test", 500 * MS + 1, 500 * MS + 5))
    synthetic.write(job.trace, ranks)
    assert [(f["kind"], f["rank"], f["gain_seconds"]) for f in job.query("findings")] == [
        ("imbalance", 0, pytest.approx(0.25)), ("busy_polling", 1, None)]


def test_a_real_polling_loop_is_found(job):
    job.record(2, build.program(HABITS), "polling", env={"OMPI_MCA_mpi_yield_when_idle": "0"})
    assert found(job, "sleep")["rank"] == 0
    assert found(job, "busy_polling")["rank"] == 1


def test_ranks_that_queue_for_a_lock(job):
    """Each of two ranks computes for 400 ms under one exclusive lock."""
    ranks = synthetic.make_ranks(2, 800 * MS)
    for number, rank in enumerate(ranks):
        start = 400 * MS * number
        rank.call("MPI_Win_lock", number, start + 1).posts(
            synthetic.LOCK, 0, flags=synthetic.EXCLUSIVE)
        rank.call("MPI_Win_unlock", start + 400 * MS - 1, start + 400 * MS).posts(
            synthetic.UNLOCK, 0)
        rank.barrier(start + 400 * MS, 800 * MS)
    synthetic.write(job.trace, ranks)
    finding = only(job, "lock_contention")
    assert finding["headline"] == (
        "Rank 1 waits for a lock on a window, longest while rank 0 holds it.")
    assert finding["gain_seconds"] == pytest.approx(0.4) and "MPI_LOCK_SHARED" in finding["advice"]


def test_a_target_that_makes_no_progress(job):
    """Rank 1's flush returns only once rank 0 has stopped computing and entered MPI."""
    target, origin = ranks = synthetic.make_ranks(2, 800 * MS)
    target.barrier(400 * MS, 800 * MS)
    origin.call("MPI_Put", 1, 2).posts(synthetic.PUT, 0)
    origin.call("MPI_Win_flush", 2, 400 * MS + 5).posts(synthetic.FLUSH, 0)
    origin.barrier(800 * MS, 800 * MS)
    synthetic.write(job.trace, ranks)
    finding = only(job, "late_target")
    assert finding["headline"] == (
        "Rank 1 waits in one-sided calls until rank 0, their target, enters MPI.")
    assert "asynchronous progress" in finding["advice"]


def test_ranks_pinned_to_one_core(job):
    cpu = min(os.sched_getaffinity(0))
    job.mpirun(2, "taskset", "-c", cpu, "mpitally", "record", "-o", job.trace,
               build.program(HABITS), "spin")
    assert found(job, "shared_core")["headline"] == "Ranks 0-1 share 1 core."
