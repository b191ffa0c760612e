"""mpitally's PAPI layer beside Debian's libpapi: the same program, linked with each in turn.

    python3 tests/bench/papi.py BUILD_DIR [--rounds N] [--no-guest]

BUILD_DIR is a build in which `make stage` has run. Exits with 1 if a target is missed.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = "bench/papi_calls.c"
HARDWARE = ["PAPI_TOT_CYC", "PAPI_TOT_INS"]
SOFTWARE = ["perf::TASK-CLOCK", "perf::PAGE-FAULTS"]
# The mode of papi_calls, its title, the calls of a round, and the highest ratio allowed. Many
# short rounds resolve a ratio to about 0.5%, where a few long ones see the machine drift.
HOST_CASES = [("read", "PAPI_read", 2000, 1), ("start_stop", "PAPI_start + PAPI_stop", 500, 1),
              ("region", "PAPI_hl region pair", 1000, 0.65)]


def show(title, ours, debian, target=None):
    """Print the medians, and that of the rounds' ratios. Return whether the target is met."""
    ratio = statistics.median(a / b for a, b in zip(ours, debian))
    is_met = target is None or ratio <= target
    verdict = "" if target is None else f"{target:7.2f}  {'met' if is_met else 'MISSED'}"
    print(f"{title:36}{statistics.median(ours):9.0f}{statistics.median(debian):9.0f}"
          f"{ratio:7.3f}{verdict}")
    return is_met


def heading(title):
    print(f"\n{title}\n{'':36}{'mpitally':>9}{'Debian':>9}{'ratio':>7}{'target':>7}")


def on_host(directory, rounds):
    from support import build, papi_cases
    programs = [build.program(SOURCE, "-O2", *flags, compiler="gcc")
                for flags in (papi_cases.host_flags(), ["-lpapi"])]
    has_pmu = not subprocess.run([build.LIBEXEC / "mpitally-events", *HARDWARE],
                                 stdout=subprocess.DEVNULL).returncode
    events = HARDWARE if has_pmu else SOFTWARE
    if subprocess.run([programs[1], "read", "1", *events], stdout=subprocess.DEVNULL).returncode:
        print("Debian's PAPI cannot count on this host, so the two are not compared here. "
              "`papi_component_avail` says why.")
        yield False
        return
    heading(f"Host, {' and '.join(events)}: nanoseconds, medians of {rounds} rounds")
    for mode, title, calls, target in HOST_CASES:
        times = {program: [] for program in programs}
        for turn in range(rounds):
            for program in programs[::-1] if turn % 2 else programs:
                text = subprocess.check_output([program, mode, str(calls), *events], cwd=directory)
                times[program].append(float(text.split()[0]))
        yield show(title, *times.values(), target)


def in_guest(directory):
    from support import guest
    for ours in (True, False):
        guest.compile_into(directory, SOURCE, "-O2", ours=ours)
    results = guest.run(directory, {name: f"./{name} read 10000 {' '.join(HARDWARE)}"
                                    for name in ("papi_calls", "debian_papi_calls")})
    assert not any(result.status for result in results.values()), results
    ours, debian = (list(map(float, result.output.split())) for result in results.values())
    heading(f"arm64 guest, {' and '.join(HARDWARE)}: instructions")
    yield show("PAPI_read, user mode", ours[1:2], debian[1:2])
    yield show("PAPI_read, user and kernel", ours[2:], debian[2:], 1 / 3)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--rounds", type=int, default=601)
    parser.add_argument("--no-guest", action="store_true")
    options = parser.parse_args()
    # The modules of tests/support read this when they are imported.
    os.environ["MPITALLY_TEST_BUILD"] = str(options.build.resolve())
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    sys.dont_write_bytecode = True
    with tempfile.TemporaryDirectory() as directory:
        met = list(on_host(directory, options.rounds))
        if not options.no_guest:
            met += in_guest(Path(directory))
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
