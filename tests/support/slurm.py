"""A cluster from tests/tools/slurm-cluster, and commands on its login node."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import build, ring
from support.job import Job


@contextlib.contextmanager
def cluster(settings=""):
    """Gives a process of the login node. The cluster ends when that one's input does."""
    if os.geteuid() != 0 or not shutil.which("slurmd"):
        pytest.skip("the cluster needs root and Slurm")
    # A process of the cluster sees only its own numbers, so it is found from outside.
    with subprocess.Popen(
            [build.SOURCE / "tests/tools/slurm-cluster", "sh", "-c", "echo up; read -r _"],
            env={**os.environ, "SLURM_CLUSTER_SETTINGS": settings},
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as outermost:
        assert outermost.stdout.readline() == "up\n"
        yield login_shell(outermost.pid)


def login_shell(process):
    if Path(f"/proc/{process}/cmdline").read_bytes().startswith(b"sh\0"):
        return process
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    return next(filter(None, map(login_shell, children)), None)


class Login(Job):
    """Runs its commands on the login node, with a home directory of its own."""

    def __init__(self, directory, process):
        super().__init__(directory)
        self.process = process
        self.home = directory / "home"
        self.home.mkdir()
        for entry in Path(f"/proc/{process}/environ").read_text().split("\0"):
            if entry.startswith(("SLURM_", "OMPI_MCA_", "UCX_")):
                self.env.update([entry.split("=", 1)])
        self.env.update(HOME=str(self.home), SCRATCH=str(directory))

    def start(self, *command, env=None):
        return super().start("nsenter", "--target", self.process, "--mount", "--pid", "--net",
                             "--uts", "env", "--chdir", self.directory, *command, env=env)

    def submit(self, script, *options):
        """Returns the job's id."""
        (self.directory / "job.sh").write_text(script)
        return self.run("sbatch", "--parsable", *options, "job.sh").stdout.strip()

    def states(self, job_id):
        listing = self.run("squeue", "--noheader", "--states=all", "--format=%T", "--job", job_id)
        return set(listing.stdout.split())

    def wait_for(self, job_id, state):
        busy = {"PENDING", "RUNNING", "COMPLETING"}
        ring.wait_until(lambda: not self.states(job_id) & busy, 180)
        assert self.states(job_id) == {state}, self.output()

    def output(self):
        return "".join(path.read_text() for path in sorted(self.directory.glob("slurm-*.out")))
