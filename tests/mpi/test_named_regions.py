"""The regions of <mpitally.h>."""

import h5py
import pytest

from support import build


@pytest.mark.sanitize
@pytest.mark.both_mpis
@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_regions_have_their_time_mpi_time_and_counters(job, mode):
    result = job.record(1, "--mode", mode, build.program("mpi/named_regions.c", *build.LINKED))
    regions = {row["region"]: row for row in job.query("regions") if row["calls"]}
    assert {name: row["calls"] for name, row in regions.items()} == {
        "whole": 1, "step": 3, "exchange": 3, "recursive": 4, "worker": 1}
    barrier = next(row for row in job.query("calls") if row["function"] == "MPI_Barrier")
    for name in ("step", "exchange"):
        assert regions[name]["mpi_seconds"] == pytest.approx(barrier["seconds"], abs=1e-6)
    assert regions["step"]["seconds"] >= 0.03 + regions["exchange"]["seconds"]
    assert 0.04 <= regions["recursive"]["seconds"] <= float(result.stdout) + 1e-4
    assert "region 'never begun' was ended" in result.stderr

    with h5py.File(job.trace / "rank-000000.h5") as trace:
        paused_ns = trace.attrs["paused_ns"]
        wall_ns = trace.attrs["end_ns"] - trace.attrs["start_ns"]
        names = list(trace["regions"]["name"])
        event = list(trace["events"]["name"]).index(b"perf::PAGE-FAULTS")
        faults = {names[owner]: total for owner, each, total in trace["region_counters"][:]
                  if each == event}
    assert paused_ns >= 50e6
    assert regions["whole"]["seconds"] == pytest.approx((wall_ns - paused_ns) / 1e9, abs=1e-6)
    assert faults[b"worker"] >= 2000 > faults[b"step"]
