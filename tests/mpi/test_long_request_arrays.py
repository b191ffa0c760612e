"""Wait and Test calls on long arrays, from wrappers/long_arrays.c and wrappers/master.c."""

import re

import h5py
import pytest

from support import build
from support.operations import Kind, Run

REFILLED, COMPACTED, TWO_ARRAYS, PERSISTENT, MIXED, HANDED_OVER = range(1, 7)
COUNT, THREADS, ROUNDS = 150, 4, 20
MESSAGES = {REFILLED: 450, COMPACTED: 150, TWO_ARRAYS: 300, PERSISTENT: 450, MIXED: 450}
SUPPRESSIONS = build.SOURCE / "tests/mpi/wrappers/tsan.supp"


@pytest.mark.both_mpis
@pytest.mark.sanitize
@pytest.mark.parametrize("manner", ["single", "single-handler", "multiple-handler",
                                    pytest.param("multiple", marks=pytest.mark.tsan)])
def test_every_receive_ends_with_its_own_size(tmp_path, manner):
    run = Run(tmp_path, "long_arrays.c", 1, manner,
              env={"TSAN_OPTIONS": f"suppressions={SUPPRESSIONS}"})
    sizes = {tag: [*range(count)] for tag, count in MESSAGES.items()}
    if "multiple" in manner:
        sizes.update({HANDED_OVER + i: [*range(COUNT)] * ROUNDS for i in range(THREADS)})
    for tag, expected in sizes.items():
        assert [op.bytes_received for op in run.select(0, tag=tag, kind=Kind.RECEIVE)] == expected
    assert all(op.end_function for op in run.ranks[0].operations)
    assert run.unmatched() == (0, 0)


@pytest.mark.both_mpis
@pytest.mark.parametrize("arguments", ["single plain", "multiple plain", "single persistent"])
def test_a_rank_that_is_killed_in_the_wait_shows_what_is_still_in_flight(job, arguments):
    job.record(1, build.program("mpi/wrappers/long_arrays.c"), *arguments.split(), status=None)
    job.mpitally("pack", job.trace)
    with h5py.File(next(job.trace.glob("rank-*.h5"))) as trace:
        pending = trace["pending"][:]
    assert pending["tag"].tolist() == [*range(80, 80 + 32)]
    assert set(pending["operations"]) == {70}


@pytest.mark.parametrize("level", ["single", "multiple"])
def test_waitany_on_thousands_adds_under_a_third_to_mpis_own_instructions(job, level):
    """Without stacks: under valgrind every call lasts long enough to have its path unwound."""
    def instructions(launch, *options):
        launch(1, *options, "valgrind", "--tool=callgrind", "--toggle-collect=measured_loop*",
               "--callgrind-out-file=counts", build.program("mpi/wrappers/master.c"), level)
        return int(re.search(r"^totals: (\d+)", (job.directory / "counts").read_text(), re.M)[1])

    bare, traced = instructions(job.mpirun), instructions(job.record, "--sample", "off")
    assert 300 * 2500 < bare < traced < bare * 4 / 3


def test_what_is_left_of_it_is_the_tools_time(tmp_path):
    """The bookkeeping lies between a send's end and the wait's start. Load can only add to the
    tool's time, so that is compared with the shortest such gap."""
    run = Run(tmp_path, "master.c", 1, "single")
    with h5py.File(next(run.trace.glob("rank-*.h5"))) as trace:
        start, duration = trace["calls/start_ns"][:], trace["calls/duration_ns"][:]
        waits = (trace["sites"]["function"][trace["calls/site"][:]] == b"MPI_Waitany").nonzero()[0]
    gap_ns = (start[waits] - start[waits - 1] - duration[waits - 1]).min()
    (rank,) = run.table("ranks")
    assert gap_ns > 100 and rank["tool_seconds"] * 1e9 > len(waits) * gap_ns / 2
