#!/usr/bin/python3
"""How long `mpitally jobs` takes over many logs, the first time and again, and its memory.

The logs have made-up summaries, and tables of a real log's size: 3 GB in TMPDIR for 100,000."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import made_up_logs  # noqa: E402

USERS, DAYS, PROGRAMS, NODES = 100, 30, 500, 1000
FINDING = "Ranks 1-255 wait because rank 0 spends 3.2 times as long in PairLJCut::compute."


def write_logs(top, count, table_bytes):
    chance = random.Random(1)
    tables = made_up_logs.segment(made_up_logs.JOB, chance.randbytes(table_bytes))
    for number in range(count):
        day, program = number * DAYS // count, chance.randrange(PROGRAMS)
        folder = top / f"user{program % USERS}" / f"2026-01-{day + 1:02}"
        folder.mkdir(parents=True, exist_ok=True)
        nodes = chance.sample(range(NODES), 2 ** (program % 6))
        summary = made_up_logs.summary(
            number, f"app{program}", f"/home/user/bin/app{program} --input case{number % 7}.in",
            64 * len(nodes), 1.767e9 + number * 25, chance.uniform(3000, 3600),
            chance.uniform(0, 9e4), finding=FINDING,
            nodes={f"node{node:04}": chance.uniform(0.95, 1.05) * (len(nodes) > 1)
                   for node in nodes})
        (folder / f"{number}.0-{chance.getrandbits(64):016x}.mpitally").write_bytes(
            made_up_logs.header() + made_up_logs.segment(made_up_logs.SUMMARY, summary) + tables)


def measure(label, command, top):
    with open(top / "output", "w+") as output:
        began = time.monotonic()
        process = subprocess.Popen(command, stdout=output,
                                   env={**os.environ, "XDG_CACHE_HOME": str(top / "cache")})
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - began
        if status:
            raise SystemExit(f"{label}: mpitally jobs failed")
        output.seek(0)
        print(f"{label:22} {seconds:6.2f} s {usage.ru_utime + usage.ru_stime:6.2f} s of CPU "
              f"{usage.ru_maxrss / 1024:5.0f} MiB  {output.readline()[:32].strip()}", flush=True)


def forget_pages(top):
    os.sync()
    for path in top.rglob("*.mpitally"):
        with open(path) as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--logs", type=int, default=100_000)
    parser.add_argument("--table-bytes", type=int, default=30_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        write_logs(top / "logs", options.logs, options.table_bytes)
        command = [options.build / "stage/bin/mpitally", "jobs", top / "logs"]
        measure("first", command, top)
        measure("again", command, top)
        measure("again, as CSV", [*command, "--format", "csv"], top)
        measure("again, with a page", [*command, "--html", top / "page.html"], top)
        next((top / "cache/mpitally").iterdir()).unlink()
        forget_pages(top)
        measure("first, from the disk", command, top)


if __name__ == "__main__":
    main()
