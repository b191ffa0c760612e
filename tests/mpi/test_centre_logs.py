"""With LD_PRELOAD and MPITALLY_LOG_DIR, every MPI job leaves one log and is otherwise as before."""

import contextlib
import datetime
import os
import pwd
import shutil
import signal
import stat
import subprocess
from pathlib import Path

import pytest

from support import build, centre, disks, ring
from support.centre import USERS, as_user


@pytest.fixture(scope="module")
def site():
    with centre.site() as made:
        yield made


@pytest.fixture
def logs(site):
    return site.log_directory()


def run(job, site, logs, *arguments, ranks=2, user=(), env=None, program=None, **options):
    if user:
        job.directory = site.folder(0o777)
    return job.run(*user, build.MPIRUN, "-np", ranks, program or site.program(), *arguments,
                   env={**site.environment(logs), "HOME": str(job.directory), **(env or {})},
                   **options)


def said(result):
    return result.stdout, result.stderr


@pytest.mark.both_mpis
def test_a_job_leaves_one_small_file_with_its_figures_and_names(job, site, logs):
    program = Path(shutil.copy(site.program(), job.directory / "my app"))
    days = {datetime.date.today().isoformat()}
    result = run(job, site, logs, 600, 150, program=program, env={"WORK_TELLS": "1"})
    days.add(datetime.date.today().isoformat())
    program.unlink()
    assert result.stderr == "" and not list(job.directory.iterdir())
    [row] = centre.await_jobs(job, logs, 1)
    [log] = centre.files(logs)
    assert log.parent.name in days and log.stat().st_size < 100_000

    _, worked, walls = zip(*(map(float, line.split()) for line in result.stdout.splitlines()))
    assert (row["user"], row["program"], row["ranks"], row["path"], row["complete"]) == (
        "root", "my app", 2, str(log), 1)
    assert row["wall_seconds"] == pytest.approx(max(walls), abs=0.3)
    assert row["parallel_efficiency"] * row["wall_seconds"] == pytest.approx(sum(worked) / 2,
                                                                             abs=0.15)
    assert 2 * row["wall_seconds"] - sum(worked) - 0.2 < row["lost_core_seconds"]
    assert row["lost_core_seconds"] < row["core_seconds"]
    assert row["finding"] == job.query("findings", log)[0]["headline"]
    assert "work.c" in job.mpitally("report", log).stdout
    for command in (("status",), ("report", "--to", "1"), ("export", "-f", "otf2", "-o", "x")):
        assert f" {log} " in job.mpitally(*command, log, status=1).stderr
    assert [call["calls"] for call in job.query("calls", log)
            if call["function"] == "MPI_Allreduce"] == [10, 10]


def test_only_its_owner_and_the_centres_group_can_read_a_log(job, site, logs):
    owner, other = USERS
    run(job, site, logs, 0, 0, user=(*as_user(owner), "sh", "-c", 'umask 77; exec "$@"', "sh"))
    centre.await_jobs(job, logs, 1)
    [log] = centre.files(logs)
    assert (stat.S_IMODE(log.stat().st_mode), log.stat().st_gid) == (0o640, centre.STAFF)
    job.env["PATH"] = f"{site.prefix}/bin:{job.env['PATH']}"
    assert len(centre.listing(job, logs, user=as_user(owner))) == 1
    assert len(centre.listing(job, logs, user=as_user(other, centre.STAFF))) == 1
    assert centre.listing(job, logs, user=as_user(other)) == []
    for command in (("cat", log), ("rm", "-f", log), ("mv", logs / owner, logs / "moved")):
        job.run(*as_user(other), *command, status=1)


def test_without_a_group_of_the_centres_a_log_is_private(job, site):
    logs = site.folder(0o1777)
    run(job, site, logs, 0, 0, user=as_user(USERS[0]))
    centre.await_jobs(job, logs, 1)
    assert [stat.S_IMODE(path.stat().st_mode) for path in sorted(logs.rglob("*"))] == [
        0o700, 0o700, 0o600]


def test_a_folder_name_that_another_user_has_is_passed_over(job, site, logs):
    owner, other = USERS
    elsewhere = site.folder(0o777)
    job.run(*as_user(other), "mkdir", "-m", "777", logs / owner)
    job.run(*as_user(other), "ln", "-s", elsewhere, logs / f"{owner}.1")
    run(job, site, logs, 0, 0, user=as_user(owner))
    [row] = centre.await_jobs(job, logs, 1)
    assert row["user"] == owner and Path(row["path"]).parts[-3] == f"{owner}.2"
    assert Path(row["path"]).stat().st_uid == pwd.getpwnam(owner).pw_uid
    assert not list(elsewhere.iterdir()) and not list((logs / owner).iterdir())


@pytest.mark.parametrize("ending, status, kind", [("abort", 7, "crash"), ("crash", 137, "crash"),
                                                  ("3", 3, None), ("closes", 0, None)])
def test_however_a_job_ends_it_has_its_log_and_its_status(job, site, logs, ending, status, kind):
    result = run(job, site, logs, 0, 0, ending, status=status)
    assert "mpitally" not in result.stdout + result.stderr
    [row] = centre.await_jobs(job, logs, 1)
    assert row["complete"] == (kind is None)
    assert not kind or (row["kind"] == kind and "ank 1" in row["finding"])
    assert [call["calls"] for call in job.query("calls", row["path"])
            if call["function"] == "MPI_Allreduce"][1] == 10


def test_a_job_that_returns_a_status_is_complete_though_a_rank_was_slow_to_leave(job, site, logs):
    tool = build.program("mpi/others/slow_finalize.c", "-shared", "-fPIC")
    run(job, site, logs, 0, 0, 3, status=3, env={"LD_PRELOAD": f"{site.library}:{tool}"})
    [row] = centre.await_jobs(job, logs, 1)
    assert row["complete"] == 1 and row["kind"] not in ("crash", "hang")


def test_a_deadlock_is_named_from_the_log_of_a_job_that_was_ended(job, site, logs):
    held = job.directory / "held"
    launcher = job.start(build.MPIRUN, "-np", 2, site.program(), 0, 0, held,
                         env=site.environment(logs))
    try:
        ring.wait_until(lambda: held.exists() and centre.files(logs))
        centre.await_snapshots(centre.files(logs)[0], 4)
    finally:
        job.stop(launcher)
    [row] = centre.await_jobs(job, logs, 1)
    ring.wait_until(lambda: centre.is_finished(row["path"]))
    [row] = centre.listing(job, logs)
    cycle = "Deadlock, a cycle of 2 ranks: rank 0 waited in MPI_Recv"
    assert (row["kind"], row["complete"]) == ("hang", 0) and cycle in row["finding"]
    assert job.query("findings", row["path"])[0]["headline"] == row["finding"]
    assert cycle in " ".join(job.mpitally("status", row["path"]).stdout.split())
    assert "(incomplete)" in job.mpitally("jobs", logs).stdout


def descendants_and_helper(logs):
    """All processes that have this test's log directory in their environment."""
    mark = f"MPITALLY_LOG_DIR={logs}\0".encode()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if mark in (process / "environ").read_bytes():
                yield int(process.name)


def test_a_job_that_is_killed_with_its_helper_keeps_its_last_snapshot(job, site, logs):
    held = job.directory / "held"
    launcher = job.start(build.MPIRUN, "-np", 2, site.program(), 100, 100, held,
                         env=site.environment(logs))
    try:
        ring.wait_until(lambda: held.exists() and centre.files(logs))
        [log] = centre.files(logs)
        centre.await_snapshots(log, 2)  # the first may have been under way
        assert "1 job is still running" in job.mpitally("jobs", logs).stdout
        assert "still runs" in job.mpitally("report", log, status=1).stderr
    finally:
        processes = list(descendants_and_helper(logs))
        for action in (signal.SIGSTOP, signal.SIGKILL):
            for process in processes:
                os.kill(process, action)
        job.finish(launcher, status=None)
    [row] = centre.await_jobs(job, logs, 1)
    assert (row["ranks"], row["complete"], row["program"]) == (2, 0, "work")
    assert [call["calls"] for call in job.query("calls", log)
            if call["function"] == "MPI_Allreduce"] == [10, 10]
    assert "are missing" in job.mpitally("query", log, "notes").stdout
    assert centre.files(logs) == [log]


@contextlib.contextmanager
def hung_directory(parent):
    """A FUSE mount whose daemon is stopped."""
    below, top = parent / "below", parent / "hung"
    below.mkdir()
    top.mkdir()
    with subprocess.Popen(["bindfs", "-f", below, top]) as daemon:
        try:
            ring.wait_until(top.is_mount)
            daemon.send_signal(signal.SIGSTOP)
            yield top / "logs"
        finally:
            daemon.kill()
            disks.call("umount", "--lazy", top)


@contextlib.contextmanager
def full_directory(parent):
    with disks.mounted("tmpfs", parent, 1) as top:
        disks.fill(top)
        yield top
        assert [path.name for path in centre.files(top)] == ["filler"]


@pytest.mark.parametrize("directory", [hung_directory, full_directory,
                                       lambda parent: contextlib.nullcontext(parent / "missing")],
                         ids=["hung", "full", "missing"])
def test_a_bad_log_directory_changes_nothing(job, site, directory):
    with directory(job.directory) as logs:
        assert said(run(job, site, logs, 0, 0, timeout=60)) == ("done\n", "")
    assert not (job.directory / "missing").exists()


def test_a_job_does_not_wait_long_for_its_log_to_be_summed_up(job):
    with centre.site() as slow:
        logs, busy = slow.log_directory(), job.directory / "busy"
        busy.touch()
        (slow.prefix / "libexec/mpitally/mpitally-analysis").write_text(
            f"#!/bin/bash\nwhile [ -e {busy} ] && ((SECONDS < 100)); do :; done\n")
        try:
            assert said(run(job, slow, logs, 0, 0, timeout=60)) == ("done\n", "")
        finally:
            busy.unlink()
        [row] = centre.await_jobs(job, logs, 1)
        assert row["complete"] == 1 and not centre.is_finished(row["path"])


def test_other_processes_and_mpitallys_own_leave_nothing(job, site, logs):
    env = site.environment(logs)
    assert said(job.run("sh", "-c", "echo a | tr a b; exit 3", env=env, status=3)) == ("b\n", "")
    job.record(2, ring.program(), 5, env=env)
    job.mpirun(2, "mpitally", "merge", job.trace, env=env)
    assert ring.steps(job, job.trace) == [5, 5]
    assert not list(logs.iterdir())


def test_a_user_can_switch_it_off(job, site, logs):
    assert said(run(job, site, logs, 0, 0, env={"MPITALLY_DISABLE": "1"})) == ("done\n", "")
    result = job.record(1, ring.program(), 5, env={"MPITALLY_DISABLE": "1"})
    assert "runs unrecorded" in result.stderr
    assert not list(logs.iterdir()) and not list(job.directory.iterdir())
    run(job, site, logs, 0, 0, env={"MPITALLY_DISABLE": "0", "MPITALLY_MODE": "fast"})
    centre.await_jobs(job, logs, 1)


def test_sanitizers_and_other_allocators_run_as_before(job, site, logs):
    sanitized = site.program(None, "-fsanitize=address")
    assert said(run(job, site, logs, 0, 0, program=sanitized,
                    env={"ASAN_OPTIONS": "detect_leaks=0"})) == ("done\n", "")
    for preload in (f"{site.library} libjemalloc.so.2", f"libjemalloc.so.2:{site.library}"):
        assert said(run(job, site, logs, 0, 0, env={"LD_PRELOAD": preload})) == ("done\n", "")
    assert [row["complete"] for row in centre.await_jobs(job, logs, 3)] == [1, 1, 1]


@pytest.mark.parametrize("compiler, flags", [("clang", ()), ("gcc", ("-static-libtsan",)),
                                             ("gcc", ())], ids=["clang", "static", "shared"])
def test_a_program_with_thread_sanitizer_runs_unrecorded(job, site, logs, compiler, flags):
    job.run("mpicc.openmpi", "-fsanitize=thread", *flags, build.SOURCE / "tests/mpi/centre/work.c",
            "-o", "app", env={"OMPI_CC": compiler})
    job.env["TSAN_OPTIONS"] = "report_bugs=0"  # of the MPI's own
    assert said(run(job, site, logs, 0, 0, program="./app")) == ("done\n", "")
    assert not list(logs.iterdir())
    result = job.record(2, "./app", 0, 0)
    is_first = compiler == "clang" or bool(flags)
    assert result.stdout == "done\n" and job.trace.exists() != is_first
    assert result.stderr.count("unrecorded: its ThreadSanitizer") == is_first


def test_valgrind_has_nothing_to_say(job, site, logs):
    assert said(run(job, site, logs, "-q", "--tool=none", site.program(), 0, 0, ranks=1,
                    program="valgrind", env={"HWLOC_COMPONENTS": "-x86"})) == ("done\n", "")


def test_a_python_module_names_its_job(job, site, logs):
    run(job, site, logs, "-m", "mpi4py", "-m", "mpi4py.bench", "helloworld", ranks=1,
        program="/usr/bin/python3")
    assert centre.await_jobs(job, logs, 1)[0]["program"] == "python3 mpi4py.bench"


def test_two_installations_in_one_preload_give_one_log(job, site, logs):
    preload = f"{site.library}:{build.LIBDIR}/libmpitally.so"
    assert said(run(job, site, logs, 0, 0, env={"LD_PRELOAD": preload})) == ("done\n", "")
    [row] = centre.await_jobs(job, logs, 1)
    assert [call["calls"] for call in job.query("calls", row["path"])
            if call["function"] == "MPI_Allreduce"] == [10, 10]


def test_a_container_without_the_library_hears_nothing_of_it(job, site, logs):
    env = {**site.environment(logs), "LD_PRELOAD": f"{site.library}:libm.so.6"}
    shown = ("sh", "-c", "/bin/true; echo $LD_PRELOAD")
    assert said(job.run("bwrap", "--dev-bind", "/", "/", "--tmpfs", site.prefix, *shown,
                        env=env)) == ("libm.so.6\n", "")
    root = job.directory / "root"
    root.mkdir()
    assert said(job.run("unshare", "--mount", "sh", "-c", f"""
        mount --rbind / {root}; mount -t tmpfs none {root}{site.prefix}
        exec env LD_PRELOAD={env['LD_PRELOAD']} chroot {root} "$@"
        """, "sh", *shown, env=env)) == ("libm.so.6\n", "")


@pytest.mark.parametrize("text", ["{}", "# not /here\r\n\r\n  {} \r\n/nor/here\n", "logs\n"])
def test_prolog_module_file_and_jobs_take_the_same_directory(job, site, text):
    data, logs = site.prefix / "share/mpitally", job.directory / "the logs"
    (data / "log-dir").write_text(text.format(logs))
    logs.mkdir()
    expected = str(logs) if "{}" in text else ""
    exported = job.run(data / "task-prolog", env={"PATH": "/absent"}).stdout
    assert exported.split("\n")[0] == (expected and f"export MPITALLY_LOG_DIR={expected}")
    assert said(job.run("bash", "-c", f"""source /usr/share/modules/init/bash
        module load {data}/modulefiles/mpitally; echo "$MPITALLY_LOG_DIR" """)) == (
            f"{expected}\n", "")
    assert (expected or "starts with a slash") in job.run(
        site.prefix / "bin/mpitally", "jobs", status=0 if expected else 2).stderr


def test_the_module_file(job, site, logs):
    data = site.prefix / "share/mpitally"
    (data / "log-dir").write_text(f"{logs}\n")
    (job.directory / "mpitally").symlink_to(data / "modulefiles/mpitally")
    result = job.run("bash", "-c", f"""
        source /usr/share/modules/init/bash; module use .; module load mpitally
        command -v mpitally; {build.MPIRUN} -np 2 {site.program()} 0 0
        module unload mpitally; echo "$LD_PRELOAD$MPITALLY_LOG_DIR" """)
    assert said(result) == (f"{site.prefix}/bin/mpitally\ndone\n\n", "")
    centre.await_jobs(job, logs, 1)
