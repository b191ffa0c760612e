"""The tarball, the .deb and the conda package: each is built, installed outside the checkout, and
runs the README's main job, also after its prefix has moved. `make check-packages` runs this."""

import os
import re
import shutil

import pytest

from support import build

MAKE = ("make", "-s", f"-j{os.cpu_count()}")
HALO = build.SOURCE / "examples/halo.c"
GLIBC = {"c", "m", "dl", "pthread", "rt", "resolv"}


def run(job, directory, *command, **env):
    return job.run("env", "-C", directory, "-u", "MAKEFLAGS", "-u", "MAKELEVEL", *command,
                   env={"CONFIG_SHELL": "/bin/sh", **env}, timeout=3600)


@pytest.fixture(scope="module")
def tarball(module_job):
    run(module_job, build.BUILD, *MAKE, "dist")
    newest = max(build.BUILD.glob("mpitally-*.tar.gz"), key=os.path.getmtime)
    return shutil.move(newest, module_job.directory)


def assert_runs_main_job(job, prefix, python="/usr/bin/python3"):
    job.env["PATH"] = f"{prefix}/bin:{os.environ['PATH']}"
    assert job.run("sh", "-c", "command -v mpitally").stdout == f"{prefix}/bin/mpitally\n"
    for mpi in ("openmpi", "mpich"):
        shutil.rmtree(job.directory / "mpitally-app", ignore_errors=True)
        job.run(f"mpicc.{mpi}", "-g", "-O2", HALO, "-o", "app")
        job.run(f"mpirun.{mpi}", "-np", 2, "mpitally", "record", "./app")
        assert (job.directory / "mpitally-app/rank-000001.h5").exists()
        assert "halo.c" in job.mpitally("report", "mpitally-app").stdout
        assert job.summary("mpitally-app")["messages"] == 2 * 2 * 40  # ranks, neighbours, steps
    [package] = {path.resolve() for path in prefix.glob("lib/python3*/*-packages/mpitally")}
    assert job.run(python, "-c", "import mpitally; print(len(mpitally.open('mpitally-app').ranks))",
                   env={"PYTHONPATH": str(package.parent), "PATH": "/usr/bin"}).stdout == "2\n"


def assert_runs_here_and_moved(job, prefix):
    assert_runs_main_job(job, prefix)
    assert_runs_main_job(job, prefix.rename(job.directory / "moved"))


def test_the_tarball(job, tarball):
    source, prefix = job.directory / "source", job.directory / "prefix"
    source.mkdir()
    run(job, source, "tar", "xf", tarball, "--strip-components=1")
    run(job, source, "./configure", "--quiet", "--disable-dependency-tracking",
        f"--prefix={prefix}")
    run(job, source, *MAKE, "install")
    shutil.rmtree(source)
    assert_runs_here_and_moved(job, prefix)


def test_the_deb(job, tarball):
    """dpkg installs it over the system's own files, in a mount namespace."""
    run(job, job.directory, build.SOURCE / "packaging/build", "deb", tarball, "out")
    [deb] = (job.directory / "out").glob("mpitally_*.deb")
    assert "mpi" not in job.run("dpkg-deb", "--field", deb, "Depends").stdout
    job.run(build.MPICC, "-g", "-O2", HALO, "-o", "installed")
    report = job.run("unshare", "--mount", "sh", "-ec", f"""
        for top in usr etc var; do
            mkdir -p upper/$top work/$top
            mount -t overlay -o lowerdir=/$top,upperdir=upper/$top,workdir=work/$top none /$top
        done
        dpkg --install {deb} >&2
        {build.MPIRUN} -np 2 mpitally record ./installed >&2
        /usr/bin/python3 -c 'import mpitally'
        mpitally report mpitally-installed""", env={"PATH": "/usr/sbin:/usr/bin"}).stdout
    assert "halo.c" in report
    job.run("dpkg-deb", "--extract", deb, "root")
    assert_runs_main_job(job, (job.directory / "root/usr").rename(job.directory / "moved"))


def test_the_conda_package(job, tarball):
    prefix = job.directory / "environment"
    run(job, job.directory, build.SOURCE / "packaging/build", "conda", tarball, "channel")
    run(job, job.directory, "micromamba", "create", "--yes", "--prefix", prefix,
        "--channel", job.directory / "channel", "--channel", "conda-forge", "mpitally")
    assert not list(prefix.glob("lib/libmpi.*"))
    loaded = job.run("ldd", prefix / "libexec/mpitally/mpitally-analysis").stdout
    assert {name for name, path in re.findall(r"lib(\S+)\.so\S* => (\S+)", loaded)
            if not path.startswith(str(prefix))} <= GLIBC
    assert_runs_here_and_moved(job, prefix)
