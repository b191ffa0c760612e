"""What PAPI says of the machine, the process and the time; its locks; and its exports."""

import os
import re
import subprocess

import pytest

from support import build, papi_extras
from support.papi_extras import EINVAL, ENOEVNT, ENOINIT, OK, facts

pytestmark = pytest.mark.sanitize


@pytest.fixture(scope="module")
def machine(module_job):
    return facts(module_job.run(papi_extras.program("machine.c")).stdout)


def test_hardware_agrees_with_debians_papi(machine, job):
    debian = facts(job.run(build.program("papi/extras/machine.c", "-lpapi", compiler="gcc")).stdout)
    keys = [key for key in debian if key.startswith(("hardware.", "devices.0"))]
    assert len(keys) == 13
    assert {key: machine[key] for key in keys} == {key: debian[key] for key in keys}


def test_devices_agree_with_lscpu(machine, job):
    text = job.run("lscpu", "--bytes", "--caches=NAME,ONE-SIZE,COHERENCY-SIZE,WAYS").stdout
    caches = {name: list(map(int, rest)) for name, *rest in map(str.split, text.splitlines()[1:])}
    for number, name in enumerate(["L1i", "L1d", "L2"], start=1):
        size, line, ways = caches[name]
        assert [machine[f"cpu.{number + 4 * i}"] for i in range(4)] == [
            size, line, size // line, ways]
    assert machine["cpu.20"] == os.cpu_count()
    assert (machine["devices.1"], machine["devices.2"]) == (0, 0)


def test_executable_and_libraries_hold_their_addresses(machine):
    assert (machine["path"], machine["name"]) == (str(papi_extras.program("machine.c")), "machine")
    assert [machine[key] for key in ("text_holds_code", "data_holds_data", "bss_holds_bss",
                                     "text_holds_data", "libraries_added")] == [1, 1, 1, 0, 1]
    assert "/libresolv" in machine["library"]


def test_memory_grows_by_what_was_mapped(machine):
    for key in ("grown_size", "grown_heap", "grown_resident"):
        assert machine[key] == pytest.approx(32 * 1024, rel=0.1)
    assert machine["pagesize"] == os.sysconf("SC_PAGESIZE")


def test_real_clocks_count_sleep_and_virtual_ones_do_not(machine):
    assert machine["real_ns"] >= 120e6 and machine["real_us"] >= 120e3
    assert machine["real_cycles"] >= 120e3 * machine["mhz"] / 4  # turbo may exceed the TSC's rate
    assert 20e6 <= machine["cpu_ns"] < 100e6 and 20e3 <= machine["cpu_us"] < 100e3
    assert 20e3 <= machine["cpu_cycles"] / machine["mhz"] < 100e3


def test_locks_exclude_and_slots_are_each_threads_own(job):
    assert facts(job.run(papi_extras.program("thread_data.c")).stdout) == {
        "before_init": ENOINIT, "all_slots": 1111, "sum": 4 * 20000, "own_pointers": 4,
        "bad_lock": EINVAL, "bad_slot": EINVAL, "null_result": EINVAL, "null_memory": EINVAL}


def test_rate_calls_refuse_what_they_cannot_count(job):
    seen = facts(job.run(papi_extras.program("rates.c")).stdout)
    assert (seen["null"], seen["stop_unstarted"]) == (EINVAL, ENOEVNT)
    assert seen["wrong_flops_event"] == seen["wrong_flips_event"] == ENOEVNT
    assert (seen["flops"] == OK) == (seen["flops_available"] == OK)
    assert (seen["ipc"] == OK) == (seen["instructions_available"] == OK)


def test_library_exports_all_of_papis_interface_and_nothing_else():
    def exports(library):
        text = subprocess.check_output(["nm", "-Dj", "--defined-only", library], text=True)
        return {line.partition("@")[0] for line in text.split()}

    path = subprocess.check_output(["gcc", "-print-file-name=libpapi.so"], text=True).strip()
    public = re.compile("PAPI_|PAPIF_|papif_|papi_sde_")
    debian = set(filter(public.match, exports(path)))
    ours = exports(build.LIBDIR / "libmpitally-papi.so")
    assert len(debian) > 89 + 4 * 70
    assert debian - ours == set()
    assert [name for name in ours if not public.match(name)] == []
