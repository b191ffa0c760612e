"""The terminal, `query`, the HTML report and the docs all follow the views."""

import json
import re

import h5py
import pytest

from support import build, made_up, page, synthetic, viewed

pytestmark = pytest.mark.sanitize

MS = 10**6
DRAWN = {"summary", "findings", "notes", "sizes", "rates", "critical_segments", "messages",
         "stacks"}


@pytest.fixture(scope="module")
def real(module_job):
    return viewed.record(module_job)


def query(job, *arguments):
    return json.loads(job.mpitally("query", *arguments, "--format", "json").stdout)


@pytest.fixture(scope="module")
def described(module_job):
    """By table, the unit of each column; under "keys", that of each key of the summary."""
    tables = {}
    for row in query(module_job, "--describe"):
        assert row["meaning"] and row["unit"]
        table = tables.setdefault("keys" if row["key"] else row["table"], {})
        table[row["key"] or row["column"]] = row["unit"]
    return tables


def flowed(text):
    return " ".join(text.split())


def test_the_docs_list_just_the_tables_columns_and_keys_that_there_are(described):
    manual = (build.SOURCE / "docs/query.md").read_text().split("## job.h5")[0]
    keys = re.search(r"### Keys of the summary\n(.*?)\n## ", manual, re.S).group(1)
    rows = re.findall(r"^\| `(\w+)` \|[^|]*\|(.*)\|$", manual.replace(keys, ""), re.M)
    documented = {name: re.findall(r"`(\w+)`", re.sub(r"\(.*?\)", "", columns))
                  for name, columns in rows}
    first_cells = " ".join(re.findall(r"^\|[^|]*", keys, re.M))
    documented["keys"] = sorted(re.findall(r"`(\w+)`", first_cells))
    assert documented == {name: sorted(columns) if name == "keys" else list(columns)
                          for name, columns in described.items()}


def test_the_docs_give_the_rule_of_every_kind_of_finding():
    kinds = {path.stem for path in (build.SOURCE / "analysis/findings/kinds").glob("*.c")}
    manual = (build.SOURCE / "docs/findings.md").read_text()
    assert set(re.findall(r"^\| `([a-z_]+)` \|", manual, re.M)) == kinds


def test_query_gives_the_columns_that_it_describes(real, described):
    events = {row["event"] for row in real.query("counters")}  # hotspots has a column for each
    for table in described.keys() - {"keys"}:
        header = real.mpitally("query", real.trace, table).stdout.splitlines()[0]
        assert [name for name in header.split(",")
                if table != "hotspots" or name not in events] == list(described[table])
    assert list(real.summary()) == list(described["keys"])
    assert query(real, "--describe", "sizes") == query(real, real.trace, "sizes", "--describe")


def comparable(row, columns, to_ns):
    """The page has defused texts, six digits of a ratio, and nanoseconds."""
    def plain(value, unit):
        if value is None or isinstance(value, str):
            return re.sub("[\x00-\x1f]", "?", value or "")
        return f"{float(f'{round(value * 1e9) if unit == to_ns else value:.6g}'):.4g}"
    return [plain(row[name], unit) for name, unit in columns.items()]


def test_the_page_has_every_table_with_the_values_that_query_gives(real, described):
    data = page.data_of(real)
    listed = {table["name"] for table in data["tables"]} - {None}
    assert listed == described.keys() - {"keys"} - DRAWN
    compared = 0
    for table in listed - {"events"}:
        shown = page.table_of(data, table)
        columns = {name: unit for name, unit in described[table].items()
                   if shown and name in shown[0]}
        rows = [row for row in query(real, real.trace, table)
                if table not in ("functions", "sites")
                or row["function"] not in ("MPI_Init", "MPI_Init_thread", "MPI_Finalize")]
        assert sorted(comparable(row, columns, None) for row in shown) == sorted(
            comparable(row, columns, "seconds") for row in rows), table
        compared += len(rows)
    assert compared > 100
    figures = dict(data["summary"]["figures"])
    summary = {row["key"]: row["value"] for row in query(real, real.trace, "summary")}
    assert comparable(figures, described["keys"], None) == comparable(
        summary, described["keys"], "seconds")


def test_the_terminal_and_the_page_have_the_same_sentences(real):
    summary = page.data_of(real)["summary"]
    report = flowed(real.mpitally("report", real.trace).stdout)
    assert "Time" in dict(summary["headlines"])
    assert [text for _, text in summary["headlines"] if flowed(text) not in report] == []
    headlines = [finding["headline"] for finding in summary["findings"]]
    assert headlines == [row["headline"] for row in real.query("findings")]
    assert [text for text in headlines if text not in report] == []


@pytest.fixture
def late(job):
    """Rank 1 waits 40 ms for a message, and 30 ms at MPI_Finalize."""
    sender, receiver = ranks = synthetic.make_ranks(2, 100 * MS)
    sender.send(1, 60 * MS, 61 * MS)
    receiver.receive(0, 20 * MS, 62 * MS)
    receiver.end = 70 * MS
    synthetic.write(job.trace, ranks)
    return job


def test_a_ranks_waiting_leaves_out_mpi_finalize_everywhere(late):
    assert {row["kind"]: row["seconds"] for row in late.query("waits")} == {
        "late_sender": 0.04, "finalize": 0.03}
    assert late.query("ranks")[1]["wait_seconds"] == 0.04
    assert "1 (least loaded) 28.0 ms 42.0 ms 40.0 ms" in flowed(
        late.mpitally("report", late.trace).stdout)
    data = page.data_of(late)
    assert [row["wait_seconds"] for row in page.table_of(data, "ranks")] == [0, 40 * MS]
    assert data["charts"]["ranks"]["bars"][6:9] == [28 * MS, 2 * MS, 40 * MS]


@pytest.mark.parametrize("ideal_estimated", [0, 1])
def test_an_estimated_replay_is_marked_everywhere(late, ideal_estimated):
    late.mpitally("merge", late.trace)
    with h5py.File(late.trace / "job.h5", "r+") as merged:
        merged["timeline"].attrs.modify("ideal_estimated", ideal_estimated)
    assert late.summary()["ideal_estimated"] == ideal_estimated
    report = flowed(late.mpitally("report", late.trace).stdout)
    assert len(re.findall(r"(serialisation|transfer) ~", report)) == 2 * ideal_estimated
    summary = page.data_of(late)["summary"]
    assert [gauge["label"] for gauge in summary["gauges"] if gauge["estimate"]] == [
        "Serialisation", "Transfer"] * ideal_estimated
    for notes in (late.query("notes"), summary["notes"], [{"text": report}]):
        assert sum("ideal network is an estimate" in note["text"] for note in notes) == (
            ideal_estimated)


def test_regions_are_summed_alike(job):
    for rank, seconds in enumerate([2, 6]):
        made_up.rank(job.trace, rank, 2, regions=[
            dict(name="solve", calls=5, duration_ns=seconds * 10**9, mpi_ns=10**9)])
    assert job.query("region_totals") == [
        dict(region="solve", calls=10, seconds=8, mpi_seconds=2, max_rank=1, max_seconds=6)]
    assert "solve 4.00 s 40% 10 25% 6.00 s (rank 1)" in flowed(
        job.mpitally("report", job.trace).stdout)
    (shown,) = page.table_of(page.data_of(job), "region_totals")
    assert (shown["seconds"], shown["share"]) == (8 * 10**9, 0.4)


def test_a_ranks_note_reaches_every_renderer(job):
    text = "another tool, libdarshan.so, also wraps MPI"
    made_up.run(job.trace, [9, 9], sites=[], notes=[dict(text=text)])
    assert text in job.mpitally("report", job.trace).stdout
    assert text in job.query("notes")[0]["text"]
    assert text in page.data_of(job)["summary"]["notes"][0]["text"]
