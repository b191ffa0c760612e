"""What mpitally costs in its default mode, each figure beside its target. Run by scripts/bench."""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.overhead_applications import gromacs, lammps, sampling
from bench.overhead_runs import HALO_CALLS, PAIR, UNPINNED, Bench, Target, added, ratio, show
from support import build

HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
PATTERNS = {
    "null": ("send to MPI_PROC_NULL", 2_000_000),
    "pingpong": ("ping-pong, one way", 1_000_000),
    "halo": ("halo step", 200_000),
}
# An added time is a small difference of two that drift, so it takes many short rounds.
SHORT_ROUNDS, SHORTENING = 21, 4
SCALING_ROUNDS = 11


def patterns(bench):
    """added time and trace size of three patterns, two pinned ranks"""
    for name, (label, steps) in PATTERNS.items():
        runs = bench.interleave(SHORT_ROUNDS, ("bare", "floor", "EZTrace", "mpitally"),
                                bench.program, name, bench.scaled(steps // SHORTENING))
        show(f"{label}: bare", [run.step_ns for run in runs["bare"]], "ns")
        extra = {tool: show(f"    added by {tool}", added(runs, tool, "step_ns"), "ns")
                 for tool in ("floor", "EZTrace", "mpitally")}
        calls = bench.calls()
        size = {tool: show(f"    trace of {tool}", [run.trace_bytes / calls for run in runs[tool]],
                           "bytes a call", 2) for tool in ("EZTrace", "mpitally")}
        yield Target(f"{label}: added time over EZTrace's",
                     ratio(extra["mpitally"], extra["EZTrace"]), 0.2)
        yield Target(f"{label}: bytes a call", size["mpitally"], 5)


def scaling(bench):
    """added time with threads, many requests and many communicators, one rank"""
    for name, label, width, steps in (("threads", "threads", 2, 1_000_000),
                                      ("requests", "requests outstanding", 100_000, 300_000),
                                      ("comms", "communicators", 1000, 300_000)):
        extra = {1: [], width: []}
        for _ in bench.rounds(SCALING_ROUNDS):
            for each in extra:
                runs = bench.interleave(1, PAIR, bench.program, name, bench.scaled(steps), each,
                                        ranks=1, env=UNPINNED if name == "threads" else None)
                extra[each] += added(runs, "mpitally", "step_ns")
        simple, wide = (show(f"{label}: added with {each:,}", values, "ns a step")
                        for each, values in extra.items())
        yield Target(f"{width:,} {label}: added time over the simple case's",
                     ratio(wide, simple), 1.5)


def instructions(bench):
    """instructions added to a call, by callgrind, one rank, without counter readings"""
    steps = 20_000
    for name, calls in (("null", 1), ("halo", HALO_CALLS)):
        counts = {}
        for tool in ("bare", "floor", "mpitally"):
            bench.launch(tool, "valgrind", "--tool=callgrind", "--toggle-collect=measured_loop*",
                         "--callgrind-out-file=callgrind.out", bench.program, name, steps,
                         ranks=1, env={"MPITALLY_INTERVAL": "1000s"})
            text = (bench.directory / "callgrind.out").read_text()
            counts[tool] = int(re.search(r"^totals: (\d+)", text, re.MULTILINE)[1])
        for tool in ("floor", "mpitally"):
            show(f"{PATTERNS[name][0]}: {tool}",
                 [(counts[tool] - counts["bare"]) / (steps * calls)], "instructions a call", 1)
    return ()


def first_report(bench, label, rounds):
    """Compares on the traces that mpitally and EZTrace made last."""
    ours, theirs, copy = [], [], bench.directory / "unread"
    for _ in bench.rounds(rounds):
        shutil.copytree(bench.trace, copy)
        ours.append(bench.timed("mpitally", "report", copy))
        shutil.rmtree(copy)
        theirs.append(bench.timed("otf2-print", "--silent", next(bench.eztrace.rglob("*.otf2"))))
    return Target(f"{label}: first report over otf2-print --silent",
                  show(f"{label}: first mpitally report", ours, "s", 3)
                  / show(f"{label}: otf2-print --silent", theirs, "s", 3), 1)


def hpcc(bench):
    """hpcc, N=1000, two ranks: trace size, wall time with packing, first report"""
    text = re.sub(r"(?m)^\d+(?= +Ps)", "1", HPCC_INPUT.read_text())
    (bench.directory / "hpccinf.txt").write_text(text)
    runs = bench.interleave(3, ("bare", "EZTrace", "mpitally"), "hpcc")
    if (bench.directory / "hpccoutf.txt").read_text().count("Success=1") != 3 * len(runs["bare"]):
        raise RuntimeError("hpcc failed its own checks")
    wall = {tool: show(f"wall time: {tool}", [run.seconds for run in each], "s", 2)
            for tool, each in runs.items()}
    size = {tool: show(f"trace: {tool}", [run.trace_bytes / 1e6 for run in runs[tool]], "MB", 2)
            for tool in ("EZTrace", "mpitally")}
    yield Target("hpcc: size over EZTrace's", size["mpitally"] / size["EZTrace"], 0.05)
    yield Target("hpcc: wall time over EZTrace's", wall["mpitally"] / wall["EZTrace"], 1)
    yield first_report(bench, "hpcc", 3)


def memory(bench):
    """extra peak resident memory of a rank"""
    def extra(label, *arguments, **options):
        runs = bench.interleave(3, PAIR, bench.program, *arguments, **options)
        return show(label, added(runs, "mpitally", "resident_mib"), "MiB", 2)

    steps = bench.scaled(1_000_000)
    most = max(extra(f"{count:,} halo steps", "halo", count) for count in (steps // 100, steps))
    one, nine = (extra(f"calling threads: {count}", "threads", steps // 5, count, ranks=1,
                       env=UNPINNED) for count in (1, 9))
    yield Target("MiB of a rank that does nothing but call MPI", most, 8)
    yield Target("MiB of each further calling thread", (nine - one) / 8, 1)


def startup(bench):
    """start-up and shutdown of an empty program, packing included"""
    runs = bench.interleave(2 * SHORT_ROUNDS, PAIR, bench.program, "empty", 0)
    show("bare", [run.seconds * 1e3 for run in runs["bare"]], "ms")
    extra = show("added by mpitally", [s * 1e3 for s in added(runs, "mpitally", "seconds")], "ms")
    yield Target("milliseconds added to an empty program", extra, 30)


def packing(bench):
    """packing the spools of a killed halo run, by CPU time"""
    def children_seconds():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    steps, rates = bench.scaled(500_000), []
    for _ in bench.rounds(5):
        bench.launch("mpitally", bench.program, "halo", steps, status=None,
                     env={"OVERHEAD_DIE": "1"})
        start = children_seconds()
        bench.mpitally("pack", bench.trace)
        rates.append(2 * steps * HALO_CALLS / 1e6 / (children_seconds() - start))
    if bench.calls() < 2 * steps * HALO_CALLS:
        raise RuntimeError("the packed trace lacks calls")
    yield Target("million calls packed a second", show("rate", rates, "million calls/s", 2), 3,
                 at_least=True)


def report(bench):
    """the first report of each pattern, beside merely reading EZTrace's trace"""
    for name, (label, steps) in PATTERNS.items():
        bench.interleave(1, ("EZTrace", "mpitally"), bench.program, name, bench.scaled(steps))
        yield first_report(bench, label, 9)


SECTIONS = {section.__name__: section for section in (
    patterns, startup, sampling, lammps, gromacs, scaling, instructions, hpcc, memory, packing,
    report)}


def parse_arguments():
    parser = argparse.ArgumentParser(
        prog="scripts/bench", formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="sections:\n" + "".join(f"  {n:<14}{s.__doc__}\n" for n, s in SECTIONS.items()))
    parser.add_argument("--quick", action="store_true",
                        help="one short round: shows that it works, not what it costs")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="default: all")
    arguments = parser.parse_args()
    for name in set(arguments.sections) - set(SECTIONS):
        parser.error(f"'{name}' is not one of {', '.join(SECTIONS)}")
    return arguments


def main():
    arguments = parse_arguments()
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{cpu[1] if cpu else os.uname().machine}, {os.cpu_count()} cores, "
          f"load {os.getloadavg()[0]:.1f}; medians (least to greatest)")
    targets, failed = [], []
    with tempfile.TemporaryDirectory(dir=build.BUILD) as directory:
        bench = Bench(Path(directory), arguments.quick)
        for name in arguments.sections or SECTIONS:
            print(f"\n{name}: {SECTIONS[name].__doc__}", flush=True)
            start = time.perf_counter()
            try:
                targets += SECTIONS[name](bench)
            except (AssertionError, RuntimeError, OSError, subprocess.SubprocessError) as error:
                print(f"  failed: {error}")
                failed.append(name)
            print(f"  ({time.perf_counter() - start:.0f} s)")
    if targets:
        print("\ntargets" + " (from one short round)" * arguments.quick, *targets, sep="\n")
    if failed:
        sys.exit(f"these sections failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
