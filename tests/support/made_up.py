"""Runs whose figures are made up, written with h5py, so that totals are known by arithmetic."""

import functools
import tempfile
from pathlib import Path

import h5py
import numpy as np

from support import build
from support.job import Job

SECOND = 10**9
START = 100 * SECOND  # of every rank, on its node's clock
EPOCH = 1_700_000_000 * SECOND

# Flags of events and of counters, as docs/trace-format.md gives them.
NODE, SENT, RECEIVED, ERROR, CONGESTION = 1, 4, 8, 16, 32
SPLIT_BY_TIME, SATURATED, RESET = 1, 4, 8


@functools.lru_cache(maxsize=None)
def layout():
    """The attributes, short tables and long tables of a real trace."""
    with tempfile.TemporaryDirectory() as directory:
        job = Job(Path(directory))
        job.record(1, build.program("analysis/habits.c"), "spin")
        with h5py.File(job.trace / "rank-000000.h5") as trace:
            short = {n: t.dtype for n, t in trace.items() if isinstance(t, h5py.Dataset)}
            long = {n: {c: t[c].dtype for c in t} for n, t in trace.items() if n not in short}
            return dict(trace.attrs), short, long


def encoded(value):
    return value.encode(errors="surrogateescape") if isinstance(value, str) else value


def rank(directory, number, ranks, wall=10.0, mpi=0.0, **given):
    """Write a rank. Times are seconds; `given` has attributes, and tables as lists of dicts."""
    real, short, long = layout()
    end = START + round(wall * SECOND)
    attributes = {**real, "rank": number, "world_size": ranks, "pid": 1000 + number, "host": "n0",
                  "command": "./app", "job_id": "7", "cpus": str(number), "preemptions": 0,
                  "launch_epoch_ns": EPOCH + START - SECOND, "epoch_offset_ns": EPOCH,
                  "start_ns": START, "end_ns": end, "seen_ns": end, "mpi_ns": round(mpi * SECOND),
                  "tool_ns": 0, "call_cost_ns": 0, "call_cost_outside_ns": 0}
    attributes.update({name: given.pop(name) for name in list(given) if name in real})
    given.setdefault("threads", [{"role": 1}])
    assert set(given) <= set(short) | set(long)
    directory.mkdir(exist_ok=True)
    with h5py.File(directory / f"rank-{number:06d}.h5", "w") as trace:
        for name, value in attributes.items():
            is_text = isinstance(real[name], bytes)
            trace.attrs[name] = (np.bytes_ if is_text else type(real[name]))(encoded(value))
        for name, kind in short.items():
            columns = [(c, "S100" if kind[c].kind == "S" else kind[c]) for c in kind.names]
            table = np.zeros(len(given.get(name, [])), columns)
            for index, row in enumerate(given.get(name, [])):
                for column, value in row.items():
                    table[column][index] = encoded(value)
            trace[name] = table
        for name, columns in long.items():
            for column, kind in columns.items():
                data = np.array([row.get(column, 0) for row in given.get(name, [])], kind)
                packing = dict(chunks=data.shape, shuffle=True, compression="gzip")
                trace.create_dataset(f"{name}/{column}", data=data, **packing if len(data) else {})


def site(function, seconds=0.0, calls=1, offset=0x10, **more):
    return dict(function=function, module="/nowhere/app", offset=offset, calls=calls,
                duration_ns=round(seconds * SECOND), **more)


def run(directory, compute, wall=10.0, **given):
    """A rank for each compute time, which spends the rest of the wall time in one barrier."""
    for number, seconds in enumerate(compute):
        rank(directory, number, len(compute), wall, wall - seconds,
             **{"sites": [site("MPI_Barrier", wall - seconds)], **given})
    return directory
