"""What users get: the tarball and a clone, whole and in part, installed far from the source.

Every build is unoptimized and two folders below its source, as distcheck's is, so that ccache
compiles each file once for all of them.
"""

import os
import re
import shutil

import pytest

from support import build
from support.job import Job

COMPILER = "ccache cc" if shutil.which("ccache") else "cc"
SETTINGS = ("--quiet", "--disable-dependency-tracking", f"CC={COMPILER}", "CFLAGS=-O0",
            f"--with-adapters={build.MPICC}")
MAKE = ("make", "-s", "-k", f"-j{os.cpu_count()}")
MINUTES = 15


def run(job, directory, *command):
    return job.run("env", "-C", directory, "-u", "MAKEFLAGS", "-u", "MAKELEVEL",
                   "-u", "CCACHE_BASEDIR", *command, env={"CONFIG_SHELL": "/bin/sh"},
                   timeout=60 * MINUTES)


@pytest.fixture(scope="module")
def tarball(module_job):
    run(module_job, build.BUILD, *MAKE, "dist")
    newest = max(build.BUILD.glob("mpitally-*.tar.gz"), key=os.path.getmtime)
    return shutil.move(newest, module_job.directory)


def unpack(job, tarball):
    source = job.directory / "source"
    source.mkdir()
    run(job, source, "tar", "xf", tarball, "--strip-components=1")
    return source


def use(job, prefix):
    """Replace the build under test."""
    assert (prefix / "bin/mpitally").exists()
    job.env.update(PATH=f"{prefix}/bin:{os.environ['PATH']}",
                   PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig")


def install(job, source, *options):
    """Install, then remove source and build."""
    prefix, objects = job.directory / "prefix", source / "_build/sub"
    objects.mkdir(parents=True)
    run(job, objects, "../../configure", f"--prefix={prefix}", *SETTINGS, *options)
    run(job, objects, *MAKE, "install")
    shutil.rmtree(source)
    use(job, prefix)
    return prefix


def compile_with(job, compiler, source, package):
    flags = job.run("pkg-config", "--cflags", "--libs", package).stdout.split()
    job.run(compiler, "-g", "-O2", build.SOURCE / source, *flags, "-o", "app")
    return "./app"


def assert_reports_halo(job):
    assert "MPI_Allreduce" in job.mpitally("report", job.trace).stdout
    assert job.summary()["messages"] == 2 * 2 * 40  # ranks, neighbours, steps


def test_distcheck_passes_and_its_build_of_the_tarball_records(job):
    """distcheck builds the tarball and removes the tree; its step for manuals installs here."""
    prefix = job.directory / "prefix"
    flags = " ".join(f"'{setting}'" for setting in SETTINGS)
    done = run(job, build.BUILD, *MAKE, "distcheck", f"DISTCHECK_CONFIGURE_FLAGS={flags}",
               f"AM_DISTCHECK_DVI_TARGET=install prefix={prefix}")
    assert "ready for distribution" in done.stdout
    assert not list(build.BUILD.glob("mpitally-*/_build"))
    use(job, prefix)
    job.mpirun(2, compile_with(job, build.MPICC, "examples/halo.c", "mpitally"),
               env={"MPITALLY_OUTPUT": str(job.trace)})
    assert_reports_halo(job)
    job.mpirun(1, compile_with(job, build.MPIFC, "tests/mpi/languages/phases.f90", "mpitally"))
    assert len(job.query("regions", "mpitally-app")) == 2


def test_a_clone_installs_without_fortran_and_records(job):
    if not (build.SOURCE / ".git").exists():
        pytest.skip("the source is not a git checkout")
    source = job.directory / "source"
    job.run("git", "clone", build.SOURCE, source)
    run(job, source, "./autogen.sh")
    prefix = install(job, source, "MPIFC=false")
    assert not (prefix / "include/mpitally.mod").exists()
    assert job.mpitally("--version").stdout.count("adapter for") == 1
    job.run(build.MPICC, "-g", "-O2", build.SOURCE / "examples/halo.c", "-o", "halo")
    job.record(2, "./halo")
    assert_reports_halo(job)


def test_the_tarball_holds_nothing_that_was_compiled(job, tarball):
    files = [path for path in unpack(job, tarball).rglob("*") if path.is_file()]
    assert [path for path in files if path.read_bytes().startswith(b"\x7fELF")] == []
    assert any(path.name == "configure" for path in files)


def test_the_spack_recipe_names_this_release(tarball):
    [recipe] = build.SOURCE.glob("packaging/spack/**/package.py")
    version = re.search(r"mpitally-([0-9.]+)\.tar\.gz$", str(tarball))[1]
    assert f'version("{version}")' in recipe.read_text()
    assert f"/mpitally-{version}.tar.gz" in recipe.read_text()


def test_the_analysis_alone_reads_a_trace(job, tarball, tmp_path_factory):
    recorder = Job(tmp_path_factory.mktemp("cluster"))
    recorder.record(2, build.program("mpi/others/lodger.c"))
    prefix = install(job, unpack(job, tarball), "--without-mpi", "--without-libpfm")
    assert job.summary(recorder.trace)["messages"] == 4
    assert "not part of this installation" in job.mpitally("record", "true", status=1).stderr
    needed = job.run("readelf", "-d", *(prefix / "libexec/mpitally").iterdir()).stdout
    assert "libhdf5" in needed and "libmpi" not in needed and "libpfm" not in needed


def test_the_core_alone_counts(job, tarball):
    install(job, unpack(job, tarball), "--without-mpi", "--without-hdf5")
    assert "fault" in job.mpitally("events").stdout.lower()
    assert "not part of this installation" in job.mpitally("report", ".", status=1).stderr
    (job.directory / "app.c").write_text(
        "#include <papi.h>\n"
        "int main(void) { return PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT; }\n")
    job.run(compile_with(job, "cc", job.directory / "app.c", "mpitally-papi"))


def test_configure_names_every_missing_package_at_once(job, tarball):
    source = unpack(job, tarball)
    done = job.run(source / "configure", "MPICC=absent", status=1,
                   env={"PKG_CONFIG_LIBDIR": str(job.directory)})
    for package in ("libopenmpi-dev", "libhdf5-dev", "libjansson-dev", "libdw-dev"):
        assert package in done.stderr


@pytest.mark.parametrize("argument, expected", [
    ("--enable-option-checking", ["mpicc", "mpicc.mpich"]),
    ("MPICC=mpicc.mpich", ["mpicc.mpich", "mpicc"]),
    ("--with-adapters=mpicc.mpich, mpicc.openmpi,mpicc,", ["mpicc.mpich", "mpicc.openmpi"])])
def test_configure_lists_one_adapter_for_each_abi(job, tarball, argument, expected):
    done = run(job, job.directory, unpack(job, tarball) / "configure", argument)
    assert re.findall(r": from .* \((.*)\)", done.stdout) == expected


def test_configure_refuses_an_mpi_whose_header_another_hides(job, tarball):
    """A module of Open MPI may put its folder in CPATH, which comes before a system folder."""
    folder = job.run("mpicc.openmpi", "--showme:incdirs").stdout.split()[0]
    done = job.run(unpack(job, tarball) / "configure", "--with-adapters=mpicc.openmpi,mpicc.mpich",
                   status=1, env={"CPATH": folder, "CONFIG_SHELL": "/bin/sh"})
    assert f"mpicc.mpich is hidden by {folder}/mpi.h" in done.stderr
