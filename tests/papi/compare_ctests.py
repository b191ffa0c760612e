"""Run PAPI's ctests against mpitally and against Debian's PAPI, and compare the verdicts.

Started by `make check-ctests`. Exits with 1 if a test passes only against Debian's library.
With --drop-in the second column is Debian's build on our drop-in, and any difference fails.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from support import ctests

TESTS_PER_BOOT = 8


def verdicts(names, ours, options):
    target = ctests.Target(options.guest, ours, drops_in=options.drop_in and not ours)
    with tempfile.TemporaryDirectory() as directory:
        outcomes = ctests.run(Path(directory), target, names, options.seconds)
    for name, (verdict, output) in outcomes.items():
        if options.verbose and verdict not in ("passed", "skipped"):
            print(f"--- {name}, {'mpitally' if ours else 'Debian'}\n{output[-1000:]}")
    return {name: verdict for name, (verdict, _) in outcomes.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", nargs="*", help="default: all")
    parser.add_argument("--guest", action="store_true", help="run in the guest that has a PMU")
    parser.add_argument("--seconds", type=int, default=60, help="limit for one test")
    parser.add_argument("--lazy", action="store_true",
                        help="run Debian's library only where mpitally's does not pass")
    parser.add_argument("--drop-in", action="store_true",
                        help="run what was built for Debian's library on ours, in its place")
    parser.add_argument("--verbose", action="store_true", help="show what failed tests print")
    options = parser.parse_args()

    print(f"{'test':26}{'mpitally':10}{'drop-in' if options.drop_in else 'Debian'}")
    names, ours, theirs = options.tests or ctests.names(), {}, {}
    for first in range(0, len(names), TESTS_PER_BOOT):
        batch = names[first:first + TESTS_PER_BOOT]
        ours |= verdicts(batch, True, options)
        compared = [name for name in batch if not options.lazy or ours[name] != "passed"]
        theirs |= verdicts(compared, False, options) if compared else {}
        for name in batch:
            print(f"{name:26}{ours[name]:10}{theirs.get(name, '-')}", flush=True)

    if options.drop_in:
        differing = [name for name in theirs if theirs[name] != ours[name]]
        print(f"Of {len(theirs)} verdicts, these differ: {' '.join(differing) or 'none'}")
        return 1 if differing else 0
    behind = [name for name in theirs if theirs[name] == "passed" != ours[name]]
    print(f"mpitally passes {list(ours.values()).count('passed')} of {len(ours)}, and Debian's "
          f"PAPI {list(theirs.values()).count('passed')} of {len(theirs)}. "
          f"Only Debian's passes: {' '.join(behind) or 'none'}")
    return 1 if behind else 0


if __name__ == "__main__":
    sys.exit(main())
