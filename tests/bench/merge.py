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
    def __init__(self, build, directory, ranks, calls):
        self.build, self.trace = build, directory / f"{ranks}-{calls}"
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
             "drift_ppm=50", f"part={part}", f"parts={parts}"]) for part in range(parts)]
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
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, DESCRIPTORS))
    print("| ranks | calls | processes | threads | seconds | ns a call | peak MiB |")
    print("| ---: " * 7 + "|")
    with tempfile.TemporaryDirectory() as directory:
        write = functools.partial(Trace, options.build.resolve(), Path(directory))
        measures = list(measure(write, options.calls, options.ranks, options.rounds))
    print("\n| measure | median | range |\n| --- | ---: | --- |")
    for name, figures in measures:
        print(f"| {name} | {statistics.median(figures):.2f} "
              f"| {min(figures):.2f} to {max(figures):.2f} |")


if __name__ == "__main__":
    main()
