"""PAPI_hl_*: what the regions count, the variables, and the report."""

import json
import os
import string

import pytest

from support import build, papi_extras
from support.papi_extras import EINVAL, ENOEVNT, ENOTRUN, OK

pytestmark = pytest.mark.sanitize
FAULTS, CLOCK = "perf::PAGE-FAULTS", "perf::TASK-CLOCK"


def run(job, steps, **variables):
    """Run regions.c; see there for the steps."""
    steps = steps.split() if isinstance(steps, str) else steps
    done = job.run(papi_extras.program("regions.c"), *steps,
                   env={"PAPI_EVENTS": FAULTS, **variables})
    done.results = [int(line) for line in done.stdout.partition("{")[0].split()]
    return done


def reports(directory):
    return [json.loads(path.read_text()) for path in sorted(directory.glob("papi_hl_output/*"))]


def regions(report, thread=0):
    return list(report["threads"][str(thread)]["regions"].values())


def names(report):
    return [region["name"] for region in regions(report)]


def faults(job):
    return [int(region[FAULTS]) for region in regions(reports(job.directory)[0])]


def pages(count):
    """The calls themselves touch a few fresh pages, and ASan one more for every eight."""
    extra = 200 + count / 8 if build.SANITIZE else 30
    return pytest.approx(count + extra / 2, abs=extra / 2)


def test_nested_regions_count_their_own_pages(job):
    done = run(job, "+outer 1000 +inner 2000 -inner +inner 4000 -inner -outer")
    assert (done.results, done.stderr) == ([OK] * 6, "")
    (report,) = reports(job.directory)
    assert report["event_definitions"] == {FAULTS: {"component": "perf_event", "type": "delta"}}
    assert [(r["name"], r["parent_region_id"], int(r[FAULTS])) for r in regions(report)] == [
        ("outer", "-1", pages(7000)), ("inner", "0", pages(2000)), ("inner", "0", pages(4000))]
    for key in ("cycles", "real_time_nsec"):
        outer, first, second = (int(region[key]) for region in regions(report))
        assert outer > first + second > 0


def test_region_time_lies_between_the_clock_inside_and_outside(job):
    done = run(job, "+warm -warm now +a now 20000 now -a now")
    before, first, last, after = (result for result in done.results if result != OK)
    (report,) = reports(job.directory)
    ns, cycles = (int(regions(report)[1][key]) for key in ("real_time_nsec", "cycles"))
    assert last - first - 10_000 < ns < after - before + 10_000
    assert 0.1 < cycles / ns < 10


def test_many_regions_are_all_reported(job):
    run(job, "+all ?all " + "+a -a " * 10_000 + "1000 ?all -all")
    first, *rest = regions(reports(job.directory)[0])
    assert [(r["name"], r["parent_region_id"]) for r in rest] == [("a", "0")] * 10_000
    assert int(first[FAULTS]["read_2"]) - int(first[FAULTS]["read_1"]) >= 1000


def test_reads_give_the_count_since_the_beginning(job):
    run(job, "+a 1000 ?a +b 2000 ?b ?a -b 4000 -a")
    first, second = regions(reports(job.directory)[0])
    assert {key: int(value) for key, value in first[FAULTS].items()} == {
        "read_1": pages(1000), "read_2": pages(3000), "region_value": pages(7000)}
    assert list(second[FAULTS]) == ["region_value", "read_1"]


def test_instant_event_gives_its_value_at_the_end(job):
    run(job, "+a 1000 -a +b 2000 -b", PAPI_EVENTS=f"{FAULTS}=instant")
    assert faults(job) == [pages(1000), pages(3000)]


def test_threads_count_apart_and_outlive_their_end(job):
    run(job, "+main ( +worker 3000 -worker ) -main")
    (report,) = reports(job.directory)
    assert int(regions(report, 0)[0][FAULTS]) < 500
    assert int(regions(report, 1)[0][FAULTS]) == pages(3000)


@pytest.mark.parametrize("kind", ["summary", "detail"])
@pytest.mark.parametrize("notation", ["raw", "derived"])
def test_debians_writer_reads_the_report(job, kind, notation):
    run(job, "+a 1000 ?a -a +a 2000 -a", PAPI_EVENTS=f"{CLOCK},{FAULTS},net:::lo:rx:bytes")
    output = json.loads(job.run("/usr/bin/python3", "/usr/bin/papi_hl_output_writer",
                                "--type", kind, "--notation", notation).stdout)
    if kind == "summary":
        assert output["a"][FAULTS]["total"] == pages(3000)
    else:
        (rank,) = output["ranks"].values()
        assert float(regions(rank)[1][FAULTS]) == pages(2000)


def test_regions_count_on_a_cpu_that_libpfm4_does_not_know(job):
    # libpfm4 hides each PMU whose name has one of these in it: all but the kernel's generic ones.
    letters = set(string.ascii_lowercase) - set("perf_raw")
    run(job, "+a 1000 -a", LIBPFM_DISABLED_PMUS=",".join(letters))
    assert faults(job) == [pages(1000)]


@pytest.mark.parametrize("typed, events", [
    (f" page-faults , ,{FAULTS.lower()}=DELTA,\r\ntask-clock = instant\r\n", [FAULTS, CLOCK]),
    ("none", [])])
def test_event_list_as_people_type_it(job, typed, events):
    assert run(job, "+a -a", PAPI_EVENTS=typed).stderr == ""
    assert list(reports(job.directory)[0]["event_definitions"]) == events


def test_unknown_event_is_named_and_the_rest_count(job):
    done = run(job, "+a -a", PAPI_EVENTS=f"PAPI_TOT_INZ,{FAULTS}")
    assert "PAPI_TOT_INZ" in done.stderr and "the nearest is PAPI_TOT_INS" in done.stderr
    assert list(reports(job.directory)[0]["event_definitions"]) == [FAULTS]


@pytest.mark.parametrize("typed", ["", "nonsense"])
def test_defaults_serve_when_nothing_else_does(job, typed):
    done = run(job, "+a -a", PAPI_EVENTS=typed)
    assert ("default events" in done.stderr) == bool(typed)
    assert list(reports(job.directory)[0]["event_definitions"])[0] == CLOCK


def test_misuse_fails_once_aloud_and_loses_nothing(job):
    done = run(job, "stop -a +a null -b ?b stop -a -a +never")
    assert done.results == [ENOEVNT, ENOTRUN, OK, EINVAL, EINVAL, EINVAL, EINVAL, OK, EINVAL, OK]
    first, last = done.stderr.splitlines()
    assert first == "mpitally: PAPI_hl_region_end: this thread is in no region named 'a'"
    assert "1 region that never ended, such as 'never'" in last
    assert names(reports(job.directory)[0]) == ["a"]


def test_regions_may_overlap(job):
    run(job, "+a 1000 +b 2000 -a 4000 -b")
    assert faults(job) == [pages(3000), pages(6000)]


def test_regions_mix_with_low_level_calls(job):
    done = run(job, "+a -a stop stop low +b 1000 low shutdown -b")
    assert done.results == [OK, OK, OK, ENOEVNT, OK, OK, OK, OK]
    assert int(regions(reports(job.directory)[0])[1][FAULTS]) >= 1000


def test_any_name_stays_text(job):
    given = ['"},\\ \n\x1b[2J%s', "é水", "", "x" * 70000, os.fsdecode(b"bad\xff")]
    run(job, [sign + name for name in given for sign in "+-"])
    assert names(reports(job.directory)[0]) == [*given[:-1], "bad?"]


def test_child_of_a_fork_reports_only_its_own(job):
    run(job, "+parent [ +child 2000 -child ] [ ] -parent", OMPI_COMM_WORLD_RANK="0")
    parent, child = reports(job.directory)
    assert (names(parent), names(child)) == (["parent"], ["child"])
    assert int(regions(child)[0][FAULTS]) == pages(2000)


def test_a_report_written_within_a_tick_of_the_start_is_not_set_aside(job):
    for attempt in range(50):
        run(job, "+parent [ +child -child ] -parent", PAPI_OUTPUT_DIRECTORY=str(attempt))
        assert len(reports(job.directory / str(attempt))) == 2


def test_output_directory_is_made_and_fixed_at_the_start(job):
    run(job, "+a chdir -a", PAPI_OUTPUT_DIRECTORY="new/deep one/", PMI_RANK="12")
    assert (job.directory / "new/deep one/papi_hl_output/rank_000012.json").exists()


def test_unusable_output_directory_falls_back(job):
    (job.directory / "file").touch()
    assert "cannot write in file: Not a directory" in run(
        job, "+a -a", PAPI_OUTPUT_DIRECTORY="file").stderr
    assert names(reports(job.directory)[0]) == ["a"]


def test_report_that_cannot_be_written_is_printed(job):
    (job.directory / "papi_hl_output").touch()
    done = run(job, "+a -a")
    assert "cannot write" in done.stderr
    assert names(json.loads(done.stdout[done.stdout.index("{"):])) == ["a"]


def test_papi_report_prints_a_copy(job):
    # Regions that span the run magnify any difference between the copies' clock rates.
    stdout = run(job, "+a +b +c 2000 ?c -c 2000 -b 2000 -a", PAPI_REPORT="1").stdout
    assert [json.loads(stdout[stdout.index("{"):])] == reports(job.directory)
    assert "{" not in run(job, "+a -a", PAPI_REPORT="0").stdout


def test_earlier_runs_are_set_aside(job):
    for name in "abc":
        run(job, f"+{name} -{name}", SLURM_PROCID="0")
    paths = sorted(job.directory.glob("papi_hl_output-*/rank_000000.json"))
    assert [names(json.loads(path.read_text())) for path in paths] == [["a"], ["b"]]
    assert [names(report) for report in reports(job.directory)] == [["c"]]
