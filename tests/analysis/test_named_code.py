"""The job's tables of code, on programs whose functions, callers and groups are planted."""

import re
import shutil

import pytest

from support import build, viewed

SOURCE = "analysis/named_code.c"
SAMPLED = ("--sample", "500")


def program():
    return build.program(SOURCE, "-O2")


def line_of(comment):
    lines = (build.SOURCE / "tests" / SOURCE).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"/* {comment} */" in line)


def query(job, table, *options):
    return job.query(table, None, *options)


def seconds(rows, column="seconds", **wanted):
    return sum(row[column] for row in rows if all(row[k] == v for k, v in wanted.items()))


@pytest.fixture(scope="module")
def layered(module_job):
    shutil.copy(program(), module_job.directory / "app")
    module_job.record(2, *SAMPLED, "./app", "layered")
    module_job.summary()
    return module_job


@pytest.mark.sanitize
def test_hotspots_stacks_and_states_agree(layered):
    hotspots, stacks, time = (layered.query(table) for table in ("hotspots", "stacks", "time"))
    for rank in layered.query("ranks"):
        number = rank["rank"]
        assert seconds(time, rank=number, thread=0) == pytest.approx(rank["wall_seconds"], rel=0.01)
        assert seconds(hotspots, "self_seconds", rank=number) == pytest.approx(
            rank["compute_seconds"], rel=0.05)
        assert seconds(hotspots, "total_seconds", rank=number, function="forces") == pytest.approx(
            sum(row["seconds"] for row in stacks
                if row["rank"] == number and ";main;layered;energy;forces" in row["stack"]))
    hottest = next(row for row in hotspots if row["rank"] == 1)
    assert (hottest["function"], hottest["line"]) == ("forces", line_of("in forces"))
    assert seconds(time, rank=1, thread=0, state="user") == pytest.approx(0.5, rel=0.15)
    (total,) = (row for row in layered.query("hotspot_totals") if row["function"] == "forces")
    assert (total["max_rank"], total["max_seconds"]) == (1, hottest["self_seconds"])


def test_paths_name_the_caller_above_the_programs_own_layer(layered):
    paths = [row for row in layered.query("paths") if row["function"] == "MPI_Allreduce"]
    assert paths[0]["path"].endswith(";main;layered;energy;sum_over_ranks")
    assert (paths[0]["caller"], paths[0]["line"]) == ("energy", line_of("for the energy"))
    assert seconds(paths) == pytest.approx(
        seconds(layered.query("functions"), function="MPI_Allreduce"))
    assert seconds(paths, "wait_seconds") == pytest.approx(
        seconds(layered.query("waits"), kind="collective"))
    assert re.search(r"^MPI_Allreduce +energy \(named_code.c:\d+\) +sum_over_ranks",
                     layered.mpitally("report", layered.trace).stdout, re.M)


def test_a_routine_with_several_calls_and_one_main_caller_is_no_layer(job):
    job.record(2, program(), "halo")
    assert job.query("paths")[0]["caller"] == "exchange"


def test_a_function_that_counted_nothing_has_a_count_of_zero(job):
    job.record(1, *SAMPLED, "-e", "perf::PAGE-FAULTS", program(), "touch")
    faults = {row["function"]: row["perf::PAGE-FAULTS"] for row in job.query("hotspots")}
    assert faults["_start"] == 0 and None not in faults.values()
    assert sum(faults.values()) == pytest.approx(10000, rel=0.1)


@pytest.mark.sanitize
def test_every_table_can_be_read_in_every_kind_of_window(job):
    viewed.record(job)
    described = job.mpitally("query", "--describe").stdout.splitlines()[1:]
    tables = {row.split(",")[0] for row in described}
    region = "step"
    for table in tables:
        query(job, table, "--region", region, "--ranks", "1", "--from", "1us")
    for table in "messages", "rates", "critical_path", "iterations":
        result = job.mpitally("query", job.trace, table, "--region", region)
        assert len(result.stdout.splitlines()) == 1 and "different times" in result.stderr
    assert all(row["sum"] is None and row["max_at"] is None
               for row in query(job, "events", "--region", region) if row["scope"] == "node")


def test_names_outlive_the_program(layered):
    before = [layered.query(table) for table in ("hotspots", "stacks", "paths")]
    (layered.directory / "app").unlink()
    layered.mpitally("merge", layered.trace)
    assert [layered.query(table) for table in ("hotspots", "stacks", "paths")] == before
    assert query(layered, "hotspots", "--ranks", "1") == [
        row for row in before[0] if row["rank"] == 1]


def test_diff_accounts_for_the_whole_change(job):
    job.record(2, *SAMPLED, program(), "layered")
    job.trace.rename(job.directory / "before")
    job.record(2, *SAMPLED, program(), "layered", 12)
    text = job.mpitally("diff", "before", job.trace, "--top", 20).stdout
    change = job.summary()["wall_seconds"] - job.summary("before")["wall_seconds"]

    def changes(title):
        table = re.search(rf"^{title} \(per rank\).*?\n(.*?)\n\n", text, re.M | re.S).group(1)
        rows = re.findall(r"^(.*?)  .* ([+-][\d.]+) (s|ms|us|ns)\b", table, re.M)
        return {name: float(number) * {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}[unit]
                for name, number, unit in rows}

    for title in ("With all that it calls", "State"):
        assert sum(changes(title).values()) == pytest.approx(change, rel=0.03), text
    assert changes("With all that it calls")["write_state"] > 1.1
    assert changes("State")["asleep"] == pytest.approx(0.6, rel=0.15)
    assert changes("Code itself")["format_numbers"] > 0.5
    assert "The largest change is in write_state, +" in text


def test_diff_tells_what_longer_waits_are_for(job):
    job.record(4, program(), "heavier")
    job.trace.rename(job.directory / "before")
    job.record(4, program(), "heavier", 20)
    text = " ".join(job.mpitally("diff", "before", job.trace).stdout.split())
    assert re.search(r"change is in (MPI_Allreduce in energy|sum_over_ranks), \+", text), text
    assert re.search(r"Waiting for \(per rank\) .* forces [^+]*\+", text), text
    # On a busy machine the late rank also waits for a core, and neither cause may have half.
    assert set(re.findall(r"; waiting for (.*?) changes by \+", text)) <= {
        "forces", "ranks without a core"} and "the state" not in text


def test_a_window_has_its_own_functions_states_and_counts(job):
    job.record(1, *SAMPLED, program(), "phases")
    (whole,) = job.query("ranks")
    barrier = seconds(job.query("hotspots"), "total_seconds", function="forces")
    halves = [("--to", 0.9 * barrier),
              ("--from", barrier + 0.1 * (whole["wall_seconds"] - barrier))]
    for window, function, other in zip(halves, ("forces", "neighbours"), ("neighbours", "forces")):
        hotspots, (rank,) = query(job, "hotspots", *window), query(job, "ranks", *window)
        assert seconds(hotspots, "total_seconds", function=function) == pytest.approx(
            rank["wall_seconds"], rel=0.1)
        assert seconds(hotspots, "total_seconds", function=other) == 0
        assert seconds(query(job, "time", *window), thread=0) == pytest.approx(
            rank["wall_seconds"], rel=0.001)
    assert {row["thread"] for row in query(job, "time", *halves[0])} == {
        row["thread"] for row in job.query("time")}
    cpu_ns = [seconds(query(job, "counters", side, barrier), "total", event="perf::TASK-CLOCK",
                      thread=0) for side in ("--to", "--from")]
    assert cpu_ns == pytest.approx([300e6, 300e6], rel=0.15)
    assert "whole run only" in job.mpitally("query", job.trace, "site_counters", "--to", 0.1).stderr


def test_threads_that_follow_each_other_count_as_one_in_the_hybrid_model(job):
    job.record(1, *SAMPLED, program(), "threads")
    summary, time = job.summary(), job.query("time")
    working = {row["thread"] for row in time if row["state"] == "user"}
    lost = ("idle", "lock", "mpi", "tool")
    useful = [sum(row["seconds"] for row in time
                  if row["thread"] in threads and row["state"] not in lost)
              for threads in ({0}, working - {0})]
    assert (len(working), summary["working_threads"]) == (11, 2)
    assert summary["hybrid_load_balance"] == pytest.approx(sum(useful) / 2 / max(useful))
    assert summary["hybrid_parallel_efficiency"] == pytest.approx(
        summary["parallel_efficiency"] * summary["openmp_load_balance"] *
        summary["openmp_communication_efficiency"])


@pytest.mark.parametrize("mode, groups", [
    ("uneven", [0, 0, 0, 0]), ("odd_and_even", [0, 0, 0, 0]), ("master", [0, 1, 1, 1]),
    ("server", [0, 0, 0, 1]), ("coupled", [0, 1, 0, 1])])
def test_ranks_with_the_same_job_share_a_group(job, mode, groups):
    job.record(4, program(), mode)
    assert [row["group"] for row in job.query("ranks")] == groups


def test_each_program_of_a_job_is_a_group(job):
    shutil.copy(program(), job.directory / "other")
    record = ("mpitally", "record", "-o", job.trace)
    job.mpirun(1, *record, program(), "odd_and_even", ":", "-np", 1, *record, "./other",
               "odd_and_even")
    assert [row["group"] for row in job.query("ranks")] == [0, 1]


def test_without_stacks_the_tables_are_empty_and_say_why(job):
    job.record(2, "--sample", "off", program(), "odd_and_even")
    for table in ("hotspots", "stacks", "time", "paths"):
        result = job.mpitally("query", job.trace, table)
        assert len(result.stdout.splitlines()) == 1 and "--sample off" in result.stderr
    assert job.summary()["hybrid_load_balance"] is None
    assert [row["group"] for row in job.query("ranks")] == [0, 0]
