"""A loop on MPI_Wtime is the program's own work: its calls are counted, and nothing more."""

import sys

import h5py
import pytest

from support import build

pytestmark = pytest.mark.sampled
SCRIPT = """
from mpi4py import MPI
def first_spin(seconds):
    start, readings = MPI.Wtime(), 2
    while (now := MPI.Wtime()) < start + seconds:
        readings += 1
    print("first_spin", readings, now - start)
first_spin(0.6)
"""


def spins(run):
    return {name: (int(readings), float(seconds))
            for name, readings, seconds in map(str.split, run.stdout.splitlines())}


def check_counts(job, planted):
    clock = next(row for row in job.query("calls") if row["function"] == "MPI_Wtime")
    assert clock["calls"] == sum(readings for readings, _ in planted.values()) > 1000
    assert not any(row["fruitless_polls"] for row in job.query("sites"))


def check_times(job, planted, column):
    check_counts(job, planted)
    with h5py.File(job.trace / "rank-000000.h5") as trace:
        assert len(trace["calls/site"]) < 100
    rank, = job.query("ranks")
    assert rank["compute_seconds"] >= 0.95 * sum(seconds for _, seconds in planted.values())
    found = {name: sum(row[column] for row in job.query("hotspots") if row["function"] == name)
             for name in planted}
    assert found == {name: pytest.approx(seconds, rel=0.05, abs=0.04)
                     for name, (_, seconds) in planted.items()}


@pytest.mark.both_mpis
@pytest.mark.parametrize("source", ["clock_spin.c", "clock_spin.f90"])
def test_the_time_is_the_calling_functions(job, source):
    run = job.record(1, "--sample", 500, build.program(f"mpi/code/{source}", "-O2"))
    check_times(job, spins(run), "self_seconds")


def test_so_it_is_in_a_script(job):
    run = job.record(1, "--sample", 500, sys.executable, "-c", SCRIPT)
    check_times(job, spins(run), "total_seconds")


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_the_counts_survive_a_kill(job, mode):
    run = job.record(1, "--mode", mode, build.program("mpi/code/clock_spin.c", "-O2"), "kill",
                     status=None)
    run.stdout = "\n".join(line for line in run.stdout.splitlines() if "_spin " in line[:12])
    check_counts(job, spins(run))
