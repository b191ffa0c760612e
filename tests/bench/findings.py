"""findings.py BUILD [--load N] [--report] [NAME...]

Run the planted programs. Without load, hold each gain against what the fixed program measures.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def run(planted, *more):
    from support.job import Job
    with tempfile.TemporaryDirectory() as directory:
        job = Job(Path(directory))
        planted.record(job, *more)
        return (job.query("findings"), job.summary()["wall_seconds"],
                job.mpitally("report", job.trace).stdout)


def judge(planted, options):
    findings, seconds, report = run(planted)
    faults = planted.faults(findings)
    line = f"{planted.name:28} {' '.join(row['kind'] for row in findings) or '-':44}"
    if planted.kind and planted.has_fix and not faults and not options.load:
        gain = findings[0]["gain_seconds"]
        measured = seconds - min(run(planted, "fixed")[1] for _ in range(2))
        error = (gain - measured) / seconds
        line += f" gain {gain:.3f} s, measured {measured:.3f} s: {error:+.1%} of the run"
        faults += ["gain"] * (abs(error) > 0.1)
    print(line, "WRONG: " + "; ".join(faults) if faults else "", flush=True)
    if options.report:
        print(report)
    return not faults


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--load", type=int, default=0, help="busy processes beside the job")
    parser.add_argument("--report", action="store_true")
    options = parser.parse_intermixed_args()
    os.environ["MPITALLY_TEST_BUILD"] = str(options.build.resolve())
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from support.planted import PROGRAMS

    busy = [subprocess.Popen([sys.executable, "-c", "import signal\nsignal.alarm(900)\nwhile 1: 0"])
            for _ in range(options.load)]
    try:
        right = [judge(planted, options) for planted in PROGRAMS
                 if not options.names or {planted.name, planted.file} & set(options.names)]
    finally:
        for process in busy:
            process.kill()
    print(f"{sum(right)} of {len(right)} right")


if __name__ == "__main__":
    main()
