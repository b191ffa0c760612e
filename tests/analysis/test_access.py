"""What a reader makes of a run has the run's owner and readers, and a kill leaves nothing."""

import fcntl
import lzma
import os
import shutil
import signal
import struct
import tempfile
import time
from pathlib import Path

import pytest

from support import build, synthetic
from support.job import Job

OWNER, GROUP, COLLEAGUE = 54321, 54322, 54323
ACL = "system.posix_acl_access"
KILLED = build.SOURCE / "tests/fixtures/format-1/killed"

needs_root = pytest.mark.skipif(os.getuid() != 0, reason="acts as other users")


@pytest.fixture
def public():
    """A killed job's spools, and mpitally, where any user can get at them."""
    with tempfile.TemporaryDirectory() as directory:
        job = Job(Path(directory))
        job.directory.chmod(0o777)
        for part in "bin", "libexec":
            shutil.copytree(build.PREFIX / part, job.directory / part)
        job.trace.mkdir()
        job.trace.chmod(0o777)
        for path in KILLED.glob("*.xz"):
            (job.trace / path.stem).write_bytes(lzma.decompress(path.read_bytes()))
            os.chown(job.trace / path.stem, OWNER, GROUP)
        yield job


def read_as(job, user, group, umask, command="report", **options):
    return job.run("setpriv", "--reuid", user, "--regid", user, "--groups", group, "sh", "-c",
                   f"umask {umask}; exec bin/mpitally {command} trace",
                   env={"TMPDIR": str(job.directory)}, **options)


def set_modes(job, *modes):
    for path, mode in zip(sorted(job.trace.glob("*.spool")), modes):
        path.chmod(mode)


def rights(job):
    return [(about.st_uid, about.st_gid, about.st_mode & 0o777)
            for about in map(os.stat, sorted(job.trace.glob("*.h5")))]


@needs_root
@pytest.mark.parametrize("command", ["report", "merge"])
@pytest.mark.parametrize("umask", ["077", "000"])
def test_roots_files_are_the_owners_whatever_its_umask(public, command, umask):
    set_modes(public, 0o644, 0o660)
    read_as(public, 0, 0, umask, command)
    assert rights(public) == [(OWNER, GROUP, mode) for mode in (0o640, 0o644, 0o660)]


@needs_root
def test_a_colleagues_files_keep_the_group(public):
    set_modes(public, 0o640, 0o640)
    read_as(public, COLLEAGUE, GROUP, "077")
    assert rights(public) == [(COLLEAGUE, GROUP, 0o640)] * 3
    assert "2 ranks" in read_as(public, OWNER, GROUP, "077").stdout


@needs_root
def test_another_group_gets_no_rights(public):
    set_modes(public, 0o640, 0o640)
    read_as(public, OWNER, OWNER, "000")
    assert rights(public) == [(OWNER, OWNER, 0o600)] * 3


@needs_root
def test_an_acl_is_kept_and_its_guest_writes_nothing_that_the_owner_cannot_read(public):
    # The owner may read and write, and the colleague read; the mask is the mode's group bits.
    entries = [(1, 6, -1), (2, 4, COLLEAGUE), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    for path in public.trace.iterdir():
        os.setxattr(path, ACL, acl)
    assert "2 ranks" in read_as(public, COLLEAGUE, COLLEAGUE, "022").stdout
    assert "could not read" in read_as(public, COLLEAGUE, COLLEAGUE, "022", "pack", status=1).stderr
    assert len(list(public.trace.iterdir())) == 2
    read_as(public, 0, 0, "022")
    assert [os.getxattr(path, ACL) for path in public.trace.glob("*.h5")] == [acl] * 3


def leftovers(job):
    return sorted(path.name for path in job.directory.glob("**/*.tmp"))


def stop_while_writing(job):
    """A merge that is stopped with a temporary file in the run and its scratch directory made."""
    synthetic.write_halo(job.trace, ranks=2, steps=50000)
    (job.trace / "rank-000001.spool").write_text("no spool, but it needs a scratch directory")
    for _ in range(20):
        process = job.start("mpitally", "merge", job.trace, env={"TMPDIR": str(job.directory)})
        while process.poll() is None and not any(job.trace.glob("job.h5.*.tmp")):
            pass
        process.send_signal(signal.SIGSTOP)
        if process.poll() is None:
            os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        is_writing = any(path.stat().st_size for path in job.trace.glob("*.tmp"))
        if is_writing and len(leftovers(job)) == 2:
            return process
        process.send_signal(signal.SIGCONT)
        job.finish(process)
    raise AssertionError("no merge was caught while it wrote")


def test_a_killed_reader_leaves_nothing_and_a_living_one_loses_nothing(job):
    process = stop_while_writing(job)
    try:
        held = leftovers(job)
        job.mpitally("merge", job.trace, env={"TMPDIR": str(job.directory)})
        assert leftovers(job) == held
    finally:
        process.kill()
    job.finish(process, -signal.SIGKILL)
    deadline = time.monotonic() + 60
    while leftovers(job) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert leftovers(job) == []


def test_the_next_reader_clears_what_is_old_and_not_held(job):
    synthetic.write_halo(job.trace, ranks=2, steps=2)
    old, held, fresh, foreign = paths = [
        job.trace / f"{name}.{number:016x}.tmp"
        for number, name in enumerate(["rank-000000.h5", "job.h5", "job.h5", "mine"])]
    for path in paths:
        path.write_text("half")
        if path != fresh:
            os.utime(path, (0, time.time() - 86400))
    with open(held) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        job.mpitally("report", job.trace)
    assert [path for path in paths if not path.exists()] == [old]
