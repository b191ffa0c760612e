"""Profile mode and --max-size: exact totals in bounded space and memory."""

import h5py
import pytest

from support import build
from support import victim


def stop_halfway(job, calls, *options):
    """The spool's size and the rank's own memory at half the calls."""
    process = victim.start(job, 1, calls, "halfway", options=options)
    victim.wait_for_calls(job, 1, calls // 2 + 1)
    size = (job.trace / "rank-000000.spool").stat().st_size
    with open(f"/proc/{victim.own_count(job, 0)[0]}/status") as status:
        kibibytes = next(int(line.split()[1]) for line in status if line.startswith("RssAnon"))
    (job.directory / "go").touch()
    job.finish(process)
    for name in ("go", "count-0"):
        (job.directory / name).unlink()
    return size, kibibytes


def check_totals(job, calls):
    row = next(row for row in job.query("calls") if row["function"] == "MPI_Sendrecv")
    assert (row["calls"], row["bytes_sent"], row["bytes_received"]) == (calls, 8 * calls, 8 * calls)
    assert job.query("matrix") == [{"sender": 0, "receiver": 0, "messages": calls,
                                    "bytes": 8 * calls, "rma_messages": 0, "rma_bytes": 0}]
    others = sum(row["seconds"] for row in job.query("calls") if "Comm" in row["function"])
    assert job.query("ranks")[0]["mpi_seconds"] == pytest.approx(row["seconds"] + others, abs=1e-5)


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_a_hundred_times_the_calls_take_no_more_memory(job, mode):
    short = stop_halfway(job, 20000, "--mode", mode)
    job.trace = job.directory / "long"
    long = stop_halfway(job, 2000000, "--mode", mode)
    assert long[1] - short[1] < 512
    assert (long[0] - short[0] < 16384) == (mode == "profile")  # it meets a few more stacks
    check_totals(job, 2000000)
    with h5py.File(job.trace / "rank-000000.h5") as trace:
        assert len(trace["calls/start_ns"]) == (0 if mode == "profile" else 2000000 + 4)


@pytest.mark.sanitize
@pytest.mark.parametrize("mebibytes", [1, 2])
def test_a_small_size_holds_and_totals_go_on(job, mebibytes):
    size, _ = stop_halfway(job, 400000, "--max-size", f"{mebibytes} MiB")
    assert mebibytes << 19 < size <= mebibytes << 20
    check_totals(job, 400000)
    with h5py.File(job.trace / "rank-000000.h5") as trace:
        starts, gaps = trace["calls/start_ns"][:], trace["gaps"][:]
        assert 200 < len(starts) < 200000
        assert starts.min() < gaps["start_ns"].min() < gaps["end_ns"].max() <= starts.max()
    assert "the timeline keeps" in job.mpitally("report", job.trace).stdout


@pytest.mark.sanitize
def test_a_request_ends_long_after_its_row_was_written(job):
    stretch = 150000
    job.record(1, build.program("faults/old_requests.c"), stretch)
    with h5py.File(job.trace / "rank-000000.h5") as trace:
        rows = [i * (stretch + 1) for i in range(3)]
        found = [list(trace[f"operations/{column}"][rows])
                 for column in ("call", "end_call", "bytes_received", "peer")]
    first_send = 1 + 4 * (stretch + 1)
    assert found == [[1 + row for row in rows], [first_send + 5, first_send + 3, first_send + 1],
                     [1, 2, 3], [0, 0, 0]]
    assert [(row["bytes"], row["tag"]) for row in job.query("messages")] == [(1, 0), (2, 1), (3, 2)]
