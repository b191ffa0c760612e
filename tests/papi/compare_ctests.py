"""Run PAPI's ctests against mpitally and against Debian's PAPI, and compare the verdicts.

Started by `make check-ctests`. Exits with 1 if a test passes only against Debian's library.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from support import ctests, guest


def verdict_of(directory, target, name, seconds):
    """Each test gets a guest of its own, so that one that hangs takes no other with it."""
    if target.in_guest:
        results = guest.run(directory, {name: ctests.command(name, seconds)}, timeout=20 * seconds)
        result = results.get(name, guest.Result(137, ""))
    else:
        result = ctests.run_on_host(directory, name, seconds)
    return ctests.verdict(result.status, result.output), result.output


def run(target, name, seconds, verbose):
    with tempfile.TemporaryDirectory() as directory:
        complaints = ctests.compile_into(Path(directory), target, [name])
        verdict, output = (("unbuilt", complaints[name]) if complaints else
                           verdict_of(Path(directory), target, name, seconds))
    if verbose and verdict not in ("passed", "skipped"):
        print(output[-2000:])
    return verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", nargs="*", help="default: all")
    parser.add_argument("--guest", action="store_true", help="run in the guest that has a PMU")
    parser.add_argument("--seconds", type=int, default=60, help="limit for one test")
    parser.add_argument("--lazy", action="store_true",
                        help="run Debian's library only where mpitally's does not pass")
    parser.add_argument("--verbose", action="store_true", help="show what failed tests print")
    options = parser.parse_args()

    print(f"{'test':26}{'mpitally':10}{'Debian':10}seconds with mpitally, build included")
    rows = {}
    for name in options.tests or ctests.names():
        start = time.monotonic()
        ours = run(ctests.Target(options.guest, True), name, options.seconds, options.verbose)
        seconds = time.monotonic() - start
        theirs = "-" if options.lazy and ours == "passed" else run(
            ctests.Target(options.guest, False), name, options.seconds, options.verbose)
        rows[name] = ours, theirs
        print(f"{name:26}{ours:10}{theirs:10}{seconds:.1f}", flush=True)

    behind = [name for name, (ours, theirs) in rows.items() if theirs == "passed" != ours]
    print(f"mpitally passes {sum(ours == 'passed' for ours, _ in rows.values())} of {len(rows)}; "
          f"only Debian's PAPI passes: {' '.join(behind) or 'none'}")
    return 1 if behind else 0


if __name__ == "__main__":
    sys.exit(main())
