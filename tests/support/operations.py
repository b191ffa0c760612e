"""What the wrappers recorded, read from the ranks' own files with h5py."""

import enum
from collections import Counter, defaultdict
from types import SimpleNamespace

import h5py

from support import build
from support.job import Job

Kind = enum.IntEnum("Kind", "SEND RECEIVE PROBE BARRIER ALL_TO_ALL ONE_TO_ALL ALL_TO_ONE SCAN "
                            "NEIGHBOR MANAGE PUT GET ACCUMULATE WRITE READ LOCK UNLOCK FLUSH")
Flag = enum.IntFlag("Flag", "WILDCARD SYNCHRONOUS BUFFERED PARTITIONED CANCELLED FREED AMBIGUOUS "
                            "PAUSED UNFINISHED FAILED EXCLUSIVE")
NO_PEER, ANY_PEER = -1, -2


def is_collective(operation):
    return Kind.BARRIER <= operation.kind <= Kind.MANAGE


def read_comms(trace):
    members = trace["members"][:]
    comms = {}
    for row in trace["comms"][:]:
        ranges = members[row["first_range"]:row["first_range"] + row["ranges"]]
        ranks = [int(r["first"] + i * r["stride"]) for r in ranges for i in range(r["count"])]
        comms[int(row["id"])] = SimpleNamespace(
            key=int(row["key"]), name=row["name"].decode(), own_rank=int(row["own_rank"]),
            local=ranks[:row["size"]], remote=ranks[row["size"]:], sources=[])
    for row in trace["neighbors"][:] if "neighbors" in trace else ():
        comms[int(row["comm"])].sources.append(int(row["source"]))
    return comms


def read_rank(path):
    """Its communicators and operations. An operation names the functions at its two ends."""
    with h5py.File(path) as trace:
        comms = read_comms(trace)
        functions = [name.decode() for name in trace["sites"]["function"][trace["calls/site"][:]]]
        columns = {name: column[:].tolist() for name, column in trace["operations"].items()}
    operations = [SimpleNamespace(**dict(zip(columns, row))) for row in zip(*columns.values())]
    for op in operations:
        op.function = functions[op.call] if op.call >= 0 else None
        op.end_function = functions[op.end_call] if op.end_call >= 0 else None
        op.comm, op.flags = comms[op.comm], Flag(op.flags)
    return SimpleNamespace(comms=list(comms.values()), operations=operations)


class Run(Job):
    """One traced run of a program in tests/mpi/wrappers, under the build's MPI or one of mpis."""

    def __init__(self, directory, source, ranks, *arguments, mpi=None, **options):
        super().__init__(directory)
        self.program = (mpi or build).program(f"mpi/wrappers/{source}")
        (mpi.record if mpi else Job.record)(self, ranks, self.program, *arguments, **options)
        self.ranks = [read_rank(path) for path in sorted(self.trace.glob("rank-*.h5"))]
        assert len(self.ranks) == ranks
        self._tables = {}

    def table(self, name):
        if name not in self._tables:
            self._tables[name] = self.query(name)
        return self._tables[name]

    def select(self, rank, **wanted):
        return [op for op in self.ranks[rank].operations
                if all(getattr(op, name) == value for name, value in wanted.items())]

    def calls(self, rank):
        """By function: calls, bytes sent, bytes received."""
        return {row["function"]: (row["calls"], row["bytes_sent"], row["bytes_received"])
                for row in self.table("calls") if row["rank"] == rank}

    def matched(self, tag):
        """The sure matches, as (sender, receiver, bytes) in the order of each receiver."""
        return [(row["sender"], row["receiver"], row["bytes"]) for row in self.table("messages")
                if row["tag"] == tag and not row["ambiguous"]]

    def unmatched(self):
        summary = {row["key"]: row["value"] for row in self.table("summary")}
        return summary["unmatched_sends"], summary["unmatched_receives"]

    def assert_members_agree(self):
        """Every communicator has one key on exactly its members, and one order of collectives."""
        holders, orders = defaultdict(dict), defaultdict(lambda: defaultdict(list))
        for rank, recorded in enumerate(self.ranks):
            assert max(Counter(comm.key for comm in recorded.comms).values()) == 1
            for comm in recorded.comms:
                assert comm.local[comm.own_rank] == rank
                holders[comm.key][rank] = sorted([comm.local, comm.remote])
            for op in filter(is_collective, recorded.operations):
                orders[op.comm.key][rank].append((op.sequence, op.kind))
        for key, groups in holders.items():
            first = next(iter(groups.values()))
            assert groups == {rank: first for group in first for rank in group}
            order = orders[key][next(iter(groups))]
            assert all(orders[key][rank] == order for rank in groups)
            assert [sequence for sequence, _ in order] == list(range(len(order)))


def reports(directory):
    """The lines that each rank wrote with report()."""
    return [path.read_text().splitlines() for path in sorted(directory.glob("report-*.txt"))]
