"""`mpitally view`: who gets an answer, and what a served page can show that a file cannot."""

import contextlib
import http.client
import json
import re
import urllib.parse
from pathlib import Path

import pytest

from support import explored, synthetic
from support.page import page, point, remarks, tip_at

pytestmark = pytest.mark.sanitize


@contextlib.contextmanager
def served(job):
    """Gives the link. The server must end cleanly."""
    server = job.start("mpitally", "view", job.trace)
    try:
        link = server.stdout.readline().strip()
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", link)
        yield link
    finally:
        job.stop(server)
    assert server.returncode == 0


def get(link, path=None, **headers):
    parts = urllib.parse.urlsplit(link)
    with contextlib.closing(http.client.HTTPConnection(parts.netloc, timeout=60)) as connection:
        connection.request("GET", f"{parts.path}?{parts.query}" if path is None else path,
                           headers=headers)
        answer = connection.getresponse()
        return answer.status, answer.read().decode()


@pytest.fixture(scope="module")
def link(module_job):
    explored.write_steps(module_job.trace)
    with served(module_job) as made:
        yield made


def test_it_listens_on_loopback_alone(link):
    port = f":{urllib.parse.urlsplit(link).port:04X}"
    rows = [line.split() for table in Path("/proc/net").glob("tcp*")
            for line in table.read_text().splitlines()]
    assert [row[1] for row in rows if row[1].endswith(port) and row[3] == "0A"] == [
        f"0100007F{port}"]


def test_only_the_printed_link_gets_an_answer(link, module_job):
    refusal = 403, "Open the link that mpitally view printed.\n"
    assert get(link)[0] == get(link, Host="localhost:9000")[0] == 200
    assert get(link, "/") == get(link, "/flame?rank=0") == refusal
    assert get(link, Host="other.example") == refusal
    with served(module_job) as second:
        assert get(link, urllib.parse.urlsplit(second).path) == refusal
    assert get(link + "job.h5") == (404, "There is no such page.\n")


@pytest.mark.parametrize("query, told", [
    ("flame?rank=2", "that rank has no trace"),
    ("flame?rank=one", "'rank' must be a whole number"),
    ("detail?first=0&last=1&from=5&to=5", "'from' must lie before 'to'"),
    ("detail?first=0&last=1&from=0&to=" + "9" * 30, "'to' must be a whole number"),
    ("pairs?sender=0", "'receiver' must be a whole number"),
])
def test_a_wrong_request_is_told_why(link, query, told):
    assert get(link + query) == (400, told)


def test_ranks_that_the_job_lacks_have_no_lanes(link):
    status, text = get(link + "detail?first=7&last=-3&from=-5&to=5")
    assert status == 200 and json.loads(text)["part"]["lanes"] == []


def test_a_port_that_is_taken_is_an_error(link, module_job):
    port = urllib.parse.urlsplit(link).port
    result = module_job.mpitally("view", "trace", "--port", port, status=1)
    assert f"cannot listen on port {port}: Address already in use" in result.stderr
    assert result.stdout == ""


def test_a_long_run_is_zoomed_to_single_calls_anywhere(browser, job):
    """A file has them for the stretch that it was made for, and else says how to get them."""
    synthetic.write_halo(job.trace, ranks=2, steps=20000)
    start = 1_500_000_000
    view = f"from={start}&to={start + 200_000}&messages=0"

    def titles():
        """The first six calls or blocks in view, with their starts."""
        return browser.evaluate(f"""laneOf(0, {start}, {start + 200_000}).strands[0].calls
            .filter(call => call.start >= {start}).slice(0, 6).map(call =>
                [call.start, callAccount(call, laneOf(0, call.start, call.end)).title])""")

    browser.open(page(job), view=view)
    window = re.search(r"mpitally view DIR, or make the report with (.*)\.$", remarks(browser))[1]
    assert window == "--from 1.5s --to 1.5002s" and " calls, " in str(titles())
    with served(job) as made:
        browser.open(made, view=view)
        assert "share a block" not in remarks(browser)
        single = titles()
    assert sorted(title.split(",")[0] for _, title in single) == [
        "MPI_Allreduce", "MPI_Irecv", "MPI_Irecv", "MPI_Isend", "MPI_Isend", "MPI_Waitall"]
    browser.open(page(job, "trace", "--from", "1.5s", "--to", "1.501s"), view=view)
    assert titles() == single


def test_any_of_many_ranks_has_its_calls_and_stacks(browser, job):
    synthetic.write_halo(job.trace, ranks=140, steps=3, compute_ns=30 * explored.MS, stacks=1,
                         slow_rank=77, delay_ns=30 * explored.MS)
    view = "rank=30&ranks=30-30&flame=rank&mode=calls&stacks=0"
    browser.open(page(job), view=view)
    assert "This page has no stacks of rank 30" in browser.texts("#flame")[0]
    assert "the calls of a few ranks only" in remarks(browser)
    with served(job) as made:
        browser.open(made, view=view)
        assert "The time of rank 30" in browser.texts("#flame")[0]
        tip = tip_at(browser, *point(browser, 0, 0.25))
    assert tip.startswith("MPI_Allreduce, 30.0 ms") and tip.endswith("rank 30, thread 0")
