"""A Python program shows its script's functions and lines, in samples and at MPI calls.

MPITALLY_TEST_PYTHONS names more interpreters to try, parted by spaces. They need no mpi4py."""

import os
import re
import sys
import sysconfig

import pytest

from support import build

pytestmark = pytest.mark.sampled
SCRIPT = build.SOURCE / "tests/mpi/code/planted.py"
OTHERS = os.environ.get("MPITALLY_TEST_PYTHONS", "").split()
RATE = 200


def line_with(text):
    return next(number for number, line in enumerate(SCRIPT.read_text().splitlines(), 1)
                if text in line)


@pytest.mark.parametrize("python, binding", [
    (sys.executable, "mpi4py"), *((each, "ctypes") for each in (sys.executable, *OTHERS))])
def test_functions_and_lines_are_the_scripts(job, python, binding):
    printed = job.record(1, "--sample", RATE, python, SCRIPT, binding).stdout
    planted = {name: float(seconds) for name, seconds in map(str.split, printed.splitlines())}
    found = {row["function"]: row for row in job.query("hotspots")}
    assert {name: found[name]["total_seconds"] for name in ("rélax", "interpret", "doze")} == {
        name: pytest.approx(seconds, rel=0.05, abs=0.02) for name, seconds in planted.items()}
    assert (found["rélax"]["file"], found["rélax"]["line"]) == (str(SCRIPT), line_with("hot line"))
    assert "<module>;main;timed;rélax" in [row["stack"] for row in job.query("stacks")]

    assert sorted((row["caller"], row["file"], row["line"], row["calls"])
                  for row in job.query("sites") if row["function"] == "MPI_Barrier") == [
        ("exchange", str(SCRIPT), line_with(text), 3) for text in ("first call", "second call")]
    assert {row["path"] for row in job.query("paths") if row["function"] == "MPI_Barrier"} == {
        "<module>;main;exchange"}


def test_the_layout_is_that_of_the_interpreters_headers(job):
    job.run("gcc", f"-I{sysconfig.get_path('include')}", SCRIPT.with_name("python_layout.c"))
    table = (build.SOURCE / "mpiwrap/runtime/unwind/python_layouts.c").read_text()
    assert job.run("./a.out").stdout.strip() in re.findall(r"\{\d.*", table)


def test_an_unknown_version_gives_native_frames(job):
    (job.directory / "future.c").write_text('const char *Py_GetVersion(void) { return "3.99.0"; }')
    job.run("gcc", "-shared", "-fPIC", "future.c", "-o", "future.so")
    (job.directory / "embed.c").write_text(
        "int Py_BytesMain(int, char **); int main(int n, char **w) { return Py_BytesMain(n, w); }")
    job.run("gcc", "embed.c", "-Wl,--no-as-needed", "./future.so",
            f"-lpython{sysconfig.get_python_version()}", "-o", "python")
    job.record(1, "./python", SCRIPT, "ctypes")
    found = {row["function"] for row in job.query("hotspots")}
    assert "_PyEval_EvalFrameDefault" in found and "rélax" not in found
    assert sum(row["calls"] for row in job.query("sites") if row["function"] == "MPI_Barrier") == 6
