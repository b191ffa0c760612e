"""What mpitally costs in its default mode, each figure beside its target. Run by scripts/bench."""

import argparse
import math
import os
import re
import resource
import shutil
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.overhead_runs import UNPINNED, Bench, added, show
from support import build

HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
LAMMPS_INPUT = "/usr/share/lammps/examples/melt/in.melt"
LIBPFM_MIB = 2.3
HALO_CALLS = 6
PATTERNS = {
    "null": ("send to MPI_PROC_NULL", 2_000_000),
    "pingpong": ("ping-pong, one way", 1_000_000),
    "halo": ("halo step", 200_000),
}
PAIR = ("bare", "mpitally")
# An added time is a small difference of two that drift, so it takes many short rounds.
SHORT_ROUNDS, SHORTENING = 31, 4


@dataclass
class Target:
    measure: str
    value: float
    limit: float
    at_least: bool = False

    def __str__(self):
        met = self.value >= self.limit if self.at_least else self.value <= self.limit
        verdict = "no result" if math.isnan(self.value) else "met" if met else "MISSED"
        bound = f"{'at least' if self.at_least else 'at most'} {self.limit:g}"
        return f"  {self.measure:<66}{self.value:8.3f}  {bound:<13} {verdict}"


def ratio(part, whole):
    """Noise can make an added time negative, and then the ratio says nothing."""
    return part / whole if part > 0 and whole > 0 else math.nan


def patterns(bench):
    """added time and trace size of three patterns, two pinned ranks"""
    for name, (label, steps) in PATTERNS.items():
        runs = bench.interleave(SHORT_ROUNDS, bench.prefixes, bench.program, name,
                                bench.scaled(steps // SHORTENING))
        show(f"{label}: bare", [run.step_ns for run in runs["bare"]], "ns")
        extra = {tool: show(f"    added by {tool}", added(runs, tool, "step_ns"), "ns")
                 for tool in ("floor", "EZTrace", "mpitally")}
        calls = bench.calls()
        size = {tool: show(f"    trace of {tool}", [run.trace_bytes / calls for run in runs[tool]],
                           "bytes a call", 2) for tool in ("EZTrace", "mpitally")}
        yield Target(f"{label}: added time over EZTrace's",
                     ratio(extra["mpitally"], extra["EZTrace"]), 0.3)
        yield Target(f"{label}: bytes a call", size["mpitally"], 5)


def scaling(bench):
    """added time with threads, many requests and many communicators, one rank"""
    for name, label, width, steps in (("threads", "threads", 2, 1_000_000),
                                      ("requests", "requests outstanding", 100_000, 300_000),
                                      ("comms", "communicators", 1000, 300_000)):
        extra = {1: [], width: []}
        for _ in bench.rounds(SHORT_ROUNDS):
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


def lammps(bench):
    """LAMMPS melt, two ranks: the share of the loop time spent in the wrapper"""
    halo = bench.interleave(3, PAIR, bench.program, "halo", bench.scaled(PATTERNS["halo"][1]))
    call_ns = statistics.median(added(halo, "mpitally", "step_ns")) / HALO_CALLS
    runs, slow_ms = {tool: [] for tool in PAIR}, []
    for _ in bench.rounds(7):
        for tool in PAIR:
            runs[tool].append(bench.launch(tool, "lmp", "-in", LAMMPS_INPUT, "-log", "none"))
        slow_ms.append(max(row["tool_seconds"] for row in bench.query("ranks")) * 1e3)
    loop = {tool: show(f"loop time: {tool}", [run.number(r"Loop time of (\S+)") for run in each],
                       "s", 3) for tool, each in runs.items()}
    # Loop times vary by more than the target. Both terms cover the whole run, so they err high.
    calls_ms = show("calls of a rank, each at the halo pattern's cost",
                    [bench.calls() / 2 * call_ns / 1e6], "ms", 3)
    tool_ms = show("readings, new sites and writes, slowest rank", slow_ms, "ms", 3)
    yield Target("LAMMPS: percent of the loop time in the wrapper (estimate)",
                 100 * ratio(calls_ms + tool_ms, loop["bare"] * 1e3), 1)


def memory(bench):
    """extra peak resident memory of a rank"""
    def extra(label, *arguments, **options):
        runs = bench.interleave(3, PAIR, bench.program, *arguments, **options)
        return show(label, added(runs, "mpitally", "resident_mib"), "MiB", 2)

    steps = bench.scaled(1_000_000)
    most = max(extra(f"{count:,} halo steps", "halo", count) for count in (steps // 100, steps))
    one, nine = (extra(f"calling threads: {count}", "threads", steps // 5, count, ranks=1,
                       env=UNPINNED) for count in (1, 9))
    yield Target("MiB of a rank and its one thread, beyond libpfm4's", most - LIBPFM_MIB, 3 + 1)
    yield Target("MiB of each further calling thread", (nine - one) / 8, 1)


def startup(bench):
    """start-up and shutdown of an empty program, packing included"""
    runs = bench.interleave(2 * SHORT_ROUNDS, PAIR, bench.program, "empty", 0)
    show("bare", [run.seconds * 1e3 for run in runs["bare"]], "ms")
    extra = show("added by mpitally", [s * 1e3 for s in added(runs, "mpitally", "seconds")], "ms")
    yield Target("milliseconds added to an empty program", extra, 50)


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
    patterns, scaling, instructions, hpcc, lammps, memory, startup, packing, report)}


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
    targets = []
    with tempfile.TemporaryDirectory(dir=build.BUILD) as directory:
        bench = Bench(Path(directory), arguments.quick)
        for name in arguments.sections or SECTIONS:
            print(f"\n{name}: {SECTIONS[name].__doc__}", flush=True)
            targets += SECTIONS[name](bench)
    if targets:
        print("\ntargets" + " (from one short round)" * arguments.quick, *targets, sep="\n")


if __name__ == "__main__":
    main()
