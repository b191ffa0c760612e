"""--from, --to, --region and --ranks, exactly, on synthetic traces. Times are milliseconds."""

import shutil

import pytest

from support import synthetic
from support.synthetic import RECEIVE, SEND, make_ranks

pytestmark = pytest.mark.sanitize

MS = 10 ** 6


def query(job, table, *window):
    return job.query(table, None, *window)


def in_ms(rows, value, *keys):
    return {tuple(row[key] for key in keys): round(row[value] * 1000, 3) for row in rows}


def waits(job, *window):
    return in_ms(query(job, "waits", *window), "seconds", "rank", "kind", "cause_rank")


def write(job, ranks):
    job.trace.mkdir(exist_ok=True)
    synthetic.write(job.trace, ranks)


@pytest.fixture(scope="module")
def chain(module_job):
    """Ten steps of 100 ms. In each, rank 0 sends after 60 ms, and rank 1 passes that on to rank 2.
    The last five are inside a region, and send larger messages."""
    ranks = make_ranks(3, 1000 * MS)
    for step in range(10):
        def at(ms, step=step):
            return (100 * step + ms) * MS
        size = 8 if step < 5 else 100
        ranks[0].send(1, at(60), at(61), size=size)
        ranks[1].receive(0, at(20), at(62), size=size)
        ranks[1].send(2, at(62), at(63), size=size)
        ranks[2].receive(1, at(30), at(64), size=size)
        for rank in ranks[:3 * (step >= 5)]:
            rank.visit("solve", at(10), at(70))
    write(module_job, ranks)
    return module_job


def test_calls_are_clipped_and_count_where_they_begin(chain):
    window = ("--from", "240ms", "--to", "450ms")
    calls = {(row["rank"], row["function"]): (row["calls"], round(row["seconds"] * 1000, 3))
             for row in query(chain, "calls", *window)}
    assert calls == {(0, "MPI_Send"): (2, 2), (1, "MPI_Send"): (2, 2),
                     (1, "MPI_Recv"): (2, 22 + 42 + 30), (2, "MPI_Recv"): (2, 24 + 34 + 20)}
    ranks = query(chain, "ranks", *window)
    assert in_ms(ranks, "wall_seconds", "rank") == {(0,): 210, (1,): 210, (2,): 210}
    assert in_ms(ranks, "compute_seconds", "rank") == {(0,): 208, (1,): 114, (2,): 132}
    summary = {row["key"]: row["value"] for row in query(chain, "summary", *window)}
    assert summary["load_balance"] == pytest.approx((208 + 114 + 132) / 3 / 208)
    assert (summary["messages"], summary["message_bytes"]) == (4, 32)


def test_waits_at_both_edges_keep_their_cause(chain):
    found = waits(chain, "--from", "240ms", "--to", "450ms")
    assert found[1, "late_sender", 0] == 20 + 40 + 30
    assert sum(found.values()) == 90 + 22 + 32 + 20
    assert found[2, "late_sender", 0] >= 20 + 30 + 20


@pytest.mark.parametrize("cut", ["0.25", "0.3", "0.362", "0.7"])
def test_two_halves_add_up_to_the_whole(chain, cut):
    def total(table, column, *window):
        return sum(row[column] for row in query(chain, table, *window)
                   if row.get("function") not in ("MPI_Init", "MPI_Finalize"))

    for table, column in [("calls", "calls"), ("calls", "seconds"), ("matrix", "bytes"),
                          ("waits", "seconds"), ("regions", "seconds")]:
        halves = total(table, column, "--to", cut) + total(table, column, "--from", cut)
        assert halves == pytest.approx(total(table, column)), (table, column)


def test_the_cause_may_be_outside_the_chosen_ranks(chain):
    assert [row["rank"] for row in query(chain, "ranks", "--ranks", "2")] == [2]
    assert waits(chain, "--ranks", "2") == {
        key: value for key, value in waits(chain).items() if key[0] == 2}
    assert waits(chain, "--ranks", "2")[2, "late_sender", 0] >= 300
    assert [(row["function"], row["calls"]) for row in query(chain, "functions", "--ranks", "2")
            if row["function"] in ("MPI_Send", "MPI_Recv")] == [("MPI_Recv", 10)]


def test_a_region_covers_its_visits(chain):
    ranks = query(chain, "ranks", "--region", "solve")
    assert in_ms(ranks, "wall_seconds", "rank") == {(0,): 300, (1,): 300, (2,): 300}
    assert in_ms(ranks, "mpi_seconds", "rank") == {(0,): 5, (1,): 5 * 43, (2,): 5 * 34}
    assert in_ms(query(chain, "regions", "--region", "solve"), "mpi_seconds", "rank") == {
        (0,): 5, (1,): 5 * 43, (2,): 5 * 34}
    assert [(row["messages"], row["bytes"]) for row in query(chain, "sizes", "--region", "solve")
            ] == [(10, 1000)]
    assert waits(chain, "--region", "solve", "--ranks", "1", "--from", "0.8") == {
        (1, "late_sender", 0): 80}


def test_moments_stay_those_of_the_run(chain):
    window = ("--from", "0.5", "--to", "0.7")
    assert [round(row["send_seconds"] * 1000) for row in query(chain, "messages", *window)] == [
        560, 660, 562, 662]
    segments = query(chain, "critical_segments", *window)
    assert (segments[0]["start_seconds"], segments[-1]["end_seconds"]) == (0.5, 0.7)


def test_messages_in_flight_at_the_start_keep_later_ones_matched(job):
    a, b = ranks = make_ranks(2, 1000 * MS)
    for ms in (10, 20, 30):
        a.send(1, ms * MS, (ms + 1) * MS)
    wait = b.call("MPI_Wait", 510 * MS, 700 * MS)
    b.call("MPI_Irecv", 5 * MS, 6 * MS).posts(RECEIVE, 0, ends=wait, tag=7)
    b.receive(0, 40 * MS, 41 * MS)
    a.call("MPI_Send", 690 * MS, 691 * MS).posts(SEND, 1, tag=7)
    for ms in (710, 720):
        b.receive(0, ms * MS, (ms + 1) * MS)
    a.send(1, 900 * MS, 901 * MS)
    b.receive(0, 750 * MS, 902 * MS)
    write(job, ranks)
    assert waits(job, "--from", "500ms") == waits(job) == {(1, "late_sender", 0): 180 + 150}


def test_a_wait_at_the_end_finds_a_cause_that_is_many_calls_later(job):
    a, b, c = ranks = make_ranks(3, 1000 * MS)
    for i in range(5000):
        a.send(2, 500 * MS + i * 1000, 500 * MS + i * 1000 + 10)
        c.receive(0, 600 * MS + i * 1000, 600 * MS + i * 1000 + 10)
    a.send(1, 900 * MS, 901 * MS)
    b.receive(0, 100 * MS, 902 * MS)
    write(job, ranks)
    assert waits(job, "--from", "200ms", "--to", "300ms") == {(1, "late_sender", 0): 100}


def test_a_window_before_a_hang_has_none(job):
    ranks = make_ranks(2, 60000 * MS)
    for rank in ranks:
        rank.barrier((100 + 300 * rank.number) * MS, 401 * MS)
        rank.stick("MPI_Recv", 1000 * MS, RECEIVE, 1 - rank.number)
    write(job, ranks)
    assert query(job, "findings")[0]["kind"] == "hang"
    assert "hang" not in [row["kind"] for row in query(job, "findings", "--to", "0.9")]
    assert waits(job, "--to", "0.9") == {(0, "collective", 1): 300}
    assert in_ms(query(job, "ranks", "--from", "2", "--to", "3"), "mpi_seconds", "rank") == {
        (0,): 1000, (1,): 1000}


def test_nodes_with_other_clocks_are_cut_at_one_moment(job):
    a, b = ranks = make_ranks(2, 1000 * MS)
    b.host, b.real_time_error = "other", -5000 * MS
    b.clock = lambda true_ns: true_ns + 5000 * MS
    for step in range(10):
        a.barrier((100 * step + 10) * MS, (100 * step + 90) * MS + 1000)
        b.barrier((100 * step + 90) * MS, (100 * step + 90) * MS + 1000)
    write(job, ranks)
    assert waits(job, "--from", "250ms", "--to", "550ms") == {
        (0, "collective", 1): pytest.approx(240, abs=0.02)}


def test_ranks_are_compared_only_while_all_have_a_timeline(job):
    ranks = make_ranks(2, 1000 * MS)
    for rank in ranks:
        rank.timeline_end = (400 + 200 * rank.number) * MS
        for step in range(4 + 2 * rank.number):
            rank.barrier((100 * step + 60 + 20 * rank.number) * MS, (100 * step + 90) * MS)
    write(job, ranks)
    window = ("--from", "0.1", "--to", "0.8")
    assert in_ms(query(job, "ranks", *window), "wall_seconds", "rank") == {(0,): 300, (1,): 300}
    assert waits(job, *window) == {(0, "collective", 1): 60}
    assert "0.400 s of the window have no timeline" in query(job, "notes", *window)[0]["text"]
    assert in_ms(query(job, "ranks", *window, "--ranks", "1"), "wall_seconds") == {(): 500}
    assert "the timeline leaves it out" in job.mpitally("report", job.trace, "--from", "0.7",
                                                        status=1).stderr


def test_a_short_window_of_a_long_run_needs_no_merge_and_is_the_same(job):
    job.run(synthetic.SYNTHESIZE, "halo", job.trace, "steps=42000",
            "jitter_ns=5000", "slow_rank=1", "delay_ns=20000", "stacks=1")

    def read():
        return [*(query(job, table, "--from", "5") for table in ("ranks", "hotspots", "waits")),
                query(job, "critical_path", "--from", "2", "--to", "2.2")]

    before = read()
    report = job.mpitally("report", job.trace, "--from", "1", "--to", "1.2").stdout
    assert "Main loop" in report and "sought in this window alone" in report
    assert not (job.trace / "job.h5").exists()
    assert query(job, "iterations", "--from", "5")[0]["iteration"] > 35000
    assert (job.trace / "job.h5").exists() and read() == before


def test_a_window_changes_no_file(chain):
    chain.summary()
    before = {path.name: path.read_bytes() for path in chain.trace.iterdir()}
    report = chain.mpitally("report", chain.trace, "--from", "0.2", "--to", "0.6", "--ranks", "1-2")
    assert report.stdout.splitlines()[0].endswith("400 ms; only 0.2 s to 0.6 s, ranks 1-2")
    assert {path.name: path.read_bytes() for path in chain.trace.iterdir()} == before


@pytest.mark.parametrize("typed_as", [
    ("--from=0.5",), ("--from", " 500 MS "), ("--from", "0:00.5"), ("--from", "0m0.5s"),
    ("--from", ".5 seconds", "--to", "1:00:00"), ("--from", "5e-1", "--ranks", "[0, 1,2]"),
    ("--from", "0.5s", "--ranks", "0..1", "--ranks", "2,")])
def test_times_and_ranks_as_people_type_them(chain, typed_as):
    assert query(chain, "ranks", *typed_as) == query(chain, "ranks", "--from", "500ms")


@pytest.mark.parametrize("window, status, words", [
    (("--from", "soon"), 2, "'soon' is not a time"), (("--from", "1,5"), 2, "is not a time"),
    (("--from", "-1"), 2, "is not a time"), (("--to", "0"), 2, "later than --from"),
    (("--to", "0.2", "--from", "0.3"), 2, "later than --from"),
    (("--from", "500"), 1, "past the end of the run, at 1 s"),
    (("--ranks", "2-1"), 2, "not a list of ranks"), (("--ranks", "3"), 1, "ranks 0 to 2"),
    (("--region", "slove"), 1, "the nearest is 'solve'"),
    (("--region", "solve", "--to", "0.1"), 1, "nothing was recorded")])
def test_a_window_that_is_not_there_is_refused(chain, window, status, words):
    result = chain.mpitally("report", chain.trace, *window, status=status)
    assert words in result.stderr and not result.stdout


def test_totals_alone_cannot_be_cut(chain, job):
    chain.summary()
    shutil.copy(chain.trace / "job.h5", job.directory / "kept.h5")
    assert "needs the ranks' files" in job.mpitally("report", "kept.h5", "--to", "1",
                                                    status=1).stderr
    ranks = make_ranks(2, 1000 * MS)
    for rank in ranks:
        rank.profile_mode = True
    write(job, ranks)
    assert "--mode profile" in job.mpitally("report", job.trace, "--to", "0.5", status=1).stderr
    assert [row["rank"] for row in query(job, "ranks", "--ranks", "1")] == [1]
