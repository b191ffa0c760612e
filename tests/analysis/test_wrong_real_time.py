"""A node whose real-time clock is wrong changes no wait. On synthetic traces."""

import pytest

from support.synthetic import ALL_TO_ALL, BARRIER, NEIGHBOR, make_ranks
from support.timeline import merge

pytestmark = pytest.mark.sanitize

SECOND, YEAR = 10 ** 9, 365 * 86400 * 10 ** 9
STEPS, STEP_NS, WAIT_NS, LATENCY_NS = 20, 10 ** 7, 10 ** 6, 2000
LATER_NS = 3 * 10 ** 6  # rank 1 returns from MPI_Init this much after rank 0


def one_way(sender, receiver, now):
    sender.send(receiver.number, now, now + 100)
    receiver.receive(sender.number, now - WAIT_NS, now + LATENCY_NS)


def collective(function, kind):
    def step(late, early, now):
        late.call(function, now, now + LATENCY_NS).posts(kind)
        early.call(function, now - WAIT_NS, now + LATENCY_NS).posts(kind)
    return step


def nonblocking(late, early, now):
    for rank, start in ((late, now), (early, now - WAIT_NS)):
        rank.call("MPI_Iallreduce", start, start).posts(
            ALL_TO_ALL, ends=rank.call("MPI_Wait", start, now + LATENCY_NS))


def two_nodes(error_ns):
    ranks = make_ranks(2, (STEPS + 1) * STEP_NS)
    ranks[1].host, ranks[1].real_time_error = "other", error_ns
    ranks[1].clock = lambda ns: ns + LATER_NS * (ns <= 0)
    return ranks


@pytest.mark.parametrize("error_ns", [-50 * YEAR, 3 * SECOND, 3600 * SECOND])
@pytest.mark.parametrize("step, late", [
    (one_way, 0), (one_way, 1), (collective("MPI_Win_fence", BARRIER), 0), (nonblocking, 1),
    (collective("MPI_Neighbor_alltoall", NEIGHBOR), 0)],
    ids=["to_it", "from_it", "fence", "nonblocking", "neighbours"])
def test_what_ties_two_nodes_sets_the_clock(job, step, late, error_ns):
    ranks = two_nodes(error_ns)
    for rank in ranks:
        rank.listen_to(1 - rank.number)
    for number in range(1, STEPS + 1):
        step(ranks[late], ranks[1 - late], number * STEP_NS)
    timeline = merge(job, ranks)
    assert timeline.totals["run_ns"] == pytest.approx(ranks[0].end, abs=LATENCY_NS)
    waited_ns = timeline.totals["wait_ns"]
    assert waited_ns == pytest.approx(STEPS * WAIT_NS, abs=2 * STEPS * LATENCY_NS)
    assert timeline.tables["clocks"]["offset_ns"][1] == pytest.approx(-error_ns, abs=LATENCY_NS)


@pytest.mark.parametrize("error_ns, apart_ns", [(0, LATER_NS), (20 * YEAR, 0)])
def test_nodes_that_nothing_ties_start_together_if_their_clocks_disagree(job, error_ns, apart_ns):
    timeline = merge(job, two_nodes(error_ns))
    assert timeline.tables["clocks"]["anchor_job_ns"].tolist() == [0, apart_ns]
    assert timeline.totals["clock_uncertainty_ns"] == -1
