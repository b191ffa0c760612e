"""Binaries that were linked to Debian's libpapi.so, on our library. test_papi_header holds the
layouts and codes against Debian's header, and test_ctests runs PAPI's tests on the drop-in."""

import re

import pytest

from support import build, ctests
from support.papi_extras import facts

FAULTS = "perf::PAGE-FAULTS"


def both(job, command, *arguments, **options):
    """What Debian's command prints on the drop-in, and what ours does."""
    return (job.run(f"/usr/bin/{command}", *arguments, env=ctests.DROP_IN_PATH, **options).stdout,
            job.run(build.LIBEXEC / command, *arguments, **options).stdout)


def verdicts(text):
    return re.findall(r"^(\w+) +(0x\w+) +(Yes|No) +(Yes|No)", text, re.M)


def test_it_has_debians_soname_and_all_its_symbols(job):
    def describe(library):
        return (re.findall(r"soname: (.*)", job.run("readelf", "-d", library).stdout),
                set(job.run("nm", "-Dj", "--defined-only", library).stdout.split()))

    soname, symbols = describe(ctests.DROP_IN_FOLDER / "libpapi.so")
    debians = describe(job.run("gcc", "-print-file-name=libpapi.so").stdout.strip())
    assert (soname, debians[1] - symbols) == (debians[0], set())


def test_debians_papi_avail_gives_our_verdicts_on_presets_and_user_events(job):
    (job.directory / "events").write_text(f"EVENT,MINE,DERIVED_ADD,{FAULTS},perf::MINOR-FAULTS\n")
    job.env["PAPI_USER_EVENTS_FILE"] = "events"
    debians, ours = both(job, "papi_avail")
    assert len(verdicts(ours)) == 109 and verdicts(debians)[:108] == verdicts(ours)[:108]
    assert re.search(r"^MINE +0xc0000000 +Yes", debians, re.M)
    machine = re.compile(r"^.{25}: .*", re.M)
    assert machine.findall(debians.partition("===")[0]) == machine.findall(ours.partition("===")[0])


@pytest.mark.parametrize("event, counts", [(FAULTS, True), ("io:::rchar", True),
                                           ("PAPI_CA_ITV", False), ("NO_SUCH_EVENT", False)])
def test_debians_papi_command_line_gives_our_verdicts(job, event, counts):
    for output in both(job, "papi_command_line", "perf::TASK-CLOCK", event, status=None):
        assert (f"Successfully added: {event}" in output) == counts
        assert int(re.search(r"TASK-CLOCK : \s*(\d+)", output)[1]) > 0


@pytest.mark.parametrize("command", [
    "papi_component_avail", "papi_native_avail", "papi_decode", "papi_error_codes", "papi_mem_info",
    "papi_xml_event_info", "papi_version", "papi_hardware_avail"])
def test_debians_other_commands_run(job, command):
    assert job.run(f"/usr/bin/{command}", env=ctests.DROP_IN_PATH).stdout.strip()


@pytest.mark.parametrize("path_flags", [
    (), ("-Wl,--disable-new-dtags,-rpath,/usr/lib/x86_64-linux-gnu",)])
def test_record_puts_a_job_on_it_whatever_path_the_binary_has(job, path_flags):
    program = build.program("papi/extras/linked_to_papi.c", "-lpapi", *path_flags)
    assert facts(job.record(1, "--papi", program).stdout) == {"bytes": 4000, "net": 4}
    assert {row["function"] for row in job.query("functions")} >= {"MPI_Barrier"}
