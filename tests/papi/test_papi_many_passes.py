"""Regions that are passed through more often than memory is to hold, from extras/many_passes.c."""

import json
import os

import pytest

from support import build
from support.papi_cases import host_flags

FAULTS = "perf::PAGE-FAULTS"
ENV = {"PAPI_EVENTS": FAULTS}


@pytest.fixture(scope="module")
def program():
    return build.program("papi/extras/many_passes.c", *host_flags(), compiler="cc")


def check_report(text, passes):
    whole, *steps = json.loads(text)["threads"]["0"]["regions"].values()
    assert [(step["name"], step["parent_region_id"]) for step in steps] == [
        (f"step {i % 20}", "0") for i in range(passes)]
    assert all(int(step[FAULTS]) >= 1 for step in steps[::1000])
    assert sum(int(step[FAULTS]) for step in steps) < passes / 1000 + 200
    assert list(whole[FAULTS]) == ["region_value", *(f"read_{i + 1}" for i in range(passes))]
    total, *readings = map(int, whole[FAULTS].values())
    assert [*readings, total] == sorted([*readings, total]) and total >= passes / 1000


@pytest.mark.sanitize
def test_every_pass_and_reading_is_reported(job, program):
    job.run(program, 20_000, env=ENV)
    (report,) = job.directory.glob("papi_hl_output/*")
    check_report(report.read_text(), 20_000)
    assert os.listdir(job.directory) == ["papi_hl_output"]


def test_passes_stay_in_memory_where_no_file_can_hold_them(job, program):
    """The limit lets two blocks through. The report does not fit either, and is printed."""
    done = job.run("sh", "-c", 'trap "" XFSZ; ulimit -f 600; exec "$0" 20000', program, env=ENV)
    check_report(done.stdout, 20_000)


def test_memory_does_not_grow_with_the_passes(job, program):
    """200,000 passes and readings are 12.8 MB of numbers."""
    def peak_kib(passes):
        return int(job.run(program, passes, "watch", env=ENV).stdout)

    assert peak_kib(220_000) - peak_kib(20_000) < 1000
