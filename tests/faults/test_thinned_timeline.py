"""Past --max-size the timeline keeps its start, stretches and end."""

import h5py
import numpy as np
import pytest

from support import build

SIZE = 6 << 20
SEND, RECEIVE = 1, 2
CANCELLED, FREED, AMBIGUOUS, PAUSED = 16, 32, 64, 128


def program():
    return build.program("faults/long_run.c")


def read(job, rank):
    with h5py.File(job.trace / f"rank-{rank:06}.h5") as trace:
        return {"gaps": trace["gaps"][:] if "gaps" in trace else [], **trace.attrs,
                "starts": trace["calls/start_ns"][:],
                "ops": {name: column[:] for name, column in trace["operations"].items()}}


def check_places(ops, steps):
    """The n-th message of a channel has n % 61 bytes, and all places are held by some row."""
    for kind, size in ((SEND, "bytes_sent"), (RECEIVE, "bytes_received")):
        for tag in (1, 2):
            rows = (ops["kind"] == kind) & (ops["tag"] == tag) & (ops["flags"] & CANCELLED == 0)
            flags = ops["flags"][rows]
            ends = np.cumsum(np.where(flags & PAUSED, ops["sequence"][rows], 1))
            seen = flags & (PAUSED | FREED) == 0
            assert not np.any(flags & AMBIGUOUS)
            assert ends[-1] == steps
            assert np.array_equal(ops[size][rows][seen], (ends[seen] - 1) % 61)


def check_totals(job, steps):
    sends = [row for row in job.query("calls") if row["function"] == "MPI_Send"]
    expected = (2 * steps, 2 * sum(step % 61 for step in range(steps)))
    assert {(row["calls"], row["bytes_sent"]) for row in sends} == {expected}


@pytest.mark.sanitize
def test_a_killed_run_keeps_its_start_stretches_and_end_within_the_size(job):
    steps = 200000
    job.record(1, "--max-size", SIZE, program(), steps, "kill", status=None)
    assert SIZE * 3 // 4 < (job.trace / "rank-000000.spool").stat().st_size <= SIZE
    check_totals(job, steps)
    rank = read(job, 0)
    check_places(rank["ops"], steps)
    starts, gaps = rank["starts"], rank["gaps"]
    assert rank["timeline_end_ns"] == -1 and len(gaps) >= 2
    for start, end in gaps:
        assert not np.any((starts > start) & (starts < end))
    assert np.sum(starts < gaps[0][0]) > 15000 and np.sum(starts >= gaps[-1][1]) > 4000
    assert max(end - start for start, end in gaps) < 0.6 * (rank["end_ns"] - rank["start_ns"])


def test_ranks_keep_the_same_stretches_and_their_waits(job):
    steps = 100000
    job.record(2, "--max-size", SIZE, program(), steps)
    check_totals(job, steps)
    ranks = [read(job, 0), read(job, 1)]
    for rank in ranks:
        check_places(rank["ops"], steps)
    late = ranks[1]["starts"][ranks[1]["starts"] > ranks[1]["gaps"][0][1]]
    lacked = sum(np.sum((late > start) & (late < end)) for start, end in ranks[0]["gaps"])
    assert lacked < 0.35 * len(late)
    assert "timeline" in job.mpitally("report", job.trace).stdout
    thinned_from = (ranks[1]["gaps"][0][1] - ranks[1]["start_ns"]) / 1e9
    messages = job.mpitally("query", job.trace, "messages", "--from", thinned_from).stdout
    assert messages.count("\n") > 8000


def test_a_run_that_fits_is_whole(job):
    steps = 10000
    job.record(1, "--max-size", SIZE, program(), steps)
    rank = read(job, 0)
    assert len(rank["gaps"]) == 0 and rank["timeline_end_ns"] == -1
    assert len(rank["starts"]) == 5 * steps + 5
    check_places(rank["ops"], steps)
