"""The sections on programs that mostly compute. Their cost is far less than the drift of a
machine's speed, so it is measured where it arises, and the times of the loops only check that."""

import functools
import re
import statistics
from pathlib import Path

import h5py

from bench.overhead_runs import HALO_CALLS, PAIR, Target, added, ratio, show
from support.gromacs import water

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
COMPUTE_SECONDS = 2


def lost_percent(run):
    return 100 * statistics.mean(map(float, re.findall(r"result (\S+)", run.stdout)))


def other_threads_ms(run):
    return 1e3 * run.greatest(r"other threads (\S+)")


@functools.cache
def compute_runs(bench):
    return bench.interleave(7, PAIR, bench.compute, COMPUTE_SECONDS, env=bench.timing_threads)


@functools.cache
def call_ms(bench):
    runs = bench.interleave(7, PAIR, bench.program, "halo", bench.scaled(50_000))
    return statistics.median(added(runs, "mpitally", "step_ns")) / HALO_CALLS / 1e6


def bytes_a_sample(bench, sampled, unsampled):
    """All that sampling adds to the traces which were made last: frames and totals too."""
    samples = 0
    for path in bench.trace.glob("rank-*.h5"):
        with h5py.File(path) as trace:
            samples += len(trace["stack_samples/start_ns"])
    return (sampled.trace_bytes - unsampled.trace_bytes) / samples


def sampling(bench):
    """default sampling of two compute-bound ranks, with no core to spare"""
    runs = compute_runs(bench)
    show("interruptions: bare", [lost_percent(run) for run in runs["bare"]], "% of the time", 3)
    lost = show("    added by mpitally", added(runs, "mpitally", lost_percent), "% of the time", 3)
    show("    CPU time of its threads", [ms / 10 / COMPUTE_SECONDS for ms in
                                         added(runs, "mpitally", other_threads_ms)], "%", 3)
    yield Target("compute-bound rank: percent of its time lost", lost, 0.5)

    seconds = bench.scaled(20)
    bare, sampled, unsampled = (bench.launch(tool, bench.compute, length) for tool, length in
                                (("bare", 1), ("mpitally", seconds), ("unsampled", 1)))
    yield Target(f"compute-bound rank: bytes a sample, over {seconds} s",
                 bytes_a_sample(bench, sampled, unsampled), 16)
    yield Target("compute-bound rank: MiB added", sampled.resident_mib - bare.resident_mib, 8)


def application(bench, label, command, loop_pattern):
    """Sets the whole run's cost in the dearest rank against the main loop alone, so it errs high.
    """
    print(f"  {label}")
    runs, slow_ms = {tool: [] for tool in PAIR}, []
    for _ in bench.rounds(5):
        for tool in PAIR:
            runs[tool].append(bench.launch(tool, *command, env=bench.timing_threads))
        slow_ms.append(max(row["tool_seconds"] for row in bench.query("ranks")) * 1e3)
    calls = bench.calls() / 2
    loop_ms = {tool: show(f"    loop: {tool}", [1e3 * run.number(loop_pattern) for run in each],
                          "ms") for tool, each in runs.items()}
    idle = compute_runs(bench)
    timer_percent = (statistics.median(added(idle, "mpitally", lost_percent)) -
                     statistics.median(added(idle, "mpitally", other_threads_ms))
                     / 10 / COMPUTE_SECONDS)
    parts = {
        "calls, each at the halo step's cost": [calls * call_ms(bench)],
        "readings, new sites, paths and writes": slow_ms,
        "CPU time of mpitally's threads": added(runs, "mpitally", other_threads_ms),
        "interrupts, as in a compute-bound rank": [max(timer_percent, 0) / 100 * loop_ms["bare"]],
    }
    cost_ms = sum(show(f"    {name}", values, "ms", 2) for name, values in parts.items())
    return Target(f"{label}: percent added, summed from its parts",
                  100 * ratio(cost_ms, loop_ms["bare"]), 1)


def lammps(bench):
    """LAMMPS's melt as it is shipped, and ten times as long, two ranks"""
    for steps in (250, 2500):
        (bench.directory / "in.melt").write_text(
            re.sub(r"(?m)^run\s+\d+", f"run {steps}", MELT.read_text()))
        yield application(bench, f"LAMMPS, {steps:,} steps",
                          ["lmp", "-in", "in.melt", "-log", "none"], r"Loop time of (\S+)")


def gromacs(bench):
    """GROMACS, 1,728 water molecules with PME, two ranks"""
    steps = bench.scaled(1000)
    yield application(bench, f"GROMACS, {steps:,} steps", water(bench, steps),
                      r"Time: +\S+ +(\S+)")
