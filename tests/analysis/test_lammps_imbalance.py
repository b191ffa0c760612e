"""An unmodified LAMMPS whose atoms crowd into rank 0's half of the box."""

import re

import pytest

pytestmark = pytest.mark.sampled
INPUT = """
units lj
atom_style atomic
processors 2 1 1
lattice fcc 0.8442
region box block 0 26 0 8 0 8
create_box 1 box
region filled block 0 15.2 0 8 0 8
create_atoms 1 region filled
mass 1 1.0
velocity all create 0.5 87287 loop geom
pair_style lj/cut 3.0
pair_coeff 1 1 1.0 1.0
neigh_modify every 20 delay 0 check no
fix 1 all nve
run 200
"""


def test_the_imbalance_names_the_overloaded_rank(job):
    (job.directory / "in.slab").write_text(INPUT)
    log = job.record(2, "lmp", "-in", "in.slab", "-log", "none").stdout
    first = job.query("findings")[0]
    assert first["headline"].startswith("Rank 1 waits because rank 0 computes")
    assert first["place"].startswith("LAMMPS_NS::PairLJCut::compute")
    assert "Move work from rank 0" in first["advice"]

    # LAMMPS's own timers run within the ranks' compute time, however busy the machine is. Their
    # columns are the least, mean and most time of a rank; waiting is in the rows Comm and Other.
    rows = re.findall(r"^(?:Pair|Neigh|Modify) +\| (\S+) +\| (\S+) +\| (\S+)", log, re.M)
    least, most = (sum(float(row[column]) for row in rows) for column in (0, 2))
    heavy, light = job.query("ranks")
    assert len(rows) == 3
    assert heavy["compute_seconds"] >= 0.99 * most and light["compute_seconds"] >= 0.99 * least

    # The share of the work follows from the atoms' neighbours, which LAMMPS counts.
    mean, most = map(float, re.search(r"^Neighs: +(\S+) ave +(\S+) max", log, re.M).groups())
    work = {row["rank"]: row["in_compute"] for row in job.query("counters")
            if (row["event"], row["thread"]) == ("perf::TASK-CLOCK", 0)}
    assert mean / most < 0.6 and work[0] > 2 * work[1]
