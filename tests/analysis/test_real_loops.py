"""The main loop of real runs has as many steps as the program makes."""

import pytest

from support import build

MELT = """
units lj
processors 2 1 1
lattice fcc 0.8442
region box block 0 16 0 5 0 5
create_box 1 box
region filled block 0 {filled} 0 5 0 5
create_atoms 1 region filled
mass 1 1.0
velocity all create 1.5 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
neigh_modify {lists}
fix 1 all nve
thermo 25
run 400
"""


@pytest.mark.parametrize("name, ranks, steps", [
    ("six_faces", 2, 40), ("solver", 2, 20), ("fixed_solver", 2, 20), ("stages", 2, 30),
    ("rare_sum", 2, 100), ("output", 2, 70), ("extra_messages", 2, 120), ("calls_around", 2, 50),
    ("two_loops", 2, 35), ("polls", 2, 45), ("many_sums", 2, 30),
    ("no_loop", 2, 0)])
def test_shapes(job, name, ranks, steps):
    job.record(ranks, build.program("analysis/loops.c"), name)
    assert [row["iteration"] for row in job.query("iterations")] == list(range(steps))


def test_the_steps_of_a_task_farm_are_one_worker_s_tasks(job):
    """Its first request is one more if the worker lost its core before it."""
    job.record(3, build.program("analysis/loops.c"), "tasks")
    assert len(job.query("iterations")) in (20, 21)


@pytest.mark.parametrize("filled, lists", [(16, "every 20 delay 0 check no"),
                                           (10, "every 1 delay 0 check yes")])
def test_lammps(job, filled, lists):
    """Its set-up computes the forces once more, with the same calls as a step."""
    (job.directory / "in.melt").write_text(MELT.format(filled=filled, lists=lists))
    job.record(2, "lmp", "-in", "in.melt", "-log", "none")
    assert len(job.query("iterations")) in (400, 401)
