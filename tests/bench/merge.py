#!/usr/bin/python3
"""How the merge scales with calls, ranks and processes, on synthetic halo exchanges.

BUILD needs `make stage tests/analysis/synthetic/synthesize`. The traces and the merge's scratch
files take about 6 GB in TMPDIR."""

import argparse
import configparser
import os
import resource
import shutil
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


class Bench:
    def __init__(self, build, directory):
        self.build, self.trace = build, directory / "trace"
        settings = configparser.ConfigParser()
        settings.read(build / "stage" / "build.ini")
        self.mpirun = settings["build"]["mpirun"]
        self.ranks = self.steps = 0

    def write(self, ranks, calls):
        shutil.rmtree(self.trace, ignore_errors=True)
        self.ranks, self.steps = ranks, max(calls // ranks // CALLS_A_STEP, 1)
        parts = len(os.sched_getaffinity(0))
        writers = [subprocess.Popen(
            [self.build / "tests/analysis/synthetic/synthesize", "halo", self.trace,
             f"ranks={ranks}", f"nodes={max(ranks // 64, 2)}", f"steps={self.steps}",
             "jitter_ns=5000", "slow_rank=1", "delay_ns=20000", "offset_ns=5000000000",
             "drift_ppm=50", f"part={part}", f"parts={parts}"]) for part in range(parts)]
        if any([writer.wait() for writer in writers]):
            raise SystemExit("could not write the traces")

    def merge(self, processes=1, threads=None):
        """Prints a row, and returns the seconds and the largest process's peak in MiB."""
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
        return seconds, mib

    def results(self):
        with h5py.File(self.trace / "job.h5") as job:
            timeline = job["timeline"]
            return {**timeline.attrs, **{name: timeline[name][()] for name in timeline
                                         if name != "notes"}}


def measure(bench, calls, ranks):
    print("| ranks | calls | processes | threads | seconds | ns a call | peak MiB |")
    print("| ---: " * 7 + "|")
    bench.write(16, calls // 10)
    few_calls, _ = bench.merge(threads=1)
    bench.write(16, calls)
    many_calls, calls_mib = bench.merge(threads=1)
    serial = bench.results()
    shared, _ = bench.merge(processes=2, threads=1)
    if not all(numpy.array_equal(serial[name], found) for name, found in bench.results().items()):
        raise SystemExit("two processes gave other results than one")
    bench.write(ranks // 10, ranks // 10 * 600)
    few_ranks, _ = bench.merge()
    bench.write(ranks, ranks * 600)
    many_ranks, ranks_mib = bench.merge()
    return [(f"MiB for {ranks:,} ranks, with {DESCRIPTORS} descriptors", ranks_mib, "under", 1024),
            (f"MiB for {calls:,} calls", calls_mib, "under", 1024),
            ("time for ten times the calls", many_calls / few_calls, "under", 12),
            ("time for ten times the ranks", many_ranks / few_ranks, "under", 12),
            ("speed of two processes against one", many_calls / shared, "over", 1.6)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", metavar="BUILD", type=Path)
    parser.add_argument("--calls", type=int, default=100_000_000)
    parser.add_argument("--ranks", type=int, default=10_000)
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, DESCRIPTORS))
    with tempfile.TemporaryDirectory() as directory:
        figures = measure(Bench(options.build.resolve(), Path(directory)), options.calls,
                          options.ranks)
    print("\n| measure | figure | target | |\n| --- | ---: | --- | --- |")
    for name, figure, side, target in figures:
        met = figure <= target if side == "under" else figure >= target
        print(f"| {name} | {figure:.2f} | {side} {target} | {'met' if met else 'MISSED'} |")


if __name__ == "__main__":
    main()
