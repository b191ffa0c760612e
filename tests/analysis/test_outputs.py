"""No output takes the place of a trace, and each goes where its typist means."""

import os
import shutil

import pytest

from support import build, synthetic

pytestmark = pytest.mark.sanitize

COMMANDS = {"html": ("report", "trace", "--html"),
            "perfetto": ("export", "trace", "-f", "perfetto", "-o"),
            "otf2": ("export", "trace", "-f", "otf2", "-o")}


@pytest.fixture
def run(job):
    synthetic.write_halo(job.trace, ranks=2, steps=2)
    (job.trace / "run.id").write_text("7\n")
    job.mpitally("merge", job.trace)
    return job


def contents(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.glob("**/*")}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_file_of_a_run_is_refused_by_any_name_or_link(run, command):
    here = run.directory
    (here / "other").mkdir()
    (here / "other/rank-000000.spool").write_bytes(b"mpitally spool\n\0" + bytes(100))
    shutil.copy(run.trace / "job.h5", here / "renamed")
    os.link(here / "other/rank-000000.spool", here / "hard-spool")
    os.link(run.trace / "run.id", here / "hard-id")
    (here / "soft").symlink_to("trace/rank-000001.h5")
    (here / "dangling").symlink_to("trace/rank-000002.h5")
    (here / "same").symlink_to("trace")
    before = contents(here)
    for name in ("trace/rank-000000.h5", "trace/job.h5", "same/run.id", "other/rank-000000.spool",
                 "other/job.h5", "renamed", "hard-spool", "hard-id", "soft", "dangling"):
        message = run.mpitally(*COMMANDS[command], name, status=1).stderr
        assert name in message and "file of a run" in message
    assert contents(here) == before


def test_an_archive_in_a_runs_directory_leaves_the_run_as_it_was(run):
    before = contents(run.trace)
    run.mpitally(*COMMANDS["otf2"], "trace")
    assert "remove it" not in run.mpitally(*COMMANDS["otf2"], "trace.otf2", status=1).stderr
    assert before.items() < contents(run.trace).items()


def test_paths_are_taken_as_they_are_typed(run):
    export, home = COMMANDS["perfetto"], run.directory / "home"
    home.mkdir()
    (run.directory / "plain").write_text("an earlier export" * 10000)
    run.mpitally(*export, "plain")
    run.mpitally(*export, "~/x", env={"HOME": str(home)})
    run.mpitally(*export[:-1], "-o=equals")
    assert "./trace.pftrace" in run.mpitally(*export, ".").stderr
    run.run("sh", "-c", '"$@" - > piped', "sh", build.MPITALLY, *export)
    made = {str(path.relative_to(run.directory)): data
            for path, data in contents(run.directory).items() if data and path.parent != run.trace}
    assert made == dict.fromkeys(["plain", "home/x", "equals", "trace.pftrace", "piped"],
                                 made["piped"])
    assert "several files" in run.mpitally(*COMMANDS["otf2"], "-", status=2).stderr
    run.mpitally(*COMMANDS["otf2"], ".")
    assert (run.directory / "traces.otf2").exists()
