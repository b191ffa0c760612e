"""A copy of the installation serves CMake and pkg-config from where it now is."""

import shutil

import pytest

from support import build, ring

PROJECT = """
cmake_minimum_required(VERSION 3.19)
project(app C)
foreach(other 99 0.0.1...0.0.9 0.0.1...<0.1)
  find_package(mpitally ${{other}} QUIET)
  if(mpitally_FOUND)
    message(FATAL_ERROR "${{other}} was asked for")
  endif()
endforeach()
find_package(mpitally 0.1...99 REQUIRED)
find_package(mpitally 0.1 REQUIRED)
add_executable(app {ring})
target_link_options(app PRIVATE -Wl,--as-needed)
target_link_libraries(app mpitally::mpitally)
add_executable(count count.c)
target_link_libraries(count mpitally::papi)
add_custom_target(version ALL mpitally::command --version)
"""
COUNT = """#include <papi.h>
int main(void) { return PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT; }
"""
RING = build.SOURCE / "tests/mpi/launched/ring.c"


@pytest.fixture(scope="module")
def prefix(module_job):
    return shutil.copytree(build.PREFIX, module_job.directory / "moved", symlinks=True)


def assert_is_traced_from(job, prefix, program):
    assert f"{prefix}/lib/" in job.run("ldd", program).stdout
    job.mpirun(2, program, 5)
    assert ring.steps(job, "mpitally-app") == [5, 5]


def test_cmake(job, prefix):
    (job.directory / "CMakeLists.txt").write_text(PROJECT.format(ring=RING))
    (job.directory / "count.c").write_text(COUNT)
    job.run("cmake", "-B", "objects", f"-DCMAKE_PREFIX_PATH={prefix}", env={"CC": build.MPICC})
    assert "adapter for" in job.run("cmake", "--build", "objects").stdout
    job.run("objects/count")
    assert_is_traced_from(job, prefix, "objects/app")


def test_pkg_config(job, prefix):
    flags = job.run("pkg-config", "--cflags", "--libs", "mpitally",
                    env={"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}).stdout
    assert str(build.PREFIX) not in flags
    job.run(build.MPICC, RING, *flags.split(), "-o", "app")
    assert_is_traced_from(job, prefix, "./app")
