"""A centre as docs/centres.md sets it up: a moved installation and a log directory that every user
can reach, and its jobs as `mpitally jobs` lists them."""

import contextlib
import csv
import io
import os
import pwd
import shutil
import tempfile
from pathlib import Path

import pytest

from support import build, ring
from support.job import typed

STAFF = 4242  # the centre's group
USERS = ("daemon", "bin")  # every system has them


class Site:
    def __init__(self, top):
        self.top, self.prefix = top, top / "prefix"
        top.chmod(0o755)
        shutil.copytree(build.PREFIX, self.prefix, symlinks=True)
        self.library = self.prefix / "lib/libmpitally.so"

    def program(self, compiler=None, *flags):
        built = build.program("mpi/centre/work.c", *flags, compiler=compiler)
        folder = self.top / built.parent.name
        folder.mkdir(exist_ok=True)
        return Path(shutil.copy(built, folder))

    def folder(self, mode):
        made = Path(tempfile.mkdtemp(dir=self.top))
        os.chown(made, 0, STAFF)
        made.chmod(mode)
        return made

    def log_directory(self):
        return self.folder(0o3777)

    def environment(self, logs):
        return {"LD_PRELOAD": str(self.library), "MPITALLY_LOG_DIR": str(logs)}


@contextlib.contextmanager
def site():
    if os.geteuid() != 0:
        pytest.skip("changing users needs root")
    with tempfile.TemporaryDirectory(dir="/tmp") as top:
        yield Site(Path(top))


def as_user(name, *groups):
    """The start of a command."""
    user = pwd.getpwnam(name)
    return ("setpriv", f"--reuid={user.pw_uid}", f"--regid={user.pw_gid}",
            f"--groups={','.join(map(str, groups))}" if groups else "--clear-groups")


def files(logs):
    return sorted(path for path in logs.rglob("*") if not path.is_dir())


def listing(job, logs, *options, user=()):
    text = job.run(*user, "mpitally", "jobs", logs, "--format", "csv", *options,
                   env={"XDG_CACHE_HOME": str(job.directory / "cache")}).stdout
    return [{k: typed(v) for k, v in row.items()} for row in csv.DictReader(io.StringIO(text))]


def await_jobs(job, logs, count):
    """A job that failed does not wait for its log."""
    ring.wait_until(lambda: len(listing(job, logs)) >= count, 60)
    rows = listing(job, logs)
    assert len(rows) == count
    return rows


def await_snapshots(log, count):
    for _ in range(count):
        seen = log.stat().st_mtime_ns
        ring.wait_until(lambda: log.stat().st_mtime_ns > seen)


def is_finished(log):
    """Its header's flag: it has been summed up, and holds the names of its code."""
    return Path(log).read_bytes()[28] == 1
