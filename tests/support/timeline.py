"""The timeline's results, read straight from job.h5, in whole nanoseconds."""

from collections import defaultdict

import h5py
import numpy

from support import build, synthetic

KINDS = ("late_sender", "late_receiver", "collective", "finalize", "lock", "late_target",
         "unfinished")
PHASES = ("steady", "setup", "outlier", "end")
EXCESSES = ("setup", "outliers", "slowdown")
REMEDIES = ("balance", "group_balance", "io", "sleep", "preemption", "latency", "bandwidth")


def columns_of(table):
    if isinstance(table, h5py.Group):
        return {column: values[()] for column, values in table.items()}
    rows = table[()]
    return {column: rows[column] for column in rows.dtype.names}


class Timeline:
    def __init__(self, directory):
        with h5py.File(directory / "job.h5", "r") as file:
            self.totals = {k: v.item() for k, v in file["timeline"].attrs.items()
                           if isinstance(v, numpy.generic)}
            self.tables = {name: columns_of(table) for name, table in file["timeline"].items()}
            self.tables["messages"] = columns_of(file["messages"])
            names = [name.decode() for name in file["functions"]["name"]]
            self.sites = [*(names[row] for row in file["sites"]["function"]), None]
            self.regions = [*(name.decode() for name in file["regions"]["name"]), None]
            routines = [name.decode() for name in file["routines"]["name"]] \
                if "routines" in file else []
            self.frames = [(row["parent"], routines[row["routine"]])
                           for row in (file["frames"][()] if routines else ())]

    def stack(self, frame):
        """As in "main;solve"; "" for no frame."""
        if frame < 0:
            return ""
        parent, name = self.frames[frame]
        return f"{self.stack(parent)};{name}".lstrip(";")

    def sums(self, table, amount, *columns):
        """{columns' values: summed amount}, with frames as stacks and enums by name."""
        names = {"frame": self.stack, "state": synthetic.STATES.__getitem__,
                 "phase": PHASES.__getitem__, "remedy": REMEDIES.__getitem__,
                 "site": self.sites.__getitem__,
                 "kind": (EXCESSES if table == "excess" else KINDS).__getitem__}
        sums = defaultdict(int)
        for value, *key in self.rows(table, amount, *columns) if table in self.tables else ():
            key = tuple(names.get(column, int)(cell) for column, cell in zip(columns, key))
            sums[key if len(key) > 1 else key[0]] += value
        return dict(sums)

    def culprits(self, *columns):
        return self.sums("culprits", "wait_ns", *columns)

    @property
    def gains(self):
        return self.sums("gains", "gain_ns", "remedy")

    @property
    def loop(self):
        """None if there is none."""
        table = self.tables.get("loop")
        return table and {column: values[0].item() for column, values in table.items()}

    def rows(self, table, *columns):
        return list(zip(*(self.tables[table][column].tolist() for column in columns)))

    @property
    def waits(self):
        """{(rank, kind, cause): nanoseconds}"""
        return {(rank, KINDS[kind], cause): ns for rank, kind, cause, ns
                in self.rows("waits", "rank", "kind", "cause_rank", "wait_ns")}

    @property
    def origins(self):
        """(cause, call before, call after, region, waiting call, direct, chained), largest first"""
        return [(cause, self.sites[before], self.sites[after], self.regions[region],
                 self.sites[waiting], *times) for cause, before, after, region, waiting, *times
                in self.rows("origins", "cause_rank", "site_before", "site_after", "region",
                             "waiting_site", "direct_ns", "chained_ns")]

    @property
    def counts(self):
        """The counts of messages that are not zero."""
        names = ("matched", "ambiguous", "unmatched_sends", "unmatched_receives", "unseen_sends",
                 "unseen_receives")
        return {name: self.totals[name] for name in names if self.totals[name]}

    def __eq__(self, other):
        return self.totals == other.totals and all(
            numpy.array_equal(values, other.tables[name][column],
                              equal_nan=values.dtype.kind == "f")
            for name, table in self.tables.items() for column, values in table.items())


def merge(job, ranks=None):
    """Merges job.trace, after writing these synthetic ranks there."""
    if ranks:
        synthetic.write(job.trace, ranks)
    job.mpitally("merge", job.trace)
    return Timeline(job.trace)


def run_planted(job, source, **env):
    """Traces a program of tests/mpi/planted.h. Gives when each rank reached each phase's call, by
    the program's own clock."""
    program = build.program(source, *build.LINKED)
    times = defaultdict(dict)
    for line in job.mpirun(4, program, env={"MPITALLY_OUTPUT": "trace", **env}).stdout.splitlines():
        phase, rank, seconds = line.split()
        times[phase][int(rank)] = float(seconds)
    return times
