"""Each run gets one directory of its own, where its typist meant it to be."""

import os
import pwd
import shutil
import stat

import pytest

from support import build, mpis, ring


def record(job, steps, *options, **how):
    """Returns where the run says that its trace is."""
    said = job.mpirun(2, "mpitally", "record", *options, ring.program(), steps, **how).stderr
    assert said.count("\n") == 1, said
    return said.split("next: mpitally report ")[1].strip()


@pytest.mark.parametrize("options, variable, meant", [
    (["-o", "~/x"], "", "{home}/x"), (["--output=~//x/"], "", "{home}//x"),
    (["-o=out"], "", "{here}/out"), ([], "~", "{home}"), ([], "~root/x", "{root}/x"),
    (["-o", "./~x"], "", "{here}/./~x"), (["-o", "a=b~"], "", "{here}/a=b~")])
def test_record_reads_a_typed_path(job, options, variable, meant):
    shown = job.mpitally("record", *options, "printenv", "MPITALLY_OUTPUT",
                         env={"HOME": "/home/ann", "MPITALLY_OUTPUT": variable}).stdout
    assert shown.rstrip("/\n") == meant.format(
        home="/home/ann", here=job.directory, root=pwd.getpwnam("root").pw_dir)


def test_the_home_of_nobody_known_is_refused(job):
    said = job.mpitally("record", "-o", "~no-such-user/x", "true", status=2).stderr
    assert "'~no-such-user' is no user's home" in said


@pytest.mark.sanitize
def test_a_linked_program_reads_it_too(job):
    program = build.program("mpi/launched/ring.c", *build.LINKED)
    for steps in (1, 2):
        job.mpirun(2, program, steps,
                   env={"HOME": str(job.directory), "MPITALLY_OUTPUT": "~/a/b//"})
    assert ring.runs(job) == {"a/b": [1, 1], "a/b.1": [2, 2]}


@pytest.mark.parametrize("typed", [".", "{here}/"])
def test_runs_in_the_working_directory_stay_inside_it(job, typed):
    outside = job.directory
    job.directory = outside / "work"
    job.directory.mkdir()
    (job.directory / "rank-0.log").write_text("mine")
    output = typed.format(here=job.directory)
    assert [record(job, steps, "-o", output) for steps in (1, 2)] == [".", "mpitally-run.1"]
    assert ring.runs(job, outside) == {"work": [1, 1], "work/mpitally-run.1": [2, 2]}
    assert (job.directory / "rank-0.log").read_text() == "mine"


def test_no_trace_or_file_is_overwritten(job):
    """Collected ranks, a lone job.h5 and a plain file have no run.id to say that they are taken."""
    kept = ["out/rank-000007.h5", "out.1/job.h5", "out.2"]
    for name in kept:
        (job.directory / name).parent.mkdir(exist_ok=True)
        (job.directory / name).write_text("old")
    assert record(job, 1, "-o", "out/") == "out.3"
    assert [(job.directory / name).read_text() for name in kept] == ["old"] * 3
    assert ring.steps(job, "out.3") == [1, 1]


def test_directories_and_marks_follow_the_umask(job):
    job.run("sh", "-c", 'umask 027; exec "$@"', "sh", build.MPIRUN, "-np", 2, "mpitally", "record",
            "-o", "a/b", "-e", "no-such-event", ring.program(), 1)
    made = list(job.directory.rglob("*"))
    assert any(path.name.startswith(".said-") for path in made)
    assert {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in made} == {
        (True, 0o750), (False, 0o640)}


@pytest.mark.both_mpis
def test_a_job_of_two_programs_is_one_run(job):
    for name in ("ocean", "air"):
        shutil.copy(ring.program(), job.directory / name)
    for steps in (1, 2):
        job.mpirun(1, "mpitally", "record", "./ocean", steps, ":",
                   "-np", 2, "mpitally", "record", "./air", steps)
    runs = ring.runs(job)
    assert sorted(runs.values()) == [[1] * 3, [2] * 3]
    assert build.IS_MPICH or sorted(runs) == ["mpitally-mpmd", "mpitally-mpmd.1"]
    assert not list(job.directory.glob(".*"))


@pytest.mark.parametrize("mpi", mpis.named("mpich5", "mvapich"), ids=str)
def test_a_rank_that_opens_its_session_late_joins_the_others(job, mpi):
    """These two return from MPI_Session_init without waiting for the other ranks."""
    mpi.record(job, 2, mpi.program("mpi/launched/late_session.c"), "trace/run.id")
    assert [path.name for path in job.directory.iterdir()] == ["trace"]
    assert job.summary()["complete"] == 1


@pytest.mark.parametrize("mpi", mpis.named("mpich", "openmpi5", "impi"), ids=str)
def test_jobs_started_together_get_a_directory_each(job, mpi):
    program = mpi.program("mpi/launched/ring.c")
    for process in [job.start(mpi.launcher, "-np", 2, "mpitally", "record", program, steps,
                              env=mpi.env) for steps in (1, 2)]:
        job.finish(process)
    runs = ring.runs(job)
    assert sorted(runs.values()) == [[1, 1], [2, 2]]
    assert len({job.summary(name)["job_id"] for name in runs}) == 2


@pytest.fixture
def unknown_launcher(tmp_path_factory):
    """Hydra with its proxy under another name, so that only variables can tell jobs apart."""
    folder = tmp_path_factory.mktemp("launcher")
    hydra = os.path.realpath(shutil.which(build.MPIRUN))
    shutil.copy(hydra, folder / "launch")
    shutil.copy(f"{os.path.dirname(hydra)}/hydra_pmi_proxy", folder / "shepherd")
    (folder / "hydra_pmi_proxy").symlink_to("shepherd")
    return folder / "launch"


def start_ring(job, launcher, steps, *variables):
    return job.start(launcher, "-np", 2, "env", "-u", "MPI_LOCALNRANKS", "-u", "MPI_LOCALRANKID",
                     *variables, "mpitally", "record", "-o", "trace", ring.program(), steps)


@pytest.mark.mpich_only
@pytest.mark.parametrize("variable, id_form", [
    ("FLUX_JOB_ID", "\u0192{}"), ("PALS_APID", "0f-{}"), ("SLURM_STEP_ID", "{}")])
def test_a_launchers_variable_tells_jobs_apart(job, unknown_launcher, variable, id_form):
    for process in [start_ring(job, unknown_launcher, steps, f"{variable}={id_form.format(steps)}")
                    for steps in (1, 2, 3)]:
        job.finish(process)
    runs = ring.runs(job)
    assert sorted(runs.values()) == [[1, 1], [2, 2], [3, 3]]
    for name, (steps, _) in runs.items():
        assert id_form.format(steps) in (job.directory / name / "run.id").read_text().split()[0]


@pytest.mark.mpich_only
@pytest.mark.parametrize("variables", [[], ["PALS_APID=7"]])
def test_a_job_with_an_earlier_ones_id_or_none_gets_the_next_name(job, unknown_launcher, variables):
    for steps in (1, 2):
        job.finish(start_ring(job, unknown_launcher, steps, *variables))
    assert ring.runs(job) == {"trace": [1, 1], "trace.1": [2, 2]}
