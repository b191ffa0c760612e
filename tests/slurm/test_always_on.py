"""A cluster whose only change is the shipped task prolog logs every MPI job of every user."""

import pytest

from support import centre, ring, slurm
from support.centre import USERS, as_user

TWO_NODES = ("--nodes=2", "--ntasks-per-node=1")
SCRIPT = """from mpi4py import MPI
total = MPI.COMM_WORLD.allreduce(1)
if MPI.COMM_WORLD.rank == 0:
    print(total)
"""


@pytest.fixture(scope="module")
def site():
    with centre.site() as made:
        made.logs = made.log_directory()
        (made.prefix / "share/mpitally/log-dir").write_text(f"{made.logs}\n")
        with slurm.cluster(f"TaskProlog={made.prefix}/share/mpitally/task-prolog") as process:
            made.login = slurm.Login(made.folder(0o777), process)
            made.login.home.chmod(0o777)
            yield made


def submit(site, user, command, *options):
    script = site.login.directory / f"job-{len(list(site.login.directory.glob('job-*')))}.sh"
    script.write_text(f"#!/bin/sh\n{command}\n")
    return int(site.login.run(*as_user(user), "sbatch", "--parsable", *options, script).stdout)


def ending(site, job_id, state):
    site.login.wait_for(job_id, state)
    status = site.login.run("scontrol", "show", "job", job_id).stdout.split("ExitCode=")[1]
    return (site.login.directory / f"slurm-{job_id}.out").read_text(), int(status.split(":")[0])


def test_each_mpi_job_gives_its_row_and_runs_as_before(site):
    login, (first, second), held = site.login, USERS, site.login.directory / "held"
    open_mpi, mpich = site.program("mpicc.openmpi"), site.program("mpicc.mpich")
    (login.directory / "sum.py").write_text(SCRIPT)
    jobs = [
        submit(site, first, f"srun --mpi=pmix {open_mpi} 1000 100", *TWO_NODES),
        submit(site, second, f"srun --mpi=pmi2 {mpich} 100 100", *TWO_NODES),
        submit(site, second, f"mpirun.mpich {mpich} 100 100 3", *TWO_NODES),
        submit(site, first, "srun --mpi=pmix /usr/bin/python3 sum.py", *TWO_NODES),
        submit(site, second, f"srun --mpi=pmix {open_mpi} 100 100 {held}", *TWO_NODES)]
    shell = submit(site, first, "srun echo plain; exit 5")
    own = submit(site, first, f"{site.prefix}/bin/mpitally record -o own srun --mpi=pmix "
                 f"{open_mpi} 0 0", *TWO_NODES)
    off = submit(site, first, f"MPITALLY_DISABLE=1 srun --mpi=pmix {open_mpi} 0 0", *TWO_NODES)
    assert ending(site, jobs[0], "COMPLETED") == ("done\n", 0)
    assert ending(site, jobs[1], "COMPLETED") == ("done\n", 0)
    assert ending(site, jobs[2], "FAILED") == ("done\n", 3)
    assert ending(site, jobs[3], "COMPLETED") == ("2\n", 0)
    assert ending(site, shell, "FAILED") == ("plain\n", 5)
    assert ending(site, off, "COMPLETED") == ("done\n", 0)
    login.wait_for(own, "COMPLETED")
    assert login.summary("own")["ranks"] == 2
    ring.wait_until(held.exists)
    [log] = site.logs.rglob(f"{jobs[4]}.0-*")
    centre.await_snapshots(log, 8)  # until both nodes have seen the ranks wait for a while
    login.run("scancel", jobs[4])
    assert "mpitally" not in ending(site, jobs[4], "CANCELLED")[0]

    rows = {row["job_id"]: row for row in centre.await_jobs(login, site.logs, len(jobs))}
    assert [tuple(rows[job][key] for key in ("user", "program", "ranks", "nodes", "complete"))
            for job in jobs] == [(first, "work", 2, 2, 1), (second, "work", 2, 2, 1),
                                 (second, "work", 2, 2, 1), (first, "python3 sum.py", 2, 2, 1),
                                 (second, "work", 2, 2, 0)]
    assert len(centre.files(site.logs)) == len(jobs)
    assert rows[jobs[0]]["lost_core_seconds"] > 0.5 and rows[jobs[0]]["finding"]
    assert "Deadlock, a cycle of 2 ranks" in rows[jobs[4]]["finding"]
    assert login.run("srun", *TWO_NODES, "sh", "-c", "ls -A /dev/shm /var/tmp").stdout.count(
        "mpitally") == 0


def test_a_node_on_which_three_jobs_are_slow_is_named(site):
    logs, program = site.log_directory(), site.program("mpicc.openmpi")
    for job_id in [submit(site, USERS[0], f"MPITALLY_LOG_DIR={logs} srun --mpi=pmix {program} "
                          "200 1000", *TWO_NODES) for _ in range(3)]:
        assert ending(site, job_id, "COMPLETED") == ("done\n", 0)
    centre.await_jobs(site.login, logs, 3)
    [row] = centre.listing(site.login, logs, "--table", "nodes")
    assert (row["node"], row["slow_jobs"], row["one_program"]) == ("nodeB", 3, 1)


def test_a_file_for_each_node(site):
    login = site.login
    login.run("srun", "--mpi=pmix", "--nodes=2", "--ntasks-per-node=2", "mpitally", "record",
              "--per", "node", "-o", login.trace, ring.program("mpicc.openmpi"), 20)
    assert sorted(path.name for path in login.trace.glob("[!.]*")) == [
        "node-nodeA.h5", "node-nodeB.h5", "run.id"]
    assert ring.steps(login, login.trace) == [20] * 4
