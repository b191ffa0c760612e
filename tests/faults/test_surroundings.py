"""Whatever fails around the tool, the job prints the same and ends with its own status."""

import os
import shutil
import stat
import subprocess

import pytest

from support import build, victim

CALLS = 30000


def run(job, *arguments, ranks=2, status=0, calls=CALLS, **how):
    result = job.finish(victim.start(job, ranks, calls, *arguments, **how), status)
    assert result.stdout.startswith(victim.output(calls))
    return result


def check_totals(job, calls=CALLS):
    assert victim.recorded(job) == {0: calls, 1: calls}
    assert [(row["messages"], row["bytes"]) for row in job.query("matrix")] == [
        (calls, 8 * calls)] * 2


def report(job):
    return " ".join(job.mpitally("report", job.trace).stdout.split())


def need_mounts():
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("mount namespaces need root")


@pytest.mark.sanitize
@pytest.mark.both_mpis
def test_one_line_says_where_the_trace_is(job):
    job.trace = job.directory / "r\u00e9sultats d'hier" / "run 1"
    result = run(job, calls=100)
    quoted = "'r\u00e9sultats d'\\''hier/run 1'"
    assert victim.said(result) == [
        f"mpitally: the trace is in {quoted}; next: mpitally report {quoted}"]
    assert sorted(path.name for path in job.trace.glob("rank-*")) == [
        "rank-000000.h5", "rank-000001.h5"]
    check_totals(job, 100)


def test_later_and_simultaneous_runs_get_directories_of_their_own(job):
    run(job, calls=10)
    before = (job.trace / "rank-000000.h5").read_bytes()
    for process in [victim.start(job, 2, calls) for calls in (20, 30)]:
        job.finish(process)
    assert (job.trace / "rank-000000.h5").read_bytes() == before
    found = []
    for name in ("trace.1", "trace.2"):
        job.trace = job.directory / name
        found.append(victim.recorded(job))
    assert sorted(found, key=str) == [{0: 20, 1: 20}, {0: 30, 1: 30}]


def test_the_exit_status_is_the_programs(job):
    run(job, "fail", status=victim.OWN_STATUS)
    check_totals(job)


def test_an_unknown_event_and_a_misspelt_variable_are_each_told_once(job):
    job.env["MPITALLY_INTERVALL"] = "1ms"
    said = victim.said(run(job, options=("-e", "PAPI_TOT_INSS"), calls=10))
    assert len(said) == 3
    assert sum("PAPI_TOT_INSS'; the nearest is PAPI_TOT_INS;" in line for line in said) == 1
    assert sum("did you mean MPITALLY_INTERVAL?" in line for line in said) == 1
    assert "PAPI_TOT_INSS" in report(job)


def test_a_directory_that_cannot_be_made(job):
    (job.directory / "file").touch()
    job.trace = job.directory / "file" / "trace"
    said = victim.said(run(job, calls=10))
    assert len(said) == 1 and f"{job.trace}: Not a directory" in said[0]


def test_a_directory_that_one_rank_cannot_write(job):
    need_mounts()
    job.trace.mkdir()
    script = ('[ "$OMPI_COMM_WORLD_RANK" = 0 ] || mount --bind -o ro trace trace; exec "$@"')
    result = run(job, before=("unshare", "--mount", "sh", "-c", script, "sh"))
    assert sum("Read-only file system" in line for line in victim.said(result)) == 1
    assert victim.recorded(job) == {0: CALLS}
    assert job.summary()["complete"] == 0
    assert "rank 1" in report(job).lower()


def test_a_missing_packer(job):
    prefix = job.directory / "prefix"
    shutil.copytree(build.PREFIX, prefix, symlinks=True,
                    ignore=shutil.ignore_patterns("mpitally-pack", "papi_*"))
    result = job.mpirun(2, prefix / "bin/mpitally", "record", "-o", job.trace,
                        victim.program(), CALLS)
    assert result.stdout == victim.output(CALLS)
    assert sum("mpitally-pack" in line for line in victim.said(result)) == 1
    check_totals(job)


@pytest.mark.sanitize
def test_a_disk_that_fills(job):
    need_mounts()
    (job.directory / "small").mkdir()
    script = ('mount -t tmpfs -o size=2m none small && "$@" && cp -r small/trace trace')
    result = job.run("unshare", "--mount", "sh", "-c", script, "sh", build.MPIRUN, "-np", 2,
                     "mpitally", "record", "-o", "small/trace", victim.program(), CALLS,
                     "communicators")
    assert result.stdout == victim.output(CALLS)
    assert any("No space left on device" in line for line in victim.said(result))
    check_totals(job)
    assert "No space left on device" in report(job)
    assert victim.recorded(job, "MPI_Finalize") == {0: 1, 1: 1}


def test_a_file_size_limit(job):
    job.env["OMPI_MCA_btl_vader_segment_size"] = str(2 << 20)
    result = run(job, calls=2 * CALLS, before=("prlimit", f"--fsize={3 << 20}"))
    assert sum("ulimit -f" in line for line in victim.said(result)) == 1
    check_totals(job, 2 * CALLS)
    assert "ulimit -f" in report(job)


def test_a_directory_removed_in_mid_run(job):
    process = victim.start(job, 2, CALLS, "halfway")
    victim.wait_for_calls(job, 2, CALLS // 2 + 1)
    shutil.rmtree(job.trace)
    (job.directory / "go").touch()
    result = job.finish(process)
    assert result.stdout == victim.output(CALLS)
    assert victim.said(result) == [
        "mpitally: the trace is lost: trace was removed while the job ran"]


@pytest.mark.parametrize("fate", ["ignore-children", "handle-children", "no-descriptors"])
def test_what_the_program_does_to_its_process(job, fate):
    run(job, fate)
    assert len(list(job.trace.glob("rank-*.h5"))) == 2
    check_totals(job)


@pytest.mark.parametrize("what, note", [
    ("perf", "perf_event_open"), ("memfd", "cannot share memory with mpitally-node"),
    ("locks", "")])
def test_what_the_system_refuses(job, what, note):
    job.env["PMIX_MCA_gds"] = "hash"  # the other store needs what is refused here
    run(job, before=(build.program("faults/refuse.c"), what))
    check_totals(job)
    assert job.summary()["complete"] == 1
    assert note in report(job)
    assert bool(job.query("counters")) == (what != "perf")


def test_traces_follow_the_umask_and_keep_no_secret(job):
    job.env.update(API_TOKEN="hunter2hunter2", OMP_PLACES="cores")
    process = victim.start(job, 1, 10, "halfway", before=("sh", "-c", 'umask 027; exec "$@"', "sh"))
    victim.wait_for_calls(job, 1, 6)
    spool = job.trace / "rank-000000.spool"
    content, mode = spool.read_bytes(), spool.stat().st_mode
    (job.directory / "go").touch()
    job.finish(process)
    assert b"OMP_PLACES=cores" in content and b"hunter2" not in content
    modes = [mode, os.stat(job.trace / "rank-000000.h5").st_mode, job.trace.stat().st_mode]
    assert [stat.S_IMODE(each) for each in modes] == [0o640, 0o640, 0o750]
