"""PAPI's own ctests, built from where Debian's papi-examples puts them, and their verdicts."""

import contextlib
import functools
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from support import build, guest, papi_cases

EXAMPLES = Path("/usr/share/doc/papi-examples/examples")
SHARED_SOURCES = (
    "testlib/test_utils.c", "testlib/do_loops.c", "testlib/clockcore.c", "ctests/prof_utils.c",
    "validation_tests/flops_testcode.c", "validation_tests/instructions_testcode.c",
    "validation_tests/busy_work.c")
# The programs that are not simply their own source file, as their Makefile builds them.
RECIPES = {
    "sdsc-mpx": ("sdsc-mpx", "-DMPX"),
    "sdsc2-mpx": ("sdsc2", "-DMPX"),
    "sdsc2-mpx-noreset": ("sdsc2", "-DMPX", "-DSTARTSTOP"),
    "sdsc4-mpx": ("sdsc4-mpx", "-DMPX"),
    "mendes-alt": ("mendes-alt", "-DMULTIPLEX"),
    "profile_force_software": ("profile", "-DSWPROFILE"),
    "exec_overflow": ("exec_overflow", "-DPEXEC"),
    "child_overflow": ("child_overflow", "-DPCHILD"),
    "system_child_overflow": ("system_child_overflow", "-DSYSTEM"),
    "system_overflow": ("system_overflow", "-DSYSTEM2"),
    **{name: (name, "-fopenmp") for name in ("omp_hl", "zero_omp", "omptough")},
}
KILLED = 128 + signal.SIGKILL
# Programs that a test starts.
NEEDS = {"system_overflow": "burn", "attach2": "attach_target", "attach3": "attach_target",
         "exec_overflow": "child_overflow", "system_child_overflow": "child_overflow"}


@dataclass(frozen=True)
class Target:
    """A machine and a library. On the drop-in a program is built as for Debian's."""
    in_guest: bool
    ours: bool
    drops_in: bool = False

    def compiler(self):
        return [guest.CC if self.in_guest else "cc", "-O1", "-w", "-pthread",
                *(f"-I{EXAMPLES}/{folder}" for folder in ("testlib", "validation_tests"))]

    def flags(self):
        if self.in_guest:
            return guest.papi_flags() if self.ours else guest.debian_flags()
        return papi_cases.host_flags() if self.ours else ["-lpapi"]


DROP_IN = Target(in_guest=False, ours=False, drops_in=True)
DROP_IN_FOLDER = build.LIBDIR / "mpitally" / "papi"
DROP_IN_PATH = {"LD_LIBRARY_PATH": str(DROP_IN_FOLDER)}


def names():
    """What PAPI's Makefile builds and its test runner does not leave out."""
    built = subprocess.check_output(
        ["make", "-s", "--no-print-directory", "--eval=names: ; @echo $(ALL)", "names"],
        cwd=EXAMPLES / "ctests", text=True).split()
    excluded = (EXAMPLES / "run_tests_exclude.txt").read_text().split()
    return sorted({name for name in built if f"ctests/{name}" not in excluded})


@functools.cache
def shared_archive(target):
    kind = f"{target.in_guest:d}{target.ours:d}{target.drops_in:d}"
    directory = build.BUILD / "test-programs" / f"ctests-{kind}"
    directory.mkdir(parents=True, exist_ok=True)
    sources = [EXAMPLES / path for path in SHARED_SOURCES]
    subprocess.run([*target.compiler(), "-c", *sources, *target.flags()], cwd=directory, check=True)
    subprocess.run([f"{guest.HOST}-ar" if target.in_guest else "ar", "rcs", "shared.a",
                    *(f"{source.stem}.o" for source in sources)], cwd=directory, check=True)
    return directory / "shared.a"


def compile_into(directory, target, tests):
    """Return the compiler's complaint for each test that does not build."""
    compiler, archive, flags = target.compiler(), shared_archive(target), target.flags()

    def compile_one(name):
        source, *defines = RECIPES.get(name, (name,))
        return subprocess.run(
            [*compiler, *defines, EXAMPLES / "ctests" / f"{source}.c", archive, *flags, "-lm",
             "-o", name], cwd=directory, capture_output=True, text=True)

    programs = sorted({*tests, *(NEEDS[name] for name in tests if name in NEEDS)})
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return {name: done.stderr for name, done in zip(programs, pool.map(compile_one, programs))
                if done.returncode}


def command(name, seconds, timeout="timeout"):
    """Through a file: a test that skips may leave a stopped child, which would hold a pipe open."""
    return (f"{timeout} -s KILL {seconds} ./{name} TESTS_QUIET >{name}.out 2>&1; "
            f"status=$?; cat {name}.out; exit $status")


def verdict(status, output):
    """The tests exit with 0 when they skip, so their last word decides."""
    if "FAILED" in output:
        return "failed"
    if status:
        return "timeout" if status == KILLED else "failed"
    if "SKIPPED" in output:
        return "skipped"
    return "passed" if "PASSED" in output else "silent"


def run_on_host(directory, name, seconds, env):
    # --foreground keeps the test's children in the process group that is ended here.
    with subprocess.Popen(command(name, seconds, "timeout --foreground"), shell=True,
                          cwd=directory, env={**os.environ, **env}, encoding="utf-8",
                          errors="replace", stdout=subprocess.PIPE, start_new_session=True) as test:
        output, _ = test.communicate()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(test.pid, signal.SIGKILL)
    return guest.Result(test.returncode, output)


def run(directory, target, tests, seconds):
    """Build and run the tests. Return the verdict and the output of each, by name."""
    outcomes = {name: ("unbuilt", complaint)
                for name, complaint in compile_into(directory, target, tests).items()}
    built = [name for name in tests if name not in outcomes]
    if target.in_guest:
        if target.drops_in:
            shutil.copy(guest.install() / "lib/mpitally/papi/libpapi.so.7.0", directory)
        path = "export LD_LIBRARY_PATH=/job; " * target.drops_in
        results = guest.run(directory, {name: path + command(name, seconds) for name in built},
                            timeout=30 * seconds * len(built))
    else:
        env = DROP_IN_PATH if target.drops_in else {}
        results = {name: run_on_host(directory, name, seconds, env) for name in built}
    for name in built:
        result = results.get(name, guest.Result(KILLED, ""))
        outcomes[name] = verdict(result.status, result.output), result.output
    return outcomes
