"""Time planted in functions is found under their authors' names, at -O2 without frame pointers."""

import re
import shutil

import pytest

from support import build

pytestmark = pytest.mark.sampled
CODE = build.SOURCE / "tests/mpi/code"
FLAGS = ("-g", "-O2", "-fomit-frame-pointer", "-fPIC")
RATE = 400
IN_PROGRAM = {"hidden", "inlined", "exported", "handler", "physics::Pair<double>::compute",
              "physics::Grid::sweep", "physics::step::lambda", "physics::threaded", "grid::relax",
              "old_style"}


def record(job, c_compiler, cxx_compiler, *link_flags):
    for name in ("first", "second"):
        job.run(c_compiler, *FLAGS, "-shared", f"-DPLUGIN=in_{name}", CODE / "planted.c", "-o",
                f"{name}.so", *link_flags)
    job.run(cxx_compiler, *FLAGS, "-fopenmp", "-c", CODE / "planted.cpp", "-o", "cxx.o")
    job.run("gfortran", *FLAGS, "-fno-inline", "-ffree-line-length-none", "-c",
            CODE / "planted.F90", "-o", "fortran.o")
    job.run(build.MPICC, *FLAGS, "-fopenmp", "-rdynamic", CODE / "planted.c", "cxx.o", "fortran.o",
            "-lgfortran", "-lstdc++", "-ldl", "-o", "app", env={"OMPI_CC": c_compiler})
    printed = job.record(1, "--sample", RATE, "./app").stdout
    job.planted = {name: float(seconds) for name, seconds in map(str.split, printed.splitlines())}
    assert set(job.planted) == IN_PROGRAM | {"in_first", "in_second"}
    shutil.copy2(job.directory / "app", job.directory / "whole")
    return job


@pytest.fixture(scope="module")
def recorded(module_job):
    return record(module_job, "gcc", "g++")


@pytest.fixture
def run(recorded, request):
    """Not yet merged, beside the program that made it. A test that is run again gets a new one."""
    if request.node.execution_count > 1:
        shutil.rmtree(recorded.trace)
        record(recorded, "gcc", "g++")
    shutil.copy2(recorded.directory / "whole", recorded.directory / "app")
    for name in ("trace/job.h5", "app.debug", "elsewhere.dbg"):
        (recorded.directory / name).unlink(missing_ok=True)
    return recorded


def hotspots(job):
    """A function's own time here includes its readings of the CPU clock, as the planted time does:
    on a shared core the kernel likes to preempt a thread just there."""
    rows = {row["function"]: row for row in job.query("hotspots")}
    for row in job.query("stacks"):
        reader = re.search(r"([^;]+);(seconds_of|clock_gettime|_gfortran_cpu_time)", row["stack"])
        if reader:
            rows[reader[1]]["self_seconds"] += row["seconds"]
    return rows


def about(seconds, work=0.2):
    """Within 5% or two samples, which stretch as the work does when it shares its core."""
    return pytest.approx(seconds, rel=0.05, abs=2 / RATE * seconds / work)


def assert_planted_times(job):
    found = hotspots(job)
    assert {name: found.get(name, {}).get("self_seconds") for name in job.planted} == {
        name: about(seconds) for name, seconds in job.planted.items()}


@pytest.mark.sanitize
def test_each_function_has_its_time(run):
    assert_planted_times(run)


def test_so_it_has_with_clang_and_libraries_that_are_linked_for_an_address(job):
    assert_planted_times(record(job, "clang", "clang++", "-Wl,-Ttext-segment=0x10000000"))


def test_a_function_has_its_file_and_line(run):
    found = hotspots(run)
    for name, source in (("inlined", "planted.c"), ("physics::Grid::sweep", "planted.cpp"),
                         ("physics::threaded", "planted.cpp"), ("grid::relax", "planted.F90")):
        lines = (CODE / source).read_text().splitlines()
        line = next(number for number, text in enumerate(lines, 1)
                    if re.search(f"WORK..{name}", text))
        assert (found[name]["file"], found[name]["line"]) == (str(CODE / source), line)


def test_stacks_lead_from_the_root_through_the_right_callers(run):
    callers = {"inlined": "main;hidden", "exported": "main", "handler": r"main;raise;[^+]*",
               "in_first": "main;run_plugin;run", "in_second": "main;run_plugin;run",
               "physics::step::lambda": "main;in_cxx;physics::step",
               "grid::relax": "main;in_fortran", "memset": "main;in_library"}
    stacks = [row["stack"] for row in run.query("stacks")]
    for name, above in callers.items():
        ending = [stack for stack in stacks if stack.endswith(name)]
        assert ending
        for stack in ending:
            assert re.fullmatch(f"_start;(__libc_start\\w+;)+{above};{name}", stack)


def test_symbols_alone_give_the_same_names(run):
    run.run("strip", "--strip-debug", "app")
    found = hotspots(run)
    for name in ("physics::Pair<double>::compute", "physics::threaded", "grid::relax", "old_style"):
        assert found[name]["self_seconds"] == about(run.planted[name])
    assert found["hidden"]["self_seconds"] == about(
        run.planted["hidden"] + run.planted["inlined"], 0.5)


def test_a_stripped_function_is_known_by_its_start_and_not_by_its_neighbour(run):
    starts = {name: int(address, 16) for address, name
              in re.findall(r"(\w+) t (\w+)$", run.run("nm", "app").stdout, re.M)}
    run.run("strip", "app")
    found = hotspots(run)
    assert found[f"app+{starts['handler']:#x}"]["self_seconds"] == about(run.planted["handler"])
    assert found[f"app+{starts['hidden']:#x}"]["self_seconds"] == about(
        run.planted["hidden"] + run.planted["inlined"], 0.5)
    assert found["exported"]["self_seconds"] == about(run.planted["exported"])


def test_the_reports_advice_for_a_stripped_program_brings_the_names(run):
    run.run("strip", "--preserve-dates", "app")
    assert "beside it as app.debug, and run 'mpitally merge' again" in " ".join(
        run.mpitally("report", run.trace).stdout.split())
    shutil.copy(run.directory / "whole", run.directory / "app.debug")
    run.mpitally("merge", run.trace)
    assert_planted_times(run)


def test_a_debug_link_is_followed(run):
    run.run("objcopy", "--only-keep-debug", "app", "elsewhere.dbg")
    run.run("objcopy", "--strip-all", "--add-gnu-debuglink=elsewhere.dbg", "app")
    assert_planted_times(run)


def test_another_builds_debug_file_is_not_used(run):
    run.run("strip", "app")
    shutil.copy(run.directory / "first.so", run.directory / "app.debug")
    assert not {"hidden", "inlined", "handler"} & set(hotspots(run))
