"""A node whose real-time clock is wrong, and is stepped in mid-run, changes no figure."""

import time

import h5py
import pytest

from support import build
from support.interconnect import why_no_namespaces

SOURCE = "mpi/process/wrong_clock.c"


@pytest.mark.skipif(bool(why_no_namespaces()), reason=str(why_no_namespaces()))
@pytest.mark.parametrize("seconds", [3, -7200, 10 * 365 * 86400])
def test_waits_and_wall_time_stay_right(job, seconds):
    preload = build.program(SOURCE, "-DPRELOAD", "-shared", "-fPIC")
    began = time.monotonic()
    job.run(build.SOURCE / "tests/tools/two-nodes", "-np", 2, "-x", f"LD_PRELOAD={preload}",
            "-x", f"WRONG_SECONDS={seconds}", build.MPITALLY, "record", "-o", job.trace,
            build.program(SOURCE), env={"TWO_NODES_SLOTS": "1"})
    elapsed = time.monotonic() - began
    launched = []
    for rank in (0, 1):
        with h5py.File(job.trace / f"rank-00000{rank}.h5") as trace:
            launched.append(trace.attrs["launch_epoch_ns"] / 1e9)
    assert launched[1] - launched[0] == pytest.approx(seconds, abs=elapsed)

    early, late = job.query("ranks")[1], job.query("ranks")[0]
    assert 0.3 <= job.summary()["wall_seconds"] < elapsed
    assert 0.2 < early["wait_seconds"] <= early["mpi_seconds"]
    assert late["caused_wait_seconds"] > 0.2
    assert job.summary()["load_balance"] < 0.7
    assert not [row for row in job.query("notes") if row["kind"] != "remark"]
