"""The `mpitally` command and `record`, given what people really type."""

import shutil
import signal

import pytest

from support import build

COMMANDS = ["record", "report", "query", "status", "diff", "export", "merge", "pack", "events"]


def passed_on(job, *options, env=None):
    """The environment that `record` gives its program."""
    lines = job.mpitally("record", *options, "env", "-0", env=env).stdout.split("\0")
    return dict(line.split("=", 1) for line in lines if line)


@pytest.mark.sanitize
def test_help_names_every_command_and_each_has_its_own(job):
    overview = job.mpitally("--help").stdout
    for command in COMMANDS:
        assert f"  {command} " in overview
        assert f"mpitally {command}" in job.mpitally("help", command).stdout
    assert job.mpitally(status=2).stderr == overview
    assert job.mpitally("--version").stdout.startswith("mpitally 0.")


@pytest.mark.sanitize
@pytest.mark.parametrize("typed, advice", [
    ("reprot", "did you mean 'report'"), ("Query", "did you mean 'query'"),
    ("/bin/sh", "mpitally record PROGRAM"), ("\x1b[2Jfrobnicate", "'?[2Jfrobnicate' is not")])
def test_an_unknown_command_gets_advice(job, typed, advice):
    assert advice in job.mpitally(typed, status=2).stderr


def test_the_command_loads_no_large_library(job):
    needed = job.run("readelf", "-d", build.MPITALLY).stdout
    assert "libc.so" in needed
    assert not any(name in needed for name in ("hdf5", "libmpi", "libpfm", "libdw"))


@pytest.mark.parametrize("command", ["record", "report", "events"])
def test_a_part_that_was_not_built_is_named(job, command):
    alone = shutil.copy(build.MPITALLY, job.directory)
    assert f"'{command}' is not part of this installation" in job.run(
        alone, command, "true", status=1).stderr


def test_options_become_variables(job):
    variables = passed_on(
        job, "-o", "my tracé", "-e", " page-faults , Task-Clock,", "--events=cs,PAGE-FAULTS",
        "--interval", "10 ms", "--mode=Profile", "--max-size", "2GiB",
        env={"MPITALLY_EVENTS": "overridden", "MPITALLY_MODE": "overridden"})
    assert {name: value for name, value in variables.items()
            if name.startswith("MPITALLY_") and "INTERNAL" not in name} == {
        "MPITALLY_OUTPUT": f"{job.directory}/my tracé", "MPITALLY_INTERVAL": "10 ms",
        "MPITALLY_EVENTS": "page-faults,Task-Clock,cs", "MPITALLY_MODE": "Profile",
        "MPITALLY_MAX_SIZE": "2GiB"}


def test_the_users_own_preload_and_variables_stay(job):
    variables = passed_on(job, env={"LD_PRELOAD": "libm.so.6", "MPITALLY_OUTPUT": "here"})
    wrapper, own = variables["LD_PRELOAD"].split(":")
    assert wrapper.startswith(f"{build.LIBDIR}/libmpitally.so") and own == "libm.so.6"
    assert variables["MPITALLY_OUTPUT"] == f"{job.directory}/here"


@pytest.mark.sanitize
@pytest.mark.parametrize("options, env, cause", [
    (["--interval", "fast"], {}, "--interval: 'fast'"),
    (["--interval=-1s"], {}, "--interval: '-1s'"),
    (["--max-size", "12"], {}, "--max-size: '12'"),
    (["--max-size", "1e99G"], {}, "--max-size"),
    (["--mode", "tarce"], {}, "neither 'trace' nor 'profile'"),
    (["-o", ""], {}, "empty"),
    (["-e", ",".join(f"e{n}" for n in range(65))], {}, "at most 64"),
    (["--outptu", "x"], {}, "--outptu"),
    ([], {"MPITALLY_MAX_SIZE": "lots"}, "MPITALLY_MAX_SIZE: 'lots'")])
def test_a_malformed_option_is_refused_before_the_program_starts(job, options, env, cause):
    assert cause in job.mpitally("record", *options, "touch", "ran", status=2, env=env).stderr
    assert list(job.directory.iterdir()) == []


def test_the_program_keeps_its_arguments_status_and_signals(job):
    arguments = ["-o", "--help", "two words", "", "--"]
    done = job.mpitally("record", "--", "printf", "%s|", *arguments)
    assert done.stdout.split("|")[:-1] == arguments
    assert job.mpitally("record", "echo", "-e", "a", "-o").stdout == "a -o\n"
    job.mpitally("record", "sh", "-c", "exit 42", status=42)
    job.mpitally("record", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)


@pytest.mark.sanitize
def test_a_program_that_cannot_run_gives_the_shells_status(job):
    (job.directory / "notes").write_text("")
    shutil.copy("/bin/true", job.directory / "app")
    assert "name the program" in job.mpitally("record", "-o", "x", status=2).stderr
    assert "No such file" in job.mpitally("record", "./absent", status=127).stderr
    assert "Permission denied" in job.mpitally("record", "./notes", status=126).stderr
    assert "did you mean ./app" in job.mpitally("record", "app", status=127).stderr


def test_a_static_program_is_warned_of_and_runs(job):
    (job.directory / "app.c").write_text("int main(void) { return 7; }")
    job.run("cc", "-static", "app.c", "-o", "app")
    assert "statically linked" in job.mpitally("record", "./app", status=7).stderr


def test_a_program_built_with_address_sanitizer_is_recorded(job):
    program = build.program("mpi/others/lodger.c", "-fsanitize=address")
    assert job.record(1, program, env={"ASAN_OPTIONS": "detect_leaks=0"}).stdout == "right\n"
    assert job.summary()["messages"] == 2


def test_a_misspelt_variable_gets_one_warning(job):
    done = job.record(2, build.program("mpi/others/lodger.c"), env={"MPITALLY_EVENT": "cs"})
    assert done.stderr.count("did you mean MPITALLY_EVENTS") == 1


def test_prefix_and_trace_may_have_any_letters(job):
    prefix = job.directory / "mes outils: $HOME é"
    shutil.copytree(build.PREFIX, prefix, symlinks=True)
    command = prefix / "bin/mpitally"
    done = job.mpirun(2, command, "record", "-o", "résultats du jour",
                      "sh", "-c", f"{build.program('mpi/others/lodger.c')}; true")
    assert done.stderr.count("\n") == 1
    assert (job.directory / "résultats du jour/rank-000001.h5").exists()
    assert "messages,4" in job.run(command, "query", "résultats du jour", "summary").stdout
