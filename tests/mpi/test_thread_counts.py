"""Every thread has an event set of its own, and threads cost nothing once they have ended."""

import h5py
import pytest

from support import build

WORKER, CALLER, MPI = range(3)


def program():
    return build.program("mpi/thread_counts.c", "-fopenmp")


@pytest.mark.both_mpis
def test_page_faults_go_to_the_thread_that_touched_the_pages(job):
    lines = job.record(1, program(), "pages").stdout.splitlines()
    with h5py.File(job.trace / "rank-000000.h5") as trace:
        threads = trace["threads"][:]
    row_of = {name: list(threads["os_id"]).index(int(tid)) for name, tid in map(str.split, lines)}
    faults = {row["thread"]: row for row in job.query("counters")
              if row["event"] == "perf::PAGE-FAULTS"}
    for name, pages, role in [("early", 3000, WORKER), ("caller", 5000, CALLER),
                              ("sibling", 0, CALLER), ("openmp", 7000, WORKER),
                              ("main", 0, CALLER)]:
        assert pages <= faults[row_of[name]]["total"] < pages + 200, name
        assert threads["role"][row_of[name]] == role, name
    assert faults[row_of["openmp"]]["in_mpi"] == 0
    others = set(range(len(threads))) - set(row_of.values())
    assert others and all(threads["role"][row] == MPI for row in others)


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_ten_thousand_short_threads_leak_nothing(job, mode):
    lines = job.record(1, "--mode", mode, program(), "churn").stdout.splitlines()
    (descriptors, heap), (descriptors_after, heap_after) = (map(int, x.split()) for x in lines)
    assert descriptors_after - descriptors <= 2  # the sampler may be reading a file just then
    if mode == "trace":  # a profile has to remember each thread's totals
        assert heap_after - heap < 32 << 10
    assert next(r["calls"] for r in job.query("calls") if r["function"] == "MPI_Wtick") == 5005
    assert len({row["thread"] for row in job.query("counters")}) > 10010


@pytest.mark.sanitize
def test_the_application_keeps_most_descriptors(job):
    assert int(job.record(1, program(), "crowd").stdout) > 256 // 2
    assert "ulimit -n" in job.mpitally("report", job.trace).stdout
