"""Real interface counters, in network namespaces."""

import h5py
import pytest

from support import build
from support.interconnect import why_no_namespaces

pytestmark = pytest.mark.skipif(bool(why_no_namespaces()), reason=str(why_no_namespaces()))

SENT = 1 << 2


def test_100_mb_between_two_nodes_shows_once_on_each_and_at_the_same_time(job):
    job.run(build.SOURCE / "tests/tools/two-nodes", "-np", 4, build.MPITALLY, "record", "-o",
            job.trace, build.program("mpi/node/transfer.c"))
    rows = job.query("network")
    for node, way, other_way in ("nodeA", "tx", "rx"), ("nodeB", "rx", "tx"):
        totals = [(row["event"], row["total"]) for row in rows if row["node"] == node]
        assert len(dict(totals)) == len(totals)
        assert dict(totals)[f"net:::eth0:{way}:bytes"] == pytest.approx(100e6, rel=0.01)
        assert dict(totals)[f"net:::eth0:{other_way}:bytes"] < 1e6

    # nodeB's own clock is 1000 s ahead. Each node's mean moment of traffic must be the other's.
    rates, wall_seconds = job.query("rates"), job.summary()["wall_seconds"]
    moments = []
    for node, column in ("nodeA", "bytes_sent"), ("nodeB", "bytes_received"):
        steps = [(row["start_seconds"], row[column]) for row in rates if row["node"] == node]
        total = sum(count for _, count in steps)
        assert total == pytest.approx(100e6, rel=0.01)
        moments.append(sum(start * count for start, count in steps) / total)
    assert 0 < moments[0] < wall_seconds
    assert moments[1] == pytest.approx(moments[0], abs=wall_seconds / 4)


def test_interfaces_on_top_of_another_are_not_counted_again(job):
    # The other ends of eth0 and eth1 lie in the outer namespace, as a container's do.
    inner = ("ip link add eth0 type veth peer name far0 netns $PPID &&"
             "ip link add eth1 type veth peer name far1 netns $PPID &&"
             "for name in far0 far1; do nsenter -n -t $PPID ip link set $name up; done &&"
             "ip link add br0 type bridge && ip link set eth0 master br0 &&"
             "ip link add in0 type veth peer name in1 &&"
             "for name in lo eth0 br0 in0 in1; do ip link set $name up; done && exec \"$@\"")
    job.run("unshare", "--net", "sh", "-c", 'unshare --net "$@"; exit', "sh", "sh", "-c", inner,
            "sh", build.MPIRUN, "-np", 1, "mpitally", "record", "-o", job.trace,
            build.program("mpi/node/stages.c"))
    with h5py.File(job.trace / "rank-000000.h5") as trace:
        sent = [row["name"] for row in trace["events"][:] if row["flags"] & SENT]
    assert sent == [b"net:::eth0:tx:bytes"]
