"""Exports, read back by otf2-print and protoc."""

import re
import shutil
import subprocess
from collections import Counter, namedtuple

import h5py
import pytest

from support import build, explored, made_up, synthetic, viewed
from support.viewed import INNER_VISITS, MESSAGES, SHOWN_NAME, STEPS

pytestmark = pytest.mark.sanitize

SHIFT_NS = 10**12
STACKS = range(2**30, 2**31 - 1)  # in place of a thread
Event = namedtuple("Event", "kind rank thread time text")


@pytest.fixture(scope="module")
def run(module_job):
    return viewed.record(module_job)


def otf2(job, name, *options, sampled=False):
    """An export's sampled stacks or else its other events, once it has passed OTF2's own check."""
    job.mpitally("export", job.trace, "--format", "otf2", "-o", name, *options)
    anchor = name if name.endswith(".otf2") else f"{name}/traces.otf2"
    assert job.run("otf2-print", "--silent", "-Werror", anchor).stderr == ""
    text = job.run("otf2-print", anchor).stdout
    return [Event(kind, int(where) % 2**32, int(where) >> 32, int(time) - SHIFT_NS, rest)
            for kind, where, time, rest
            in re.findall(r"^([A-Z_]+) +(\d+) +(\d+) *(.*(?:\n +ADDITIONAL.*)?)", text, re.M)
            if (int(where) >> 32 in STACKS) == sampled]


def region(event):
    return re.match(r'Region: "(.*)" <\d+>', event.text)[1]


def stacks(events):
    """Each entered region with those around it, checking that all are left in order."""
    open_regions, found = {}, []
    for event in events:
        stack = open_regions.setdefault((event.rank, event.thread), [])
        if event.kind == "ENTER":
            stack.append(region(event))
            found.append((event.rank, *stack))
        elif event.kind == "LEAVE":
            assert stack.pop() == region(event)
    assert not any(open_regions.values())
    return Counter(found)


def message_ends(events):
    """Sends and receives as (sender, receiver, tag, bytes), by OTF2's own lookup of the peer."""
    sends, receives = Counter(), Counter()
    for event in events:
        end = re.match(r"(\w+): \d+ \(.*? <(\d+)>\), Comm.* Tag: (\d+), Length: (\d+)", event.text)
        if end and end[1] == "Receiver":
            sends[event.rank, int(end[2]), int(end[3]), int(end[4])] += 1
        elif end:
            receives[int(end[2]), event.rank, int(end[3]), int(end[4])] += 1
    return sends, receives


@pytest.fixture(scope="module")
def events(run):
    return otf2(run, "whole")


def test_otf2_has_every_call_inside_its_regions(run, events):
    found = stacks(events)
    for rank in range(4):
        assert found[rank, SHOWN_NAME, "step", "inner"] == STEPS * INNER_VISITS
        assert found[rank, SHOWN_NAME, "step", "MPI_Waitall"] == STEPS
    calls = Counter()
    for event in events:
        if event.kind == "ENTER" and region(event).startswith("MPI_"):
            polls = re.search(r'"polls" <\d+>; INT64; (\d+)', event.text)
            calls[event.rank, region(event).split()[0]] += int(polls[1]) if polls else 1
    assert calls == {(row["rank"], row["function"]): row["calls"] for row in run.query("calls")}


def test_otf2_names_the_line_of_a_call(events):
    source = (build.SOURCE / "tests/analysis/viewed.c").read_text().splitlines()
    (line,) = [i + 1 for i, text in enumerate(source) if "MPI_Waitall" in text]
    waits = [event for event in events if event.kind == "ENTER" and region(event) == "MPI_Waitall"]
    assert [f"viewed.c:{line}" in event.text for event in waits] == [True] * 4 * STEPS


def test_otf2_has_both_ends_of_every_message(events):
    expected = {(rank, (rank + 1) % 4, 1, 1000): STEPS for rank in range(4)}
    expected.update({(1, 0, 2, 4): 1, (2, 1, 4, 4): 1})
    assert message_ends(events) == (expected, expected)
    (handed_over,) = [e for e in events if e.kind == "MPI_IRECV" and "Tag: 2," in e.text]
    assert handed_over.thread > 0


def test_otf2_has_collectives_with_their_roots(events):
    ends = [(e.kind, e.rank, *re.match(r"Operation: (\w+).*Root: (NONE|.*>\))", e.text).groups())
            for e in events if "Operation:" in e.text]
    expected = Counter()
    for rank in range(4):
        expected["MPI_COLLECTIVE_END", rank, "BARRIER", "NONE"] = STEPS
        expected["MPI_COLLECTIVE_END", rank, "BCAST", f'0 ("thread 0" <{2 + rank % 2}>)'] = 1
        expected["NON_BLOCKING_COLLECTIVE_COMPLETE", rank, "ALLREDUCE", "NONE"] = 1
    assert Counter(ends) == expected
    assert sum(event.kind == "MPI_COLLECTIVE_BEGIN" for event in events) == 4 * (STEPS + 1)


def stored_readings(run, table):
    readings = Counter()
    for path in run.trace.glob("rank-*.h5"):
        with h5py.File(path) as trace:
            names = trace["events"]["name"][trace[f"{table}/event"][:]]
            readings.update(zip(map(bytes.decode, names), trace[f"{table}/value"][:].tolist()))
    return readings


def test_otf2_has_every_reading_of_the_counters(run, events):
    found = Counter()
    for event in events:
        if event.kind == "METRIC":
            name, value = re.search(r'\("(.*)" <\d+>; INT64; (\d+)\)', event.text).groups()
            found[name, int(value)] += 1
    assert found and found == stored_readings(run, "samples") + stored_readings(run, "node_samples")


def test_otf2_of_some_ranks_keeps_the_messages_among_them(run):
    some = otf2(run, "some.otf2", "--ranks", " 3, 0 - 1,")
    expected = {(3, 0, 1, 1000): STEPS, (0, 1, 1, 1000): STEPS, (1, 0, 2, 4): 1}
    assert message_ends(some) == (expected, expected)
    assert {event.rank for event in some} == {0, 1, 3}


def perfetto(job, *options):
    """The packets of an export, as dictionaries whose values are lists."""
    path = job.directory / "export.pftrace"
    job.mpitally("export", job.trace, "--format", "perfetto", "-o", path, *options)
    text = subprocess.run(
        ["protoc", "--decode=pf.Trace", f"-I{build.SOURCE}/analysis/export", "perfetto.proto"],
        input=path.read_bytes(), capture_output=True, check=True, timeout=60).stdout
    stack = [{}]
    for line in text.splitlines():
        key, _, value = line.strip().partition(b" ")
        if key == b"}":
            stack.pop()
            continue
        value = {} if value == b"{" else int(value) if value[:1] != b'"' else (
            value[1:-1].decode("unicode_escape").encode("latin-1").decode())
        stack[-1].setdefault(key.rstrip(b":").decode(), []).append(value)
        if value == {}:
            stack.append(value)
    return stack[0]["packet"]


def perfetto_events(packets):
    """Events in the shape of OTF2's, sorted by time as Perfetto sorts them."""
    names, tracks, found, open_slices = {}, {}, [], {}
    for packet in packets:
        for name in packet.get("interned_data", [{}])[0].get("event_names", []):
            names[name["iid"][0]] = name["name"][0]
        for track in packet.get("track_descriptor", []):
            assert track.get("parent_uuid", [None])[0] in (None, *tracks)
            assert tracks.setdefault(track["uuid"][0], track) is track
        for event in packet.get("track_event", []):
            (uuid,), (kind,), time = event["track_uuid"], event["type"], packet["timestamp"][0]
            if kind == 4:
                assert "counter" in tracks[uuid]
                name = tracks[uuid]["name"][0].split(", thread")[0]
                found.append(Event("COUNTER", None, None, time, (name, event["counter_value"][0])))
                continue
            thread, stack = tracks[uuid]["thread"][0], open_slices.setdefault(uuid, [])
            if kind == 1:
                stack.append(names[event["name_iid"][0]])
            if kind == 3:
                text = event.get("flow_ids") or event["terminating_flow_ids"]
                kind = "SEND" if "flow_ids" in event else "RECEIVE"
            else:
                text = f'Region: "{stack[-1] if kind == 1 else stack.pop()}" <0>'
                kind = "ENTER" if kind == 1 else "LEAVE"
            found.append(Event(kind, thread["pid"][0] % 10**8,
                               int(thread["thread_name"][0].split()[1]), time - SHIFT_NS, text))
    return sorted(found, key=lambda event: event.time)


def flows(events):
    """Each flow's sender, time, receiver and time."""
    starts = {e.text[0]: (e.rank, e.time) for e in events if e.kind == "SEND"}
    found = [(*starts.pop(e.text[0]), e.rank, e.time) for e in events if e.kind == "RECEIVE"]
    assert not starts
    return sorted(found)


def slices(events):
    return sorted((e.rank, e.thread, e.time, e.kind, region(e))
                  for e in events if e.kind in ("ENTER", "LEAVE"))


def test_perfetto_has_the_same_slices_with_flows_and_counters(run, events):
    packets = perfetto(run)
    found = perfetto_events(packets)
    assert [packet["sequence_flags"] for packet in packets] == [[1]] + [[2]] * (len(packets) - 1)
    assert slices(found) == slices(events) and stacks(found) == stacks(events)
    assert len(flows(found)) == MESSAGES
    assert Counter(event.text for event in found if event.kind == "COUNTER") == (
        stored_readings(run, "samples") + stored_readings(run, "node_samples"))


def write_three_messages(job):
    sender, receiver = ranks = synthetic.make_ranks(2, 10000)
    for size, (sent, received) in enumerate([(1000, 3000), (4000, 5000), (6000, 9000)]):
        sender.send(1, sent, sent + 100, size=size)
        receiver.receive(0, received - 500, received, size=size)
    sender.visit("all", 500, 9500)
    synthetic.write(job.trace, ranks)


def test_a_stretch_cuts_slices_and_keeps_only_whole_messages(job):
    write_three_messages(job)
    stretch = "--from", "2.8us", "--to", "8700 ns"
    expected = [(0, 2800), (0, 4000), (0, 4100), (0, 6000), (0, 6100), (0, 8700),
                (1, 2800), (1, 3000), (1, 4500), (1, 5000), (1, 8500), (1, 8700)]
    in_otf2, in_perfetto = otf2(job, "cut", *stretch), perfetto_events(perfetto(job, *stretch))
    assert [(rank, time) for rank, _, time, *_ in slices(in_otf2)] == expected
    assert slices(in_perfetto) == slices(in_otf2)
    assert message_ends(in_otf2) == ({(0, 1, 0, 1): 1}, {(0, 1, 0, 1): 1})
    assert flows(in_perfetto) == [(0, 4000, 1, 5000)]


def test_exports_are_on_the_corrected_clock(job):
    synthetic.write_halo(job.trace, ranks=2, nodes=2, steps=20, offset_ns=50_000_000)
    barriers = [[e.time for e in otf2(job, f"rank{rank}", "--ranks", rank)
                 if e.kind == "MPI_COLLECTIVE_END"] for rank in range(2)]
    assert len(barriers[0]) == 20 and barriers[0] == pytest.approx(barriers[1], abs=2500)


def test_otf2_has_the_locks_of_a_window(job):
    origin, _ = ranks = synthetic.make_ranks(2, 10000)
    lock, unlock, flush, exclusive = 16, 17, 18, 1024
    origin.call("MPI_Win_lock", 100, 200).posts(lock, 1, flags=exclusive)
    origin.call("MPI_Win_flush", 300, 400).posts(flush, 1)
    origin.call("MPI_Win_unlock", 500, 600).posts(unlock, 1)
    origin.call("MPI_Win_lock_all", 700, 800).posts(lock, synthetic.ANY)
    synthetic.write(job.trace, ranks)
    found = [event for event in otf2(job, "locks") if event.kind.startswith("RMA")]
    assert [(e.kind, e.time, re.search(r"Remote: (\w+)", e.text)[1], "EXCLUSIVE" in e.text)
            for e in found] == [
        ("RMA_REQUEST_LOCK", 100, "1", True), ("RMA_SYNC", 300, "1", False),
        ("RMA_RELEASE_LOCK", 500, "1", False), ("RMA_REQUEST_LOCK", 700, "UNDEFINED", False)]
    assert slices(perfetto_events(perfetto(job))) == slices(otf2(job, "again"))


# The milliseconds of each rank's stacks in explored.write_steps.
SAMPLED_MS = {(0, "main", "usual"): 200, (1, "main", "usual"): 200, (1, "main", "refine"): 510,
              (0, "main", explored.ODD_NAME, "[sleep]"): 190,
              (1, "main", explored.ODD_NAME, "[sleep]"): 190}


def test_otf2_has_the_time_of_each_sampled_stack(job):
    explored.write_steps(job.trace)
    open_regions, last, found = {0: [], 1: []}, {}, Counter()
    for event in otf2(job, "stacks", sampled=True):
        stack = open_regions[event.rank]
        if stack:
            found[(event.rank, *stack)] += (event.time - last[event.rank]) / explored.MS
        last[event.rank] = event.time
        if event.kind == "ENTER":
            stack.append(region(event))
        else:
            assert stack.pop() == region(event)
    assert +found == SAMPLED_MS and not any(open_regions.values())


def test_perfetto_has_a_sample_for_each_period(job):
    explored.write_steps(job.trace)
    known, found = {}, Counter()
    for packet in perfetto(job):
        for kind, rows in packet.get("interned_data", [{}])[0].items():
            known.update({(kind, row["iid"][0]): row for row in rows})
        for sample in packet.get("perf_sample", []):
            frames = known["callstacks", sample["callstack_iid"][0]]["frame_ids"]
            names = [known["function_names", known["frames", frame]["function_name_id"][0]]
                     for frame in frames]
            found[(sample["pid"][0] % 10**8, *(name["name"][0] for name in names))] += 10
    assert found == SAMPLED_MS


def test_folded_stacks_have_microseconds_in_and_outside_mpi(job):
    def folded(*options):
        text = job.mpitally("export", "trace", "-f", "folded", "-o", "-", *options).stdout
        return {stack: int(us) / 1000 for stack, us in re.findall(r"^(.*) (\d+)$", text, re.M)}

    explored.write_steps(job.trace)
    assert folded() == {
        "main;usual": 400, "main;refine": 510, f"main;{explored.ODD_NAME}": 380,
        "main;swap;MPI_Barrier": 20, "main;swap;MPI_Send": 90, "main;swap;MPI_Recv": 600}
    assert folded("--ranks", 1, "--from", "600ms", "--to", "680ms") == {
        "main;usual": 20, "main;refine": 60}


def test_folded_stacks_need_samples(job):
    write_three_messages(job)
    result = job.mpitally("export", "trace", "-f", "folded", "-o", "out", status=1)
    assert "no stacks were sampled in this run" in result.stderr


def test_both_formats_mark_what_a_thinned_timeline_leaves_out(job):
    explored.write_thinned(job.trace)
    options, hours = ("--ranks", 1, "--to", "150h"), [1, 100, 101, 150]
    assert [(e.time / explored.HOUR, e.text) for e in otf2(job, "thin", *options)
            if e.kind == "MEASUREMENT_ON_OFF"] == list(zip(hours, ["Mode: OFF", "Mode: ON"] * 2))
    packets = perfetto(job, *options)
    (track,) = [track["uuid"] for packet in packets for track in packet.get("track_descriptor", [])
                if track.get("name") == ["gaps"]]
    assert [((packet["timestamp"][0] - SHIFT_NS) / explored.HOUR, event["type"])
            for packet in packets for event in packet.get("track_event", [])
            if event["track_uuid"] == track] == list(zip(hours, [[1], [2]] * 2))
    result = job.mpitally("export", "trace", "-f", "perfetto", "-o", "again")
    assert "the timeline keeps" in result.stderr


def test_threads_keep_their_calls_when_they_do_not_fit_in_memory(job):
    """The 99,000 calls of the later threads take more than the 8 MiB that are held."""
    count, threads = 132000, 4
    made_up.rank(job.trace, 0, 1, threads=[dict(role=1)] * threads,
                 sites=[made_up.site("MPI_Wtime")],
                 calls=[dict(start_ns=made_up.START + 10 * i, duration_ns=5, thread=i % threads)
                        for i in range(count)])
    assert [(e.time, e.thread) for e in otf2(job, "many") if e.kind == "ENTER"] == [
        (10 * i, i % threads) for i in range(count)]


def test_short_lived_threads_share_as_few_locations_as_ran_at_once(job):
    """Each thread's call overlaps those of the next two."""
    threads = 1000
    made_up.rank(job.trace, 0, 1, threads=[dict(role=1)] * threads,
                 sites=[made_up.site("MPI_Barrier")],
                 calls=[dict(start_ns=made_up.START + 10 * i, duration_ns=25, thread=i)
                        for i in range(threads)])
    events = otf2(job, "short")
    assert stacks(events) == {(0, "MPI_Barrier"): threads}
    assert {event.thread for event in events} == set(range(64 + 3))
    named = [(e.time, int((re.findall(r'"thread" <\d+>; INT64; (\d+)', e.text) or [e.thread])[0]))
             for e in events if e.kind == "ENTER"]
    assert named == [(10 * i, i) for i in range(threads)]


def test_a_killed_jobs_last_calls_are_marked_unfinished(job):
    victim = build.program("analysis/viewed.c", *build.LINKED)
    job.record(4, victim, "region", "die", status=None)
    last = {e.rank: e for e in otf2(job, "killed") if e.kind == "ENTER" and e.thread == 0}
    assert region(last[0]) == "MPI_Sendrecv" and '"unfinished"' in last[0].text


@pytest.mark.parametrize("options, status, message", [
    ("-o out", 2, "choose --format"),
    ("-f vampir -o out", 2, "no format 'vampir'"),
    ("-f otf2", 2, "with -o PATH"),
    ("-f otf2 -o out --ranks 3-1", 2, "'3-1' is not a list of ranks"),
    ("-f otf2 -o out --ranks 0-2", 2, "no rank 2: the job has ranks 0 to 1"),
    ("-f otf2 -o out --from soon", 2, "soon"),
    ("-f otf2 -o out --from 2us --to 1us", 2, "--from must lie before --to"),
    ("-f otf2 -o out --from 1s", 2, "past the end of the run"),
    ("-f otf2 -o trace.otf2", 1, "trace is there already"),
    ("-f otf2 -o trace/job.h5/out", 1, "cannot write trace/job.h5/out"),
    ("-f perfetto -o absent/out", 1, "cannot write absent/out: No such file"),
])
def test_a_request_that_cannot_be_met_says_why(job, options, status, message):
    write_three_messages(job)
    assert message in job.mpitally("export", "trace", *options.split(), status=status).stderr
    assert [path.name for path in job.directory.iterdir()] == ["trace"]


@pytest.mark.parametrize("form", ["otf2", "perfetto"])
def test_an_export_that_does_not_fit_leaves_no_file(run, events, form):
    result = run.run("sh", "-c", f"ulimit -f 20; mpitally export trace -f {form} -o full-{form}",
                     status=1)
    assert f"cannot write full-{form}: File" in result.stderr
    assert not [path for path in run.directory.glob("**/*") if f"full-{form}" in str(path)
                and path.is_file()]


def test_an_export_needs_the_ranks_traces(run, events, job):
    shutil.copy(run.trace / "job.h5", job.directory)
    result = job.mpitally("export", "job.h5", "-f", "perfetto", "-o", "out", status=1)
    assert "needs the ranks' traces" in result.stderr
