#!/usr/bin/python3
"""What a window of a tenth of a run costs, against the first report on all of it.

The trace is that of merge.py. BUILD needs `make stage tests/analysis/synthetic/synthesize`,
and TMPDIR about 3 GB."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import h5py

CALLS_A_STEP = 6
STARTS = (0, 0.45, 0.9)


def timed(*command):
    """Seconds by the clock, and of CPU time."""
    start = time.monotonic()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime


def measure(report, trace, is_merged):
    """The whole report's times, and then each window's."""
    (trace / "job.h5").unlink(missing_ok=True)
    whole = timed(*report)
    with h5py.File(trace / "job.h5") as job:
        run = job.attrs["wall_ns"] / 1e9
    if not is_merged:
        (trace / "job.h5").unlink()
    return [whole, *(timed(*report, "--from", start * run, "--to", (start + 0.1) * run)
                     for start in STARTS)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--ranks", type=int, default=16)
    parser.add_argument("--calls", type=int, default=100_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--unmerged", action="store_true",
                        help="windows of a run on one node that has no job.h5")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        trace = Path(directory) / "trace"
        subprocess.run([asked.build / "tests/analysis/synthetic/synthesize", "halo", trace,
                        f"ranks={asked.ranks}", f"nodes={1 if asked.unmerged else 2}",
                        "jitter_ns=5000", "slow_rank=1",
                        f"steps={asked.calls // asked.ranks // CALLS_A_STEP}", "delay_ns=20000"],
                       check=True)
        report = (asked.build / "stage/bin/mpitally", "report", trace)
        rounds = [measure(report, trace, not asked.unmerged) for _ in range(asked.rounds)]
    print("| report on | seconds | CPU seconds | of the whole | by CPU time |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for row, name in enumerate(["all", *(f"{start:.0%} to {start + 0.1:.0%}" for start in STARTS)]):
        times = [statistics.median(each[row][clock] for each in rounds) for clock in (0, 1)]
        shares = [statistics.median(each[row][clock] / each[0][clock] for each in rounds)
                  for clock in (0, 1)]
        print(f"| {name} | {times[0]:.2f} | {times[1]:.2f} | {shares[0]:.2f} | {shares[1]:.2f} |")


if __name__ == "__main__":
    main()
