"""The low-level PAPI API on this machine, with or without a PMU. The cases are in low/."""

import os
import re
import subprocess

import pytest

from support import build, papi_cases

LEAKS = {"ASAN_OPTIONS": "detect_leaks=1:exitcode=99"}


def program(name):
    return build.program(f"papi/low/{name}.c", *papi_cases.host_flags(), compiler="cc")


def cases(*sources):
    return [(source, case) for source in sources for case in papi_cases.names(source)]


@pytest.mark.sanitize
@pytest.mark.parametrize("source, case", cases("names", "processes", "sampling", "other_cpus"))
def test_case(job, source, case):
    if case.startswith("hybrid") and len(os.sched_getaffinity(0)) < 2:
        pytest.skip("two CPUs play the two kinds of core")
    assert job.run(program(source), case, env=LEAKS, timeout=60).stdout == "done\n"


@pytest.mark.tsan
def test_threads_do_not_race(job):
    assert job.run(program("processes"), "serves_threads_at_once").stdout == "done\n"


@pytest.mark.sanitize
@pytest.mark.parametrize("seed", range(1, 5))
def test_random_calls_agree_with_a_model(job, seed):
    """`model SEED CALLS` repeats a failure, in an empty directory."""
    assert job.run(program("model"), seed, 20000, env=LEAKS).stdout == "done\n"


def test_other_components_run_no_command_until_they_are_named(job):
    stand_in = job.directory / "mx_counters"
    stand_in.write_text("#!/bin/sh\ntouch ran\n")
    stand_in.chmod(0o755)
    path = {"PATH": f"{job.directory}:{job.env['PATH']}"}
    job.run(program("names"), "suggests_the_nearest_name", env=path)
    job.run(program("names"), "calls_available_only_what_can_be_added", env=path)
    assert not (job.directory / "ran").exists()
    job.run(program("names"), "enumerates_every_native_event_once", env=path)
    assert (job.directory / "ran").exists()


def test_example_of_the_manual_runs(job):
    manual = (build.SOURCE / "docs" / "papi.md").read_text()
    source = job.directory / "example.c"
    source.write_text(re.search(r"```c\n(.*?)```", manual, re.DOTALL)[1])
    assert job.run(build.program(source, *papi_cases.host_flags(), compiler="cc")).stderr == ""


def test_library_exports_the_papi_interface_alone():
    table = subprocess.check_output(
        ["nm", "-D", "--defined-only", build.LIBDIR / "libmpitally-papi.so"], text=True)
    symbols = [line.split()[-1] for line in table.splitlines()]
    assert "PAPI_read" in symbols
    assert [name for name in symbols if not name.lower().startswith(("papi_", "papif_"))] == []
