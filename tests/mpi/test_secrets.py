"""Secrets reach no file and no message. tests/unit/test_secrets.c has the kinds."""

import pytest

from support import ring

ARGUMENTS = ["--password=hunter2", "--token", "hunter2", "--in", "a.dat", "db://ann:hunter2@host"]


@pytest.mark.sanitize
def test_a_spool_and_its_report_keep_only_the_ordinary_arguments(job):
    held = job.directory / "held"
    process = job.start("mpitally", "record", "-o", "trace", ring.program(), 1, "held", *ARGUMENTS,
                        env={"PBS_JOBID": "7 API_KEY=hunter2"})
    ring.wait_until(held.exists)
    spool = (job.trace / "rank-000000.spool").read_bytes()
    held.unlink()
    assert "hunter2" not in job.finish(process).stderr
    assert b"PBS_JOBID=7 API_KEY=***" in spool and b"hunter2" not in spool
    assert job.summary()["command"].endswith(
        "ring 1 held --password=*** --token *** --in a.dat db://ann:***@host")


def test_a_password_is_found_where_a_long_command_is_cut(job):
    padding = "-" * (4096 - len(f"{ring.program()} 1  db://ann:hunter2"))
    job.mpitally("record", "-o", "trace", ring.program(), 1, padding, "db://ann:hunter2again@host")
    assert job.summary()["command"].endswith("- db://ann:***@ho")


@pytest.mark.parametrize("misplaced, status, advice", [
    (["--password=hunter2"], 2, "'--password'; the program's own go after"),
    (["-o", "x", "--token=hunter2"], 2, "'--token'"),
    (["API_KEY=hunter2"], 127, "put 'env' before it")])
def test_record_does_not_repeat_a_misplaced_one(job, misplaced, status, advice):
    said = job.mpitally("record", *misplaced, "true", status=status).stderr
    assert advice in said and "hunter2" not in said
