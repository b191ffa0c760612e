"""Sampled stacks and states against what the program measured itself, also under load."""

import collections
import os

import h5py
import pytest

from support import build

pytestmark = pytest.mark.sampled
PERIOD = 0.01
STATES = "user kernel io sleep lock idle gpu_wait preempted mpi paused tool".split()
# Without capabilities the kernel gives no samples from inside itself.
UNPRIVILEGED = ("setpriv", "--bounding-set", "-all", "--inh-caps", "-all")
PRIVILEGES = [pytest.param((), id="as-is")] + \
    [pytest.param(UNPRIVILEGED, id="unprivileged")] * (os.geteuid() == 0)


def play(job, *scene, ranks=1, before=(), options=(), status=0):
    program = build.program("mpi/states.c", "-O2", "-fomit-frame-pointer", "-fno-ipa-icf",
                            "-fno-ipa-cp", "-fno-ipa-sra")
    job.mpirun(ranks, *before, "mpitally", "record", "-o", job.trace, *options, program, *scene,
               status=status)


def measured(job, rank=0):
    """Wall and CPU seconds by function."""
    lines = (job.directory / f"own-{rank}").read_text().splitlines()
    return {name: (float(wall), float(cpu)) for name, wall, cpu in map(str.split, lines)}


def states(job, rank=0, thread=None):
    seconds = collections.Counter()
    for row in job.query("time"):
        if row["rank"] == rank and thread in (None, row["thread"]):
            seconds[row["state"]] += row["seconds"]
    return seconds


def by_function(job, rank=0):
    """Seconds by state for each function of the program, with what it called in libraries."""
    job.query("ranks")
    with h5py.File(job.trace / f"rank-{rank:06}.h5") as trace:
        frames, stacks, modules = (trace[name][:] for name in ("frames", "stacks", "modules"))
    module = next(i for i, row in enumerate(modules) if row["path"].endswith(b"/states"))
    symbols = job.run("nm", modules[module]["path"].decode()).stdout.splitlines()
    names = {int(line[:16], 16): line[19:] for line in symbols if line[17] in "tT"}
    seconds = collections.defaultdict(collections.Counter)
    for row in stacks:
        frame = row["frame"]
        while frame >= 0 and frames[frame]["module"] != module:
            frame = frames[frame]["parent"]
        name = names.get(frames[frame]["function_offset"]) if frame >= 0 else None
        seconds[name][STATES[row["state"]]] += row["duration_ns"] / 1e9
    return seconds


def near(seconds, samples=2, share=0.05):
    return pytest.approx(seconds, rel=share, abs=samples * PERIOD)


def on_cpu(seconds):
    return seconds["user"] + seconds["kernel"]


def check_lives(job, rank=0):
    """To the nanosecond: a thread's states are its life, and its stacks are its states."""
    job.query("ranks")
    with h5py.File(job.trace / f"rank-{rank:06}.h5") as trace:
        times, stacks, threads = (trace[name][:] for name in ("times", "stacks", "threads"))
        info = dict(trace.attrs)
    first = times[times["thread"] == 0]
    assert first["duration_ns"].sum() == info["end_ns"] - info["start_ns"]
    for state in ("mpi", "paused"):
        assert first[first["state"] == STATES.index(state)]["duration_ns"].sum() == \
            info[f"{state}_ns"]
    summed = collections.Counter()
    for row in stacks:
        summed[row["thread"], row["state"]] += row["duration_ns"]
    assert summed == {(row["thread"], row["state"]): row["duration_ns"] for row in times
                      if row["state"] < STATES.index("mpi") and threads[row["thread"]]["role"] < 2}


@pytest.mark.tsan
@pytest.mark.parametrize("scene", [("each",), ("short", 100)])
def test_the_sampler_does_not_race_with_threads(job, scene):
    play(job, *scene)
    check_lives(job)


@pytest.mark.sanitize
@pytest.mark.parametrize("before, mode", [((), "profile"), (PRIVILEGES[-1].values[0], "trace")])
def test_each_state_has_its_time_and_its_function(job, before, mode):
    play(job, "each", before=before, options=("--mode", mode))
    own, found = measured(job), by_function(job)
    for function in ("solve", "smooth", "ask_the_clock"):
        assert on_cpu(found[function]) == near(own[function][1], 3)
    assert found["ask_the_clock"]["kernel"] > 0.05
    assert found["solve"]["kernel"] < 0.08
    assert found["doze"]["sleep"] == near(own["doze"][0], 4)
    assert found["wait_for_lock"]["lock"] == near(own["wait_for_lock"][0], 4)
    wall, cpu = own["save"]  # they differ if it is preempted, in its writes or between them
    assert found["save"]["io"] == near(min(max(found["save"]["io"], cpu), wall), 3, 0.15)
    check_lives(job)


@pytest.mark.parametrize("before", PRIVILEGES)
def test_another_tools_work_in_a_write_is_io_and_takes_nothing_from_other_functions(job, before):
    tool = build.program("mpi/others/slow_write.c", "-shared", "-fPIC")
    play(job, "each", before=(*before, "env", f"LD_PRELOAD={tool}"))
    own, found = measured(job), by_function(job)
    assert on_cpu(found["solve"]) == near(own["solve"][1], 3)
    assert on_cpu(found["save"]) == near(0, 3)
    assert found["save"]["io"] == near(states(job)["io"], 3)
    assert found["save"]["io"] > 0.8 * own["save"][1]


@pytest.mark.parametrize("before", PRIVILEGES)
def test_waiting_for_a_core_between_writes_is_not_charged_to_the_function_before(job, before):
    one_core = ("taskset", "-c", min(os.sched_getaffinity(0)))
    neighbour = job.start(*one_core, "timeout", 120, "sh", "-c", "while :; do :; done")
    try:
        play(job, "each", before=(*one_core, *before))
    finally:
        job.stop(neighbour)
    own, found = measured(job), by_function(job)
    # Half of the writer's time is such waiting. Unprivileged, it is found in its writes only late.
    assert found["ask_the_clock"].total() < own["ask_the_clock"][0] + 0.4 * own["save"][0]
    # The writes' time in the kernel is I/O, and does not count once more.
    assert on_cpu(found["save"]) + on_cpu(found[None]) < 0.4 * own["save"][1]
    assert on_cpu(found["solve"]) == near(own["solve"][1], 3)


@pytest.mark.parametrize("before", PRIVILEGES)
def test_the_kernels_time_and_page_faults_go_to_the_function_that_causes_them(job, before):
    play(job, "kernel", 2048, before=before)
    own, found = measured(job), by_function(job)
    for function in ("solve", "smooth"):
        assert on_cpu(found[function]) == near(own[function][1], 4)
    for function in ("fault_often", "ask_for_noise"):
        assert on_cpu(found[function]) == near(own[function][1], 4 + found[None]["kernel"] / PERIOD)
        assert found[function]["kernel"] > 0.5 * own[function][1]
    faults = collections.Counter()
    for row in job.query("hotspots"):
        faults[row["function"]] += row["perf::PAGE-FAULTS"] or 0
    assert faults["solve"] + faults["smooth"] + faults["ask_for_noise"] < 0.15 * 300000
    assert sum(faults.values()) == pytest.approx(300000, rel=0.02)


@pytest.mark.sanitize
def test_a_window_has_the_events_of_its_functions(job):
    play(job, "kernel")
    own = measured(job)

    def faults(*window):
        return sum(row["perf::PAGE-FAULTS"] for row in job.query("hotspots", None, *window))

    begun = own["solve"][0]
    middle, ended = (begun + share * own["fault_often"][0] for share in (0.5, 1))
    assert faults("--to", begun / 2) + faults("--from", ended + 0.1) < 0.02 * 300000
    assert 0.2 * 300000 < faults("--to", middle) < 0.8 * 300000
    assert faults("--to", middle) + faults("--from", middle) == pytest.approx(faults(), rel=0.004)


def test_long_system_calls_whose_caller_is_not_seen_go_to_no_other_function(job):
    play(job, "kernel", 1 << 20, before=PRIVILEGES[-1].values[0])
    own, found = measured(job), by_function(job)
    for function in ("solve", "smooth"):
        assert on_cpu(found[function]) == near(own[function][1], 4)
    assert found["ask_for_noise"]["kernel"] + found[None]["kernel"] > 0.9 * own["ask_for_noise"][1]


def test_a_thread_that_yields_beside_a_busy_one_is_idle(job):
    play(job, "yield", before=("taskset", "-c", min(os.sched_getaffinity(0))))
    assert by_function(job)["give_way"]["idle"] == near(measured(job)["give_way"][0], 10, 0.2)


def test_events_that_the_user_has_defined_are_counted_by_function(job):
    (job.directory / "events").write_text(
        "EVENT,TWICE,DERIVED_ADD,perf::PAGE-FAULTS,perf::MINOR-FAULTS\n")
    job.env["PAPI_USER_EVENTS_FILE"] = "events"
    play(job, "kernel", options=("-e", "TWICE"))
    counted = sum(row["TWICE"] or 0 for row in job.query("hotspots"))
    assert counted == pytest.approx(2 * 300000, rel=0.02)


def test_a_program_in_step_with_the_rate_is_not_seen_in_one_place(job):
    play(job, "in_step", 150)
    own, found = measured(job), by_function(job)
    for function in ("solve", "smooth"):
        assert on_cpu(found[function]) == near(own[function][1], 15)


def test_ranks_that_share_a_core_tell_work_from_waiting_for_it(job):
    play(job, "unequal", 15, ranks=3, before=("taskset", "-c", min(os.sched_getaffinity(0))))
    for rank in range(3):
        own, seconds = measured(job, rank), states(job, rank, 0)
        assert on_cpu(seconds) == near(own["solve"][1], 5, 0.1)
        assert seconds["sleep"] == near(15 * 0.02, 5, 0.3)
        outside = on_cpu(seconds) + seconds["sleep"] + seconds["preempted"] + seconds["tool"]
        assert outside == near(own["solve"][0] + own["doze"][0], 2, 0.15)
        check_lives(job, rank)
    assert sum(states(job, rank)["preempted"] for rank in range(3)) > 0.15
    barriers = [row for row in job.query("paths") if row["function"] == "MPI_Barrier"]
    assert [row["path"].split(";")[-2:] for row in barriers] == [["unequal", "meet"]]
    assert barriers[0]["seconds"] == pytest.approx(
        sum(row["seconds"] for row in job.query("calls") if row["function"] == "MPI_Barrier"),
        abs=1e-5)


def test_threads_shorter_than_the_period_have_stacks(job):
    play(job, "short", 100)
    own, found = measured(job), by_function(job)
    solve, smooth = on_cpu(found["solve"]), on_cpu(found["smooth"])
    assert solve + smooth + on_cpu(found[None]) == near(own["solve"][1] + own["smooth"][1], 5, 0.1)
    assert solve > smooth > 0
    check_lives(job)


def test_many_blocked_threads_are_all_found_at_their_lock(job):
    play(job, "many", 300)
    assert by_function(job)["wait_for_lock"]["lock"] > 300 * 0.85
    check_lives(job)


def test_a_pause_has_no_stacks(job):
    play(job, "pause")
    own, found = measured(job), by_function(job)
    assert "smooth" not in found and "doze" not in found
    assert on_cpu(found["solve"]) == near(own["solve"][1], 3)
    assert states(job, thread=0)["paused"] == near(own["smooth"][0] + own["doze"][0])
    check_lives(job)


@pytest.mark.sanitize
def test_a_forked_child_adds_nothing(job):
    play(job, "fork")
    found = by_function(job)
    assert "smooth" not in found
    assert on_cpu(found["solve"]) == near(0.2)


@pytest.mark.parametrize("mode", ["trace", "profile"])
def test_samples_outlive_a_kill(job, mode):
    play(job, "killed", options=("--mode", mode), status=None)
    found = by_function(job)
    assert on_cpu(found["solve"]) == near(0.3, 3)
    assert found["wait_for_lock"]["lock"] == near(0.4, 10, 0.3)
    check_lives(job)
    assert "wait_for_lock" in job.mpitally("status", job.trace, status=None).stdout


def test_without_perf_events_the_states_stand_and_a_note_says_why(job):
    play(job, "each", before=(build.program("faults/refuse.c"), "perf"))
    own, seconds = measured(job), states(job)
    computed = sum(own[function][1] for function in ("solve", "smooth", "ask_the_clock"))
    assert 0.95 * computed < on_cpu(seconds) < 1.05 * computed + own["save"][1]
    assert seconds["kernel"] > 0.05
    assert seconds["sleep"] == near(own["doze"][0], 4)
    assert "perf_event_paranoid" in job.mpitally("report", job.trace).stdout
    check_lives(job)


def test_the_rate_is_as_asked_and_a_sample_takes_few_bytes(job):
    play(job, "in_step", 100, options=("--sample", 1000))
    job.query("ranks")
    with h5py.File(job.trace / "rank-000000.h5") as trace:
        samples = trace["stack_samples"]
        running = sum(samples["state"][:] < STATES.index("io"))
        stored = sum(column.id.get_storage_size() for column in samples.values())
        assert 500 < running < 1150
        assert stored <= 16 * len(samples["state"])
        assert b"other threads" not in trace["threads"]["name"]


def test_sampling_can_be_turned_off(job):
    play(job, "fork", options=("--sample", "off"))
    job.query("ranks")
    with h5py.File(job.trace / "rank-000000.h5") as trace:
        assert not {"stack_samples", "stacks", "frames", "times"} & set(trace)
        assert trace.attrs["sample_period_ns"] == 0
