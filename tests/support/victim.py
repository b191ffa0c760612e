"""Running tests/faults/victim.c, and reading the counts that it keeps itself."""

import contextlib
import os
import struct
import time

from support import build

OWN_STATUS = 7


def program():
    return build.program("faults/victim.c")


def start(job, ranks, *arguments, options=(), before=()):
    return job.start(build.MPIRUN, "-np", ranks, *before, "mpitally", "record", "-o", job.trace,
                     *options, program(), *arguments)


def output(calls):
    return f"sum {calls * (calls - 1) // 2}\n"


def ledger(job, rank):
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
    wait_until(lambda: all((ledger(job, r) or (0, -1))[1] >= calls for r in range(ranks)))


def kill(job, rank, signal_number):
    """Open MPI gives each rank a process group, so this reaches its packer too."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(ledger(job, rank)[0], signal_number)


def recorded(job, function="MPI_Sendrecv"):
    return {row["rank"]: row["calls"] for row in job.query("calls") if row["function"] == function}


def said(result):
    return [line for line in result.stderr.splitlines() if line.startswith("mpitally: ")]
