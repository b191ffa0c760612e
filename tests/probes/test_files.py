"""I/O by file, against the sizes that the programs planted or the files have."""

import sys

import h5py
import pytest

from support import build

PROGRAM = ("probes/files.c", "-O2", "-D_FORTIFY_SOURCE=2")
SHORT_REGIONS = ("probes/short_regions.c", *build.LINKED, "-Wl,-z,now")


def files(job, rank=0, *window):
    """By path, relative to the job's directory: opens, bytes read, bytes written."""
    return {row["path"].removeprefix(f"{job.directory}/"):
            (row["opens"], row["bytes_read"], row["bytes_written"])
            for row in job.query("files", None, *window) if row["rank"] == rank}


@pytest.mark.sanitize
@pytest.mark.both_mpis
@pytest.mark.parametrize("binding", ["lazy", "now"])
def test_every_way_to_a_file_is_counted_once(job, binding):
    flags = ["-Wl,-z,now", "-fno-plt", "-D_FILE_OFFSET_BITS=64"] if binding == "now" else []
    job.record(1, build.program(*PROGRAM, *flags), "variants")
    found = files(job)
    assert found.pop(next(path for path in found if path.startswith("temporary-"))) == (1, 0, 11)
    assert found.pop("(unnamed)")[1:] == (0, pytest.approx(1 << 20, abs=4096))
    assert found == {
        "posix": (2, 500, 5000), "source": (1, 700, 700), "target": (1, 0, 700),
        "aio": (1, 0, 100000), "duplicated": (1, 0, 1110), "replaced": (1, 0, 1),
        "early": (1, 0, 21), "early stream": (1, 0, 22), "stdio": (2, 300000, 300000),
        "wide": (1, 0, 40), "dprintf": (1, 0, 50), "/dev/stdout": (1, 0, 60),
        "threads": (4, 0, 24000), "raw": (1, 0, 0), "paused": (1, 0, 0)}
    with h5py.File(job.trace / "rank-000000.h5") as trace:
        posix = next(row for row in trace["files"] if row["path"].endswith(b"/posix"))
    assert (posix["reads"], posix["writes"], posix["syncs"]) == (5, 5, 1)


@pytest.mark.both_mpis
def test_mpi_io_is_each_ranks_own_share_and_not_counted_again_below(job):
    job.record(2, build.program(*PROGRAM), "mpi_io")
    assert files(job, 0) == {"shared": (1, 100070, 300500)}
    assert files(job, 1) == {"shared": (1, 100070, 400500)}
    in_calls = sum(row["seconds"] for row in job.query("calls")
                   if row["function"].startswith("MPI_File_"))
    waits = sum(row["seconds"] for row in job.query("calls") if row["function"] == "MPI_Wait")
    assert in_calls * 0.95 <= sum(row["seconds"] for row in job.query("files")) <= (
        (in_calls + waits) * 1.05)


def test_fortran_units(job):
    job.record(1, build.program("probes/files.f90"))
    # The library writes a record's first marker twice, and seeks past its last.
    size = pytest.approx((job.directory / "unformatted").stat().st_size, abs=4)
    assert files(job) == {"formatted": (1, 0, 10000), "unformatted": (2, size, size)}


def test_cxx_streams(job):
    job.record(1, build.program("probes/files.cpp", "-lstdc++", compiler=build.MPICC))
    assert files(job) == {"stream": (2, 300006, 300006)}


def test_python_and_a_module_that_is_loaded_late(job):
    job.record(1, sys.executable, "-c", """
from mpi4py import MPI
with open("text", "w") as file:
    file.write("x" * 70000)
open("text").read()
import sqlite3
with sqlite3.connect("base") as base:
    base.execute("create table t (x)")
""")
    found = files(job)
    assert found["text"] == (2, 70000, 70000)
    assert found["base"][2] == (job.directory / "base").stat().st_size


def test_files_past_a_thousand_are_summed_by_folder(job):
    job.record(1, build.program(*PROGRAM), "many")
    assert files(job) == {**{f"out/{i}": (1, 0, 7) for i in range(1000)}, "out/*": (500, 0, 3500)}


def test_a_slow_read_has_its_seconds_and_a_jump_ends_one(job):
    ended, left = map(float, job.record(1, build.program(*PROGRAM), "slow").stdout.split())
    slow = next(row for row in job.query("files") if row["path"].endswith("/slow"))
    assert slow["seconds"] == pytest.approx(ended, rel=0.05)
    io = sum(row["seconds"] for row in job.query("time") if row["state"] == "io")
    assert io == pytest.approx(ended + left, rel=0.05, abs=0.02)


@pytest.mark.sanitize
def test_a_signal_handler_may_use_files(job):
    job.record(1, build.program(*PROGRAM), "signals")
    size = (job.directory / "handler").stat().st_size
    assert files(job)["handler"] == (size, 0, size)


@pytest.mark.parametrize("options", [[], ["--mode", "profile", "--sample", "off"]])
def test_files_survive_a_kill(job, options):
    job.record(1, *options, build.program(*PROGRAM), "killed", status=None)
    assert files(job) == {"before the kill": (1, 0, 12345)}


@pytest.mark.sanitize
def test_a_window_has_the_files_that_were_used_in_it(job):
    ends = [float(end) for end in job.record(1, build.program(*PROGRAM), "steps").stdout.split()]
    first, second = ends[0] + 0.1, ends[2] + 0.1
    parts = [files(job, 0, *window) for window in (
        ("--to", first), ("--from", first, "--to", second), ("--from", second))]
    assert [sum(part.get("log", (0, 0, 0))[i] for part in parts) for i in range(3)] == [1, 0, 4]
    assert [{path: part[path] for path in part if path.startswith("step")} for part in parts] == [
        {f"step {step}": (1, 0, 1000 * step) for step in steps} for steps in ([1], [2, 3], [4])]


def test_a_window_has_mpi_io(job):
    job.record(2, build.program(*PROGRAM), "mpi_io")
    assert files(job, 1, "--from", "1e-9") == {"shared": (1, 100070, 400500)}


def test_without_stacks_a_window_has_no_files_and_says_so(job):
    job.record(1, "--sample", "off", build.program(*PROGRAM), "steps")
    result = job.mpitally("query", job.trace, "files", "--to", "0.5")
    assert len(result.stdout.splitlines()) == 1 and "with stacks" in result.stderr
    assert "files, peak memory" in job.mpitally("report", job.trace, "--to", "0.5").stdout


def test_the_tools_own_reads_and_calls_are_not_the_programs(job):
    job.record(1, "--sample", 1000, build.program(*SHORT_REGIONS), 100000)
    assert files(job) == {}
    assert {row["function"] for row in job.query("hotspots") if row["self_seconds"]} <= {
        "work", "main", "[linker stub]", "[unknown]"}


def test_nor_are_its_thread_and_its_check_of_the_libraries_as_mpi_starts_and_ends(job):
    """At this rate, one run in three has a sample there."""
    for run in range(15):
        job.trace = job.directory / f"trace-{run}"
        job.record(1, "--sample", 10000, build.program(*SHORT_REGIONS), 300)
        assert not {row["function"] for row in job.query("hotspots")} & {
            "clone", "clone3", "dl_iterate_phdr"}
