"""The installed Python package: frames against `query`, windows, regions and the example."""

import importlib
import shutil
import sys

import pytest

from support import build

SITE = next(build.PREFIX.glob("lib/python*/*-packages"))
SCRIPT = """
import time
import mpitally
from mpi4py import MPI

@mpitally.region
def exchange():
    MPI.COMM_WORLD.Barrier()

@mpitally.region("=1, naïve")
def fail():
    raise KeyError

for step in range(3):
    with mpitally.region("step"):
        exchange()
try:
    fail()
except KeyError:
    pass
time.sleep(0.6)
MPI.COMM_WORLD.bcast(1)
"""


@pytest.fixture(scope="module")
def mpitally():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(SITE)
        yield importlib.import_module("mpitally")


@pytest.fixture(scope="module")
def recorded(module_job):
    module_job.env["PYTHONPATH"] = str(SITE)
    module_job.record(2, sys.executable, "-c", SCRIPT)
    return module_job


def test_regions_by_context_and_decorator(mpitally, recorded):
    regions = mpitally.open(recorded.trace).regions.query("rank == 1").set_index("region")
    assert regions.calls.to_dict() == {"step": 3, "exchange": 3, "=1, naïve": 1}
    assert regions.mpi_seconds["step"] == regions.mpi_seconds["exchange"] > 0
    assert regions.seconds["=1, naïve"] < 0.6


def test_regions_do_nothing_unrecorded_and_need_no_pandas(job):
    script = SCRIPT.replace("0.6", "0") + "import sys; print('pandas' in sys.modules)"
    result = job.mpirun(1, sys.executable, "-c", script, env={"PYTHONPATH": str(SITE)})
    assert (result.stdout, result.stderr) == ("False\n", "")


def test_every_table_is_a_frame_with_the_commands_rows(mpitally, recorded):
    run = mpitally.open(recorded.trace)
    assert {"summary", "calls", "hotspots", "files", "messages"} <= set(run)
    for table, frame in run.items():
        described = list(run.describe(table).column)
        assert list(frame.columns[:len(described)]) == described, table
    assert run.calls.to_dict("records") == recorded.query("calls")


def test_types_follow_units_and_what_is_absent_is_missing(mpitally, recorded):
    run = mpitally.open(recorded.trace)
    assert run.calls.dtypes.astype(str).to_dict() == {
        "rank": "Int64", "function": "string", "calls": "Int64", "seconds": "float64",
        "bytes_sent": "Int64", "bytes_received": "Int64"}
    assert run.messages.empty and run.messages.ambiguous.dtype == "boolean"
    assert run.sites.line.isna().sum() == sum(not row["line"] for row in recorded.query("sites"))
    assert run.summary.set_index("key").value["ranks"] == 2


def test_windows(mpitally, recorded):
    def calls(window):
        return window.calls.groupby("function").calls.sum().to_dict()

    run = mpitally.open(recorded.trace)
    assert calls(run.window(region="step")) == {"MPI_Barrier": 6}
    assert calls(run.window(region="step").window(ranks=[1])) == {"MPI_Barrier": 3}
    last_second = run.ranks.wall_seconds.min() - 0.3
    assert "MPI_Barrier" not in calls(mpitally.open(recorded.trace, start=last_second))
    assert "MPI_Bcast" not in calls(run.window(end="300ms", ranks=range(2)))


def test_mistakes_are_named(mpitally, recorded):
    with pytest.raises(mpitally.Error, match="nowhere"):
        mpitally.open(recorded.directory / "nowhere")
    with pytest.raises(mpitally.Error, match="stepp"):
        mpitally.open(recorded.trace, region="stepp")
    with pytest.raises(KeyError, match="hotspots"):
        mpitally.open(recorded.trace)["hotspot"]


def test_partial_figures_draw_a_warning(mpitally, recorded, tmp_path):
    shutil.copy(recorded.trace / "rank-000000.h5", tmp_path)
    with pytest.warns(mpitally.PartialWarning, match="rank"):
        assert list(mpitally.open(tmp_path).ranks["rank"]) == [0]


def test_the_example_draws_a_picture(recorded):
    recorded.run(sys.executable, build.SOURCE / "examples/plot_time.py", recorded.trace,
                 env={"MPLCONFIGDIR": str(recorded.directory)})
    assert (recorded.directory / "time.png").read_bytes().startswith(b"\x89PNG")
