"""`mpitally events --check`, and its x86 kernels against valgrind and the disassembler. The check
itself meets a PMU in test_papi_extras_guest."""

import re
from collections import namedtuple

import pytest

from support import build
from support.presets import with_parts

ROUNDS = 10000
Claim = namedtuple("Claim", "runs instructions taken not_taken jumps loads stores floats lanes "
                   "is_double is_fused")


@pytest.fixture(scope="module")
def kernels(module_job):
    """The program, each kernel's claims by its function's name, and what callgrind counted."""
    program = build.program("papi/extras/kernel_work.c", "-no-pie",
                            *with_parts(build.SOURCE / "src/tools/kernels.c"), compiler="gcc")
    names = {int(address, 16): name for address, name in
             re.findall(r"^(\w+) t (\w+)", module_job.run("nm", program).stdout, re.M)}
    lines = module_job.run("valgrind", "-q", "--tool=callgrind", "--cache-sim=yes",
                           "--branch-sim=yes", "--compress-strings=no", "--compress-pos=no",
                           "--callgrind-out-file=counts", program).stdout.splitlines()
    claims = {names[int(address, 16)]: Claim(*map(int, numbers))
              for address, *numbers in map(str.split, lines)}
    return program, claims, (module_job.directory / "counts").read_text()


def test_kernels_do_the_instructions_accesses_and_branches_that_they_claim(kernels):
    _, claims, profile = kernels
    events = re.search(r"^events: (.*)", profile, re.M)[1].split()
    ran = {name: claim for name, claim in claims.items() if claim.runs}
    assert len(ran) >= 8
    for name, claim in ran.items():
        rows = re.search(rf"^fn={name}\n((?:\d.*\n)+)", profile, re.M)[1].splitlines()
        counts = [dict(zip(events, map(int, row.split()[1:]))) for row in rows]
        assert [sum(row.get(event, 0) for row in counts) // ROUNDS
                for event in ("Ir", "Dr", "Dw", "Bc")] == [
            claim.instructions, claim.loads, claim.stores, claim.taken + claim.not_taken], name


def test_kernels_have_the_floating_point_instructions_that_they_claim(module_job, kernels):
    program, claims, _ = kernels
    for name, claim in claims.items():
        code = module_job.run("objdump", f"--disassemble={name}", program).stdout
        found = [(1 if shape == "s" else {"x": 4, "y": 8, "z": 16}[size] // (1 + (kind == "d")),
                  kind == "d", verb == "vfmadd231") for verb, shape, kind, size in
                 re.findall(r"\b(add|mul|vfmadd231)([sp])([sd]) +%(.)mm", code)]
        assert found == claim.floats * [(claim.lanes, claim.is_double, claim.is_fused)], name


def test_a_preset_that_counts_something_else_is_called_wrong(job):
    (job.directory / "events").write_text("PRESET,PAPI_BR_CN,NOT_DERIVED,perf::PAGE-FAULTS\n")
    done = job.mpitally("events", "--check", env={"PAPI_USER_EVENTS_FILE": "events"}, status=1)
    assert re.search(r"^WRONG +PAPI_BR_CN +0.00 where there are 1, in a round of integer sums",
                     done.stdout, re.M)


@pytest.mark.parametrize("other", ["--all", "PAPI_TOT_INS"])
def test_check_takes_nothing_else(job, other):
    assert "--check" in job.mpitally("events", "--check", other, status=2).stderr
