"""The process is the application's: its streams, descriptors, stack, children and its end."""

import shutil

import pytest

from support import build, victim

BARRIERS = 200000
ANNOUNCEMENT = "mpitally: the trace is in trace; next: mpitally report trace"


def run(job, *arguments, status=0):
    result = job.record(1, build.program("faults/own_process.c"), *arguments, status=status)
    assert result.stdout.startswith("done\n")
    files = sorted(path.name for path in job.trace.glob("rank-*"))
    assert victim.recorded(job, "MPI_Barrier") == {0: BARRIERS}
    assert job.summary()["complete"] == 1
    return victim.said(result), files


@pytest.mark.parametrize("habit", ["stderr", "stderr-before", "stderr-thread"])
def test_a_file_that_takes_descriptor_2_gets_no_message(job, habit):
    assert run(job, habit) == ([], ["rank-000000.h5"])
    assert (job.directory / "result.dat").read_text() == "42\n"


def test_recording_goes_on_when_the_spools_descriptor_is_taken(job):
    assert run(job, "descriptors") == ([ANNOUNCEMENT], ["rank-000000.h5"])
    assert "timeline" not in job.mpitally("query", job.trace, "notes").stdout


@pytest.mark.both_mpis
@pytest.mark.parametrize("habit, status", [("thread", 0), ("thread", 7), ("timer", 7)])
def test_no_thread_or_timer_runs_while_the_spool_is_packed(job, habit, status):
    assert run(job, habit, status, status=status) == ([ANNOUNCEMENT], ["rank-000000.h5"])


def run_with_packer(job, script):
    """The script stands before the real packer, which it finds in $0.real."""
    prefix = job.directory / "prefix"
    shutil.copytree(build.PREFIX, prefix, symlinks=True, ignore=shutil.ignore_patterns("papi_*"))
    packer = prefix / "libexec/mpitally/mpitally-pack"
    shutil.copy(packer, f"{packer}.real")
    packer.write_text(f"#!/bin/sh\n{script}\n")
    return job.mpirun(1, prefix / "bin/mpitally", "record", "-o", job.trace,
                      build.program("faults/own_process.c"), "thread", 7, status=7)


@pytest.mark.parametrize("fault, told", [("kill -SEGV $$", 0), ("echo no luck >&2; exit 3", 1)])
def test_a_packer_that_fails_does_not_change_the_status(job, fault, told):
    said = victim.said(run_with_packer(job, fault))
    assert sum("failed: no luck; the spool is kept" in line for line in said) == told
    assert victim.recorded(job, "MPI_Barrier") == {0: BARRIERS}


@pytest.mark.parametrize("script", [
    'echo a warning >&2; [ -z "$LD_LIBRARY_PATH" ] && exec "$0.real" "$@"',
    'echo not found >&2; [ -n "$LD_LIBRARY_PATH" ] && exec "$0.real" "$@"; exit 127'])
def test_the_packer_gets_the_jobs_library_path_only_if_it_needs_it(job, script):
    job.env["LD_LIBRARY_PATH"] = str(job.directory)
    stderr = run_with_packer(job, script).stderr
    assert "a warning" not in stderr and "not found" not in stderr
    assert (job.trace / "rank-000000.h5").exists()


@pytest.mark.parametrize("habit", ["exec", "_exit", "quick_exit"])
def test_leaving_without_exit_handlers_keeps_a_whole_spool(job, habit):
    assert run(job, habit) == ([], ["rank-000000.spool"])


def test_a_child_that_exits_neither_packs_nor_speaks(job):
    assert run(job, "fork") == ([ANNOUNCEMENT], ["rank-000000.h5"])


def test_a_program_that_adopts_orphans_gets_no_child(job):
    said, _ = run(job, "subreaper")
    assert sum("adopts orphans" in line for line in said) == 1


def test_a_stack_that_is_enough_for_mpi_is_enough_with_the_tool(job):
    job.mpirun(1, build.program("faults/own_process.c"), "stack", 32)
    assert run(job, "stack", 32) == ([ANNOUNCEMENT], ["rank-000000.h5"])
