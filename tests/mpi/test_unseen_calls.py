"""Calls that are not recorded must not spoil those that are; from wrappers/unseen.c."""

import pytest

from support.operations import Flag, Kind, Run

pytestmark = [pytest.mark.both_mpis, pytest.mark.sanitize]

PAUSED_SENDER, PAUSED_RECEIVER, ACROSS, CALLBACK, BEHIND = range(1, 6)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Run(tmp_path_factory.mktemp("unseen"), "unseen.c", 2)


def seen(run, rank, tag):
    return [op.bytes_sent + op.bytes_received for op in run.select(rank, tag=tag) if op.function]


@pytest.mark.parametrize("rank, tag", [(0, PAUSED_SENDER), (1, PAUSED_RECEIVER)])
def test_a_pause_on_one_rank_does_not_shift_later_matches(run, rank, tag):
    assert seen(run, rank, tag) == [1, 5, 6]
    assert seen(run, 1 - rank, tag) == [1, 2, 3, 4, 5, 6]
    assert run.matched(tag) == [(0, 1, 1), (0, 1, 5), (0, 1, 6)]


def test_collectives_keep_their_numbers_across_a_pause(run):
    last = [run.select(rank, kind=Kind.BARRIER)[-1] for rank in (0, 1)]
    assert [op.sequence for op in last] == [2 * 2 + 3] * 2


def test_requests_may_cross_the_edges_of_a_pause(run):
    assert seen(run, 1, ACROSS) == [1, 3]
    assert run.matched(ACROSS) == [(0, 1, 3)]  # the first has no time of arrival


def test_pcontrol_is_a_call_like_any_other(run):
    assert [run.calls(rank)["MPI_Pcontrol"][0] for rank in (0, 1)] == [3, 5]


def test_a_callback_may_complete_receive_make_and_free(run):
    assert run.matched(CALLBACK) == [(0, 1, size) for size in (1, 2, 3, 4)]
    assert seen(run, 1, CALLBACK) == [1, 2, 3, 4]
    assert seen(run, 0, CALLBACK) == [1, 2, 3, 4]
    assert (run.calls(0)["MPI_Comm_split"][0], run.calls(0)["MPI_Comm_free"][0]) == (1, 3)
    assert run.unmatched() == (0, 0)


def test_a_communicator_made_through_pmpi_is_counted_but_ambiguous(run):
    sent, = run.select(0, tag=BEHIND)
    received, = run.select(1, tag=BEHIND)
    assert (sent.peer, sent.bytes_sent, received.peer, received.bytes_received) == (1, 1, 0, 1)
    assert sent.flags & received.flags & Flag.AMBIGUOUS
