"""Files of later and earlier releases: the unknown is skipped, and the missing is not zero."""

import shutil

import h5py
import numpy as np
import pytest
from numpy.lib import recfunctions

from support import build, made_up
from support.made_up import EPOCH, SECOND, START, site

pytestmark = pytest.mark.sanitize

FINISHED = build.SOURCE / "tests/fixtures/format-1/finished"
TABLES = ["summary", "ranks", "calls", "sites", "matrix", "waits", "messages"]


def stored(job, table):
    job.mpitally("merge", job.trace)
    with h5py.File(job.trace / "job.h5") as merged:
        rows = merged[table][:]
    return [dict(zip(rows.dtype.names, row.tolist())) for row in rows]


def rewrite(file, name, rows):
    del file[name]
    file[name] = rows


def add_what_a_later_release_might(path):
    with h5py.File(path, "r+") as file:
        file.attrs["a_later_figure"] = 5
        file["a_later_table/frame"] = [1, 2, 3]
        file["later_files"] = np.zeros(2, [("path", "S9"), ("opens", "i8")])
        sites = file["sites"][:]
        rewrite(file, "sites", recfunctions.append_fields(
            sites, "depth", np.arange(len(sites)), usemask=False))
        long = file["calls" if "rank" in file.attrs else "messages"]
        long["a_path"] = np.zeros(len(next(iter(long.values()))))
        threads = file["threads"][:]
        threads["role"][-1] += 40 * (len(threads) > 1)
        rewrite(file, "threads", threads)
        if "rank" not in file.attrs:
            waits = file["timeline/waits"][:]
            unknown = waits[:1].copy()
            unknown["kind"] = 99
            rewrite(file, "timeline/waits", np.concatenate([unknown, waits]))


@pytest.mark.parametrize("pattern", ["rank-*.h5", "job.h5"])
def test_what_a_later_release_adds_changes_no_table(job, pattern):
    job.trace.mkdir()
    for path in FINISHED.glob(pattern):
        shutil.copyfile(path, job.trace / path.name)
    before = [job.query(table) for table in TABLES]
    for path in job.trace.glob(pattern):
        add_what_a_later_release_might(path)
    assert [job.query(table) for table in TABLES] == before


def test_an_operation_of_an_unknown_kind_is_no_message(job):
    made_up.rank(job.trace, 0, 1, sites=[site("MPI_Future")], calls=[dict(start_ns=START + 5)],
                 operations=[dict(kind=77, flags=1 << 15)])
    assert [job.summary()[key] for key in ("complete", "unmatched_sends")] == [1, 0]
    assert job.mpitally("query", job.trace, "waits").stderr == ""


def test_a_job_file_of_another_analysis_is_merged_anew_only_beside_its_ranks(job):
    made_up.run(job.trace, [1, 3])
    path = job.trace / "job.h5"
    for named in job.trace, path:
        job.mpitally("merge", job.trace)
        with h5py.File(path, "r+") as merged:
            merged.attrs["analysis"] = np.bytes_("another")
            merged.attrs.modify("load_balance", 0.25)
        assert job.summary(shutil.copy(path, job.directory))["load_balance"] == 0.25
        assert job.summary(named)["load_balance"] == pytest.approx(2 / 3)


def test_format_1_did_not_measure_what_format_2_added(job):
    shutil.copytree(FINISHED, job.trace)
    assert [(row["rma_messages"], row["rma_bytes"]) for row in stored(job, "matrix")] == [
        (-1, -1)] * 2
    assert [(row["end_signal"], row["died_ns"]) for row in stored(job, "ranks")] == [(0, -1)] * 2


def test_format_1_ranks_give_the_figures_that_their_release_stored(job):
    shutil.copytree(FINISHED, job.trace)
    (job.trace / "job.h5").unlink()
    alone = shutil.copyfile(FINISHED / "job.h5", job.directory / "alone.h5")
    summary, kept = job.summary(), job.summary(alone)
    assert (summary.pop("iterations"), kept["iterations"]) == (1000, None)
    for table in "iterations", "files", "memory", "hotspots":
        assert "release" in job.mpitally("query", alone, table).stderr
    for key in summary:
        assert summary[key] == kept[key] or key.endswith("core_seconds"), key
    for table in "ranks", "calls", "matrix", "messages":
        assert job.query(table) == job.query(table, alone)


def test_one_sided_traffic_goes_the_way_of_its_data(job):
    made_up.rank(job.trace, 0, 3, peers=[
        dict(peer=1, messages_sent=1, bytes_sent=10, rma_messages_sent=2, rma_bytes_sent=200),
        dict(peer=2, rma_messages_received=3, rma_bytes_received=3000)])
    made_up.rank(job.trace, 1, 3, peers=[dict(peer=0, rma_messages_received=5,
                                              rma_bytes_received=50000)])
    made_up.rank(job.trace, 2, 3, peers=[dict(peer=1, messages_sent=4, bytes_sent=40)])
    assert [list(row.values()) for row in stored(job, "matrix")] == [
        [0, 1, 1, 10, 7, 50200], [2, 0, 0, 0, 3, 3000], [2, 1, 4, 40, 0, 0]]


def test_deaths_on_different_nodes_are_on_one_clock(job):
    made_up.rank(job.trace, 0, 2, ending=0, end_signal=15, died_ns=START + 12 * SECOND)
    # This node was booted 50 s later.
    start = START - 50 * SECOND
    made_up.rank(job.trace, 1, 2, ending=0, end_signal=11, host="n1", start_ns=start,
                 end_ns=start + SECOND, seen_ns=start + SECOND, died_ns=start + 2 * SECOND,
                 epoch_offset_ns=EPOCH + 50 * SECOND, sites=[site("MPI_Send")],
                 last_calls=[dict(end_ns=start + SECOND)])
    assert [[row[key] for key in ("end_signal", "died_ns", "last_site", "last_end_ns")]
            for row in stored(job, "ranks")] == [[15, 12 * SECOND, -1, -1],
                                                 [11, 2 * SECOND, 0, SECOND]]
