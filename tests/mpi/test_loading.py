"""However a program comes by its MPI, it is traced, and finds what it would find without us."""

import re
import shutil
import sys

import pytest

from support import build, mpis

OTHERS = build.SOURCE / "tests/mpi/others"
SHARED = ("-shared", "-fPIC")
NO_MPI = "no MPI call was seen"


def plain(source, *flags):
    return build.program(f"mpi/others/{source}", *flags, compiler="gcc")


def counts(job, function):
    return [row["calls"] for row in job.query("calls") if row["function"] == function]


def with_library(source):
    return build.program(f"mpi/others/{source}",
                         build.program(f"mpi/others/{source}", "-DLIBRARY", *SHARED))


def test_the_library_needs_libc_alone_and_the_adapters_no_mpi(job):
    def needed(file):
        return set(re.findall(r"NEEDED +([a-z]+)", job.run("objdump", "-p", file).stdout))

    assert needed(build.LIBDIR / "libmpitally.so") <= {"libc", "ld"}
    adapters = list((build.LIBDIR / "mpitally").glob("*.so"))
    for adapter in adapters:
        assert needed(adapter) <= {"libc", "libm", "libpfm", "ld"}
    lines = job.mpitally("--version").stdout.splitlines()
    assert len(lines) == 1 + len(adapters)
    assert "Open MPI 4" in lines[1] and "MPICH 4" in lines[2]


@pytest.mark.both_mpis
def test_the_adapter_wraps_every_function_of_the_library(job):
    def functions(*arguments):
        return set(re.findall(r" [tTW] (\w+)", job.run("nm", *arguments).stdout))

    loaded = job.run("ldd", build.program("mpi/languages/ring.c")).stdout
    exported = functions("-D", re.search(r"libmpi(?:ch)?\.so\S* => (\S+)", loaded)[1])
    wanted = {name[1:] for name in exported if re.match(r"PMPIX?_[A-Z]_?[a-z]", name)}
    adapter = build.LIBDIR / "mpitally" / ("mpich.so" if build.IS_MPICH else "openmpi.so")
    assert len(wanted) > 400
    assert wanted - functions(adapter) == set()


@pytest.mark.both_mpis
@pytest.mark.parametrize("mode", ["local", "global", "deep", "now"])
@pytest.mark.parametrize("source", ["plugin.c", "plugin.f90"])
def test_an_mpi_that_comes_with_a_plugin_is_traced(job, source, mode):
    done = job.record(2, plain("host.c"), mode, build.program(f"mpi/others/{source}", *SHARED))
    assert done.stdout == "2 ranks\n" * 2
    (site,) = [row for row in job.query("sites") if row["function"] == "MPI_Allreduce"]
    assert (site["file"].endswith(source), site["calls"], site["bytes_sent"]) == (True, 2, 8)


@pytest.mark.both_mpis
@pytest.mark.parametrize("source", ["plugin.c", "plugin.f90"])
def test_a_plugin_may_bring_the_wrapper_too(job, source):
    plugin = build.program(f"mpi/others/{source}", *SHARED, "-Wl,--as-needed", *build.LINKED)
    job.mpirun(2, plain("host.c"), "local", plugin, env={"MPITALLY_OUTPUT": "trace"})
    assert counts(job, "MPI_Allreduce") == [1, 1]


@pytest.mark.both_mpis
def test_calls_through_a_handle_are_traced(job):
    program = build.program("mpi/others/by_handle.c", "-Wl,--as-needed")
    job.record(2, program, "libmpich.so.12" if build.IS_MPICH else "libmpi.so.40")
    assert counts(job, "MPI_Barrier") == [7, 7]


def test_calls_through_ctypes_are_traced(job):
    job.record(2, sys.executable, OTHERS / "ctypes_calls.py")
    assert counts(job, "MPI_Barrier") == [10, 10]


@pytest.mark.parametrize("mpi", mpis.every(), ids=str)
def test_a_program_sees_the_functions_of_its_mpi_and_no_others(job, mpi):
    compiler, *libraries = mpi.c
    program = build.program("mpi/others/visible.c", "-Wl,--no-as-needed", *libraries,
                            compiler=compiler)
    alone = mpi.run(job, 1, program).stdout
    assert mpi.record(job, 1, program).stdout == alone
    assert ("MPI_Send_c 1" in alone) == ("openmpi" not in mpi.name)
    # The adapter for MPICH 4 has no wrapper for this one.
    assert counts(job, "MPI_Abi_get_version") == [1] * ("\nABI" in alone)


def test_the_report_says_whose_calls_could_not_be_redirected(job):
    """Under gprof, the program takes the call by which we hear of a new module."""
    plugin = build.program("mpi/others/late.c", "-DPLUGIN", *SHARED)
    job.record(1, build.program("mpi/others/late.c", "-pg"), plugin)
    report = " ".join(job.mpitally("report", job.trace).stdout.split())
    assert "calls from late were missed, such as MPI_Barrier" in report
    job.record(1, "-o", "seen", build.program("mpi/others/late.c"), plugin)
    assert "missed" not in job.mpitally("report", "seen").stdout
    assert "MPI_Barrier" in [row["function"] for row in job.query("calls", "seen")]


def test_a_program_without_mpi_sees_none(job):
    done = job.mpitally("record", plain("visible.c"))
    assert {line.split(" ", 1)[1] for line in done.stdout.splitlines()} == {"0 1"}


def test_a_serial_stub_is_left_alone(job):
    done = job.mpitally("record", plain("stub.c", plain("stub.c", "-DSTUB", *SHARED)))
    assert done.stdout == "stub 42\n"
    assert done.stderr.count("mpitally:") == done.stderr.count(NO_MPI) == 1


@pytest.mark.both_mpis
@pytest.mark.parametrize("mode, stub_first", [
    ("local", True), ("deep", True), ("deep", False),
    # Open MPI makes itself global when it starts.
    pytest.param("local", False, marks=pytest.mark.mpich_only)])
def test_a_stub_and_a_real_mpi_share_a_process(job, mode, stub_first):
    plugins = [build.program("mpi/others/plugin.c", *SHARED),
               plain("stub.c", *SHARED, plain("stub.c", "-DSTUB", *SHARED))]
    done = job.record(1, plain("host.c"), mode, *(plugins[::-1] if stub_first else plugins))
    assert sorted(done.stdout.splitlines()) == ["1 ranks", "stub 42"]
    assert (counts(job, "MPI_Allreduce"), counts(job, "MPI_Barrier")) == ([1], [])


def test_an_mpi_of_an_unknown_abi_runs_unrecorded(job):
    done = job.mpitally("record", plain("stub.c", plain("stub.c", "-DSTUB", "-DFOREIGN", *SHARED)))
    assert done.stdout == "stub 42\n"
    assert done.stderr.count("mpitally:") == done.stderr.count("Trampoline 5) has an ABI") == 1


@pytest.mark.both_mpis
@pytest.mark.parametrize("source, flags", [("ring.c", ()), ("ring.F90", ("-DUSE_F08",))])
def test_without_an_adapter_the_program_runs_and_one_message_says_why(job, source, flags):
    prefix = job.directory / "prefix"
    absent = "mpich.so" if build.IS_MPICH else "openmpi.so"
    shutil.copytree(build.PREFIX, prefix, symlinks=True,
                    ignore=shutil.ignore_patterns(absent, "libexec"))
    done = job.mpirun(2, prefix / "bin/mpitally", "record", "-o", job.trace,
                      build.program(f"mpi/languages/{source}", *flags))
    assert done.stdout == "3\n"
    assert done.stderr.count("mpitally:") == done.stderr.count("--with-adapters=") == 1
    assert not job.trace.exists()


@pytest.mark.both_mpis
@pytest.mark.parametrize("source", ["ring.c", "ring.F90"])
@pytest.mark.parametrize("flags_first", [False, True])
def test_the_flags_of_pkg_config_may_stand_anywhere(job, source, flags_first):
    flags = job.run("pkg-config", "--cflags", "--libs", "mpitally",
                    env={"PKG_CONFIG_PATH": str(build.LIBDIR / "pkgconfig")}).stdout.split()
    inputs = [flags, [build.SOURCE / "tests/mpi/languages" / source]][::1 if flags_first else -1]
    job.run(build.MPICC if source == "ring.c" else build.MPIFC, "-DUSE_MPI", "-Wl,--as-needed",
            *inputs[0], *inputs[1], "-o", "ring")
    job.mpirun(2, "./ring", env={"MPITALLY_OUTPUT": "trace"})
    assert counts(job, "MPI_Send") == [5, 5]


@pytest.mark.both_mpis
def test_functions_that_are_named_like_fortrans_stay_the_programs(job):
    binding = "-lmpichfort" if build.IS_MPICH else "-lmpi_mpifh"
    library = build.program("mpi/others/own_mpi_barrier.c", "-DLIBRARY", *SHARED)
    done = job.record(2, build.program("mpi/others/own_mpi_barrier.c", library,
                                       "-Wl,--no-as-needed", binding))
    assert sorted(done.stdout.replace("\n", "").split("rank ")[1:]) == [
        "0 is done", "0 passed setup", "1 is done", "1 passed setup"]
    assert (counts(job, "MPI_Barrier"), counts(job, "MPI_Comm_rank")) == ([1, 1], [2, 2])


@pytest.mark.both_mpis
@pytest.mark.parametrize("source", ["init_in_constructor.c", "exec_after_finalize.c"])
def test_an_early_start_or_a_late_exec_is_traced_and_not_denied(job, source):
    done = job.record(2, with_library(source) if "init" in source else
                      build.program(f"mpi/others/{source}"))
    assert NO_MPI not in done.stderr
    assert (counts(job, "MPI_Barrier"), job.summary()["complete"]) == ([1, 1], 1)


def test_nothing_is_claimed_of_a_program_that_is_still_to_start(job):
    ring = build.program("mpi/languages/ring.c")
    done = job.mpitally("record", "-o", job.trace, "sh", "-c",
                        f"(sleep 0.2; {ring}) &")
    assert NO_MPI not in done.stderr
    assert counts(job, "MPI_Send") == [5]


@pytest.mark.parametrize("mpi", mpis.named("mpich", "mpich5", "mpich5-abi", "openmpi5"), ids=str)
def test_a_session_after_another_is_traced(job, mpi):
    """MPICH 4.0 cannot start again, so there a third is kept open."""
    mpi.record(job, 2, mpi.program("mpi/others/sessions.c"), *["overlap"] * (mpi.name == "mpich"))
    assert (counts(job, "MPI_Barrier"), job.summary()["complete"]) == ([7, 7], 1)
