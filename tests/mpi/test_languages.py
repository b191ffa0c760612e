"""One program gives one trace, in C and in each Fortran interface, linked or preloaded."""

import re
import sys

import pytest

from support import build
from support.job import Job

SOURCES = build.SOURCE / "tests/mpi/languages"
INTERFACES = ("MPIF_H", "USE_MPI", "USE_F08")
WAYS = {
    "preloaded": (),
    "linked": ("-Wl,--no-as-needed", *build.LINKED),
    "as-needed": ("-Wl,--as-needed", *build.LINKED),
}
ON_BOTH_RANKS = {
    f"MPI_{name}" for name in (
        "Init Comm_rank Comm_size Comm_get_attr Comm_dup Comm_set_name Comm_get_name Info_create "
        "Info_set Info_get Info_free Irecv Isend Waitall Sendrecv Allreduce Gatherv Comm_free "
        "Finalize").split()}
# The Send of 10 integers, an Isend of 3 and a Sendrecv of 2 doubles; the last two also back.
MATRIX = [(0, 1, 3, 40 + 12 + 16), (1, 0, 2, 12 + 16)]


def relay(language, way):
    if language == "C":
        return build.program("mpi/languages/relay.c", "-w", *WAYS[way])
    return build.program("mpi/languages/relay.F90", f"-D{language}", "-O0", "-w",
                         "-fallow-argument-mismatch", "-ffree-line-length-none", *WAYS[way])


def trace(job, language, way):
    program = relay(language, way)
    if way == "preloaded":
        done = job.record(2, program)
    else:
        done = job.mpirun(2, program, env={"MPITALLY_OUTPUT": str(job.trace)})
    assert done.stdout == "right\n"


def calls(job):
    return {(row["rank"], row["function"]): (row["calls"], row["bytes_sent"], row["bytes_received"])
            for row in job.query("calls")}


def matrix(job):
    return sorted((row["sender"], row["receiver"], row["messages"], row["bytes"])
                  for row in job.query("matrix"))


def lines_by_objdump(job, program):
    """Each MPI call's line. gfortran 12 gives some calls the first line of their procedure."""
    found, line = set(), None
    for text in job.run("objdump", "-dl", program).stdout.splitlines():
        if match := re.search(r"relay\.F90:(\d+)", text):
            line = int(match[1])
        elif match := re.search(r"<(mpi_\w+?)(_f08|_f08ts)?_?@plt>$", text.lower()):
            found.add((match[1], line))
    return found


@pytest.fixture(scope="module")
def in_c(tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("c"))
    trace(job, "C", "preloaded")
    return job


@pytest.fixture(scope="module")
def calls_in_c(in_c):
    return calls(in_c)


@pytest.mark.both_mpis
def test_the_c_program_has_the_calls_that_its_source_shows(in_c, calls_in_c):
    expected = {(rank, name) for rank in (0, 1) for name in ON_BOTH_RANKS}
    expected |= {(0, "MPI_Send"), (1, "MPI_Recv")}
    counted = {key: value[0] for key, value in calls_in_c.items()
               if key[1] not in ("MPI_Pcontrol", "MPI_Wtick")}
    assert counted == dict.fromkeys(expected, 1)
    assert matrix(in_c) == MATRIX


@pytest.mark.both_mpis
@pytest.mark.parametrize("language, way", [
    ("C", "linked"), ("C", "as-needed"),
    *(pytest.param(language, way, marks=[pytest.mark.sanitize] * (way == "as-needed"))
      for language in INTERFACES for way in WAYS)])
def test_every_language_gives_the_trace_of_c(job, calls_in_c, language, way):
    trace(job, language, way)
    assert calls(job) == calls_in_c
    assert matrix(job) == MATRIX
    if language != "C":
        lines = lines_by_objdump(job, relay(language, way))
        for site in job.query("sites"):
            assert site["file"].endswith("relay.F90"), site
            assert (site["function"].lower(), site["line"]) in lines


@pytest.mark.both_mpis
def test_a_c_program_loads_no_fortran_library(job):
    loaded = job.run("mpitally", "record", build.program("mpi/others/lodger.c"), "maps").stdout
    assert "libmpitally" in loaded
    assert not any(word in loaded for word in ("libgfortran", "mpifh", "usempi", "mpichfort"))


@pytest.mark.both_mpis
@pytest.mark.sanitize
def test_fortran_regions_nest_and_threads_lose_no_call(job):
    job.record(1, build.program("mpi/languages/phases.f90", "-fopenmp", *build.LINKED))
    regions = {row["region"].split("/")[-1]: row for row in job.query("regions")}
    assert {name: row["calls"] for name, row in regions.items()} == {"outer": 1, "inner step": 3}
    assert regions["outer"]["seconds"] >= regions["inner step"]["seconds"] > 0
    assert calls(job)[0, "MPI_Comm_rank"][0] == 400


@pytest.mark.both_mpis
@pytest.mark.sanitize
def test_requests_callbacks_and_errors_survive_the_bindings(job):
    job.record(2, build.program("mpi/languages/corners.F90", *["-DLARGE_COUNTS"] * build.IS_MPICH))
    assert matrix(job) == [(0, 1, 1, 16), (1, 0, 1, 16)]
    seen = calls(job)
    assert seen[0, "MPI_Rget_accumulate"] == (1, 4, 4)
    assert seen[0, "MPI_Waitany"][0] == 2
    assert [(site["function"], site["caller"]) for site in job.query("sites")
            if site["function"].startswith("MPI_Type")] == [("MPI_Type_size", "callbacks::add")]
    assert ((1, "MPI_Bcast_c") in seen) == build.IS_MPICH
    assert job.summary()["unmatched_receives"] == 0


def test_mpi4py_is_recorded_with_its_pickled_messages(job):
    pickled_bytes = int(job.record(2, sys.executable, SOURCES / "objects.py").stdout)
    assert matrix(job) == [(0, 1, 1, pickled_bytes), (1, 0, 1, 24)]
    summary = job.summary()
    assert (summary["messages"], summary["unmatched_sends"], summary["complete"]) == (2, 0, 1)
    assert calls(job)[1, "MPI_Mprobe"] == (1, 0, pickled_bytes)
