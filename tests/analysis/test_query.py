"""The tables of `query` on a real run, and names that must stay text."""

import csv
import io
import json
import re

import h5py
import pytest

from support import build, made_up
from support.job import typed

pytestmark = pytest.mark.sanitize

FIXED_COLUMNS = {
    "summary": "key,value",
    "ranks": "rank,node,wall_seconds,mpi_seconds,compute_seconds,tool_seconds,ending",
    "calls": "rank,function,calls,seconds,bytes_sent,bytes_received",
    "sites": "function,caller,file,line,calls,seconds",
    "matrix": "sender,receiver,messages,bytes",
    "counters": "rank,thread,event,total,in_mpi,in_compute,estimated",
    "network": "node,event,total,unit",
    "regions": "rank,region,calls,seconds,mpi_seconds",
    "waits": "rank,kind,cause_rank,seconds",
    "pending": "rank,thread,function,peer,tag,seconds",
}


@pytest.fixture(scope="module")
def ring(module_job):
    module_job.record(3, build.program("analysis/habits.c"), "ring")
    return module_job


def test_every_table_keeps_its_released_columns_and_is_the_same_in_csv_and_json(ring):
    listing = ring.mpitally("query", "--help").stdout.split("Tables:")[1]
    tables = re.findall(r"^  (\w+)  ", listing, re.M)
    assert set(FIXED_COLUMNS) < set(tables)
    for table in tables:
        text = ring.mpitally("query", ring.trace, table).stdout
        header = text.splitlines()[0]
        assert header.startswith(FIXED_COLUMNS.get(table, ""))
        as_csv = [{k: typed(v) for k, v in r.items()} for r in csv.DictReader(io.StringIO(text))]
        as_json = json.loads(ring.mpitally("query", ring.trace, table, "--format", "json").stdout)
        assert as_csv == [{k: typed(v) if isinstance(v, str) else v for k, v in row.items()}
                          for row in as_json], table


def test_messages_are_counted_by_pair_size_and_call(ring):
    assert [tuple(row.values()) for row in ring.query("matrix")] == [
        (0, 1, 3, 300, 0, 0), (1, 2, 3, 600, 0, 0), (2, 0, 3, 900, 0, 0)]
    assert [tuple(row.values()) for row in ring.query("sizes")] == [
        (64, 127, 3, 300), (128, 255, 3, 600), (256, 511, 3, 900)]
    calls = {(row["rank"], row["function"]): row for row in ring.query("calls")}
    assert (calls[1, "MPI_Isend"]["calls"], calls[1, "MPI_Isend"]["bytes_sent"]) == (3, 600)
    assert calls[1, "MPI_Recv"]["bytes_received"] == 300
    summary = ring.summary()
    keys = "ranks nodes complete messages unmatched_sends unmatched_receives".split()
    assert [summary[key] for key in keys] == [3, 1, 1, 9, 0, 0]


def test_each_message_names_its_communicator(ring):
    (world,) = [row for row in ring.query("communicators") if row["name"] == "MPI_COMM_WORLD"]
    assert (world["size"], world["members"]) == (3, "0-2")
    messages = [(row["sender"], row["receiver"], row["tag"], row["bytes"], row["communicator"])
                for row in ring.query("messages")]
    assert sorted(messages) == sorted(
        3 * [(r, (r + 1) % 3, 5, 100 * (r + 1), world["communicator"]) for r in range(3)])


def test_job_file_alone_gives_the_same_tables(ring, tmp_path):
    expected = ring.query("sites")
    copy = tmp_path / "kept é.h5"
    copy.write_bytes((ring.trace / "job.h5").read_bytes())
    assert ring.query("sites", copy) == expected
    assert len(ring.query("messages", copy)) == 9


def test_every_dataset_of_the_job_file_is_documented(ring):
    ring.mpitally("merge", ring.trace)
    manual = (build.SOURCE / "docs/query.md").read_text().split("## job.h5")[1]
    with h5py.File(ring.trace / "job.h5") as job:
        names = [*job, *(f"timeline/{name}" for name in job["timeline"])]
        assert list(job["matrix"]["bytes"]) == [300, 600, 900]
    assert [name for name in names if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("arguments, message", [
    (["rank"], "did you mean 'ranks'"),
    (["ranks", "--format", "xml"], "csv or json"),
    ([], "mpitally query: name a directory and then a table"),
    (["ranks", "calls"], "Too many arguments"),
])
def test_wrong_usage_has_status_2(ring, arguments, message):
    assert message in ring.mpitally("query", ring.trace, *arguments, status=2).stderr


def test_output_that_cannot_be_written_is_an_error(ring):
    result = ring.run("sh", "-c", f"mpitally query '{ring.trace}' ranks >/dev/full", status=1)
    assert "No space left" in result.stderr


NAMES = ["=1+1", "+a", "-a", "@a", " =a", 'a,"b"', "</script>", "\x1b[2Jwiped", "two\nlines", "é"]


def test_names_stay_text(job):
    regions = [dict(name=name, calls=1, duration_ns=10**9) for name in [*NAMES, "bad\udcff"]]
    made_up.run(job.trace, [9, 2], regions=regions, host="\x1b]0;host\x07",
                command="\x1b[31mred", notes=[dict(text="\x1b[1mnote")])
    assert [row["region"] for row in job.query("regions") if row["rank"] == 0] == [
        "'=1+1", "'+a", "'-a", "'@a", "' =a", 'a,"b"', "</script>", "?[2Jwiped", "two?lines", "é",
        "bad?"]
    as_json = job.mpitally("query", job.trace, "regions", "--format=JSON").stdout
    assert [row["region"] for row in json.loads(as_json) if row["rank"] == 0] == [*NAMES, "bad?"]
    report = job.mpitally("report", job.trace, "--top", 20).stdout
    assert "?[2Jwiped" in report and "?[1mnote" in report
    made_up.run(job.directory / "other", [9, 2])
    diff = job.mpitally("diff", "other", job.trace, "--top", 20).stdout
    assert "?[2Jwiped" in diff
    assert not re.search("[\x00-\x09\x0b-\x1f]", as_json + report + diff)
