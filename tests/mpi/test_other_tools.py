"""A second PMPI tool, or the program's own MPI functions: each sees every call once."""

import pytest

from support import build

pytestmark = pytest.mark.both_mpis

OTHERS = build.SOURCE / "tests/mpi/others"
WRAPPER = build.LIBDIR / "libmpitally.so"
RING = {"MPI_Init": 1, "MPI_Comm_rank": 1, "MPI_Comm_size": 1, "MPI_Irecv": 5, "MPI_Send": 5,
        "MPI_Wait": 5, "MPI_Allreduce": 5, "MPI_Finalize": 1}
TOOL_LINE = "tool: 5 sends, 5 reductions"


def tool(*flags):
    return build.program("mpi/others/tool.c", "-shared", "-fPIC", *flags)


def ring(*flags):
    return build.program("mpi/languages/ring.c", *flags)


def counts(job):
    return {row["function"]: row["calls"] for row in job.query("calls") if row["rank"] == 0}


def report(job):
    return " ".join(job.mpitally("report", job.trace).stdout.split())


def run(job, ranks, *command):
    return job.mpirun(ranks, *command, env={"MPITALLY_OUTPUT": str(job.trace)}).stdout


def assert_both_saw_the_ring(job, output, tools=1):
    assert sorted(output.splitlines()) == ["3", *[TOOL_LINE] * 2 * tools]
    assert counts(job) == RING
    assert [row["bytes"] for row in job.query("matrix")] == [2000, 2000]


COMMANDS = {
    "preloaded": lambda: ("env", f"LD_PRELOAD={tool()}", "mpitally", "record", ring()),
    "preloaded before us": lambda: ("env", f"LD_PRELOAD={tool()}:{WRAPPER}", ring()),
    "chained": lambda: ("env", f"LD_PRELOAD={tool('-DCHAINED')}", "mpitally", "record", ring()),
    "linked": lambda: ("mpitally", "record", ring(tool())),
    "linked before us": lambda: (ring(tool(), *build.LINKED),),
    "linked after us, bound at once": lambda: (ring(*build.LINKED, tool(), "-Wl,-z,now"),),
}


@pytest.mark.parametrize("way", COMMANDS)
def test_a_second_tool_and_we_see_each_call_once(job, way):
    assert_both_saw_the_ring(job, run(job, 2, *COMMANDS[way]()))
    assert {site["file"].rsplit("/", 1)[-1] for site in job.query("sites")} == {"ring.c"}
    assert "another PMPI tool, tool," in report(job)


def test_two_other_tools_in_a_chain(job):
    output = run(job, 2, "env", f"LD_PRELOAD={tool('-DCHAINED')}:{tool()}", "mpitally", "record",
                 ring())
    assert_both_saw_the_ring(job, output, tools=2)


@pytest.mark.parametrize("flags", [(), ("-DCHAINED",), ("-no-pie", "-fno-pie")], ids=str)
def test_a_program_that_defines_mpi_functions_is_traced(job, flags):
    output = run(job, 2, "mpitally", "record", ring(OTHERS / "tool.c", *flags))
    assert_both_saw_the_ring(job, output)
    assert "PMPI tool" not in report(job)


def test_a_function_of_the_program_that_is_made_of_others_is_traced_as_those(job):
    job.record(2, ring(OTHERS / "polite_wait.c"))
    seen = counts(job)
    assert seen.pop("MPI_Test") >= 5
    assert {**seen, "MPI_Wait": 5} == RING
    assert (job.summary()["messages"], job.summary()["unmatched_sends"]) == (10, 0)


@pytest.mark.parametrize("first", [(), ("c",)], ids=["Fortran first", "C first"])
@pytest.mark.parametrize("flags", [(), ("-DFORTRAN",)], ids=["in C", "in C and Fortran"])
def test_a_tool_sees_of_a_mixed_program_what_it_would_without_us(job, flags, first):
    binding = "-lmpichfort" if build.IS_MPICH else "-lmpi_mpifh"
    preload = ("env", f"LD_PRELOAD={tool(*flags, binding)}")
    program = (build.program("mpi/others/mixed.c", binding), *first)
    alone = run(job, 1, *preload, *program)
    assert run(job, 1, *preload, "mpitally", "record", *program) == alone
    sends = [site for site in job.query("sites") if site["function"] == "MPI_Send"]
    assert sorted((site["calls"], site["file"].rsplit("/", 1)[-1]) for site in sends) == [
        (2, "mixed.c"), (3, "mixed.c")]


@pytest.mark.parametrize("source, flags", [("ring.c", ()), ("ring.F90", ("-DMPIF_H", "-w"))])
def test_a_tool_whose_fortran_routines_go_straight_to_c(job, source, flags):
    direct = build.program("mpi/others/direct_tool.c", "-shared", "-fPIC")
    program = build.program(f"mpi/languages/{source}", *flags)
    output = run(job, 2, "env", f"LD_PRELOAD={direct}", "mpitally", "record", program)
    assert sorted(output.splitlines()) == ["3", "tool: 5 sends", "tool: 5 sends"]
    assert counts(job) == RING
    assert [row["bytes"] for row in job.query("matrix")] == [2000, 2000]
    assert (job.summary()["unmatched_sends"], job.summary()["complete"]) == (0, 1)
    assert {site["file"].rsplit("/", 1)[-1] for site in job.query("sites")} == {source}
