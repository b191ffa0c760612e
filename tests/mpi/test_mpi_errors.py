"""Calls that fail, from wrappers/errors.c."""

import pytest

from support.job import Job
from support.operations import Flag, Kind, Run, reports

pytestmark = [pytest.mark.both_mpis, pytest.mark.sanitize]

TRUNCATED = 1


@pytest.fixture(scope="module", params=["single", "multiple"])
def run(request, tmp_path_factory):
    run = Run(tmp_path_factory.mktemp("errors"), "errors.c", 2, request.param)
    run.level = request.param
    return run


def test_the_program_sees_the_errors_of_a_bare_run_and_no_others(run, tmp_path):
    Job(tmp_path).mpirun(2, run.program, run.level)
    bare = reports(tmp_path)
    assert sum(not line.startswith("0 ") for lines in bare for line in lines) >= 36
    assert reports(run.directory) == bare


def test_a_refused_call_is_counted_but_is_no_operation(run):
    assert run.calls(0)["MPI_Send"] == (8 + 6, sum(range(11, 17)), 0)
    assert [op.kind for op in run.ranks[0].operations] == [Kind.SEND] * 6 + [Kind.BARRIER]
    run.assert_members_agree()


def test_a_truncated_receive_keeps_its_place(run):
    receives = run.select(1, kind=Kind.RECEIVE)
    assert [(op.peer, op.flags & ~Flag.WILDCARD) for op in receives] == (
        [(0, Flag.FAILED)] * 4 + [(0, Flag(0))] * 2)
    assert run.matched(TRUNCATED)[-2:] == [(0, 1, 15), (0, 1, 16)]
    assert run.unmatched() == (0, 0)


def test_a_truncated_receive_got_no_more_than_its_buffer_holds(run):
    assert all(op.bytes_received <= 4 for op in run.select(1, kind=Kind.RECEIVE)[:4])
