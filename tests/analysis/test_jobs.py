"""`mpitally jobs` on logs whose figures are known."""

import datetime
import json
import os
import random
import struct
import time

import pytest

from support import centre, made_up_logs
from support.browser import Browser
from support.made_up_logs import write

pytestmark = pytest.mark.sanitize
HOUR, DAY = 3600, 86400
HOSTILE = "=</script><b>\x1b[2J\"x\udcff"


@pytest.fixture
def logs(job):
    job.env.update(XDG_CACHE_HOME=str(job.directory / "cache"), TZ="UTC")
    return job.directory / "logs"


def table(job, logs, name, *columns):
    rows = centre.listing(job, logs, "--table", name)
    return [tuple(row[key] for key in columns) for row in rows]


def words(result):
    return " ".join(result.stdout.split())


@pytest.fixture
def three_jobs(logs):
    if os.geteuid() != 0:
        pytest.skip("giving files away needs root")
    write(logs / "a/day", 1, program="cfd", wall=10 * HOUR, lost=4 * HOUR, finding="Rank 1 waits.")
    write(logs / "a/day", 2, program="md", wall=HOUR, lost=3 * HOUR, complete=0, start=1e9 + DAY)
    os.chown(write(logs / "a/day", 3, program="md", wall=2 * HOUR, lost=6 * HOUR,
                   finding="Rank 0 sleeps."), 1, 1)


def test_jobs_users_and_programs_are_ranked_by_lost_time(job, logs, three_jobs):
    text = job.mpitally("jobs", logs, "--format", "csv").stdout.splitlines()
    assert text[0].startswith("job_id,user,program,ranks,wall_seconds,parallel_efficiency,"
                              "lost_core_seconds,finding,path,")
    assert text[1].startswith("3,daemon,md,4,7200.000000000,0.25,21600.000000000,Rank 0 sleeps.,"
                              f"{logs}/a/day/3.mpitally,")
    rows = json.loads(job.mpitally("jobs", logs, "-f", "JSON").stdout)
    assert [(row["job_id"], row["finding"]) for row in rows] == [
        ("3", "Rank 0 sleeps."), ("1", "Rank 1 waits."), ("2", None)]
    figures = ("jobs", "incomplete_jobs", "core_hours", "lost_core_hours", "finding")
    assert table(job, logs, "users", "user", *figures) == [
        ("root", 2, 1, 44, 7, "Rank 1 waits."), ("daemon", 1, 0, 8, 6, "Rank 0 sleeps.")]
    assert table(job, logs, "program", "program", *figures) == [
        ("md", 2, 1, 12, 9, "Rank 0 sleeps."), ("cfd", 1, 0, 40, 4, "Rank 1 waits.")]
    shown = words(job.mpitally("jobs", env={"MPITALLY_LOG_DIR": str(logs)}))
    assert shown.startswith("3 jobs of 2 users lost 13.0 of 52.0 core-hours (25%). "
                            "1. 6.0 core-hours lost by daemon's md, job 3 ")


@pytest.mark.parametrize("options, expected", [
    (("--user", "daemon"), [3]), (("--user", " 0"), [1, 2]), (("--since", "2001-09-10"), [2]),
    (("--since", "2001/9/9 1:46"), [3, 1, 2]), (("--since", "20010909T01:47"), [2]),
    (("--since", "2001-09-09T03:46:00+02:00"), [3, 1, 2]), (("--since", "2001-10"), []),
    (("--top", "1"), [3])])
def test_filters(job, logs, three_jobs, options, expected):
    assert [row["job_id"] for row in centre.listing(job, logs, *options)] == expected


def test_ages_and_what_is_no_date(job, logs):
    midnight = datetime.datetime.now(datetime.timezone.utc).replace(hour=0, minute=0, second=0)
    write(logs, 1, start=midnight.timestamp() - 3 * DAY)
    write(logs, 2, start=time.time())
    for since, count in (("Yesterday", 1), ("2 days ago", 1), ("48h", 1), ("1w", 2)):
        assert len(centre.listing(job, logs, "--since", since)) == count
    for since in ("03/04/2026", "2026-02-30", "26-01-01", "3m", "7"):
        assert "year first" in job.mpitally("jobs", logs, "--since", since, status=2).stderr
    assert "no user" in job.mpitally("jobs", logs, "--user", "no one", status=2).stderr
    assert "cannot read" in job.mpitally("jobs", "absent", status=1).stderr


def test_a_program_that_got_slower_is_told_from_scatter_and_other_inputs(job, logs):
    scatter = random.Random(1)
    series = {"step": [100, 102, 99, 101, 150, 148, 153], "spike": [100, 101, 99, 200, 100, 102],
              "faster": [150, 151, 100, 99], "last": [100, 101, 99, 200],
              **{f"noisy{i}": [scatter.uniform(80, 120) for _ in range(12)] for i in range(10)}}
    for name, walls in series.items():
        for day, wall in enumerate(walls):
            write(logs / name, day, program=name, wall=wall, start=1e9 + day * DAY)
    for day in range(6):
        write(logs / "inputs", day, command=f"app {day // 3}", wall=100 + day // 3 * 100,
              start=1e9 + day * DAY)
    assert table(job, logs, "slower", "program", "since", "runs_before", "runs_since",
                 "before_seconds", "since_seconds") == [
        ("step", "2001-09-13T01:46:40+0000", 4, 3, 100.5, 150),
        ("last", "2001-09-12T01:46:40+0000", 3, 1, 100, 200)]
    assert "root's step on 4 ranks takes 1.49 times as long since 2001-09-13" in words(
        job.mpitally("jobs", logs))


def test_a_node_on_which_most_jobs_are_slow(job, logs):
    for number in range(8):
        write(logs / "wide", number, program=f"p{number}", nodes={"n1": 1, "n2": 1, "bad": 1.5})
        heavy, light = ("n3", "n4") if number % 2 else ("n4", "n3")
        write(logs / "uneven", number, program="uneven", nodes={heavy: 2, light: 0.5})
        write(logs / "first", number, program="first", nodes={"n5": 2, "n6": 0.5})
        node = ("n7", "hot", "n8", "hot")[number % 4]
        write(logs / "single", number, wall=200 if node == "hot" else 100, nodes={node: 0},
              start=1e9 + number)
        write(logs / "moved", number, program="moved", wall=100 + number // 4 * 100,
              nodes={"n9" if number < 4 else "n10": 0}, start=1e9 + number)
    assert table(job, logs, "nodes", "node", "jobs", "slow_jobs", "ratio", "one_program") == [
        ("bad", 8, 8, 1.5, 0), ("n5", 8, 8, 2, 1), ("hot", 4, 4, 2, 0)]
    assert table(job, logs, "slower", "program") == [("moved",)]


def test_a_damaged_log_is_named_and_skipped(job, logs):
    good = write(logs, 1).read_bytes()
    body = made_up_logs.summary(2)
    bad = {"empty": b"", "text": b"hello", "newer": made_up_logs.header(version=2),
           "begun": made_up_logs.header(finished=0), "cut": good[:-1],
           "counts": made_up_logs.log(struct.pack("<III", 7, 2**32 - 1, 6) + body[12:]),
           "unended": made_up_logs.log(body[:-1]),
           "snapshot": made_up_logs.header(finished=0) + made_up_logs.segment(1, bytes(5000)),
           **{f"flip{at}": good[:at] + bytes([good[at] ^ 1]) + good[at + 1:]
              for at in range(len(good))}}
    for name, content in bad.items():
        (logs / f"{name}.mpitally").write_bytes(content)
    os.mkfifo(logs / "pipe.mpitally")
    (logs / "link.mpitally").symlink_to("1.mpitally")
    (logs / "loop").symlink_to(".")
    for _ in ("anew", "from the cache"):
        result = job.mpitally("jobs", logs, "--format", "json")
        assert [row["job_id"] for row in json.loads(result.stdout)] == ["1"]
        assert [name for name in (*bad, "pipe", "link")
                if f"skipped {logs}/{name}.mpitally: it " not in result.stderr] == []
    assert "cut.mpitally is damaged" in job.mpitally("report", logs / "cut.mpitally",
                                                     status=1).stderr


def test_the_cache_follows_the_directory_and_may_be_damaged(job, logs):
    first, second = write(logs, 1, lost=1), write(logs, 2, lost=2)
    assert table(job, logs, "jobs", "job_id") == [(2,), (1,)]
    [cache] = centre.files(job.directory / "cache")
    assert cache.stat().st_mode & 0o77 == 0
    first.write_bytes(made_up_logs.log(made_up_logs.summary(11, lost=5)))
    second.unlink()
    write(logs, 3, lost=3)
    assert table(job, logs, "jobs", "job_id") == [(11,), (3,)]
    cache.write_bytes(cache.read_bytes().replace(b"app", b"bad"))
    assert table(job, logs, "programs", "program") == [("app",)]


def test_what_a_log_says_stays_text(job, logs):
    write(logs, 1, program=HOSTILE, finding=HOSTILE, lost=360)
    write(logs, 2, program="other", lost=36)
    assert "\x1b" not in job.mpitally("jobs", logs, "--html", "jobs.html").stdout
    assert centre.listing(job, logs)[0]["program"] == "'=</script><b>?[2J\"x?"
    assert "file of a run" in job.mpitally("jobs", logs, "--html", logs / "1.mpitally",
                                           status=1).stderr
    browser = Browser(job.directory / "chromium")
    try:
        browser.open(job.directory / "jobs.html")
        assert browser.texts("#headline h2") == [
            "2 jobs of 1 user lost 0.11 of 0.22 core-hours (50%)."]
        assert browser.texts("#jobs td:nth-child(3)") == ["=</script><b>?[2J\"x?", "other"]
        assert browser.texts("#jobs td:nth-child(8)") == ["0.10", "0.010"]
        browser.evaluate("{const box = document.querySelector('input'); box.value = 'OTHER';"
                         "box.dispatchEvent(new Event('input'))}")
        assert browser.texts("#programs td:first-child") == ["other"]
    finally:
        browser.close()


@pytest.mark.parametrize("mode, advice", [(0o755, "not every user can write"),
                                          (0o777, "no sticky bit"), (0o3777, None)])
def test_wrong_modes_of_the_directory_are_pointed_out(job, logs, mode, advice):
    logs.mkdir()
    logs.chmod(mode)
    result = job.mpitally("jobs", logs)
    assert result.stdout == "No jobs.\n"
    assert advice in result.stderr if advice else result.stderr == ""
