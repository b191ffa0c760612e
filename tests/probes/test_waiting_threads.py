"""Idle, lock and GPU waits against the programs' own timers, and the causes of idle cores."""

import collections
import json
import shutil
import subprocess
import sys

import h5py
import pytest

from support import build

pytestmark = pytest.mark.sampled
TWO_SAMPLES = 0.02
SERIAL, IMBALANCE = 0, 1


def openmp(job, runtime):
    if runtime == "gcc":
        return build.program("probes/openmp.c", "-O2", "-fopenmp")
    flags = job.run(build.MPICC, "-show").stdout.split()[1:]
    return build.program("probes/openmp.c", "-O2", "-fopenmp", *flags, compiler="clang")


def threads():
    return build.program("probes/threads.c", "-O2")


def check_states(job, *command, env=None):
    """What is neither planted work nor a timed wait is idle. Each wait has two ends to sample."""
    planted = json.loads(job.record(1, *command, env=env).stdout)
    seconds = collections.Counter()
    for row in job.query("time"):
        seconds[row["state"]] += row["seconds"]
    seconds["user"] += seconds["kernel"]
    for state, expected in {**planted, "sleep": 0, "io": 0}.items():
        assert seconds[state] == pytest.approx(expected, rel=0.05, abs=2 * TWO_SAMPLES), (
            state, seconds)
    return seconds


@pytest.mark.parametrize("runtime", ["gcc", "llvm"])
@pytest.mark.parametrize("policy", ["active", "passive"])
@pytest.mark.parametrize("case", ["barriers", "locks"])
def test_openmp_waits(job, runtime, policy, case):
    check_states(job, openmp(job, runtime), case, env={"OMP_WAIT_POLICY": policy})


@pytest.mark.parametrize("runtime", ["gcc", "llvm"])
@pytest.mark.parametrize("case", ["nested", "clock_loop"])
def test_work_inside_the_openmp_runtime(job, runtime, case):
    check_states(job, openmp(job, runtime), case)


@pytest.mark.parametrize("case", ["locks", "waits"])
def test_waits_of_plain_threads(job, case):
    check_states(job, threads(), case)


@pytest.mark.parametrize("library, case", [
    ("libcuda.so.1", "device"), ("libamdhip64.so.6", "device"), ("libnccl.so.2", "device"),
    ("libsolver.so", "runtime_of_device"), ("libopenblasp-r0.3.21.so", "blas")])
def test_waits_in_libraries(job, library, case):
    stand_in = build.program("probes/stand_in.c", "-O2", "-shared", "-fPIC", "-s")
    check_states(job, threads(), case, shutil.copy(stand_in, job.directory / library))


def test_a_spinning_worker_that_is_preempted_is_idle(job):
    """On one core, the worker that spins has it for half the time."""
    program = openmp(job, "gcc")
    seconds = check_states(job, "taskset", "-c", "0", program, "barriers",
                           env={"GOMP_SPINCOUNT": "infinite", "OMP_WAIT_POLICY": "active"})
    assert seconds["idle"] >= seconds["user"] + seconds["preempted"] - 0.15


def test_pythons_interpreter_lock(job):
    """Two threads want it all the time, so each waits while the other works."""
    job.record(1, sys.executable, "-c", """
import threading, time
from mpi4py import MPI
both = threading.Barrier(2)
def work():
    both.wait()
    while time.thread_time() < 0.3:
        sum(range(1000))
for _ in range(2):
    threading.Thread(target=work).start()
""")
    assert sum(row["seconds"] for row in job.query("time") if row["state"] == "lock") > 0.3


def idle_causes(job, program, *arguments, options=(), env=None):
    """Idle seconds by kind and by the program's function, where the others worked."""
    job.record(1, *options, program, *arguments, env=env)
    symbols = subprocess.run(["nm", program], check=True, capture_output=True, text=True).stdout
    names = {int(words[0], 16): words[2].split(".")[0]
             for words in map(str.split, symbols.splitlines()) if len(words) == 3}
    causes = collections.Counter()
    with h5py.File(job.trace / "rank-000000.h5") as trace:
        frames = trace["frames"][:]
        for row in trace["idle"][:] if "idle" in trace else []:
            name = names.get(frames[row["frame"]]["function_offset"]) if row["frame"] >= 0 else None
            if row["kind"] in (SERIAL, IMBALANCE):
                causes[row["kind"], name] += row["idle_ns"] / 1e9
    return causes


@pytest.mark.parametrize("runtime, case, options, cause", [
    ("gcc", "serial_once", [], (SERIAL, "serial_part")),
    ("llvm", "serial_often", [], (SERIAL, "serial_part")),
    ("gcc", "serial_often", ["--mode", "profile"], (SERIAL, "serial_part")),
    ("gcc", "imbalance", ["--mode", "profile"], (IMBALANCE, "uneven_part")),
    ("llvm", "imbalance", [], (IMBALANCE, "uneven_part")),
    (None, "serial", [], (SERIAL, "serial_part")),
    (None, "imbalance", [], (IMBALANCE, "uneven_part")),
    (None, "fork_and_join", [], (SERIAL, "serial_part"))])
def test_an_idle_core_is_charged_to_its_cause(job, runtime, case, options, cause):
    """Each leaves one core idle for 0.6 s. At 1000 samples a second, chance moves that by 3%."""
    causes = idle_causes(job, openmp(job, runtime) if runtime else threads(), case,
                         options=["--sample", "1000", *options], env={"OMP_WAIT_POLICY": "passive"})
    assert causes.pop(cause, 0) == pytest.approx(0.6, rel=0.12), causes
    assert sum(causes.values()) < 0.12, causes


def test_a_logger_is_no_idle_core(job):
    assert not idle_causes(job, threads(), "logger")


def test_imbalance_that_moves_is_charged_by_the_timeline(job):
    trace = build.SOURCE / "src/trace"
    base = [build.SOURCE / f"src/base/{name}.c" for name in ("array", "error", "hash_map", "text")]
    program = build.program("probes/moving_imbalance.c", f"-I{build.SOURCE}/src",
                            trace / "idle.c", trace / "team.c", *base)
    assert job.run(program).stdout == f"frame 2, kind {IMBALANCE}: 600 ms\n"
