"""Point-to-point calls of every kind, from wrappers/messages.c."""

import pytest

from support.operations import Flag, Kind, Run

pytestmark = [pytest.mark.both_mpis, pytest.mark.sanitize]

(MODES, EXCHANGE, WILDCARD, DERIVED, MATCHED, PERSISTENT, CANCELLED, FREED, TINY,
 FREED_WILDCARD) = range(1, 11)
COMPLETION = 20
FORMS = ["Wait", "Waitall", "Waitany", "Waitsome", "Test", "Testall", "Testany", "Testsome",
         "Request_get_status"]

SIZES = {
    MODES: range(1, 9),
    WILDCARD: range(4),
    DERIVED: [10 * blocks * 2 * 4 for blocks in (1, 2, 3)],
    MATCHED: [1, 2, 3],
    PERSISTENT: [4, 8] * 3,
    CANCELLED: [9],
    FREED: [1, 2],
    TINY: [i % 7 for i in range(1000)],
    **{COMPLETION + form: [*range(100)] * 2 for form in range(len(FORMS))},
}


@pytest.fixture(scope="module", params=["single", "multiple"])
def run(request, tmp_path_factory):
    return Run(tmp_path_factory.mktemp("messages"), "messages.c", 2, request.param)


@pytest.mark.parametrize("tag", SIZES)
def test_sends_meet_their_receives(run, tag):
    sizes = list(SIZES[tag])
    assert [op.bytes_sent for op in run.select(0, tag=tag, kind=Kind.SEND)] == sizes
    assert run.matched(tag) == [(0, 1, size) for size in sizes]


def test_sendrecv_is_a_send_and_a_receive(run):
    assert run.matched(EXCHANGE) == [(1, 0, 44), (1, 0, 24), (0, 1, 40), (0, 1, 24), (0, 1, 2)]
    assert run.calls(0)["MPI_Sendrecv"] == (2, 42, 44)


def test_matrix_has_every_message_and_none_to_proc_null(run):
    sizes = [size for sizes in SIZES.values() for size in sizes] + [40, 24, 2] + [1, 2]
    no_rma = {"rma_messages": 0, "rma_bytes": 0}
    assert run.table("matrix") == [
        {"sender": 0, "receiver": 1, "messages": len(sizes), "bytes": sum(sizes), **no_rma},
        {"sender": 1, "receiver": 0, "messages": 2, "bytes": 44 + 24, **no_rma}]


def test_nothing_is_left_unfinished(run):
    assert not [op for rank in run.ranks for op in rank.operations if op.flags & Flag.UNFINISHED]


def test_send_modes_are_marked(run):
    plain = Flag(0)
    assert [op.flags for op in run.select(0, tag=MODES)] == [
        plain, Flag.SYNCHRONOUS, Flag.BUFFERED, plain] * 2


@pytest.mark.parametrize("form", FORMS)
def test_a_request_ends_in_the_call_that_completed_it(run, form):
    for rank in (0, 1):
        operations = run.select(rank, tag=COMPLETION + FORMS.index(form))
        assert [op.end_function for op in operations] == [f"MPI_{form}"] * 200


def test_a_probe_takes_no_message_but_a_matched_probe_does(run):
    assert [(op.function, op.peer, op.tag) for op in run.select(1, kind=Kind.PROBE)] == [
        ("MPI_Probe", 0, WILDCARD), ("MPI_Iprobe", 0, MATCHED)]
    assert [(op.function, op.end_function) for op in run.select(1, tag=MATCHED, kind=Kind.RECEIVE)
            ] == [("MPI_Mprobe", "MPI_Mrecv"), ("MPI_Improbe", "MPI_Wait"), ("MPI_Recv",) * 2]


def test_a_cancelled_receive_takes_no_place_even_if_it_is_then_freed(run):
    assert [op.flags for op in run.select(1, tag=CANCELLED)] == [Flag.CANCELLED] * 2 + [Flag(0)]


def test_a_freed_wildcard_receive_is_not_guessed_at(run):
    freed, _ = run.select(1, tag=FREED_WILDCARD)
    assert freed.flags == Flag.WILDCARD | Flag.FREED | Flag.AMBIGUOUS
    assert (0, 1, 1) not in run.matched(FREED_WILDCARD)
