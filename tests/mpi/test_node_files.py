"""`record --per node` writes one file for each node, which every command reads."""

import contextlib
import json
import os
import signal

import h5py
import pytest

from support import build, disks, ring

HOST = os.uname().nodename
MANY = 40_000  # steps, for a spool of several extents


def names(trace):
    return sorted(path.name for path in trace.iterdir() if not path.name.startswith(".said"))


@pytest.fixture(scope="module")
def run(module_job):
    module_job.record(3, "--per", " Node", ring.program(), 500)
    module_job.written = names(module_job.trace)
    return module_job


@pytest.mark.both_mpis
def test_one_file_holds_each_ranks_trace(run):
    assert run.written == [f"node-{HOST}.h5", "run.id"]
    with h5py.File(run.trace / run.written[0]) as node:
        assert list(node) == ["rank-000000", "rank-000001", "rank-000002"]
        assert {group.attrs["format"] for group in node.values()} == {b"mpitally rank trace"}
    assert ring.steps(run, run.trace) == [500] * 3
    assert len(run.query("messages")) == 1500


@pytest.mark.sanitize
def test_every_command_reads_it(run):
    run.mpirun(2, "mpitally", "merge", run.trace)
    assert "3 ranks" in run.mpitally("report", run.trace, "--html", "page.html").stdout
    assert "3 ranks" in run.mpitally("status", run.trace).stdout
    run.mpitally("diff", run.trace, run.trace, "--fail-above", "1%")
    window = run.mpitally("report", run.trace, "--from", "1us", "--ranks", "1-2")
    assert "ranks 1-2" in window.stdout
    answer = run.mpitally("predict", run.trace, "--latency", "1ms", "-f", "json").stdout
    assert json.loads(answer)["predicted_seconds"] > 0.4  # each of 500 steps waits for a message
    assert "MPI_" in run.mpitally("export", run.trace, "--format", "folded", "-o", "-").stdout
    run.mpitally("export", run.trace, "--format", "perfetto", "-o", "perfetto")
    assert b"MPI_Finalize" in (run.directory / "perfetto").read_bytes()
    run.mpitally("export", run.trace, "--format", "otf2", "-o", "otf2")
    events = run.run("otf2-print", next((run.directory / "otf2").glob("*.otf2"))).stdout
    assert events.count("\nMPI_SEND ") + events.count("\nMPI_ISEND ") == 1500
    assert "file of a run" in run.mpitally("report", run.trace, "--html",
                                           run.trace / run.written[0], status=1).stderr


def test_a_second_run_does_not_join_the_first(run):
    run.record(1, "--per", "node", ring.program(), 7)
    assert ring.steps(run, f"{run.trace}.1") == [7]


@pytest.mark.parametrize("kind", ["tmpfs", "fuse"])
def test_a_running_and_then_killed_job_keeps_every_call(job, kind):
    with disks.mounted(kind, job.directory) as top:
        job.trace, held = top / "trace", job.directory / "held"
        launcher = job.start(build.MPIRUN, "-np", 2, "mpitally", "record", "--per", "node", "-o",
                             job.trace, ring.program(), MANY, held)
        try:
            ring.wait_until(held.exists)
            assert names(job.trace) == [f"node-{HOST}.spool", "run.id"]
            assert "running" in job.mpitally("status", job.trace).stdout
            assert "left alone" in job.mpitally("pack", job.trace).stderr
            for rank in job.query("ranks"):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(rank["pid"], signal.SIGKILL)
        finally:
            job.stop(launcher)
        assert ring.steps(job, job.trace) == [MANY, MANY]
        assert names(job.trace) == ["job.h5", f"node-{HOST}.h5", f"node-{HOST}.spool", "run.id"]
        merged = (job.trace / "job.h5").stat().st_mtime_ns
        assert not [note for note in job.query("notes") if "damaged" in note["text"]]
        assert (job.trace / "job.h5").stat().st_mtime_ns == merged


@pytest.mark.sanitize
def test_a_damaged_file_is_named(run, job):
    job.trace.mkdir()
    (job.trace / "node-a.h5").write_bytes((run.trace / run.written[0]).read_bytes()[:5000])
    assert "node-a.h5 is damaged" in job.mpitally("report", job.trace, status=1).stderr


def test_under_a_limit_on_file_size_each_rank_has_its_own(job):
    result = job.mpirun(2, "prlimit", "--fsize=100000000", "mpitally", "record", "--per", "node",
                        "-o", job.trace, ring.program(), 5)
    assert result.stderr.count("ulimit -f") == 1
    assert ring.steps(job, job.trace) == [5, 5]
