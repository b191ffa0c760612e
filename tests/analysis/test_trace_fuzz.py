"""The readers of rank files and job.h5, under libFuzzer, ASan and UBSan.

MPITALLY_TEST_FUZZ_SECONDS=600 makes it a long run. A finding's input stays in the test's directory.
"""

import lzma
import os
import random
import re
import shutil

from support import build, made_up
from support.made_up import NODE, SECOND, SENT, START, site

FIXTURES = build.SOURCE / "tests/fixtures/format-1"
SECONDS = int(os.environ.get("MPITALLY_TEST_FUZZ_SECONDS", 0))
FOLDERS = ["src/trace/**", "analysis/model", "analysis/timeline/**", "src/base", "src/log"]
SANITIZERS = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
EDIT_BYTES = 16


def compile_target(job):
    def configured(*names):
        makefile = (build.BUILD / "Makefile").read_text()
        return [word for name in names
                for word in re.search(rf"^{name} =(.*)", makefile, re.M)[1].split()]

    sources = [build.SOURCE / "tests/analysis/fuzz_traces.c"]
    sources += [path for folder in FOLDERS for path in build.SOURCE.glob(f"{folder}/*.c")
                if not re.search(r"^int main\(|<mpi.h>", path.read_text(), re.M)]
    flags = ["-gline-tables-only", "-O1" if SECONDS else "-O0", "-D_GNU_SOURCE", *SANITIZERS,
             *(f"-I{path}" for path in (build.SOURCE / "src", build.SOURCE / "analysis",
                                        build.BUILD, build.BUILD / "src")),
             *configured("HDF5_CFLAGS", "DEFLATE_CFLAGS", "ISAL_CFLAGS", "DW_CFLAGS")]
    objects = [f"{number}.o" for number in range(len(sources))]
    (job.directory / "Makefile").write_text("".join(
        f"{made}:\n\tclang {' '.join(flags)} -c {source} -o $@\n"
        for made, source in zip(objects, sources)))
    job.run("make", "-s", f"-j{len(os.sched_getaffinity(0))}", *objects, timeout=900)
    job.run("clang", *SANITIZERS, "-o", "fuzz", *objects, "-lstdc++",
            *configured("HDF5_LIBS", "DEFLATE_LIBS", "ISAL_LIBS", "DW_LIBS"))


def write_run_with_every_table(directory):
    def at(ms):
        return START + ms * 10**6

    for rank in range(2):
        made_up.rank(
            directory, rank, 2, mpi=1, host=f"n{rank}", ending=0, end_signal=11, died_ns=at(10001),
            call_cost_ns=30, threads=[dict(role=1)] * 2,
            sites=[site("MPI_Sendrecv", 1), site("MPI_Neighbor_alltoall"), site("MPI_Win_lock")],
            comms=[dict(id=1, key=5, size=2, own_rank=rank, ranges=1)],
            members=[dict(count=2, stride=1)], neighbors=[dict(comm=1, source=1 - rank)],
            calls=[dict(start_ns=at(2 * i + 1), duration_ns=10**6, site=i % 3, thread=i % 2)
                   for i in range(6)],
            operations=[dict(call=call, end_call=call, kind=kind, comm=1, peer=1 - rank,
                             sequence=call // 4, bytes_sent=8, bytes_received=8)
                        for call, kind in [(0, 1), (0, 2), (1, 9), (2, 16), (4, 4), (5, 17)]],
            events=[dict(name="PAPI_TOT_INS"), dict(name="tx", flags=NODE | SENT)],
            counters=[dict(total=9, in_mpi=2), dict(thread=-1, event=1, total=50)],
            samples=[dict(time_ns=at(3), value=4)], site_counters=[dict(total=1)],
            node_samples=[dict(thread=-1, event=1, time_ns=at(i), value=i) for i in (0, 50)],
            regions=[dict(name="solve", calls=1, duration_ns=SECOND)],
            region_counters=[dict(total=1)], visits=[dict(start_ns=at(0), duration_ns=SECOND)],
            peers=[dict(peer=1 - rank, messages_sent=1, bytes_sent=8, rma_messages_received=1)],
            sizes=[dict(min_bytes=8, messages=1, bytes=8)], notes=[dict(text="a note")],
            pending=[dict(start_ns=at(9000), duration_ns=SECOND, kind=2, comm=1, peer=1 - rank)],
            progress=[dict(comm=1)], last_calls=[dict(end_ns=at(12))])


def write_seeds(job):
    runs, seeds = job.directory / "runs", job.directory / "seeds"
    shutil.copytree(FIXTURES / "finished", runs / "0")
    (runs / "1").mkdir()
    for path in (FIXTURES / "profile").glob("*.xz"):
        (runs / "1" / path.stem).write_bytes(lzma.decompress(path.read_bytes()))
    write_run_with_every_table(runs / "2")
    for number in "12":
        job.mpitally("merge", runs / number)
    seeds.mkdir()
    for name in "0/rank-000000.h5", "0/job.h5", "1/rank-000001.h5":
        shutil.copyfile(runs / name, seeds / name.replace("/", "-"))
    chance = random.Random(1)
    for number in range(27):
        (seeds / f"edits-{number}").write_bytes(
            bytes([number % 3, number // 3 % 3]) + chance.randbytes(EDIT_BYTES * (1 + number // 9)))
    return seeds


def test_the_readers_survive_any_file(job):
    compile_target(job)
    length = f"-max_total_time={SECONDS}" if SECONDS else "-runs=300"
    # Leaks are sought once, at the end: HDF5's free lists would set off a search after each run.
    log = job.run("./fuzz", "-seed=1", length, "-timeout=60", "-detect_leaks=0", write_seeds(job),
                  env={"ASAN_OPTIONS": "detect_leaks=1"}, timeout=SECONDS + 300).stderr
    coverage = [int(number) for number in re.findall(r"cov: (\d+)", log)]
    assert re.search(r"Done \d+ runs", log) and coverage[-1] > coverage[0] > 1000
