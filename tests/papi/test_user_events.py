"""Files of user-defined events, over counters whose counts are planted."""

import re

import pytest

from support import build
from support.interconnect import Machine, net_table
from support.papi_cases import host_flags
from support.papi_counts import parse, reader
from support.papi_extras import facts

pytestmark = pytest.mark.sanitize

A, B, C = (f"net:::eth0:rx:{name}" for name in ("bytes", "packets", "errors"))  # 600, 40 and 0
CLEAN = f"""# Traffic
CPU,perf
EVENT,BOTH,DERIVED_ADD,{A},{B},LDESC,"Bytes, and packets"
EVENT,WEIGHED,DERIVED_POSTFIX,N0|N1|3|*|+|,{A},{B}
EVENT,SIZE,DERIVED_INFIX,(N0+0.5*N1)/N1,{A},{B},NOTE,'A ratio'
"""
VALUES = {"BOTH": 640, "WEIGHED": 720, "SIZE": 15}


def run(job, text, *names):
    """The counts, and the messages."""
    path = job.directory / "my events.csv"
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    machine = Machine(job.directory, net_table(eth0=[5] * 16), net_table(eth0=[605, 45] + [5] * 14))
    done = job.run(reader(), *names, env={**machine.env, "PAPI_USER_EVENTS_FILE": path.name})
    return parse(done.stdout), done.stderr


def test_every_type_gives_its_arithmetic(job):
    formulas = {
        "NOT_DERIVED,{A}": 600, "DERIVED_ADD,{A},{B},{A}": 1240, "DERIVED_SUB,{B},{A}": -560,
        "DERIVED_CMPD,{B},{A}": 40, "DERIVED_POSTFIX,N0 N1 / -2 *,{A},{B}": -30,
        "DERIVED_INFIX,N0-N1-N1,{A},{B}": 520, "DERIVED_INFIX,N0/N1/5,{A},{B}": 3,
        "DERIVED_INFIX,2 + n0 * -(N1 - 38),{A},{B}": -1198, "DERIVED_INFIX,N0*0.7,{B}": 28,
        "DERIVED_INFIX,N0/7,{A}": 85, "DERIVED_INFIX,N0/N1,{A},{C}": 0,
        "DERIVED_INFIX,N0*N0*1e9,{A}": 36 * 10**13, "DERIVED_INFIX,N0*1e300,{A}": 2**63 - 1,
        "DERIVED_INFIX,N0*N1,E2,e6": -560 * 3}
    text = "".join(f"EVENT,E{i},{formula.format(A=A, B=B, C=C)}\n"
                   for i, formula in enumerate(formulas))
    expected = {f"E{i}": value for i, value in enumerate(formulas.values())}
    assert run(job, text, *expected) == (expected, "")


def test_a_rate_is_per_second_of_cycles_at_the_highest_frequency(job):
    listing = job.run(build.LIBEXEC / "papi_avail").stdout
    megahertz = int(re.search(r"CPU Max MHz +: (\d+)", listing)[1])
    text = f"EVENT,RATE,DERIVED_PS,{B},{A}\nEVENT,SUM,DERIVED_ADD_PS,{B},{A},{B}"
    assert run(job, text, "RATE", "SUM")[0] == {"RATE": 15 * megahertz * 10**6,
                                                "SUM": 16 * megahertz * 10**6}


def test_sections_apply_where_one_of_their_cpus_is_here_and_a_later_line_wins(job):
    text = (f"EVENT,ALL,NOT_DERIVED,{A}\nEVENT,LATER,NOT_DERIVED,{A}\n"
            "CPU nhm\nCPU,power9\nEVENT,OTHER,NOT_DERIVED,NO_SUCH_EVENT\n"
            f"CPU,PERF\nCPU snb\nEVENT,LATER,NOT_DERIVED,{B}\nPRESET,PAPI_CA_SNP,NOT_DERIVED,{B}\n"
            f"CPU,snb\nEVENT,ALL,NOT_DERIVED,{B}")
    assert run(job, text, "ALL", "LATER", "OTHER", "PAPI_CA_SNP") == (
        {"ALL": 600, "LATER": 40, "OTHER": "refused", "PAPI_CA_SNP": 40}, "")


@pytest.mark.parametrize("cpus", ["CPU,snb,perf", "CPU snb perf", "CPU; snb; perf", "CPU,perf,0"])
def test_a_line_may_name_several_cpus(job, cpus):
    assert run(job, f"{cpus}\nEVENT,MINE,NOT_DERIVED,{A}", "MINE") == ({"MINE": 600}, "")


def test_an_event_of_another_cpu_is_refused_with_its_line(job):
    (job.directory / "events").write_text("CPU,icelake\nEVENT,MINE,NOT_DERIVED,perf::FAULTS\n")
    done = job.mpitally("events", "mine", env={"PAPI_USER_EVENTS_FILE": "events"}, status=1)
    assert "events, line 2, defines it for another CPU" in done.stdout


def as_cells(separator, quote=""):
    rows = [re.findall(r"\"[^\"]*\"|[^,]+", line) for line in CLEAN.splitlines()]
    return "".join(separator.join(cell if cell[0] == '"' else quote + cell + quote for cell in row)
                   + separator * (9 - len(row)) + "\r\n" for row in rows)


@pytest.mark.parametrize("text", [
    "\ufeff" + CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", "\r"), CLEAN.rstrip(),
    CLEAN.lower(),
    CLEAN.replace(",", " ,\t ").replace("\n", "  \n\n  "), CLEAN.replace(",", ",\u00a0"),
    CLEAN.replace("\n", "  # why, and how\n"), CLEAN.replace('"', "").replace("_", " "),
    CLEAN.replace(',"', ",\u201c").replace('"\n', "\u201d\n"),
    CLEAN.replace("A ratio", "Zo\xeb's").encode("latin-1"),
    as_cells(";"), as_cells("\t"), as_cells(",", '"')], ids=range(13))
def test_a_file_means_the_same_however_it_was_typed_or_saved(job, text):
    assert run(job, text, *VALUES) == (VALUES, "")


@pytest.mark.parametrize("line, words", [
    (f"EVENT,BAD,DERIVED_AD,{A},{B}",
     "'DERIVED_AD' is no type of event; the nearest is DERIVED_ADD"),
    (f"EVENT,BAD,DERIVED_ADD,{A},{B}z", f"the nearest is {B}"),
    (f"EVENT,BAD,NOT_DERIVED,{A},{B}", "NOT_DERIVED takes exactly 1 event, not 2"),
    (f"EVENT,BAD,DERIVED_INFIX,N1+N2,{A},{B}", "has N2, and its events are N0 to N1"),
    (f"EVENT,BAD,DERIVED_INFIX,(N0+N1,{A},{B}", "ends where an operator or ')' should come"),
    (f"EVENT,BAD,DERIVED_INFIX,2N0,{A}", "has 'N0' where an operator should come"),
    (f"EVENT,BAD,DERIVED_INFIX,{'(' * 999}N0,{A}", "nests at most 32 deep"),
    (f"EVENT,BAD,DERIVED_POSTFIX,N0|+|,{A}", "'+' lacks an operand"),
    (f"EVENT,BAD,DERIVED_POSTFIX,N0|N1|,{A},{B}", "lacks an operator"),
    (f"EVENT;BAD;DERIVED_INFIX;N0*1,000;{A}", "has '1,000': write a number with a point"),
    (f"EVENT,BAD,DERIVED_INFIX,N0*0,5,{A}", "unknown event '5'"),
    (f"EVENT,BAD,DERIVED_ADD,{A},perf::FAULTS", "are of different components"),
    ("EVENT,BAD,NOT_DERIVED,BAD", "unknown event 'BAD'"), ("EVENT,BAD", "its type"),
    (f'EVENT,BAD,NOT_DERIVED,{A},NOTE,"open', "a quote is not closed"),
    (f"EVNET,BAD,NOT_DERIVED,{A}", "this one begins with 'EVNET'")], ids=range(16))
def test_a_faulty_line_is_named_and_the_others_hold(job, line, words):
    counts, messages = run(job, f"\r\n{line}\n{CLEAN}", "BAD", *VALUES)
    assert counts == {"BAD": "refused", **VALUES}
    assert messages.startswith("mpitally: my events.csv, line 2: ") and words in messages
    assert messages.count("\n") == 1


def test_utf_16_is_refused_with_the_way_out(job):
    counts, messages = run(job, CLEAN.encode("utf-16"), "BOTH")
    assert counts == {"BOTH": "refused"} and "as CSV in UTF-8" in messages


def test_the_option_reads_a_file_whose_events_are_listed_and_described(job):
    (job.directory / "events").write_text(
        'EVENT,TWICE,DERIVED_INFIX,2*N0,perf::PAGE-FAULTS,SDESC,Two,LDESC,"Say ""two"", twice"\n'
        "EVENT,NOWHERE,NOT_DERIVED,PAPI_CA_ITV\n")
    program = build.program("papi/extras/user_events.c", *host_flags(), compiler="cc")
    seen = facts(job.run(program, "events").stdout)
    pages = 500 * (9 / 8 if "address" in build.SANITIZE else 1)  # with their shadow
    assert seen.pop("value") == pytest.approx(2 * pages, abs=20)
    assert seen == {"missing_file": -3, "c0000000": 'TWICE/Two/Say "two", twice/2|N0|*|/1',
                    "c0000001": "NOWHERE////0"}


def test_a_trace_counts_sums_and_refuses_ratios(job):
    (job.directory / "events").write_text(
        "EVENT,THRICE,DERIVED_INFIX,3*N0,perf::PAGE-FAULTS\n"
        "EVENT,HALF,DERIVED_INFIX,N0/2,perf::PAGE-FAULTS\n")
    done = job.record(1, "-e", "thrice,HALF", build.program("mpi/node/thread_io.c"),
                      env={"PAPI_USER_EVENTS_FILE": "events"})
    assert "cannot count HALF: it is no sum" in done.stderr
    totals = {row["event"]: row["total"] for row in job.query("counters") if row["thread"] == 0}
    assert totals["THRICE"] == 3 * totals["perf::PAGE-FAULTS"] > 0
