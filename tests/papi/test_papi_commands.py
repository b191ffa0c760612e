"""The papi_* commands and `mpitally events`, on whatever this machine can count."""

import os
import re

import pytest

from support import build

pytestmark = pytest.mark.sanitize
COMMANDS = ["papi_avail", "papi_command_line", "papi_component_avail", "papi_cost",
            "papi_event_chooser", "papi_native_avail", "papi_version"]
FAULTS = "perf::PAGE-FAULTS"


def tool(job, name, *arguments, **options):
    return job.run(build.LIBEXEC / name, *arguments, **options)


def preset_rows(text):
    return [line.split()[:3] for line in text.splitlines() if re.match(r"PAPI_\w+ +0x", line)]


@pytest.mark.parametrize("name", COMMANDS)
def test_help_and_wrong_usage(job, name):
    assert tool(job, name, "-h").stdout.startswith(f"Usage: {name} ")
    assert "--nonsense" in tool(job, name, "--nonsense", status=2).stderr


@pytest.mark.parametrize("arguments", [
    "papi_avail extra", "papi_command_line", "papi_event_chooser", "papi_event_chooser OTHER",
    "papi_cost -t 0", "papi_cost -t 1e3", "papi_cost -b 99999999999"])
def test_wrong_arguments_exit_with_2(job, arguments):
    assert "--help" in tool(job, *arguments.split(), status=2).stderr


@pytest.mark.parametrize("command", ["papi_avail -e", "papi_native_avail -e", "papi_cost -e",
                                     "papi_event_chooser PRESET"])
def test_unknown_event_gets_the_nearest(job, command):
    done = tool(job, *command.split(), "PAPI_TOT_CYK", status=1)
    assert "the nearest is PAPI_TOT_CYC" in done.stderr


def test_version_is_debians(job):
    assert tool(job, "papi_version").stdout == job.run("/usr/bin/papi_version").stdout


def test_avail_has_debians_names_codes_and_labels(job):
    ours, debian = tool(job, "papi_avail").stdout, job.run("/usr/bin/papi_avail").stdout
    assert len(preset_rows(ours)) == 108
    assert [row[:2] for row in preset_rows(ours)] == [row[:2] for row in preset_rows(debian)]
    labels = re.compile(r"^.{25}:", re.M)
    assert labels.findall(ours.partition("===")[0]) == labels.findall(debian.partition("===")[0])


def test_avail_and_events_agree(job):
    rows = preset_rows(tool(job, "papi_avail").stdout)
    listed = {name: answer.lower() for name, _, answer in rows}
    lines = map(str.split, job.mpitally("events", "--all").stdout.splitlines())
    answers = {name: answer for answer, name, *_ in lines}
    assert {name: answers[name] for name in listed} == listed
    assert answers[FAULTS] == answers["net:::lo:rx:bytes"] == "yes"


def test_avail_filters_add_up(job):
    names = [row[0] for row in preset_rows(tool(job, "papi_avail", "--tlb", "--l3").stdout)]
    everything = [row[0] for row in preset_rows(tool(job, "papi_avail").stdout)]
    assert names == [name for name in everything if name.startswith(("PAPI_TLB", "PAPI_L3"))]


def test_native_avail_filters_and_checks(job):
    text = tool(job, "papi_native_avail", "-c", "--noqual", "-i", "perf::c", "-x", "cache").stdout
    marks = dict(re.findall(r"^\| (\S+) +(<NA>)? \|$", text, re.M))
    assert (marks["perf::CPU-CLOCK"], marks["perf::CONTEXT-SWITCHES"]) == ("", "<NA>")
    assert all(name.startswith("perf::C") and "CACHE" not in name for name in marks)
    assert f"Total events reported: {len(marks)}\n" in text


def test_native_avail_shows_qualifiers_within_its_box(job):
    text = tool(job, "papi_native_avail", "-i", "perf::").stdout
    assert "|     :MISS  " in text
    assert {len(line) for line in text.splitlines() if line.startswith("|")} == {80}
    assert ":k=0 -- " in tool(job, "papi_native_avail", "-e", "task-clock").stdout


def test_component_avail_says_why_one_is_disabled(job):
    text = tool(job, "papi_component_avail", env={"PATH": "/nonexistent"}).stdout
    compiled, _, active = text.partition("Active components:")
    assert re.search(r"Name: +mx .*\n +\\-> Disabled: .*mx_counters", compiled)
    assert {"perf_event", "net"} <= set(re.findall(r"Name: +(\w+)", active)) - {"mx"}


def test_command_line_counts_what_it_can(job):
    text = tool(job, "papi_command_line", "-x", "no\x1bne", FAULTS, status=1).stdout
    assert "Failed adding: no?ne\nbecause: " in text
    faults = int(re.search(rf"{FAULTS} : \t(0X\w+)", text)[1], 16)
    assert 4 <= faults <= 3 * (8 << 20) // os.sysconf("SC_PAGESIZE")  # 4 with huge pages


def test_event_chooser_offers_the_others(job):
    text = tool(job, "papi_event_chooser", "NATIVE", FAULTS).stdout
    names = re.findall(r"^(\S+)\t0x", text, re.M)
    assert {"perf::TASK-CLOCK", "net:::lo:rx:bytes"} <= set(names)
    assert not {FAULTS, "perf::CONTEXT-SWITCHES"} & set(names)


def test_cost_statistics_are_consistent(job):
    text = tool(job, "papi_cost", "-e", FAULTS, "-t", 200, "-p", "-d", "-b", 7).stdout
    parts = text.split("Total cost for ")[1:]
    assert len(parts) == 6
    for part in parts:
        value = {key: float(number) for key, number in re.findall(r"(\S+) cycles *: (.*)", part)}
        assert value["min"] <= value["25%"] <= value["50%"] <= value["99%"] <= value["max"]
        assert value["min"] <= value["mean"] <= value["max"]
        bins = list(map(int, re.findall(r"^ *\d+: +(\d+) ", part, re.M)))
        assert (len(bins), sum(bins)) == (7, 200)


def test_events_fits_a_screen_and_gives_reasons(job):
    text = job.run(build.MPITALLY, "events", env={"PATH": "/nonexistent"}).stdout
    assert len(text.splitlines()) <= 50
    # Which events come first depends on whether the machine has a PMU.
    assert re.search(r"kernel +[1-9]\d* of \d+\n +perf::", text)
    assert re.search(r"mx +none: .*mx_counters", text)
    assert re.search(r"not perf::CONTEXT-SWITCHES .*only in the kernel", text)


def test_events_checks_names(job):
    text = job.mpitally("events", " page-faults,,net:::lo:rx:bytes", FAULTS).stdout
    assert [line.split()[:2] for line in text.splitlines()] == [
        ["yes", FAULTS], ["yes", "net:::lo:rx:bytes"], ["yes", FAULTS]]
    text = job.mpitally("events", "net:::lo:rx:byte\x1b", status=1).stdout
    assert text.startswith("no ") and "nearest is net:::lo:rx:bytes" in text and "\x1b" not in text


@pytest.mark.parametrize("arguments", [["--nonsense"], ["--all", FAULTS], [" , "]])
def test_events_wrong_usage(job, arguments):
    assert job.mpitally("events", *arguments, status=2).stderr.startswith("mpitally")
    assert job.mpitally("events", "--help").stdout.startswith("Usage: mpitally events ")


def test_full_disk_is_an_error(job):
    for command in (f"{build.LIBEXEC}/papi_avail", "mpitally events"):
        assert "No space left" in job.run("sh", "-c", f"{command} >/dev/full", status=1).stderr
