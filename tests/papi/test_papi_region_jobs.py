"""PAPI_hl_* in parallel programs: many threads, many ranks, and under the MPI wrapper."""

import json

import pytest

from support import papi_extras


def check_threads(job):
    job.run(papi_extras.program("region_threads.c"))
    (path,) = job.directory.glob("papi_hl_output/*")
    counts = [sum(region["name"] == "pass" for region in thread["regions"].values())
              for thread in json.loads(path.read_text())["threads"].values()]
    assert [count for count in counts if count] == [200] * 4


@pytest.mark.sanitize
def test_threads_at_once_and_at_exit(job):
    check_threads(job)


@pytest.mark.tsan
def test_threads_do_not_race(job):
    check_threads(job)


@pytest.mark.both_mpis
def test_ranks_share_a_directory_and_regions_reach_the_trace(job):
    earlier = job.directory / "papi_hl_output"
    earlier.mkdir()
    (earlier / "rank_000000.json").write_text("earlier")
    job.record(2, papi_extras.program("mpi_regions.c", compiler=None))

    assert sorted(path.name for path in earlier.iterdir()) == [
        "rank_000000.json", "rank_000001.json"]
    assert [path.read_text() for path in job.directory.glob("papi_hl_output-*/*")] == ["earlier"]
    rows = {(row["rank"], row["region"]): row for row in job.query("regions")}
    assert {key: row["calls"] for key, row in rows.items()} == {
        (rank, name): 3 for rank in (0, 1) for name in ("step", "inner")}
    for rank in (0, 1):
        assert rows[rank, "step"]["mpi_seconds"] > 0 == rows[rank, "inner"]["mpi_seconds"]
        assert rows[rank, "step"]["seconds"] >= rows[rank, "inner"]["seconds"] >= 0.0299
