"""Time that the tool or a shared core takes is named as that, and not blamed on the program."""

import os

import pytest

from support import build, made_up, page
from support.made_up import SECOND, site

PROGRAM = "analysis/overheads.c"


@pytest.mark.parametrize("tables, cause, advice", [
    (dict(regions=[dict(name="kernel", calls=10**6)]), ", for 2.00 M visits to regions", "Mark"),
    (dict(sites=[site("MPI_Pcontrol", 0, 10**6)]), ", for 2.00 M calls of MPI_Pcontrol", "Pause"),
    (dict(threads=[dict(role=1)] + [dict(role=0)] * 10**4), ", for 20,000 threads", "pool"),
    (dict(sites=[site("MPI_Waitany", 0, 10**5), site("MPI_Send", 0, 10**5)]),
     ", for 200,000 calls that search an array of requests", "MPI_Waitsome"),
    (dict(sites=[site("MPI_Comm_rank", 0, 10**8)]), ", for 200 M MPI calls", "fewer calls"),
    (dict(sites=[site("MPI_Barrier", 0, 10)]), "", "does not show why"),
], ids=["regions", "pauses", "threads", "requests", "calls", "unknown"])
def test_overhead_comes_first_with_its_cause(job, tables, cause, advice):
    for rank, mpi in enumerate([0, 8]):
        made_up.rank(job.trace, rank, 2, mpi=mpi, tool_ns=SECOND, **tables)
    overhead, imbalance = job.query("findings")
    assert (overhead["kind"], overhead["gain_seconds"]) == ("overhead", 1)
    assert overhead["headline"] == f"Recording itself takes 10% of the run{cause}."
    assert advice in overhead["advice"]
    assert (imbalance["kind"], imbalance["gain_seconds"]) == ("imbalance", 4)


@pytest.mark.parametrize("tool_seconds, kinds", [(0.49, []), (0.51, ["overhead"])])
def test_overhead_is_a_finding_above_a_twentieth_of_the_run(job, tool_seconds, kinds):
    made_up.run(job.trace, [10, 10], tool_ns=round(tool_seconds * SECOND))
    assert [row["kind"] for row in job.query("findings")] == kinds


def test_the_cost_of_fruitless_polls_is_no_finding(job):
    polls = site("MPI_Test", 0.4, 10**7, polls=10**7, poll_ns=SECOND // 10)
    made_up.rank(job.trace, 0, 1, mpi=0.4, sites=[polls], call_cost_ns=80, call_cost_outside_ns=40)
    assert job.summary()["overhead_seconds"] == 0.8
    assert job.query("findings") == []


@pytest.mark.parametrize("habit, cause", [("regions", "100,000 visits to regions"),
                                          ("pauses", "200,000 calls of MPI_Pcontrol")])
def test_a_real_program_that_only_costs_the_tool(job, habit, cause):
    job.record(1, build.program(PROGRAM, *build.LINKED), habit)
    first = job.query("findings")[0]
    assert first["kind"] == "overhead" and first["headline"].endswith(f", for {cause}.")


def test_ranks_that_spin_on_one_core_are_not_told_that_transfer_is_slow(job):
    job.mpirun(2, "taskset", "-c", min(os.sched_getaffinity(0)), "mpitally", "record", "-o",
               job.trace, build.program(PROGRAM, *build.LINKED), "crowded",
               env={"OMPI_MCA_mpi_yield_when_idle": "0"})
    first = [row for row in job.query("findings") if row["kind"] != "overhead"][0]
    assert (first["kind"], first["headline"]) == ("shared_core", "Ranks 0-1 share 1 core.")
    assert job.summary()["preempted_in_mpi"] == 1
    assert "transfer" not in job.mpitally("report", job.trace).stdout
    assert "Transfer" not in [gauge["label"] for gauge in page.data_of(job)["summary"]["gauges"]]


@pytest.mark.parametrize("cpus, cpu_seconds, kinds, preempted", [
    ("0", 5, ["shared_core"], 1), ("0-1", 5, ["preemption"], 1),
    ("0-1", 10, ["unexplained"], 0),
], ids=["with each other", "with other programs", "not at all"])
def test_cores_that_are_shared_inside_mpi(job, cpus, cpu_seconds, kinds, preempted):
    counted = dict(total=cpu_seconds * SECOND, in_mpi=(cpu_seconds - 1) * SECOND)
    made_up.run(job.trace, [1, 1], cpus=cpus, preemptions=2000, counters=[counted],
                events=[dict(name="perf::TASK-CLOCK", unit="ns")], profile_mode=1,
                timeline_end_ns=made_up.START)
    assert [row["kind"] for row in job.query("findings")] == kinds
    assert job.summary()["preempted_in_mpi"] == preempted
    assert ("waited for a core" in job.mpitally("report", job.trace).stdout) == preempted
