"""On Debian's LAMMPS and GROMACS the hottest functions have the shares that `perf record` finds in
the same run, and the stacks reach their root."""

import bisect
import collections
import re
from pathlib import Path

import pytest

from support import gromacs

pytestmark = pytest.mark.sampled
RATE = 997
# What a rank runs while it waits in MPI, or before it starts MPI.
OF_MPI = re.compile(r"mca_|libmpi|libopen-|openmpi\.so|sched_yield|poll|ld-linux")


def lammps(job):
    melt = Path("/usr/share/lammps/examples/melt/in.melt").read_text()
    (job.directory / "in.melt").write_text(re.sub(r"(?m)^run\s+\d+", "run 1200", melt))
    return ["lmp", "-in", "in.melt", "-log", "none"]


def function_starts(job, library):
    frames = job.run("readelf", "--debug-dump=frames", library, status=None).stdout
    return sorted(int(start, 16) for start in re.findall(r"FDE .* pc=(\w+)\.\.", frames))


def perf_shares(job, program, library):
    """Of the samples outside MPI. A function without a symbol is named by its start."""
    text = job.run("perf", "report", "--stdio", "-q", "-F", "sample,dso,sym", "-t", "\t",
                   "-s", "dso,sym", "--comms", program).stdout
    starts, samples = function_starts(job, library), collections.Counter()
    for count, module, symbol in re.findall(r"(?m)^ *(\d+) *\t(\S+) *\t\[\.\] (.*\S)", text):
        if library.endswith(module) and symbol.startswith("0x"):
            symbol = f"{module}+{starts[bisect.bisect(starts, int(symbol, 16)) - 1]:#x}"
        if not OF_MPI.match(module) and not OF_MPI.search(symbol):
            samples[re.sub("<.*", "", symbol)] += int(count)
    return {name: 100 * count / samples.total() for name, count in samples.most_common(5)}


@pytest.mark.parametrize("prepare", [lammps, lambda job: gromacs.water(job, 400)],
                         ids=["lammps", "gromacs"])
def test_the_top_five_functions_agree_within_three_points(job, prepare):
    command = prepare(job)
    job.mpirun(1, "perf", "record", "-q", "-N", "-e", "task-clock:u", "-F", 3989, "mpitally",
               "record", "-o", job.trace, "--sample", RATE, *command, timeout=300)
    rows, ours = job.query("hotspots"), collections.Counter()
    for row in rows:
        ours[re.sub("<.*", "", row["function"])] += row["self_seconds"]
    theirs = perf_shares(job, command[0], rows[0]["module"])
    found = {name: 100 * ours[name] / ours.total() for name in theirs}
    print(*(f"{name}: {found[name]:.1f}, perf {theirs[name]:.1f}" for name in theirs), sep="\n")
    assert len(theirs) == 5 and found == pytest.approx(theirs, abs=3)

    # A write that was too short for a sample has its time and no stack.
    stacks = [row for row in job.query("stacks") if row["stack"] != "[unknown]"]
    assert sum(row["seconds"] for row in stacks) >= 0.95 * ours.total()
    whole = sum(row["seconds"] for row in stacks
                if row["stack"].startswith(("_start;", "clone")) and "[cut]" not in row["stack"])
    print("whole stacks:", whole / sum(row["seconds"] for row in stacks))
    assert whole >= 0.99 * sum(row["seconds"] for row in stacks)
