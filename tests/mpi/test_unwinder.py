"""The unwinder finds the frames that libgcc does, and goes on where that cannot."""

import pytest

from support import build

CODE = build.SOURCE / "tests/mpi/code"
UNWINDER = [*(build.SOURCE / "mpiwrap/runtime/unwind").glob("*.c"),
            *(build.SOURCE / f"src/base/{name}.c" for name in ("array", "hash_map", "pool"))]
CASES = ["libraries", "realigned", "handler", "large", "deep", "undescribed", "blocked", "thread",
         "replaced"]


@pytest.mark.parametrize("cpu, emulator, flags", [
    ("x86_64", None, []),
    ("aarch64", "aarch64", ["-mbranch-protection=standard"]),
    ("powerpc64le", "ppc64le", [])])
def test_stacks_reach_their_root_by_the_right_frames(job, cpu, emulator, flags):
    compiler = (f"{cpu}-linux-gnu-gcc", "-D_GNU_SOURCE", "-pthread", *flags,
                *(f"-I{build.SOURCE / folder}" for folder in ("src", "mpiwrap")))
    shared = (*compiler, "-shared", "-fPIC", CODE / "unwinder_parts.c")
    job.run(*shared, "-DSTAND_INS", *UNWINDER, "-o", "libunwinder.so")
    job.run(*shared, "-O2", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-o",
            "libbare.so")
    job.run(*shared, "-O2", "-o", "first.so")
    job.run(*shared, "-O0", "-o", "second.so")
    job.run(*compiler, "-O2", CODE / "unwinder_cases.c", "-L.", "-lunwinder", "-lbare", "-lm",
            "-ldl", f"-Wl,-rpath,{job.directory}", "-o", "cases")
    prefix = (f"qemu-{emulator}", "-L", f"/usr/{cpu}-linux-gnu") if emulator else ()
    done = job.run(*prefix, "./cases", timeout=60)
    found = {name: counts for name, *counts in map(str.split, done.stdout.splitlines())}
    assert found == {name: ["60"] * 3 for name in CASES}, done.stderr
