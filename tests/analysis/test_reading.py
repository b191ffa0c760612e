"""Reading a run that is partial, damaged, mixed, stale, killed or still running."""

import os
import re
import shutil
import signal
import time

import h5py
import pytest

from support import build, made_up
from support.made_up import EPOCH, SECOND, START


@pytest.fixture
def three(job):
    made_up.run(job.trace, [1, 2, 3])
    return job


def partial(job, *expected):
    """The ranks that were read, after checking that query and report both state the gap."""
    query = job.mpitally("query", job.trace, "summary")
    assert "\ncomplete,0\n" in query.stdout
    report = " ".join(job.mpitally("report", job.trace).stdout.split())
    for text in expected:
        assert text in query.stderr and text in report
    return [row["rank"] for row in job.query("ranks")]


def test_missing_rank(three):
    (three.trace / "rank-000001.h5").unlink()
    assert partial(three, "rank 1 is missing", "2 of 3 ranks") == [0, 2]
    assert three.summary()["ranks"] == 3


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def foreign(path):
    with h5py.File(path, "w") as other:
        other["temperature"] = [1, 2, 3]


def newer(path):
    with h5py.File(path, "r+") as trace:
        trace.attrs.modify("format_version", 99)


def directory(path):
    path.unlink()
    path.mkdir()


def pipe(path):
    path.unlink()
    os.mkfifo(path)


def renamed(path):
    shutil.copy(path.with_name("rank-000002.h5"), path)


@pytest.mark.parametrize("spoil", [truncate, foreign, newer, directory, pipe, renamed])
@pytest.mark.sanitize
def test_unusable_rank_file_is_named(three, spoil):
    spoil(three.trace / "rank-000000.h5")
    assert partial(three, "rank-000000.h5", "rank 0 is missing") == [1, 2]


@pytest.mark.sanitize
def test_damaged_spool_falls_back_on_its_trace(three):
    (three.trace / "rank-000001.spool").write_bytes(b"rubbish" * 1000)
    assert partial(three, "rank-000001.spool", "an earlier trace") == [0, 1, 2]
    assert "rank-000001.spool" in three.mpitally("pack", three.trace, status=1).stderr


@pytest.mark.parametrize("ranks, other, cause", [
    (4, {}, "the number of ranks"),
    (3, {"job_id": "8"}, "the job id"),
    (3, {"launch_epoch_ns": EPOCH + START + 11 * SECOND}, "the launch time"),
])
def test_rank_of_another_run_is_left_out(three, ranks, other, cause):
    made_up.rank(three.trace, 2, ranks, **other)
    assert partial(three, "rank-000002.h5 is from another run", cause) == [0, 1]


def test_clock_of_another_host_may_be_off(three):
    off = EPOCH + 60 * SECOND
    made_up.rank(three.trace, 2, 3, host="n1", epoch_offset_ns=off,
                 launch_epoch_ns=off + START)
    assert three.summary()["complete"] == 1


def test_other_files_are_not_ranks_and_children_are_mentioned(three):
    for name in (".rank-000003.h5", "rank-000003.h5.1234.tmp", "rank-3.h5", "rank--00001.h5"):
        (three.trace / name).write_text("not a trace")
    made_up.run(three.trace / "spawn-1", [5])
    assert three.summary()["complete"] == 1
    assert "spawn-1" in three.mpitally("report", three.trace).stdout


@pytest.mark.parametrize("command", ["pack", "merge", "report"])
def test_nothing_to_read_has_status_1(job, command):
    assert "trace: No such file" in job.mpitally(command, job.trace, status=1).stderr
    job.trace.mkdir()
    assert "trace holds no trace" in job.mpitally(command, job.trace, status=1).stderr
    assert list(job.trace.iterdir()) == []


def test_no_readable_rank_names_file_and_cause(job):
    made_up.run(job.trace, [1])
    newer(job.trace / "rank-000000.h5")
    message = job.mpitally("report", job.trace, status=1).stderr
    assert "rank-000000.h5" in message and "99" in message


def test_job_file_is_used_again_until_a_rank_changes(three):
    assert three.summary()["wall_seconds"] == 10
    first = (three.trace / "job.h5").stat().st_ino
    three.summary()
    assert (three.trace / "job.h5").stat().st_ino == first
    made_up.run(three.trace, [1, 2, 3], wall=20)
    assert "may be stale" in three.mpitally("query", three.trace / "job.h5", "ranks").stderr
    assert three.summary()["wall_seconds"] == 20


@pytest.mark.parametrize("spoil", [truncate, foreign, newer])
@pytest.mark.sanitize
def test_unusable_job_file_is_refused_alone_and_passed_over_beside_ranks(three, spoil):
    three.mpitally("merge", three.trace)
    path = three.trace / "job.h5"
    spoil(path)
    spoilt = path.read_bytes()
    assert "job.h5" in three.mpitally("report", path, status=1).stderr
    assert three.summary()["load_balance"] == pytest.approx(2 / 3)
    assert (path.read_bytes() == spoilt) == (spoil is newer)


@pytest.mark.sanitize
def test_job_file_outlives_deleted_ranks(three):
    three.mpitally("merge", three.trace)
    (three.trace / "rank-000000.h5").unlink()
    assert partial(three, "rank 0 is missing", "job.h5 was merged when 3 ranks") == [1, 2]
    for path in three.trace.glob("rank-*"):
        path.unlink()
    assert three.summary()["ranks_read"] == 3


def without_writing(job, *arguments, **options):
    """Run mpitally with the trace read-only. Root must give up overriding permissions."""
    drop = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] * (os.getuid() == 0)
    scratch = job.directory / "scratch"
    scratch.mkdir(exist_ok=True)
    before = sorted(job.trace.iterdir())
    job.trace.chmod(0o555)
    try:
        result = job.run(*drop, "mpitally", *arguments, env={"TMPDIR": str(scratch)}, **options)
    finally:
        job.trace.chmod(0o755)
    assert sorted(job.trace.iterdir()) == before and list(scratch.iterdir()) == []
    return result


def test_read_only_directory(three):
    assert "\ncomplete,1\n" in without_writing(three, "query", three.trace, "summary").stdout
    assert "Permission denied" in without_writing(three, "merge", three.trace, status=1).stderr


def test_profile_mode_leaves_what_needs_a_timeline_empty(job):
    made_up.run(job.trace, [1, 2], profile_mode=1, timeline_end_ns=START)
    summary = job.summary()
    assert (summary["complete"], summary["load_balance"]) == (1, 0.75)
    assert summary["unmatched_sends"] is summary["transfer_efficiency"] is None
    assert [row["wait_seconds"] for row in job.query("ranks")] == [None, None]
    assert "--mode profile" in job.mpitally("query", job.trace, "waits").stderr


def test_report_says_from_when_there_is_no_timeline(job):
    made_up.run(job.trace, [1, 2], timeline_end_ns=START + 4 * SECOND)
    assert "the timeline stops after 4.000 s" in job.mpitally("report", job.trace).stdout


def test_totals_of_a_damaged_rank_are_not_said_to_be_whole(job):
    made_up.run(job.trace, [1, 2], timeline_end_ns=START + 4 * SECOND, damaged=1)
    notes = " ".join(row["text"] for row in job.query("notes"))
    assert "stops after 4.000 s" in notes and "lower bounds" in notes and "whole run" not in notes


def test_missed_calls_are_a_gap(job):
    made_up.run(job.trace, [1, 2], notes=[dict(text="calls of libx.so were missed")])
    assert partial(job, "all ranks: calls of libx.so were missed") == [0, 1]


def test_many_ranks_need_few_descriptors(job):
    made_up.run(job.trace, [1] * 40)
    text = job.run("sh", "-c", "ulimit -n 32; mpitally merge -j 2 trace; mpitally report trace")
    assert "40 ranks" in text.stdout and "Partial" not in text.stdout
    assert "(median)" in text.stdout and len(text.stdout.splitlines()) < 40  # no line for each rank


def start_stuck(job):
    """Returns once rank 0 is in its receive."""
    process = job.start(build.MPIRUN, "-np", 2, "mpitally", "record", "-o", job.trace,
                        build.program("analysis/habits.c"), "stuck")
    deadline = time.monotonic() + 100
    while time.monotonic() < deadline and process.poll() is None:
        time.sleep(0.1)
        if (job.directory / "stuck").exists() and "MPI_Recv" in job.mpitally(
                "query", job.trace, "pending", status=None).stdout:
            return process
    raise AssertionError(job.stop(process))


def test_running_job_is_left_alone_and_not_taken_for_final(job):
    process = start_stuck(job)
    try:
        assert partial(job, "all ranks: still running") == [0, 1]
        assert "still running" in job.mpitally("pack", job.trace).stderr
        job.mpitally("merge", job.trace)
        assert sorted(p.suffix for p in job.trace.glob("rank-*")) == [".spool", ".spool"]
    finally:
        (job.directory / "go").touch()
        job.finish(process)
    assert (job.summary()["complete"], job.summary()["messages"]) == (1, 1)


@pytest.fixture(scope="module")
def killed_trace(module_job):
    process = start_stuck(module_job)
    (module_job.directory / "die").touch()
    module_job.finish(process, None)
    (module_job.trace / "job.h5").unlink()
    return module_job.trace


@pytest.fixture
def killed(job, killed_trace):
    shutil.copytree(killed_trace, job.trace)
    return job


@pytest.mark.sanitize
def test_killed_job_shows_endings_and_unfinished_calls(killed):
    report = " ".join(without_writing(killed, "report", killed.trace).stdout.split())
    assert re.search(r" 0 \w+ MPI_Recv in stuck \(habits.c:", report)
    assert "1 SIGKILL none: outside MPI" in report
    assert "(unfinished)" in report
    (call,) = killed.query("pending")
    assert [call[k] for k in ("rank", "thread", "function", "peer", "tag")] == [
        0, 0, "MPI_Recv", 1, 42]
    first = (killed.trace / "job.h5").stat().st_ino
    assert partial(killed, "all ranks: killed") == [0, 1]
    assert (killed.trace / "job.h5").stat().st_ino == first


def kill_while_writing(job, command, name):
    """Kill the command while it has a temporary file for that name. False if it got away."""
    before = set(job.trace.glob(f"{name}.*.tmp"))
    process = job.start("mpitally", command, job.trace, env={"TMPDIR": str(job.directory)})
    while process.poll() is None and set(job.trace.glob(f"{name}.*.tmp")) <= before:
        pass
    process.send_signal(signal.SIGSTOP)
    if process.poll() is None:
        os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
    caught = not set(job.trace.glob(f"{name}.*.tmp")) <= before
    process.kill()
    job.finish(process, None)
    return caught


def test_killed_and_concurrent_merges_lose_nothing(killed, killed_trace):
    expected = killed.query("calls", shutil.copytree(killed_trace, killed.directory / "copy"))
    for command, name in ("pack", "rank-*"), ("merge", "rank-*"), ("merge", "job.h5"):
        assert any(kill_while_writing(killed, command, name) for _ in range(200))
    for process in [killed.start("mpitally", c, killed.trace) for c in ("pack", "merge") * 2]:
        killed.finish(process)
    assert killed.query("calls") == expected
    assert list(killed.trace.glob("*.tmp")) == []
