"""The tool's cost, pauses and a wrong real-time clock are in no figure of the job."""

import h5py
import pytest

from support import made_up
from support.made_up import EPOCH, NODE, SECOND, SENT, START, site

pytestmark = pytest.mark.sanitize

EFFICIENCIES = ("load_balance", "communication_efficiency", "parallel_efficiency")


def efficiencies(job):
    summary = job.summary()
    return pytest.approx([summary[key] for key in EFFICIENCIES])


def test_a_lone_rank_is_efficient_however_costly_the_tool_is(job):
    made_up.rank(job.trace, 0, 1, tool_ns=7 * SECOND, paused_ns=2 * SECOND)
    assert [1, 1, 1] == efficiencies(job)


def test_the_cost_of_calls_is_neither_compute_nor_communication(job):
    """10^8 calls at 30 ns, of which 10 ns lie in the 2 s of MPI."""
    made_up.rank(job.trace, 0, 1, mpi=2, call_cost_ns=30, call_cost_outside_ns=20,
                 sites=[site("MPI_Comm_rank", 2, 10**8)])
    (rank,) = job.query("ranks")
    assert [rank[f"{part}_seconds"] for part in ("mpi", "tool", "compute")] == [2, 2, 6]
    assert job.summary()["overhead_seconds"] == 3
    assert [1, 6 / 7, 6 / 7] == efficiencies(job)


def test_time_in_pcontrol_is_no_communication(job):
    made_up.rank(job.trace, 0, 1, mpi=4, paused_ns=SECOND, sites=[site("MPI_Pcontrol", 4, 10**6)])
    assert job.summary()["overhead_seconds"] == 4
    assert [1, 1, 1] == efficiencies(job)


def test_waiting_for_a_rank_that_the_tool_holds_up_is_no_loss(job):
    """Without the tool, both would compute for 4 s and be in MPI for 1 s."""
    made_up.rank(job.trace, 0, 2, mpi=1, tool_ns=5 * SECOND)
    made_up.rank(job.trace, 1, 2, mpi=6)
    assert [1, 4 / 5, 4 / 5] == efficiencies(job)


@pytest.mark.parametrize("wrong_node", [0, 2])
@pytest.mark.parametrize("error", [-EPOCH, 400 * 86400 * SECOND])
def test_a_wrong_real_time_clock_changes_no_figure(job, wrong_node, error):
    for node in range(3):
        off = EPOCH + error * (node == wrong_node)
        made_up.rank(job.trace, node, 3, host=f"n{node}", epoch_offset_ns=off,
                     launch_epoch_ns=off + START - SECOND,
                     events=[dict(name="tx", flags=NODE | SENT)],
                     counters=[dict(thread=-1, total=10**6)],
                     node_samples=[dict(thread=-1, time_ns=START + s * SECOND, value=s * 10**5)
                                   for s in (0, 10)])
    assert [job.summary()[key] for key in ("complete", "wall_seconds")] == [1, 10]
    with h5py.File(job.trace / "job.h5") as merged:
        assert merged.attrs["launch_epoch_ns"] == EPOCH + START - SECOND
    rates = [row["sent_per_second"] for row in job.query("rates") if row["node"] is None]
    assert rates == pytest.approx([3 * 10**5] * len(rates), rel=1e-3) and len(rates) >= 100


def test_a_clock_that_is_set_between_the_starts_of_a_nodes_ranks_loses_none(job):
    made_up.run(job.trace, [1, 1])
    off = EPOCH + 3600 * SECOND
    made_up.rank(job.trace, 1, 2, epoch_offset_ns=off, launch_epoch_ns=off + START - SECOND)
    assert job.summary()["complete"] == 1
