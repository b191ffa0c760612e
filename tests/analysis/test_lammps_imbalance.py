"""An unmodified LAMMPS whose atoms crowd into rank 0's half of the box."""

import re

import pytest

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


def test_first_finding_names_the_overloaded_rank(job):
    (job.directory / "in.slab").write_text(INPUT)
    log = job.record(2, "lmp", "-in", "in.slab", "-log", "none").stdout
    first = job.query("findings")[0]
    assert first["headline"].startswith("Rank 1 waits because rank 0 computes")
    assert "LAMMPS_NS::" in first["place"] and "MPI_Wtime" not in first["place"]

    # Columns: least, mean and most time of a rank. Waiting is in the rows Comm and Other.
    rows = re.findall(r"^(?:Pair|Neigh|Modify) +\| (\S+) +\| (\S+) +\| (\S+)", log, re.M)
    mean, most = (sum(float(row[column]) for row in rows) for column in (1, 2))
    assert len(rows) == 3 and mean / most < 0.75
    assert job.summary()["load_balance"] == pytest.approx(mean / most, abs=0.05)
