"""Call sites get the function, file and line that the source shows, or no line at all."""

import pytest

from support import build

SOURCES = {
    "main.c": """#include <mpi.h>
void in_library(void), in_cxx(void), in_fortran(void);
static inline __attribute__((always_inline)) void inlined(void) {
    MPI_Barrier(MPI_COMM_WORLD);
}
int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    inlined();
    inlined();
    in_library(), in_cxx(), in_fortran();
    MPI_Finalize();
    return 0;
}
""",
    "library.c": """#include <mpi.h>
void in_library(void) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}
""",
    "solver.cc": """extern "C" int MPI_Initialized(int *);
namespace physics { template <class T> struct Solver {
    template <class U> __attribute__((noinline)) int step(U, void (*)(int)) const {
        int flag;
        MPI_Initialized(&flag);
        return flag;
    }
}; }
extern "C" void in_cxx() { volatile int r = physics::Solver<double>().step(1, nullptr); }
""",
    "grid.f90": """module grid
  use mpi
contains
  subroutine exchange()
    integer :: ranks, error
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  end subroutine
  subroutine in_fortran() bind(c)
    call exchange()
  end subroutine
end module
""",
}


def link(job, *flags):
    job.run(build.MPICC, "-g", "-O2", "-fPIE", "-pie", "main.c", "solver.o", "-L.", "-lplaces",
            "-Wl,-rpath,$ORIGIN", "-o", "app", *flags)


@pytest.fixture(scope="module")
def built(module_job):
    job = module_job
    for name, text in SOURCES.items():
        (job.directory / name).write_text(text)
    job.run("g++", "-g", "-O2", "-fPIC", "-fno-exceptions", "-c", "solver.cc")
    job.run(build.MPIFC, "-g", "-O2", "-fPIC", "-shared", "library.c", "grid.f90", "-o",
            "libplaces.so")
    link(job)
    job.record(2, "./app")
    (job.directory / "app.whole").write_bytes((job.directory / "app").read_bytes())
    return job


@pytest.fixture
def fresh(built):
    """The run, not yet merged, beside the program that made it."""
    (built.directory / "app").write_bytes((built.directory / "app.whole").read_bytes())
    (built.trace / "job.h5").unlink(missing_ok=True)
    return built


def places(job, function):
    return [(row["caller"], row["file"] and row["file"].split("/")[-1], row["line"], row["calls"])
            for row in job.query("sites") if row["function"] == function]


@pytest.mark.sanitize
def test_inlined_shared_cxx_and_fortran_callers(fresh):
    assert places(fresh, "MPI_Init") == [("main", "main.c", 7, 2)]
    assert places(fresh, "MPI_Barrier") == [("inlined", "main.c", 4, 4)]
    assert places(fresh, "MPI_Comm_rank") == [("in_library", "library.c", 4, 2)]
    assert places(fresh, "MPI_Initialized") == [
        ("physics::Solver<double>::step<int>", "solver.cc", 5, 2)]
    assert places(fresh, "MPI_Comm_size") == [("grid::exchange", "grid.f90", 6, 2)]


def test_without_debugging_information_there_is_the_symbol(fresh):
    fresh.run("strip", "--strip-debug", "app")
    assert places(fresh, "MPI_Barrier") == [("main", None, None, 2)] * 2
    assert places(fresh, "MPI_Initialized") == [
        ("physics::Solver<double>::step<int>", None, None, 2)]


def test_stripped_there_is_the_offset_that_addr2line_understands(fresh):
    fresh.run("strip", "app")
    ((caller, *rest),) = places(fresh, "MPI_Init")
    module, offset = caller.split("+")
    assert (module, rest) == ("app", [None, None, 2])
    assert "main.c:7" in fresh.run("addr2line", "-e", "app.whole", hex(int(offset, 16) - 1)).stdout


@pytest.mark.sanitize
def test_rebuilt_program_gives_no_line(fresh):
    link(fresh, "-O0")
    assert places(fresh, "MPI_Init")[0][1:3] == (None, None)
    assert places(fresh, "MPI_Comm_rank") == [("in_library", "library.c", 4, 2)]
    assert "was rebuilt after the run" in " ".join(
        fresh.mpitally("report", fresh.trace).stdout.split())


def test_names_survive_a_second_merge_without_the_program(fresh):
    fresh.mpitally("merge", fresh.trace)
    (fresh.directory / "app").unlink()
    fresh.mpitally("merge", fresh.trace)
    assert places(fresh, "MPI_Init") == [("main", "main.c", 7, 2)]
