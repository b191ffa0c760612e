"""Running tests/faults/victim.c, and reading the counts that it keeps itself."""

import contextlib
import fcntl
import os
import signal
import struct
import time

import h5py

from support import build

OWN_STATUS = 7


def program():
    return build.program("faults/victim.c")


def start(job, ranks, *arguments, options=(), before=()):
    return job.start(build.MPIRUN, "-np", ranks, *before, "mpitally", "record", "-o", job.trace,
                     *options, program(), *arguments)


def output(calls):
    return f"sum {calls * (calls - 1) // 2}\n"


def own_count(job, rank):
    """The rank's process id and completed calls, or None before it has started."""
    path = job.directory / f"count-{rank}"
    data = path.read_bytes() if path.exists() else b""
    return struct.unpack("qq", data) if data else None


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)


def wait_for_calls(job, ranks, calls):
    wait_until(lambda: all((own_count(job, r) or (0, -1))[1] >= calls for r in range(ranks)))


def kill(job, rank, signal_number):
    """Open MPI gives each rank a process group, so this reaches its packer too."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(own_count(job, rank)[0], signal_number)


def helper(job, rank=0):
    """The process id of the mpitally-node that watches over a running rank of this job."""
    spool = job.trace / f"rank-{rank:06}.spool"
    with open(spool, "rb") as file:
        lock = fcntl.fcntl(file, fcntl.F_GETLK, struct.pack("hhqqi", fcntl.F_RDLCK, 0, 1, 1, 0))
    kind, *_, pid = struct.unpack("hhqqi", lock)
    assert kind == fcntl.F_WRLCK
    return pid


@contextlib.contextmanager
def stopped(pid, signal_number=signal.SIGSTOP):
    os.kill(pid, signal_number)
    try:
        yield
    finally:
        if signal_number == signal.SIGSTOP:
            os.kill(pid, signal.SIGCONT)


def attributes(job, rank):
    """Of a rank's trace, which a reading command must have packed."""
    with h5py.File(job.trace / f"rank-{rank:06}.h5") as trace:
        return dict(trace.attrs)


def deaths(job, ranks):
    """For each rank ("signal", number) or ("status", number)."""
    found = [attributes(job, rank) for rank in range(ranks)]
    return [("signal", each["end_signal"]) if each["end_signal"] else
            ("status", each["exit_status"]) for each in found]


def recorded(job, function="MPI_Sendrecv"):
    return {row["rank"]: row["calls"] for row in job.query("calls") if row["function"] == function}


def said(result):
    return [line for line in result.stderr.splitlines() if line.startswith("mpitally: ")]
