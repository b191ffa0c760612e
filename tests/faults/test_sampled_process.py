"""Sampling interrupts nothing, leaves nothing behind, and takes only its share."""

import os

import pytest

from support import build

SOURCE = "faults/sampled_process.c"
UNPRIVILEGED = ("setpriv", "--bounding-set", "-all", "--inh-caps", "-all") * (os.geteuid() == 0)


def run(job, habit, before=(), status=0):
    plugin = build.program(SOURCE, "-shared", "-fPIC", "-DPLUGIN")
    result = job.mpirun(1, *before, "mpitally", "record", "-o", job.trace, "--sample", 1000,
                        build.program(SOURCE), habit, plugin, status=status)
    assert result.stdout.endswith("done\n")
    return result.stdout


def seconds_in(job, function):
    return sum(row["total_seconds"] for row in job.query("hotspots") if row["function"] == function)


@pytest.mark.parametrize("habit", ["sleep", "churn", "forks"])
def test_the_program_is_not_disturbed(job, habit):
    run(job, habit, UNPRIVILEGED)
    assert seconds_in(job, "compute") > 0


def test_an_exit_while_threads_come_and_go_ends_the_rank(job):
    run(job, "exit", status=None)
    assert job.query("ranks")[0]["ending"] == "exited"


def test_sampling_goes_on_when_its_descriptors_are_taken(job):
    run(job, "descriptors")
    assert seconds_in(job, "compute") > 0.27
    asleep = sum(row["seconds"] for row in job.query("time") if row["state"] == "sleep")
    assert asleep == pytest.approx(0.4, rel=0.2)


def test_code_that_is_unloaded_soon_after_it_ran_has_its_name(job):
    run(job, "plugins")
    assert seconds_in(job, "in_plugin") > 0.95 * 25 * 0.02


@pytest.mark.parametrize("limit", [1 << 20, 4 << 20])
def test_three_quarters_of_the_locked_memory_are_left(job, limit):
    printed = run(job, "crowd", ("prlimit", f"--memlock={limit}", *UNPRIVILEGED))
    # Counters map a page each.
    assert 0 < int(printed.split()[0]) <= limit // 4 + 41 * 4 * os.sysconf("SC_PAGE_SIZE")
