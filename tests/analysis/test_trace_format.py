"""The rank file: stock tools read it, the manual describes it, and damage is never silent."""

import random
import re
import shutil
import sys

import h5py
import numpy as np
import pytest

from support import build

pytestmark = pytest.mark.sanitize

TOOL = build.BUILD / "tests" / "analysis" / "trace_tool"
MANUAL = (build.SOURCE / "docs" / "trace-format.md").read_text()
STEPS = 20000  # of 6 calls and 5 operations
LEAKS = {"ASAN_OPTIONS": "detect_leaks=1:exitcode=99"}


@pytest.fixture(scope="module")
def original(module_job):
    module_job.trace.mkdir()
    path = module_job.trace / "rank-000001.h5"
    module_job.run(TOOL, "write", path, STEPS, env=LEAKS)
    return path


def verdicts(job, *paths, env=None):
    result = job.run(TOOL, "read", *paths, env=env)
    assert result.stderr == ""
    return result.stdout.splitlines()


def columns(table):
    return list(table) if isinstance(table, h5py.Group) else list(table.dtype.names)


def test_h5py_reads_the_rows_that_were_written(original):
    with h5py.File(original) as trace:
        calls, operations = trace["calls"], trace["operations"]
        assert np.array_equal(calls["site"], np.tile(range(6), STEPS))
        assert np.array_equal(operations["sequence"][4::5], range(STEPS))
        assert np.array_equal(operations["end_call"][::5], np.arange(STEPS) * 6 + 4)
        assert np.array_equal(operations["peer"], np.tile([0, 2, 0, 2, -1], STEPS))
        assert calls["duration_ns"][4::6].sum() == trace["sites"]["duration_ns"][4]
        assert calls["start_ns"].attrs["unit"] == b"ns"
        assert trace.attrs["host"].decode() == "knöten"
        assert len(trace["visits/depth"]) == len(trace["notes"]) == 0


def test_our_reader_sees_what_h5py_sees(job, original):
    def total(values):
        values = np.atleast_1d(values)
        return sum(b"".join(values)) if values.dtype.kind == "S" else sum(values.tolist())

    with h5py.File(original) as trace:
        described = [line.split("\t")[0] for line in trace.attrs["columns"].decode().splitlines()]
        expected = sum(total(trace.attrs[name]) for name in described)
        for table in trace.values():
            expected += sum(total(table[name][:]) for name in columns(table))
    assert verdicts(job, original, env=LEAKS) == [f"sum {expected % 2**64}"]


def test_h5dump_reads_it(job, original):
    assert "(99999): 3, 4, 5\n" in job.run(
        "h5dump", "-d", "calls/site", "-s", 99999, "-c", 3, original).stdout
    job.run(TOOL, "write", "small.h5", 2)
    assert '"MPI_Allreduce"' in job.run("h5dump", "small.h5").stdout


def test_a_regular_pattern_takes_at_most_five_bytes_a_call(original):
    assert original.stat().st_size <= 5 * 6 * STEPS


def test_the_manual_and_the_file_describe_every_column(original):
    sections = re.split(r"^##+ ", MANUAL, flags=re.M)
    with h5py.File(original) as trace:
        assert [name for name in trace.attrs if f"`{name}`" not in MANUAL] == []
        for name, table in trace.items():
            (section,) = [s for s in sections if f"`{name}`" in s.splitlines()[0]]
            assert [c for c in columns(table) if f"`{c}`" not in section] == [], name
            lines = [line.split("\t") for line in table.attrs["columns"].decode().splitlines()]
            assert sorted(line[0] for line in lines if line[2]) == sorted(columns(table))


def test_the_manuals_example_runs(module_job, original):
    (example,) = re.findall(r"```python\n(.*?)```", MANUAL, flags=re.S)
    lines = module_job.run(sys.executable, "-c", example).stdout.splitlines()
    assert lines[0] == "rank 1 on knöten"
    assert f"MPI_Isend {2 * STEPS} rows, longest {180 + 63} ns" in lines


def set_field(table, column, value):
    def change(trace):
        rows = trace[table][:]
        rows[column][0] = value
        trace[table][:] = rows
    return change


def set_cell(path, value):
    return lambda trace: trace[path].__setitem__(50000, value)


def replace(path, **options):
    def change(trace):
        dtype = options.pop("dtype", trace[path].dtype)
        del trace[path]
        trace.create_dataset(path, dtype=dtype, **options)
    return change


def grow_calls(rows):
    return lambda trace: [column.resize((rows,)) for column in trace["calls"].values()]


EDITS = [
    (lambda trace: trace.attrs.modify("format_version", 3), "version .* has format version 3"),
    (lambda trace: trace.attrs.pop("format"), "corrupt .* another kind of HDF5 file"),
    (lambda trace: trace.attrs.pop("host"), "corrupt .* attribute host"),
    (lambda trace: trace.attrs.modify("rank", 4), "corrupt .* rank 4 of 4"),
    (lambda trace: trace.attrs.modify("ending", -1), "corrupt .* ending of / is -1"),
    (lambda trace: trace.attrs.modify("world_size", 2**30), "corrupt .* world_size"),
    (lambda trace: trace.pop("peers"), "corrupt .* table peers"),
    (lambda trace: trace.pop("calls/polls"), "corrupt .* calls/polls is missing"),
    (set_cell("calls/site", 6), "corrupt .* site of calls is 6, outside 0 to 5"),
    (set_cell("calls/thread", -1), "corrupt .* thread of calls is -1"),
    (set_cell("calls/start_ns", 2**62), "corrupt .* start_ns of calls"),
    (set_cell("operations/end_call", 6 * STEPS), "corrupt .* end_call of operations"),
    (set_cell("operations/peer", 4), "corrupt .* peer of operations is 4"),
    (lambda trace: trace.pop("neighbors"), "corrupt .* table neighbors"),
    (set_field("comms", "ranges", 2), "corrupt .* row 0 of comms"),
    (set_field("comms", "size", 5), "corrupt .* row 0 of comms"),
    (set_field("members", "stride", 2), "corrupt .* row 0 of comms"),
    (lambda trace: trace["calls/site"].resize((10,)), "corrupt .* differs in length"),
    (grow_calls(2**40), "corrupt .* more than the file can hold"),
    (grow_calls(12 * STEPS), "corrupt .* cannot read calls/start_ns from row 131072"),
    (replace("calls/site", shape=(6 * STEPS,), dtype="f4"), "corrupt .* of another type"),
    (replace("calls/site", shape=(6 * STEPS,)), "corrupt .* not in shuffled and deflated"),
    (replace("sites", shape=(2**40,), chunks=(8,)), "corrupt .* past the limit"),
    (replace("sites", shape=(1000,), chunks=(8,)), "corrupt .* lacks rows that it claims"),
]


def test_a_file_that_breaks_the_rules_is_refused_by_name_and_cause(job, original):
    paths = [job.directory / f"edit-{i}.h5" for i in range(len(EDITS))]
    for path, (edit, _) in zip(paths, EDITS):
        with h5py.File(shutil.copy(original, path), "r+") as trace:
            edit(trace)
    for path, (_, expected), verdict in zip(paths, EDITS, verdicts(job, *paths), strict=True):
        assert re.match(expected, verdict) and path.name in verdict


def test_files_that_are_not_traces_are_refused(job, original):
    whole = original.read_bytes()
    contents = {"empty": b"", "text": b"rank,seconds\n", "half": whole[:len(whole) // 2],
                "nearly": whole[:-1], "stub": whole[:20]}
    for name, content in contents.items():
        (job.directory / name).write_bytes(content)
    assert verdicts(job, *contents, "absent", ".") == [
        "corrupt empty is empty",
        "corrupt text is not an mpitally rank trace: it is not an HDF5 file",
        "corrupt half is damaged: it is cut short",
        "corrupt nearly is damaged: it is cut short",
        "corrupt stub is damaged: HDF5 cannot open it",
        "failed cannot read absent: No such file or directory",
        "failed cannot read .: Is a directory",
    ]


def test_a_flipped_bit_never_changes_a_result_silently(job):
    job.run(TOOL, "write", "good.h5", 100)
    good = (job.directory / "good.h5").read_bytes()
    chance = random.Random(1)
    for i in range(200):
        damaged = bytearray(good)
        damaged[chance.randrange(len(good))] ^= 1 << chance.randrange(8)
        (job.directory / f"{i}.h5").write_bytes(damaged)
    right, *others = verdicts(job, "good.h5", *(f"{i}.h5" for i in range(200)))
    refused = [verdict for verdict in others if verdict != right]
    assert len(others) == 200 and len(refused) > 100
    assert [verdict for verdict in refused if not verdict.startswith("corrupt")] == []


@pytest.mark.parametrize("steps, blocks", [(2, 0), (2, 8), (STEPS, 100)])
def test_a_file_that_cannot_be_written_is_an_error_and_leaves_nothing(job, steps, blocks):
    script = f'ulimit -f {blocks}; exec "$0" write full.h5 {steps}'
    result = job.run("sh", "-c", script, TOOL, status=1)
    assert result.stderr == "mpitally: cannot write full.h5: File too large\n"
    assert list(job.directory.iterdir()) == []
