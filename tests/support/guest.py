"""The core and the PAPI layer cross-compiled for arm64, and runs in the guest that has a PMU."""

import fcntl
import functools
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support import build

HOST = "aarch64-linux-gnu"
CC = f"{HOST}-gcc"
PMU_VM = build.SOURCE / "tests" / "tools" / "pmu-vm"
# Debian's PAPI is there for comparisons. One list for all users keeps one guest in the cache.
PACKAGES = ("libpfm4-dev libjansson4 libjansson-dev libpapi7.0 libpapi-dev libsde1 libgomp1 "
            "papi-tools")
ENVIRONMENT = {**os.environ, "PMU_VM_PACKAGES": PACKAGES}
DIRECTORY = build.BUILD / "guest"
PREFIX = DIRECTORY / "stage"


def _run(*command, **options):
    done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True, timeout=900, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}{done.stderr}"
    return done.stdout


@functools.cache
def sysroot():
    return Path(_run(PMU_VM, "--sysroot", env=ENVIRONMENT).strip())


def library_flags():
    """Let the linker find the guest's libraries."""
    directory = sysroot() / "usr" / "lib" / HOST
    return [f"-L{directory}", f"-Wl,-rpath-link,{directory}"]


@functools.cache
def install():
    """Cross-compile what has changed, and install it in PREFIX."""
    DIRECTORY.mkdir(exist_ok=True)
    # A make that runs the tests must not hand its variables to this one.
    env = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MFLAGS", "CC")}
    env.update(PKG_CONFIG_LIBDIR=f"{sysroot()}/usr/lib/{HOST}/pkgconfig",
               PKG_CONFIG_SYSROOT_DIR=str(sysroot()))
    with open(DIRECTORY / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (DIRECTORY / "Makefile").exists():
            _run(build.SOURCE / "configure", f"--host={HOST}", "--without-mpi", "--without-hdf5",
                 f"--prefix={PREFIX}", "--enable-werror", "CFLAGS=-O2",
                 "LDFLAGS=" + " ".join(library_flags()),
                 f"PKG_CONFIG_LIBDIR={env['PKG_CONFIG_LIBDIR']}",
                 f"PKG_CONFIG_SYSROOT_DIR={sysroot()}", cwd=DIRECTORY, env=env)
        # Once for each `make stage`: another worker may be linking against what is installed.
        stamp, staged = DIRECTORY / "installed", build.PREFIX / "build.ini"
        if not stamp.exists() or stamp.stat().st_mtime_ns < staged.stat().st_mtime_ns:
            _run("make", f"-j{os.cpu_count()}", "install", cwd=DIRECTORY, env=env)
            stamp.touch()
    return PREFIX


def papi_flags():
    """Compile against mpitally's PAPI layer, for a program that lies beside its library."""
    return [f"-I{install()}/include/mpitally-papi", f"-L{PREFIX}/lib", *library_flags(),
            "-Wl,-rpath,/job", "-lmpitally-papi"]


def debian_flags():
    return [f"-idirafter{sysroot()}/usr/include", *library_flags(), "-lpapi"]


def compile_into(directory, source, *flags, ours=True):
    """Compile a C file (a path below tests/) for run(): against the PAPI layer as NAME, or
    against Debian's PAPI as debian_NAME."""
    source = build.SOURCE / "tests" / source
    _run(CC, "-O1", "-pthread", "-D_GNU_SOURCE", f"-I{build.SOURCE}/tests", source, *flags,
         *(papi_flags() if ours else debian_flags()),
         "-o", directory / (source.stem if ours else f"debian_{source.stem}"))


@dataclass
class Result:
    status: int
    output: str


def run(directory, commands, timeout=600):
    """Boot once, with `directory` as /job, and run shell commands given by name.

    Return each one's Result by that name. A command that the time limit cut off has none.
    """
    shutil.copy(install() / "lib" / "libmpitally-papi.so.0", directory)
    (directory / "commands").write_text("".join(
        f"({line}); printf '\\n@@ %s %s\\n' $? '{name}'\n" for name, line in commands.items()))
    done = subprocess.run([PMU_VM, directory, "sh", "commands"], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, encoding="utf-8", errors="replace",
                          env={**ENVIRONMENT, "PMU_VM_TIMEOUT": str(timeout)})
    assert done.returncode in (0, 124), done.stdout
    results, lines = {}, []
    for line in done.stdout.splitlines():
        if line.startswith("@@ "):
            _, status, name = line.split(" ", 2)
            results[name], lines = Result(int(status), "\n".join(lines).strip()), []
        else:
            lines.append(line)
    return results
