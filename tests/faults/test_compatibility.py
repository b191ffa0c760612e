"""What a release wrote still opens, and what it exported is still there."""

import lzma
import re
import shutil

import pytest

from support import build, victim

FIXTURES = build.SOURCE / "tests/fixtures"
RUNS = {"finished": (1000, "finalized"), "killed": (6000, "unknown"), "profile": (6000, "unknown")}


def unpack(job, fixture):
    job.trace.mkdir()
    for path in fixture.iterdir():
        if path.suffix == ".xz":
            (job.trace / path.stem).write_bytes(lzma.decompress(path.read_bytes()))
        else:
            shutil.copyfile(path, job.trace / path.name)


@pytest.mark.sanitize
@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("format-*/*")),
                         ids=lambda path: f"{path.parent.name}-{path.name}")
def test_a_released_format_opens_with_the_same_totals(job, fixture):
    calls, ending = RUNS[fixture.name]
    unpack(job, fixture)
    assert victim.recorded(job) == {0: calls, 1: calls}
    assert [(row["messages"], row["bytes"]) for row in job.query("matrix")] == [
        (calls, 8 * calls)] * 2
    assert [row["ending"] for row in job.query("ranks")] == [ending] * 2
    matched = None if fixture.name == "profile" else 2 * calls
    assert job.summary()["matched_messages"] == matched
    assert [row["function"] for row in job.query("pending")] == (
        [] if ending == "finalized" else ["MPI_Recv"])
    assert "records are lost" not in job.mpitally("report", job.trace).stdout


@pytest.mark.parametrize("merged", sorted(FIXTURES.glob("format-*/finished/job.h5")))
def test_a_released_job_file_opens_alone(job, merged):
    job.trace = shutil.copyfile(merged, job.directory / "job.h5")
    assert victim.recorded(job) == {0: 1000, 1: 1000}


def test_each_released_format_has_all_its_fixtures():
    for folder in FIXTURES.glob("format-*"):
        assert {path.name for path in folder.iterdir()} == set(RUNS)
    assert (FIXTURES / "format-1").is_dir()


@pytest.mark.both_mpis
def test_the_wrapper_exports_and_needs_nothing_that_could_clash(job):
    library = build.LIBDIR / "libmpitally.so"
    symbols = job.run("nm", "-D", "--defined-only", "-j", library).stdout.split()
    own = {name for name in symbols if not re.match(r"mpix?_", name, re.IGNORECASE)}
    assert own == set((FIXTURES / "exports.txt").read_text().split())
    needed = re.findall(r"NEEDED +(\w+)", job.run("objdump", "-p", library).stdout)
    assert set(needed) <= {"libmpi", "libmpich", "libpfm", "libc", "libm", "ld"}
