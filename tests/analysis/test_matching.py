"""Which send meets which receive, on synthetic traces. A message is known by its two times."""

import random

import h5py
import pytest

from support.synthetic import (ANY, CANCELLED, FOREIGN, FREED, PARTITIONED, PAUSED, RECEIVE,
                               RUNNING, SEND, UNFINISHED, UNKNOWN, make_ranks, write, write_halo)
from support.timeline import merge

pytestmark = pytest.mark.sanitize


def pairs(timeline):
    return timeline.rows("messages", "send_ns", "receive_ns")


def test_channels_keep_their_own_order(job):
    a, b = ranks = make_ranks(2, 1000)
    for rank in ranks:
        rank.comm(2, [0, 1])
    channels = [dict(tag=1), dict(tag=2), dict(tag=1, comm=2), dict(tag=1, flags=PARTITIONED)]
    for i, channel in enumerate([*channels, channels[0]]):
        a.send(1, 10 * i, 10 * i + 1, size=100, **channel)
    for i, channel in enumerate([*reversed(channels), channels[0]]):
        b.receive(0, 100 + 10 * i, 105 + 10 * i, size=50 + i, **channel)
    timeline = merge(job, ranks)
    assert pairs(timeline) == [(30, 105), (20, 115), (10, 125), (0, 135), (40, 145)]
    assert timeline.rows("messages", "bytes", "tag", "comm")[1] == (51, 1, 2)
    assert timeline.counts == {"matched": 5}


def test_receives_match_as_posted_not_as_completed(job):
    a, b = ranks = make_ranks(2, 1000)
    a.send(1, 50, 51)
    a.send(1, 60, 61)
    b.call("MPI_Irecv", 10, 11).posts(RECEIVE, 0, ends=b.call("MPI_Wait", 200, 210))
    b.call("MPI_Irecv", 20, 21).posts(RECEIVE, 0, ends=b.call("MPI_Wait", 100, 110))
    assert pairs(merge(job, ranks)) == [(50, 210), (60, 110)]


def test_shuffled_requests_that_live_long(job):
    """Far more are outstanding than the merge reads at once, and they end in any order."""
    count, chance = 6000, random.Random(1)
    a, b = ranks = make_ranks(2, 100 * count)
    tags = [chance.randrange(500) for _ in range(count)]
    sent = {}
    for i, tag in enumerate(tags):
        a.send(1, 10 * i, 10 * i + 1, tag=tag)
        sent.setdefault(tag, []).append(10 * i)
    chance.shuffle(tags)
    expected = []
    for i, (tag, turn) in enumerate(zip(tags, chance.sample(range(count), count))):
        wait = b.call("MPI_Wait", 10 * (count + turn), 10 * (count + turn) + 1)
        b.call("MPI_Irecv", 10 * i, 10 * i + 1).posts(RECEIVE, 0, tag=tag, ends=wait)
        expected.append((sent[tag].pop(0), wait.end))
    assert pairs(merge(job, ranks)) == expected


def test_cancelled_takes_no_place_and_freed_takes_one(job):
    a, b = ranks = make_ranks(2, 1000)
    a.send(1, 10, 11, size=7)
    a.call("MPI_Isend", 20, 21).posts(SEND, 1, ends=None, flags=FREED)
    b.receive(0, 30, 31, flags=CANCELLED)
    b.call("MPI_Irecv", 40, 41).posts(RECEIVE, 0, ends=None, flags=FREED, size=0)
    b.receive(0, 50, 51)
    timeline = merge(job, ranks)
    assert timeline.rows("messages", "send_ns", "receive_ns", "bytes") == [(10, 40, 7), (20, 51, 8)]
    assert timeline.counts == {"matched": 2}


def test_pauses_shift_nothing(job):
    a, b = ranks = make_ranks(2, 1000)
    a.paused = b.paused = 1
    a.operation(None, SEND, 1, flags=PAUSED, places=3)
    for start in (10, 20, 30):
        a.send(1, start, start + 1)
    b.receive(0, 100, 101)
    b.operation(None, RECEIVE, 0, flags=PAUSED, places=4)
    b.receive(0, 110, 111)
    b.operation(None, RECEIVE, 0, flags=PAUSED, places=-1)
    b.receive(0, 120, 121)
    timeline = merge(job, ranks)
    assert pairs(timeline) == [(20, 111), (30, 121)]
    assert timeline.counts == {"matched": 2, "unseen_sends": 1, "unseen_receives": 1}
    assert (timeline.totals["whole"], timeline.totals["ideal_ns"]) == (0, -1)


def test_freed_wildcard_makes_what_it_could_take_ambiguous(job):
    a, b = ranks = make_ranks(2, 1000)
    for start, tag in ((100, 1), (200, 1), (300, 1), (400, 2)):
        a.send(1, start, start + 1, tag=tag)
    b.receive(0, 90, 110, tag=1)
    b.call("MPI_Irecv", 120, 121).posts(RECEIVE, ANY, tag=1, ends=None, flags=FREED)
    b.receive(0, 130, 310, tag=1)
    b.receive(0, 380, 410, tag=2)
    timeline = merge(job, ranks)
    assert timeline.counts == {"matched": 2, "ambiguous": 2}
    assert timeline.rows("messages", "ambiguous") == [(0,), (1,), (0,)]
    assert timeline.waits == {(1, "late_sender", 0): 10 + 20}


def test_only_threads_that_overlap_on_a_channel_race(job):
    a, b = ranks = make_ranks(2, 1000)
    a.send(1, 10, 30, thread=0)
    a.send(1, 20, 25, thread=1)
    a.send(1, 26, 27, thread=1, tag=5)
    a.send(1, 40, 41, thread=1)
    for start, tag in ((100, 0), (110, 0), (120, 5), (130, 0)):
        b.receive(0, start, start + 1, tag=tag)
    timeline = merge(job, ranks)
    assert timeline.rows("messages", "send_thread", "ambiguous") == [(0, 1), (1, 1), (1, 0), (1, 0)]


def test_lone_ends_are_unmatched(job):
    a, b = ranks = make_ranks(2, 1000)
    a.ending = b.ending = UNKNOWN
    a.send(1, 10, 11, tag=1)
    a.send(1, 20, 21, tag=1)
    b.operation(None, RECEIVE, 0, tag=2, flags=UNFINISHED)
    assert merge(job, ranks).counts == {"unmatched_sends": 2, "unmatched_receives": 1}


@pytest.mark.parametrize("gap", ["missing", "stopped", "profile", "running", "foreign"])
def test_an_end_that_the_trace_cannot_hold_is_not_unmatched(job, gap):
    a, b = make_ranks(2, 1000)
    peer = FOREIGN if gap == "foreign" else 1
    a.send(peer, 500, 501)
    a.receive(peer, 600, 700)
    b.timeline_end = 100 if gap == "stopped" else None
    b.profile_mode = gap == "profile"
    b.ending = RUNNING if gap == "running" else b.ending
    timeline = merge(job, [a, None if gap == "missing" else b])
    assert timeline.counts == {"unseen_sends": 1, "unseen_receives": 1}
    assert timeline.waits == {}
    assert timeline.totals["whole"] == (gap == "foreign")


def test_a_damaged_chunk_keeps_the_start_and_says_so(job):
    write_halo(job.trace, ranks=3, steps=4000)
    with h5py.File(job.trace / "rank-000001.h5") as file:
        chunk = file["calls/start_ns"].id.get_chunk_info(1)
    with open(job.trace / "rank-000001.h5", "r+b") as file:
        file.seek(chunk.byte_offset + chunk.size // 2)
        file.write(b"\xa5" * 16)
    timeline = merge(job)
    # The first chunk holds MPI_Init, 2730 whole steps and three calls, of which one is a send.
    assert timeline.counts["matched"] == 2 * 4000 + 4 * 2730 + 1
    assert not {"unmatched_sends", "unmatched_receives"} & set(timeline.counts)
    assert timeline.totals["whole"] == 0
    assert "rank 1's timeline" in job.mpitally("query", job.trace, "waits").stderr


@pytest.mark.parametrize("seed", range(4))
def test_nonsense_gives_figures_within_the_run(job, seed):
    """Valid rows that no program could have made: effects before causes, on odd clocks."""
    chance = random.Random(seed)
    ranks = make_ranks(4, 10 ** 5)
    for rank in ranks:
        rank.host = f"node{rank.number % (seed + 1)}"
        for start in sorted(chance.randrange(10 ** 5) for _ in range(400)):
            rank.call(chance.choice(["MPI_Test", "MPI_Mprobe", "MPI_Barrier"]), start,
                      start + chance.choice([0, 100, 5000]), thread=chance.randrange(seed + 1),
                      polls=chance.choice([0, 0, 3]))
        for call in rank.calls:
            rank.operation(call, chance.choice([1, 1, 2, 2, chance.randrange(1, 19)]),
                           chance.randrange(-3, 4), chance.choice([call, None, *rank.calls[::200]]),
                           tag=chance.choice([0, 0, 0, 1]), comm=chance.choice([1, 1, 1, 9]),
                           flags=chance.choice([0, 0, 0, 1 << chance.randrange(11)]),
                           places=chance.randrange(-1, 3))
        if seed % 2:
            rank.listen_to(*chance.choices(range(4), k=3))
            rank.stick("MPI_Test", chance.randrange(10 ** 5), chance.randrange(11),
                       chance.randrange(-2, 4), polls=chance.choice([0, 5]))
    write(job.trace, ranks)
    timeline = merge(job)
    run_ns = timeline.totals["run_ns"]
    assert sum(timeline.waits.values()) == timeline.totals["wait_ns"] <= 4 * run_ns
    assert 0 <= timeline.totals["ideal_ns"] <= run_ns
    assert all(send <= receive for send, receive in pairs(timeline))
    assert all(min(row) >= 0 for row in timeline.rows("bins", "compute_ns", "mpi_ns", "wait_ns"))
