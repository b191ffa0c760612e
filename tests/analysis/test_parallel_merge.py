"""However a merge is shared out, it gives the same job.h5."""

import os
import pty
import re
import shutil

import pytest

from support import build, mpis
from support.synthetic import write_halo
from support.timeline import Timeline


@pytest.fixture(scope="module")
def serial(module_job):
    """More than a chunk of messages, on skewed clocks."""
    write_halo(module_job.trace, ranks=4, nodes=3, steps=6000, jitter_ns=30_000, slow_rank=2,
               delay_ns=10_000, offset_ns=5 * 10 ** 9, drift_ppm=50)
    module_job.mpitally("merge", "--threads", 1, module_job.trace)
    return Timeline(module_job.trace)


@pytest.mark.sanitize
@pytest.mark.tsan
def test_threads(module_job, serial):
    module_job.mpitally("merge", "--threads", 5, module_job.trace)
    assert serial.counts == {"matched": 4 * 2 * 6000}
    assert Timeline(module_job.trace) == serial


@pytest.mark.sanitize
@pytest.mark.parametrize("processes", [2, 5])
def test_processes(module_job, serial, processes):
    tables = {table: module_job.query(table) for table in ("summary", "calls", "matrix")}
    (module_job.trace / "job.h5").unlink()
    said = module_job.mpirun(processes, "mpitally", "merge", module_job.trace).stderr
    assert said == f"mpitally: merged 4 ranks into {module_job.trace}/job.h5\n"
    assert Timeline(module_job.trace) == serial
    assert {table: module_job.query(table) for table in tables} == tables


@pytest.mark.parametrize(
    "mpi", mpis.named("mpich", "openmpi5", "mpich5", "mvapich", "impi"), ids=str)
def test_under_each_launcher(module_job, serial, mpi):
    (module_job.trace / "job.h5").unlink()
    said = mpi.run(module_job, 2, "mpitally", "merge", "trace").stderr
    assert re.findall("^mpitally: .*", said, re.MULTILINE) == [
        "mpitally: merged 4 ranks into trace/job.h5"]
    assert Timeline(module_job.trace) == serial


def test_one_process_merges_if_the_launchers_mpi_was_not_built_for(module_job, serial):
    prefix = module_job.directory / "prefix"
    shutil.copytree(build.PREFIX, prefix, symlinks=True,
                    ignore=shutil.ignore_patterns("merge-*", "lib", "share"))
    (module_job.trace / "job.h5").unlink()
    said = module_job.mpirun(3, prefix / "bin/mpitally", "merge", "trace").stderr
    assert said.splitlines() == [
        "mpitally: the first process merges alone: this installation was built without Open MPI",
        "mpitally: merged 4 ranks into trace/job.h5"]
    assert Timeline(module_job.trace) == serial


def test_processes_report_a_failure_once(job):
    job.trace.mkdir()
    result = job.mpirun(2, "mpitally", "merge", job.trace, status=1)
    assert result.stderr.count("mpitally: ") == 1


def test_more_ranks_than_descriptors(job):
    write_halo(job.trace, ranks=130, nodes=10, steps=2, slow_rank=77, delay_ns=50_000)
    job.run("sh", "-c", "ulimit -n 32 && exec mpitally merge --threads 4 trace")
    timeline = Timeline(job.trace)
    assert timeline.counts == {"matched": 130 * 2 * 2}
    assert timeline.origins[0][0] == 77
    assert (timeline.totals["lanes"], timeline.totals["ranks_per_lane"]) == (65, 2)


def test_progress_shows_only_on_a_terminal(module_job, serial):
    reader, terminal = pty.openpty()
    module_job.run("sh", "-c", f"exec mpitally merge trace 2>{os.ttyname(terminal)}")
    shown = os.read(reader, 65536).decode()
    os.close(reader)
    os.close(terminal)
    assert "%" in shown
    assert "%" not in module_job.mpitally("merge", "trace").stderr
