"""A damaged spool gives a partial result that says so, or a message; never a wrong total."""

import lzma
import random
import re
import signal
import struct

import pytest

from support import build, victim

CALLS = 20000
NAME = "rank-000000.spool"


def killed_spool(job, calls, *options):
    process = victim.start(job, 1, calls, "hang", options=options)
    victim.wait_for_calls(job, 1, calls)
    victim.kill(job, 0, signal.SIGKILL)
    job.finish(process, None)
    (job.directory / "count-0").unlink()
    return (job.trace / NAME).read_bytes()


@pytest.fixture(scope="module")
def spool(module_job):
    return killed_spool(module_job, CALLS)


def place(job, content, name="trace"):
    job.trace = job.directory / name
    job.trace.mkdir()
    (job.trace / NAME).write_bytes(content)


@pytest.mark.sanitize
@pytest.mark.parametrize("change, cause", [
    (lambda data: b"", "ends before its header"),
    (lambda data: b"#!/bin/sh\n" * 1000, "not a spool"),
    (lambda data: data[:16] + struct.pack("I", 99) + data[20:], "version 99 is newer"),
    (lambda data: data[:24] + struct.pack("I", 1 << 30) + data[28:], "header is damaged"),
])
def test_a_spool_that_cannot_be_read_is_named(job, spool, change, cause):
    place(job, change(spool))
    stderr = job.mpitally("report", job.trace, status=1).stderr
    assert NAME in stderr and cause in stderr


@pytest.mark.sanitize
def test_lost_blocks_are_told(job, spool):
    chance = random.Random(6)
    for trial in range(8):
        at = chance.randrange(len(spool) // 2, len(spool) - 8192)  # among the written blocks
        flipped = spool[:at] + bytes([spool[at] ^ 0x10]) + spool[at + 1:]
        place(job, spool[:at] if trial % 2 else flipped, f"trace-{trial}")
        assert "records are lost" in job.mpitally("report", job.trace).stdout
        assert 0 < victim.recorded(job)[0] < CALLS
        assert (job.trace / NAME).exists()


def assert_all_damage_shows(job):
    *unnoticed, tries = job.run(build.BUILD / "tests/faults/flip_bits", job.trace / NAME,
                                timeout=300).stdout.splitlines()
    assert not unnoticed and int(tries) > 150


@pytest.mark.parametrize("mode, calls", [("trace", 100), ("profile", 9000)])
def test_no_flipped_bit_or_zeroed_page_changes_a_figure_silently(job, mode, calls):
    killed_spool(job, calls, "--mode", mode)
    assert_all_damage_shows(job)


def test_nor_does_one_among_open_regions(job):
    program = build.program("mpi/process/regions.c", *build.LINKED, "-lm")
    job.record(1, "--mode", "profile", program, "killed", status=None)
    assert_all_damage_shows(job)


def test_a_torn_last_write_loses_nothing(job, spool):
    place(job, spool + b"CHNK\x01\0\0\0" + bytes(1000))
    assert victim.recorded(job) == {0: CALLS}
    assert "records are lost" not in job.mpitally("report", job.trace).stdout


def without_zeros(spool):
    """As spool_fuzz.c takes it."""
    return re.sub(rb"(?:\0{8}){4,65535}",
                  lambda zeros: struct.pack("<H6s", len(zeros[0]) // 8, b"ZEROS!"), spool)


def test_the_decoder_survives_fuzzing(job):
    corpus = job.directory / "corpus"
    corpus.mkdir()
    for mode, calls in (("trace", 100), ("profile", 5000)):
        job.trace = job.directory / mode
        spool = killed_spool(job, calls, "--mode", mode, "--interval", "1ms")
        (corpus / mode).write_bytes(without_zeros(spool))
    old = build.SOURCE / "tests/fixtures/format-1/profile/rank-000000.spool.xz"
    (corpus / "old").write_bytes(without_zeros(lzma.decompress(old.read_bytes())))
    spool_code = [path for path in (build.SOURCE / "src/trace/spool").glob("*.c")
                  if path.stem not in ("pack", "packer", "operations", "gaps")]
    base = [build.SOURCE / f"src/base/{name}.c"
            for name in "array clock error hash_map pool text".split()]
    fuzzer = job.directory / "fuzzer"
    job.run("clang", "-g", "-O0", "-D_GNU_SOURCE", "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION",
            "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all",
            f"-I{build.SOURCE}/src", build.SOURCE / "tests/faults/spool_fuzz.c", *spool_code, *base,
            *(build.SOURCE / f"src/trace/{name}.c" for name in ("profile", "idle", "team")),
            "-o", fuzzer, timeout=300)
    result = job.run(fuzzer, "-seed=1", "-max_total_time=5", "-timeout=20", "-malloc_limit_mb=256",
                     corpus, env={"ASAN_OPTIONS": "detect_leaks=1"})
    assert "DONE" in result.stderr
