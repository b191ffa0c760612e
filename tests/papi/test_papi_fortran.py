"""The PAPIF_ routines and the three include files, with gfortran."""

import json
import os
import re
from pathlib import Path

import pytest

from support import build, papi_cases, papi_extras
from support.papi_extras import ENOEVNT, OK

EXAMPLES = Path("/usr/share/doc/papi-examples/examples")


@pytest.mark.sanitize
def test_routines_convert_their_arguments(job):
    done = job.run(papi_extras.program("calls.F90", compiler="gfortran"))
    seen = papi_extras.facts(done.stdout)
    assert seen.pop("faults") >= 1000000 // os.sysconf("SC_PAGESIZE") - 1
    assert seen.pop("cpu_ns") > 0
    assert seen == {
        "version": 7 << 24, "thread": 7, "code": 0, "name": "PAPI_L1_DCM", "cut": "PAPI_L",
        "info": "PAPI_TOT_INS|Instructions retired|Instructions", "unknown": ENOEVNT,
        "second": "perf::PAGE-FAULTS", "domain": 1, "granularity": 1, "region": OK, "state": 2,
        "left": 1, "pagesize": os.sysconf("SC_PAGESIZE"), "cpus": os.cpu_count(),
        "program": "calls", "preload": "LD_PRELOAD", "same_vendor": 1,
        "device_cpus": os.cpu_count(), "initialized": 0}
    (path,) = job.directory.glob("papi_hl_output/*")
    assert json.loads(path.read_text())["threads"]["0"]["regions"]["0"]["name"] == "fill"


@pytest.mark.parametrize("source, include", [
    ("fixed.F", '#include "fpapi.h"'), ("free.F90", '#include "fpapi.h"'),
    ("fixed.f", "      include 'f77papi.h'"), ("free.f90", "include 'f90papi.h'")])
def test_include_files_have_debians_values(job, source, include):
    defines = re.findall(r"#define (\w+) +(.+)", Path("/usr/include/fpapi.h").read_text())
    assert len(defines) > 280
    prints = "".join(f"      print *, {name}\n" for name, _ in defines)
    (job.directory / source).write_text(
        f"      program values\n      implicit none\n{include}\n{prints}      end\n")
    job.run("gfortran", "-Werror", source, *papi_cases.host_flags(), "-o", "values")
    assert list(map(int, job.run("./values").stdout.split())) == [
        -2**31 if "(" in value else int(value) for _, value in defines]


@pytest.mark.parametrize("name", ["strtest", "eventname", "clockres", "fdmemtest"])
def test_papis_own_fortran_tests_pass(job, name):
    """Those that need no PMU, built from where Debian's papi-examples puts them."""
    library = EXAMPLES / "testlib"
    loops = build.program(library / "do_loops.c", "-c", *papi_cases.host_flags(), compiler="gcc")
    job.run("gfortran", "-ffixed-line-length-132", f"-I{library}", EXAMPLES / f"ftests/{name}.F",
            library / "ftests_util.F", loops, *papi_cases.host_flags(), "-o", name)
    assert "PASSED" in job.run(f"./{name}").stdout
