"""The recorder under MPICH in the guest that has a PMU, and its spool read here."""

import base64
import gzip
import os
import shlex
import shutil

import pytest

from support import build, guest

PASSES = 300_000_000  # as in the program
PACKAGES = ("libpfm4-dev libjansson4 libjansson-dev libmpich12 libhwloc15 libudev1 libcap2 libucx0 "
            "libnuma1 libstdc++6")
ENVIRONMENT = {"PMU_VM_PACKAGES": PACKAGES}
DIRECTORY = build.BUILD / "guest-recorder"
# Only the analysis needs these, and it is not built.
UNUSED = [f"{package}_{part}=-DUNUSED" for package in ("HDF5", "ISAL", "DEFLATE", "DW", "LIBEVENT")
          for part in ("CFLAGS", "LIBS")] + ["ac_cv_lib_stdcpp___cxa_demangle=yes"]


def build_recorder(job, sysroot):
    """MPICH's header is the same for both processors, and so is that of xxHash."""
    (DIRECTORY / "headers").mkdir(parents=True, exist_ok=True)
    shutil.copy2("/usr/include/xxhash.h", DIRECTORY / "headers")
    inside = ("env", "-C", DIRECTORY, "-u", "MAKEFLAGS", "-u", "MFLAGS", "-u", "CC")
    if not (DIRECTORY / "Makefile").exists():
        job.run(*inside, build.SOURCE / "configure", f"--host={guest.HOST}", "--enable-werror",
                "--with-adapters=mpicc.mpich", "--without-otf2", "--without-perfetto",
                "--disable-static-hdf5", "CFLAGS=-O1", *UNUSED,
                f"CPPFLAGS=-I{DIRECTORY}/headers -idirafter{sysroot}/usr/include",
                f"LDFLAGS=-L{sysroot}/usr/lib/{guest.HOST}",
                f"PKG_CONFIG_LIBDIR={sysroot}/usr/lib/{guest.HOST}/pkgconfig", timeout=600)
    (DIRECTORY / "sources.mk").write_text("generated: $(filter-out analysis/%,$(BUILT_SOURCES))\n")
    job.run(*inside, "make", "-f", "Makefile", "-f", "sources.mk", "generated", timeout=600)
    job.run(*inside, "make", f"-j{os.cpu_count()}", "libmpitally.la", "mpich.la", timeout=1800)


@pytest.fixture(scope="module")
def recorded(module_job):
    job = module_job
    sysroot = job.run(guest.PMU_VM, "--sysroot", env=ENVIRONMENT, timeout=900).stdout.strip()
    build_recorder(job, sysroot)
    files = job.directory / "files"
    (files / "lib/mpitally").mkdir(parents=True)
    shutil.copy(DIRECTORY / ".libs/libmpitally.so.0", files / "lib")
    shutil.copy(DIRECTORY / ".libs/mpich.so", files / "lib/mpitally")
    headers = [word for word in job.run("mpicc.mpich", "-show").stdout.split() if word[:2] == "-I"]
    job.run(guest.CC, "-g", "-O2", "-fomit-frame-pointer", *headers,
            build.SOURCE / "tests/mpi/known_instructions.c", "-Wl,--allow-shlib-undefined",
            f"{sysroot}/usr/lib/{guest.HOST}/libmpich.so.12", "-o", files / "app")
    # It runs by the path that it has here, where its symbols are read.
    place = shlex.quote(str(files))
    (files / "commands").write_text(f"""set -e
        mkdir -p {place} /dev/shm
        cp app {place}
        ifconfig lo up
        UCX_TLS=self MPITALLY_OUTPUT=/tmp/trace LD_PRELOAD=/job/lib/libmpitally.so.0 {place}/app
        echo spool:
        gzip </tmp/trace/rank-000000.spool | base64""")
    printed = job.run(guest.PMU_VM, files, "sh", "commands", timeout=700,
                      env={**ENVIRONMENT, "PMU_VM_TIMEOUT": "600"}).stdout
    job.trace.mkdir()
    (job.trace / "rank-000000.spool").write_bytes(
        gzip.decompress(base64.b64decode(printed.split("spool:\n")[1])))
    return job


def test_two_functions_get_their_known_instructions(recorded):
    found = {row["function"]: row["PAPI_TOT_INS"] for row in recorded.query("hotspots")}
    assert found["three_a_pass"] == pytest.approx(3 * PASSES, rel=0.03)
    assert found["eight_a_pass"] == pytest.approx(8 * PASSES, rel=0.03)


def test_their_stacks_reach_the_root(recorded):
    stacks = [row["stack"] for row in recorded.query("stacks") if row["stack"].endswith("_a_pass")]
    assert len(stacks) == 2
    assert all(stack.startswith("_start;") and ";main;" in stack for stack in stacks)
