"""MPI time is split by the callers above a program's own layer."""

import collections

import pytest

from support import build

pytestmark = pytest.mark.sampled


@pytest.mark.both_mpis
@pytest.mark.sanitize
def test_long_calls_are_measured_and_short_ones_estimated(job):
    printed = job.record(2, "--sample", 500, build.program("mpi/code/layers.c", "-O2")).stdout
    planted = collections.Counter()
    for caller, seconds in map(str.split, printed.splitlines()):
        planted[caller] += float(seconds)
    # Around 30,000 calls the program's timer also takes in the tool, and preemption outside MPI.
    in_calls = sum(row["seconds"] for row in job.query("calls")
                   if row["function"] == "MPI_Allreduce")
    assert 0.5 * planted.total() < in_calls < planted.total() + 0.001
    planted["many_short"] = in_calls - planted["pressure"] - planted["energy"]
    found, paths = collections.Counter(), job.query("paths")
    for row in paths:
        if row["function"] == "MPI_Allreduce":
            *_, main, caller, layer = row["path"].split(";")
            assert (main, layer) == ("main", "global_sum")
            found[caller] += row["seconds"]
            assert row["estimated"] or caller != "many_short"
    assert found == {name: pytest.approx(seconds, rel=0.05, abs=0.02)
                     for name, seconds in planted.items()}
    assert [row["path"].split(";")[-2:] for row in paths if row["function"] == "MPI_Comm_size"] == [
        ["main", "once"]]
