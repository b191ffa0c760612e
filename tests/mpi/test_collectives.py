"""Bytes, roots and order of collective calls, from wrappers/collectives.c."""

import pytest

from support import build
from support.operations import NO_PEER, Kind, Run

pytestmark = [pytest.mark.both_mpis, pytest.mark.sanitize]

ROOT = 1

# In the program's order: the kind, then bytes sent and received on each of the three ranks.
EXPECTED = {
    "Bcast": (Kind.ONE_TO_ALL, (0, 10), (10, 0), (0, 10)),
    "Reduce": (Kind.ALL_TO_ONE, (24, 0), (24, 24), (24, 0)),
    "Gather": (Kind.ALL_TO_ONE, (8, 0), (8, 24), (8, 0)),
    "Gatherv": (Kind.ALL_TO_ONE, (4, 0), (8, 24), (12, 0)),
    "Scatter": (Kind.ONE_TO_ALL, (0, 8), (24, 8), (0, 8)),
    "Scatterv": (Kind.ONE_TO_ALL, (0, 4), (24, 8), (0, 12)),
    "Barrier": (Kind.BARRIER, (0, 0), (0, 0), (0, 0)),
    "Allgather": (Kind.ALL_TO_ALL, (8, 24), (8, 24), (8, 24)),
    "Allgatherv": (Kind.ALL_TO_ALL, (4, 24), (8, 24), (12, 24)),
    "Alltoall": (Kind.ALL_TO_ALL, (24, 24), (24, 24), (24, 24)),
    "Alltoallv": (Kind.ALL_TO_ALL, (24, 12), (24, 24), (24, 36)),
    "Alltoallw": (Kind.ALL_TO_ALL, (11, 3), (11, 6), (11, 24)),
    "Allreduce": (Kind.ALL_TO_ALL, (16, 16), (16, 16), (16, 16)),
    "Scan": (Kind.SCAN, (16, 16), (16, 16), (16, 16)),
    "Exscan": (Kind.SCAN, (16, 0), (16, 16), (16, 16)),
    "Reduce_scatter": (Kind.ALL_TO_ALL, (24, 4), (24, 8), (24, 12)),
    "Reduce_scatter_block": (Kind.ALL_TO_ALL, (24, 8), (24, 8), (24, 8)),
    "Neighbor_allgather": (Kind.NEIGHBOR, (8, 8), (8, 16), (8, 8)),
    "Neighbor_allgatherv": (Kind.NEIGHBOR, (4, 8), (8, 16), (12, 8)),
    "Neighbor_alltoall": (Kind.NEIGHBOR, (12, 12), (24, 24), (12, 12)),
    "Neighbor_alltoallv": (Kind.NEIGHBOR, (8, 4), (12, 12), (4, 8)),
    "Neighbor_alltoallw": (Kind.NEIGHBOR, (4, 2), (6, 6), (2, 4)),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    # MPICH 4.0's default algorithm fails in a persistent scatter.
    return Run(tmp_path_factory.mktemp("collectives"), "collectives.c", 3,
               env={"MPIR_CVAR_ISCATTER_INTRA_ALGORITHM": "tsp_tree"})


def on(run, rank, comm_name):
    return [op for op in run.ranks[rank].operations if op.comm.name == comm_name]


@pytest.mark.parametrize("name", EXPECTED)
def test_blocking_nonblocking_and_persistent_forms_carry_the_same(run, name):
    kind, *sizes = EXPECTED[name]
    root = ROOT if kind in (Kind.ONE_TO_ALL, Kind.ALL_TO_ONE) else NO_PEER
    index = list(EXPECTED).index(name)
    for rank, size in enumerate(sizes):
        blocking, nonblocking, making = on(run, rank, "line")[3 * index:3 * index + 3]
        starts = on(run, rank, "persistent collective")[2 * index:2 * index + 2]
        assert (making.function, making.kind) == (
            f"{'MPI' if build.IS_MPICH else 'MPIX'}_{name}_init", Kind.MANAGE)
        assert [(op.function, op.kind, op.peer, (op.bytes_sent, op.bytes_received))
                for op in (blocking, nonblocking, *starts)] == [
            (function, kind, root, size)
            for function in (f"MPI_{name}", f"MPI_I{name.lower()}", "MPI_Start", "MPI_Start")]


def test_calls_sum_the_bytes(run):
    assert run.calls(ROOT)["MPI_Igatherv"] == (1, 8, 24)
    assert run.calls(2)["MPI_Start"] == (2 * len(EXPECTED), *(
        2 * sum(row[3][side] for row in EXPECTED.values()) for side in (0, 1)))


def test_members_agree_on_the_order(run):
    run.assert_members_agree()


def traffic(run, comm_name):
    return [[(op.peer, op.bytes_sent, op.bytes_received) for op in on(run, rank, comm_name)]
            for rank in range(3)]


def test_a_directed_graph_sends_and_receives_differently(run):
    assert traffic(run, "star") == [[(NO_PEER, 8, 0)], [(NO_PEER, 0, 4)], [(NO_PEER, 0, 4)]]


@pytest.mark.parametrize("name, sources", [
    ("line", [[1], [0, 2], [1]]), ("persistent collective", [[1], [0, 2], [1]]),
    ("star", [[], [0], [0]]), ("path", [[2], [2], [1, 0]])])
def test_a_topology_lists_each_ranks_sources_as_world_ranks(run, name, sources):
    for rank, expected in enumerate(sources):
        lists = [op.comm.sources for op in on(run, rank, name) if op.kind == Kind.NEIGHBOR]
        assert lists and all(found == expected for found in lists)


def test_on_an_intercommunicator_only_the_root_and_the_other_group_take_part(run):
    aside = (NO_PEER, 0, 0)
    assert traffic(run, "inter") == [  # Bcast, Reduce, Gatherv, Scatter from rank 2, Allgather
        [aside, aside, aside, (2, 0, 8), (NO_PEER, 4, 4)],
        [(1, 20, 0), (1, 0, 12), (1, 0, 4), (2, 0, 8), (NO_PEER, 4, 4)],
        [(1, 0, 20), (1, 12, 0), (1, 4, 0), (2, 16, 0), (NO_PEER, 4, 8)]]


def test_in_place_exchanges_send_what_they_receive(run):
    assert traffic(run, "in place") == [
        [(NO_PEER, count, count), (NO_PEER, 2 * count, 2 * count)] for count in (6, 9, 12)]
