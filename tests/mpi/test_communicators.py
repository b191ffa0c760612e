"""Every communicator constructor, from wrappers/communicators.c."""

import pytest

from support import build
from support.operations import Flag, Kind, Run, reports

pytestmark = [pytest.mark.both_mpis, pytest.mark.sanitize]

TAG = 7


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Run(tmp_path_factory.mktemp("communicators"), "communicators.c", 4)


def test_members_agree_on_keys_and_on_the_order_of_collectives(run):
    run.assert_members_agree()
    assert len(run.ranks[0].comms) == 2 + 8 + build.IS_MPICH + 5 + 6 + 5 + 2


def test_peers_are_the_world_ranks_that_the_messages_carried(run):
    carried = sorted(tuple(map(int, line.split())) for lines in reports(run.directory)
                     for line in lines)
    assert len(carried) > 200
    assert sorted(run.matched(TAG)) == carried
    assert sorted((rank, op.peer, op.bytes_sent) for rank in range(4)
                  for op in run.select(rank, kind=Kind.SEND)) == carried
    assert run.unmatched() == (0, 0)


def test_both_ends_of_a_message_name_one_communicator(run):
    keys = {(op.peer, rank, op.bytes_received): op.comm.key
            for rank in range(4) for op in run.select(rank, kind=Kind.RECEIVE)}
    for rank in range(4):
        for op in run.select(rank, kind=Kind.SEND):
            assert keys[rank, op.peer, op.bytes_sent] == op.comm.key
            assert not op.flags & Flag.AMBIGUOUS


def test_groups_are_listed_in_their_own_order(run):
    groups = [(comm.local, comm.remote) for comm in run.ranks[3].comms]
    assert ([2, 0, 3, 1], []) in groups
    assert groups.count(([3, 0, 1], [])) == 4
    assert groups.count(([3, 2, 1], [0])) == 3


def test_names_are_the_users(run):
    assert [comm.name for comm in run.ranks[2].comms[:4]] == [
        "MPI_COMM_WORLD", "MPI_COMM_SELF", 'ocean, "deep"', ""]
