"""docs/clusters.md under a real Slurm. It is one file, so that one cluster serves all of it."""

import re
import shutil

import pytest

from support import build, ring, slurm

PAGE = (build.SOURCE / "docs/clusters.md").read_text()
SCRIPT, STATUS, COLLECT = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
TWO_NODES = ("--nodes=2", "--ntasks-per-node=1")
COMPILERS = {"pmix": "mpicc.openmpi", "pmi2": "mpicc.mpich"}


def install_app(login, arguments, plugin="pmix"):
    """Makes the page's `./app input` the ring with those arguments."""
    app = login.directory / "app"
    app.write_text(f"#!/bin/sh\nexec {ring.program(COMPILERS[plugin])} {arguments}\n")
    app.chmod(0o755)


def submit_held(login, steps, *options):
    """Starts the page's script, and returns when the ring has made its steps and sleeps."""
    install_app(login, f"{steps} held")
    job_id = login.submit(SCRIPT, *TWO_NODES, *options)
    login.trace = login.directory / f"trace-{job_id}"
    ring.wait_until((login.directory / "held").exists)
    return job_id


@pytest.fixture(scope="module")
def cluster():
    with slurm.cluster() as process:
        yield process


@pytest.fixture
def login(cluster, tmp_path):
    return slurm.Login(tmp_path, cluster)


@pytest.fixture(scope="module", autouse=True)
def out_of_time(cluster, tmp_path_factory):
    """Slurm looks at time limits every 30 s, so this job runs beside the other tests."""
    login = slurm.Login(tmp_path_factory.mktemp("limit"), cluster)
    job_id = submit_held(login, 9)
    login.run("scontrol", "update", f"JobId={job_id}", "EndTime=now+1")
    return login, job_id


@pytest.mark.parametrize("plugin, launcher", [
    ("pmix", "srun --mpi=pmix"), ("pmi2", "srun --mpi=pmi2"),
    ("pmix", "mpirun.openmpi"), ("pmi2", "mpirun.mpich")])
def test_the_pages_script(login, plugin, launcher):
    install_app(login, 20, plugin)
    script = SCRIPT.replace("srun --mpi=pmix", launcher)
    if "mpirun" in launcher:
        script = re.sub(r"--ntasks-per-node=1 \S+", "-np 3", script)
    job_id = login.submit(script, "--nodes=2", "--ntasks-per-node=2")
    login.wait_for(job_id, "COMPLETED")
    trace = login.directory / f"trace-{job_id}"
    assert re.findall(r"^mpitally: (.*)", login.output(), re.MULTILINE) == [
        f"the trace is in {trace.name}; next: mpitally report {trace.name}",
        f"merged 4 ranks into {trace}/job.h5"]
    assert "MPI_Sendrecv_replace" in login.output()
    assert ring.runs(login) == {trace.name: [20] * 4}
    assert [row["node"] for row in login.query("ranks", trace)] == ["nodeA"] * 2 + ["nodeB"] * 2


def test_status_of_a_running_job_and_its_trace_after_scancel(login):
    job_id = submit_held(login, 7)
    on_a_node = STATUS.replace("JOB", job_id).replace("DIR", str(login.trace))
    for command in (f"mpitally status {login.trace}", on_a_node):
        shown = login.run("sh", "-c", command).stdout
        assert "after MPI_Barrier" in shown and "dead" not in shown
    login.run("scancel", job_id)
    login.wait_for(job_id, "CANCELLED")
    assert ring.steps(login, login.trace) == [7, 7]
    assert "finalized" not in [row["ending"] for row in login.query("ranks")]


def test_a_requeued_job_leaves_its_first_attempt_alone(login):
    job_id = submit_held(login, 3)
    install_app(login, 4)
    login.run("scontrol", "requeue", job_id)
    ring.wait_until(lambda: login.states(job_id) == {"PENDING"})
    # A rank without a file leaves the room that a late rank of the same job would take.
    (login.trace / "rank-000001.spool").rename(login.directory / "aside")
    login.wait_for(job_id, "COMPLETED")
    assert not list(login.trace.glob("rank-000001.*"))
    (login.directory / "aside").rename(login.trace / "rank-000001.spool")
    assert ring.runs(login) == {login.trace.name: [3, 3], f"{login.trace.name}.1": [4, 4]}


def test_an_arrays_tasks_get_a_directory_each(login):
    script = f"#!/bin/sh\nsrun --mpi=pmix mpitally record {ring.program()} $SLURM_ARRAY_TASK_ID\n"
    login.wait_for(login.submit(script, *TWO_NODES, "--array=1-3"), "COMPLETED")
    runs = ring.runs(login)
    assert sorted(runs) == ["mpitally-ring", "mpitally-ring.1", "mpitally-ring.2"]
    assert sorted(runs.values()) == [[1, 1], [2, 2], [3, 3]]


@pytest.mark.parametrize("plugin, allocation, step", [
    ("pmix", "-n1 -w nodeA : -n2 -w nodeB", "sh task ocean : sh task air"),
    ("pmix", "-N2 -n3", "--multi-prog programs"), ("pmi2", "-N2 -n3", "--multi-prog programs")])
def test_a_step_of_two_programs_is_one_run(login, plugin, allocation, step):
    """It waits for the tasks, since srun may outlast those of a heterogeneous step."""
    for name in ("ocean", "air"):
        shutil.copy(ring.program(COMPILERS[plugin]), login.directory / name)
    (login.directory / "task").write_text("mpitally record ./$1 5 && touch done-$SLURM_PROCID\n")
    (login.directory / "programs").write_text("0 sh task ocean\n1-2 sh task air\n")
    job_id = login.submit(f"#!/bin/sh\nsrun --mpi={plugin} {step}\n", *allocation.split())
    ring.wait_until(lambda: len(list(login.directory.glob("done-*"))) == 3)
    login.run("scancel", job_id)
    assert ring.runs(login) in ({"mpitally-ocean": [5] * 3}, {"mpitally-air": [5] * 3})
    assert not list(login.directory.glob(".*"))


def test_without_a_plugin_each_task_is_a_job_and_none_goes_unrecorded(login):
    login.run("srun", "--mpi=none", *TWO_NODES, "mpitally", "record", "-o", "trace", "sh", "-c",
              f"exec {ring.program('mpicc.mpich')} $((SLURM_PROCID + 1))")
    assert sorted(ring.runs(login).values()) == [[1], [2]]


def test_the_pages_way_to_collect_from_local_disks(login):
    install_app(login, 6)
    login.wait_for(login.submit(f"#!/bin/bash\n{COLLECT}", *TWO_NODES), "COMPLETED")
    assert ring.runs(login) == {"trace": [6, 6]}


def test_nodes_with_different_older_runs_agree_on_a_name(login):
    def record(steps, name, *where):
        return login.run("srun", "--mpi=pmix", *where, "mpitally", "record",
                         "-o", f"/var/tmp/old/{name}", ring.program(), steps).stderr
    record(1, "trace", "-w", "nodeB", "-n2")
    record(2, "trace.1", "-w", "nodeA", "-n2")
    assert set(re.findall(r"the trace is in (\S+);", record(3, "trace", *TWO_NODES))) == {
        "/var/tmp/old/trace.2"}
    for node in ("nodeA", "nodeB"):
        login.run("srun", "-w", node, "cp", "-r", "/var/tmp/old", ".")
    assert ring.runs(login, login.directory / "old") == {
        "trace": [1, 1], "trace.1": [2, 2], "trace.2": [3, 3]}
    assert not list(login.home.glob(".mpitally*"))


@pytest.fixture
def recorded(login):
    login.run("srun", "--mpi=pmix", *TWO_NODES, "mpitally", "record", "-o", "trace",
              ring.program(), 8)
    return login


def test_merge_without_a_plugin_is_done_once(recorded):
    said = recorded.run("srun", "--mpi=none", "-N2", "-n4", "mpitally", "merge", "trace").stderr
    assert said.count("merges alone") == said.count("merged 2 ranks") == 1
    assert ring.steps(recorded, "trace/job.h5") == [8, 8]


def test_merge_outlives_an_mpi_that_aborts_at_its_start(recorded):
    """Without MPICH's transport it tries Debian's Open MPI, which cannot speak PMI2."""
    prefix = recorded.directory / "prefix"
    shutil.copytree(build.PREFIX, prefix, symlinks=True,
                    ignore=shutil.ignore_patterns("merge-mpich*", "lib", "share"))
    said = recorded.run("srun", "--mpi=pmi2", *TWO_NODES, prefix / "bin/mpitally", "merge",
                        "trace").stderr
    assert said.count("merges alone") == said.count("merged 2 ranks") == 1


def test_merge_in_an_interactive_shell(recorded):
    """Only the first task's shell has a terminal, and so commands."""
    (recorded.directory / "typed").write_text(
        '[ "$SLURM_PROCID" = 0 ] || exit 0\n'
        "mpitally merge trace\n"
        "srun --overlap --mpi=pmix -n2 mpitally merge trace\n")
    shown = recorded.run("script", "-qec", "srun --mpi=pmix -n2 --pty sh typed", "/dev/null").stdout
    assert shown.count("merged 2 ranks") == 2 and "alone" not in shown


def test_a_job_that_reaches_its_time_limit_keeps_its_trace(out_of_time):
    login, job_id = out_of_time
    login.wait_for(job_id, "TIMEOUT")
    assert ring.steps(login, login.trace) == [9, 9]
    assert "MPI_Sendrecv_replace" in login.mpitally("report", login.trace).stdout
