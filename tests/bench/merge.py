#!/usr/bin/python3
"""How the merge scales with calls, ranks and processes, on synthetic halo exchanges.

BUILD needs `make stage tests/analysis/synthetic/synthesize`. The traces and the merge's scratch
files take about 3 GB in TMPDIR."""

import argparse
import configparser
import functools
import os
import re
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy

CALLS_A_STEP = 6
DESCRIPTORS = 256
ENVIRONMENT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
               "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", **os.environ}


class Trace:
    def __init__(self, build, directory, ranks, calls, *more):
        self.build, self.trace = build, Path(tempfile.mkdtemp(dir=directory)) / "trace"
        settings = configparser.ConfigParser()
        settings.read(build / "stage" / "build.ini")
        self.mpirun = settings["build"]["mpirun"]
        self.ranks, self.steps = ranks, max(calls // ranks // CALLS_A_STEP, 1)
        self.peak_mib = 0
        parts = len(os.sched_getaffinity(0))
        writers = [subprocess.Popen(
            [self.build / "tests/analysis/synthetic/synthesize", "halo", self.trace,
             f"ranks={ranks}", f"nodes={max(ranks // 64, 2)}", f"steps={self.steps}",
             "jitter_ns=5000", "slow_rank=1", "delay_ns=20000", "offset_ns=5000000000",
             "drift_ppm=50", f"part={part}", f"parts={parts}", *more])
            for part in range(parts)]
        if any([writer.wait() for writer in writers]):
            raise SystemExit("could not write the traces")

    def merge(self, processes=1, threads=None):
        """Prints a row, with the largest process's peak, and returns the seconds."""
        (self.trace / "job.h5").unlink(missing_ok=True)
        command = [self.mpirun, "-np", str(processes)] if processes > 1 else []
        command += [self.build / "stage/bin/mpitally", "merge", self.trace]
        command += ["--threads", str(threads)] if threads else []
        start = time.monotonic()
        with subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True) as merge:
            said = merge.stderr.read()
            _, status, usage = os.wait4(merge.pid, 0)
        seconds, mib = time.monotonic() - start, usage.ru_maxrss / 1024
        if status or self.results()["matched"] != 2 * self.ranks * self.steps:
            raise SystemExit(f"the merge failed, or lost messages: {said}")
        calls = self.ranks * self.steps * CALLS_A_STEP
        print(f"| {self.ranks:,} | {calls:,} | {processes} | {threads or 'all'} | {seconds:.2f} "
              f"| {1e9 * seconds / calls:.0f} | {mib:.0f} |", flush=True)
        self.peak_mib = max(self.peak_mib, mib)
        return seconds

    def instructions(self):
        """Of a whole serial merge, by callgrind."""
        (self.trace / "job.h5").unlink(missing_ok=True)
        counts = self.trace.with_suffix(".callgrind")
        subprocess.run(["valgrind", "-q", "--tool=callgrind", "--trace-children=yes",
                        f"--callgrind-out-file={counts}", self.build / "stage/bin/mpitally",
                        "merge", self.trace, "--threads", "1"],
                       env=ENVIRONMENT, check=True, capture_output=True)
        return int(re.search(r"^totals: (\d+)", counts.read_text(), re.M)[1])

    def results(self):
        with h5py.File(self.trace / "job.h5") as job:
            timeline = job["timeline"]
            return {**timeline.attrs, **{name: timeline[name][()] for name in timeline
                                         if name != "notes"}}


def report_seconds(build, trace):
    """The CPU time of the first report, which merges."""
    (trace / "job.h5").unlink(missing_ok=True)
    with subprocess.Popen([build / "stage/bin/mpitally", "report", trace], env=ENVIRONMENT,
                          stdout=subprocess.DEVNULL) as report:
        _, status, usage = os.wait4(report.pid, 0)
    if status:
        raise SystemExit("the report failed")
    return usage.ru_utime + usage.ru_stime


def against_release(build, release, directory, rounds):
    """The release reads only what it wrote itself, which has no stacks."""
    for ranks, calls in (16, 6_000_000), (1000, 600_000):
        old = Trace(release, directory, ranks, calls).trace
        sampled = Trace(build, directory, ranks, calls, "stacks=1").trace
        runs = (release, old), (build, old), (build, sampled)
        times = [[report_seconds(*run) for run in runs] for _ in range(rounds)]
        for column, name in (1, "its trace"), (2, "the same with stacks"):
            yield (f"a report's CPU time against the release's, {ranks:,} ranks, {name}",
                   [row[column] / row[0] for row in times])


def with_stacks(write, ranks):
    """Each rank has 1,000 samples, in 300 stacks."""
    trace = write(ranks, ranks * 600, "stacks=1", "compute_ns=100000000")
    trace.merge()
    yield f"MiB for {ranks:,} ranks with stacks", [trace.peak_mib]


def growth(small, large):
    """The large merge's time over that of the small merges around it, on all cores."""
    before = [small.merge() for _ in range(2)]
    seconds = large.merge()
    return seconds / statistics.mean(before + [small.merge() for _ in range(2)])


def measure(write, calls, ranks, rounds):
    """Yields each measure's name and figures."""
    for counted in (write(16, 384_000), write(100, 60_000)):
        yield (f"million instructions for {counted.ranks} ranks of "
               f"{counted.steps * CALLS_A_STEP:,} calls", [counted.instructions() / 1e6])
    small, large = write(16, calls // 10), write(16, calls)
    growths, gains = [], []
    for _ in range(rounds):
        growths.append(growth(small, large))
        seconds = large.merge(threads=1)
        serial = large.results()
        gains.append(seconds / large.merge(processes=2, threads=1))
        if not all(numpy.array_equal(serial[name], found)
                   for name, found in large.results().items()):
            raise SystemExit("two processes gave other results than one")
    yield f"MiB for {calls:,} calls", [large.peak_mib]
    yield "time for ten times the calls", growths
    yield "speed of two processes against one", gains
    small, large = write(ranks // 10, ranks // 10 * 600), write(ranks, ranks * 600)
    yield "time for ten times the ranks", [growth(small, large) for _ in range(rounds)]
    yield f"MiB for {ranks:,} ranks, {DESCRIPTORS} descriptors", [large.peak_mib]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", metavar="BUILD", type=Path)
    parser.add_argument("--calls", type=int, default=100_000_000)
    parser.add_argument("--ranks", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--release", metavar="BUILD", type=Path,
                        help="an earlier release's build, to compare a report's time with")
    parser.add_argument("--only", choices=("scaling", "stacks", "release"))
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, DESCRIPTORS))
    print("| ranks | calls | processes | threads | seconds | ns a call | peak MiB |")
    print("| ---: " * 7 + "|")
    with tempfile.TemporaryDirectory() as directory:
        write = functools.partial(Trace, options.build.resolve(), Path(directory))
        sections = {"scaling": measure(write, options.calls, options.ranks, options.rounds),
                    "stacks": with_stacks(write, options.ranks)}
        if options.release:
            sections["release"] = against_release(
                options.build.resolve(), options.release.resolve(), directory, options.rounds)
        measures = [row for name, rows in sections.items() if options.only in (None, name)
                    for row in rows]
    print("\n| measure | median | range |\n| --- | ---: | --- |")
    for name, figures in measures:
        print(f"| {name} | {statistics.median(figures):.2f} "
              f"| {min(figures):.2f} to {max(figures):.2f} |")


if __name__ == "__main__":
    main()
