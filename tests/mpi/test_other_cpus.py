"""The loader's stubs for AArch64 and POWER, under emulation."""

import pytest

from support import build

LOADER = build.SOURCE / "mpiwrap/loader"
BASE = [build.SOURCE / f"src/base/{name}.c"
        for name in ("array", "error", "hash_map", "install", "launcher", "text")]
STAND_INS = build.SOURCE / "tests/mpi/others/other_cpu.c"


@pytest.mark.parametrize("cpu, emulator", [("aarch64", "aarch64"), ("powerpc64le", "ppc64le")])
def test_a_stub_keeps_the_arguments_and_the_return_address(job, cpu, emulator):
    folders = ("src", "mpiwrap", "mpiwrap/include")
    compiler = (f"{cpu}-linux-gnu-gcc", "-D_GNU_SOURCE", f"-I{build.BUILD}/src",
                *(f"-I{build.SOURCE / folder}" for folder in folders))
    shared = (*compiler, "-shared", "-fPIC")
    (job.directory / "mpitally").mkdir()
    job.run(*shared, *LOADER.glob("*.[cS]"), *BASE, f"-Wl,--version-script={LOADER}/exports.map",
            "-o", "libmpitally.so")
    job.run(*shared, "-DLIBRARY", STAND_INS, "-o", "libmpi.so")
    job.run(*shared, "-DADAPTER", STAND_INS, "-o", "mpitally/mpich.so")
    job.run(*compiler, "-L.", "-Wl,--as-needed", "-lmpitally", STAND_INS, "-lmpi",
            f"-Wl,-rpath,{job.directory}", "-o", "app")
    done = job.run(f"qemu-{emulator}", "-L", f"/usr/{cpu}-linux-gnu", "./app")
    squares = sum(n * n for n in range(1, 11))
    assert done.stdout.splitlines() == [str(squares), *[f"from app: {1000 + squares}"] * 3]
