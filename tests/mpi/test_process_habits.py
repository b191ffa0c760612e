"""Plug-ins, threads, regions and pauses are counted in the right place, whatever their habits."""

import h5py
import pytest

from support import build


def record(job, source, way, *options, status=0):
    program = build.program(f"mpi/process/{source}.c", *build.LINKED, "-lm")
    return job.record(1, *options, program, way, status=status).stdout


def table(job, name):
    with h5py.File(job.trace / "rank-000000.h5") as trace:
        return trace[name][:]


def totals(job, event):
    return {row["thread"]: row["total"] for row in job.query("counters") if row["event"] == event}


def test_a_plugin_loaded_where_another_was_has_its_own_sites(job):
    plugins = [build.program("mpi/process/plugins.c", "-shared", "-fPIC", f"-DPLUGIN={name}")
               for name in ("first", "other")]
    assert job.record(1, build.program("mpi/process/plugins.c"), *plugins).stdout == "1\n"
    assert {row["caller"]: row["calls"] for row in job.query("sites")
            if row["function"] == "MPI_Barrier"} == {"main": 1, "first": 20 * 3, "other": 20 * 5}
    assert len(table(job, "sites")) == 5


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_regions_that_are_open_at_a_kill_end_there(job, mode):
    record(job, "regions", "killed", "--mode", mode, status=None)
    regions = {row["region"]: row for row in job.query("regions")}
    assert {name: row["calls"] for name, row in regions.items()} == {
        "worker": 1, "left": 1, "solve": 1, "receive": 1}
    solve, receive = regions["solve"], regions["receive"]
    assert regions["worker"]["seconds"] >= solve["seconds"] >= receive["seconds"] + 0.3
    assert solve["mpi_seconds"] >= receive["mpi_seconds"] > 0.2
    assert solve["seconds"] - solve["mpi_seconds"] >= 0.3
    assert regions["worker"]["mpi_seconds"] == 0


@pytest.mark.sanitize
def test_names_that_differ_only_at_their_end_are_two_regions(job):
    record(job, "regions", "names")
    rows = job.query("regions")
    assert [row["calls"] for row in rows] == [1] * 6
    assert {"x" * 300 + "0", "x" * 300 + "1"} < {row["region"] for row in rows}


def test_a_timer_that_calls_mpi_loses_no_visit(job):
    record(job, "regions", "timer")
    assert [row["calls"] for row in job.query("regions")] == [50000]
    assert job.summary()["complete"]


def test_a_pause_leaves_its_counts_out_exactly(job):
    record(job, "regions", "pause")
    assert 2000 <= totals(job, "perf::PAGE-FAULTS")[0] < 2200


def test_frequent_pauses_are_the_tools_time_and_take_few_readings(job):
    record(job, "regions", "pauses")
    rank, = job.query("ranks")
    assert rank["tool_seconds"] > 2 * 50000 * 10e-9  # each switch reads the clock several times
    assert len(table(job, "samples/value")) < 2 * 50000


def test_threads_are_counted_however_they_were_started(job):
    lines = record(job, "threads", "unusual").splitlines()
    os_ids = list(table(job, "threads")["os_id"])
    row_of = {name: os_ids.index(int(os_id)) for name, os_id in map(str.split, lines)}
    faults = totals(job, "perf::PAGE-FAULTS")
    assert 3000 <= faults[row_of["c11"]] < 3200
    assert 5000 <= faults[row_of["timer"]] < 5200
    assert sum(totals(job, "perf::TASK-CLOCK").values()) >= 300e6


@pytest.mark.sanitize
@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_short_threads_keep_their_rows_and_their_counts(job, mode):
    record(job, "threads", "short", "--mode", mode)
    threads = table(job, "threads")
    faults = totals(job, "perf::PAGE-FAULTS")
    short = [row for row, thread in enumerate(threads) if thread["role"] == 0 and thread["os_id"]]
    assert len(short) == 2000
    assert min(faults[row] for row in short) >= 10
    assert job.query("ranks")[0]["tool_seconds"] > 0


@pytest.mark.both_mpis
def test_the_smallest_stack_is_enough_for_a_threads_first_call_and_region(job):
    record(job, "threads", "small")
    assert [row["calls"] for row in job.query("regions")] == [3]


@pytest.mark.parametrize("options", [(), ("--interval", "0", "--mode", "profile")])
def test_floating_point_flags_stay_clear_and_nothing_traps(job, options):
    assert record(job, "threads", "floats", *options) == "0 1\n"
