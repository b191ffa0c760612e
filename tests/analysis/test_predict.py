"""Gains and predictions, held against the same program simulated with the change made."""

import json
import shutil

import pytest
from pytest import approx

from support import build, synthetic
from support.simulated import MS, US, Run, allreduce, receive, send, work
from support.synthetic import write, write_halo
from support.timeline import merge

pytestmark = pytest.mark.sanitize


def predict(job, *options, trace=None):
    said = job.mpitally("predict", trace or job.trace, *options, "--format", "json")
    return json.loads(said.stdout)


def predicted_ns(job, *options):
    return round(1e9 * predict(job, *options)["predicted_seconds"])


def ring(size, steps, compute, message=8):
    def program(rank):
        for step in range(steps):
            yield from compute(rank, step)
            yield send((rank + 1) % size, message)
            yield receive((rank - 1) % size)
    return program


def uneven(solve=1.0, extra=1.0):
    def program(rank):
        for _ in range(60):
            yield work("main;solve;kernel", 20 * MS / solve)
            yield work("main;extra", 30 * MS * rank / extra)
            yield allreduce()
    return program


def test_nothing_changed_gives_the_measured_time(job):
    write_halo(job.trace, ranks=6, nodes=3, steps=300, jitter_ns=50_000, offset_ns=10 ** 9,
               drift_ppm=50, stacks=1)
    found = predict(job)
    assert found["predicted_seconds"] == found["measured_seconds"]
    assert found["measured_seconds"] == approx(job.summary()["wall_seconds"], abs=1e-6)


@pytest.mark.parametrize("slow", [lambda step: 0, lambda step: step // 10 % 4],
                         ids=["fixed", "moving"])
def test_balance_with_messages_alone(job, slow):
    def compute(rank, step):
        yield work("main;step", (9 if rank == slow(step) else 1) * MS)

    run = Run(ring(4, 200, compute), 4)
    fixed = Run(ring(4, 200, lambda *_: [work("main;step", 3 * MS)]), 4)
    assert merge(job, run.ranks).gains["balance"] == approx(run.ns - fixed.ns, rel=0.01)
    assert predicted_ns(job, "--balance") == approx(fixed.ns, rel=0.01)


def test_balance_where_the_ranks_make_different_calls(job):
    """As in LAMMPS, where a rank with nothing to send skips the call."""
    def program(rank, shares=(19, 1)):
        for step in range(100):
            yield work("main;pair", shares[rank] * MS)
            yield send(0) if rank else receive(1)
            yield work("main;unpack", 200 * US)
            yield receive(0, 1) if rank else send(1, site=1)
            if step % 10 == 0:
                yield allreduce()
                yield work("main;lists", 2 * shares[rank] * MS)
                yield allreduce(1)

    write(job.trace, Run(program, 2).ranks)
    fixed = Run(lambda rank: program(rank, (10, 10)), 2)
    assert predicted_ns(job, "--balance") == approx(fixed.ns, rel=0.03)


def test_balance_gains_nothing_in_a_chain(job):
    def program(rank):
        for _ in range(20):
            if rank > 0:
                yield receive(rank - 1)
            yield work("main;sweep", 5 * MS)
            if rank < 3:
                yield send(rank + 1)
            yield allreduce()

    assert merge(job, Run(program, 4).ranks).gains["balance"] == 0


def test_groups_are_balanced_within_and_between(job):
    def program(rank):
        for _ in range(50):
            yield work("main;mesh" if rank == 2 else "main;particles", (4, 6, 11)[rank] * MS)
            yield allreduce(site=rank // 2)

    gains = merge(job, Run(program, 3).ranks).gains
    assert (gains["balance"], gains["group_balance"]) == (0, approx(50 * (11 - 7) * MS))
    said = job.mpitally("predict", job.trace, "--balance").stdout
    assert "the same job" in said and "would gain 200 ms" in " ".join(said.split())


def test_ranks_that_all_have_different_jobs_are_balanced_together(job):
    def program(rank):
        for _ in range(50):
            yield work(("main;mesh", "main;particles")[rank], (4, 10)[rank] * MS)
            yield allreduce(site=rank)

    write(job.trace, Run(program, 2).ranks)
    assert len({row["group"] for row in job.query("ranks")}) == 2
    assert predicted_ns(job, "--balance") == approx(50 * 7 * MS, rel=0.01)


def test_removing_a_state_gains_only_what_lay_on_the_critical_path(job):
    def program(rank):
        for _ in range(400):
            yield work("main;step", (5 + 2 * rank) * MS)
            if rank == 0:
                yield work("main;write", 6 * MS, "io")
                yield work("main;nap", MS, "sleep")
            yield allreduce()

    gains = merge(job, Run(program, 2).ranks).gains
    assert (gains["io"], gains["sleep"], gains["preemption"]) == approx((2000 * MS, 400 * MS, 0),
                                                                        rel=0.2)


def test_faster_functions_alone_and_together(job):
    write(job.trace, Run(uneven(), 2).ranks)
    for options, fixed in [(["solve=2"], uneven(solve=2)), (["extra=inf"], uneven(extra=1e9)),
                           (["kernel=0.5", "extra=3"], uneven(0.5, 3))]:
        found = predicted_ns(job, *(f"--faster={option}" for option in options))
        assert found == approx(Run(fixed, 2).ns, abs=0.04 * 3000 * MS)
    assert predicted_ns(job, "--faster", "solve=2", "--balance") == approx(60 * 25 * MS, rel=0.04)


def test_a_faster_function_in_steps_shorter_than_a_sample(job):
    def program(rank, factor=1):
        for step in range(6000):
            yield work("main;common", 200 * US)
            yield work("main;extra", 600 * US * (step % 2 == rank) / factor)
            yield allreduce()

    run = Run(program, 2)
    write(job.trace, run.ranks)
    fixed = Run(lambda rank: program(rank, 3), 2)
    assert predicted_ns(job, "--faster", "extra=3") == approx(fixed.ns, abs=0.04 * run.ns)


def test_latency_counts_only_where_work_does_not_hide_it(job):
    def program(rank):
        for _ in range(100):
            yield send((rank + 1) % 4)
            yield work("main;interior", 300 * US)
            yield receive((rank - 1) % 4)
            yield allreduce()

    write(job.trace, Run(program, 4).ranks)
    for delay in 100, 500:
        fixed = Run(program, 4, latency=(1 + delay) * US)
        assert predicted_ns(job, "--latency", f"{delay}us") == approx(fixed.ns, rel=0.002)


@pytest.mark.parametrize("size, crossings", [(64 << 10, 1), (65 << 10, 3)])
def test_a_large_message_is_announced_and_answered_first(job, size, crossings):
    def program(rank):
        for _ in range(50):
            yield send(1 - rank, size)
            yield receive(1 - rank)
            yield allreduce(size=size)

    run = Run(program, 2)
    write(job.trace, run.ranks)
    assert predicted_ns(job, "--latency", "1ms") == approx(run.ns + 100 * crossings * MS, rel=0.001)


def test_bandwidth_and_the_split_of_transfer(job):
    program = ring(2, 50, lambda *_: [work("main;step", MS)], message=10 ** 7)
    run = Run(program, 2, bytes_per_ns=5)
    timeline = merge(job, run.ranks)
    moving = timeline.sums("transfers", "bandwidth_ns", "site")
    assert moving["MPI_Recv"] == approx(200 * MS, rel=0.01)
    assert timeline.sums("transfers", "bytes", "site") == {"MPI_Send": 10 ** 9, "MPI_Recv": 10 ** 9}
    assert timeline.gains["bandwidth"] == approx(100 * MS, rel=0.01)
    for rate, bytes_per_ns in ("1GB/s", 1), ("160 Gbit/s", 20), ("inf", None):
        fixed = Run(program, 2, bytes_per_ns=bytes_per_ns)
        assert predicted_ns(job, "--bandwidth", rate) == approx(fixed.ns, rel=0.01)


def test_small_messages_are_latency(job):
    run = Run(ring(2, 1000, lambda *_: []), 2, latency=5 * US)
    gains = merge(job, run.ranks).gains
    assert gains["latency"] == approx(run.ns, rel=0.01) and gains["bandwidth"] < 5 * US
    assert predicted_ns(job, "--faster", "mpi_recv=inf") == approx(1000 * 100, rel=0.01)


def test_input_as_people_type_it(job):
    program = ring(2, 20, lambda *_: [work("main;Solver.apply", 20 * MS)], 10 ** 6)
    write(job.trace, Run(program, 2).ranks)
    for option, texts in {
            "--bandwidth": ["125MB/s", "1Gb/s", "1 Gbit/s", "1Gbps", "1000mbps", "125e6",
                            "125 MBytes/sec"],
            "--latency": ["2ms", " 2000 \u00b5s", "0.002s"],
            "--faster": ["Solver.apply=2", "apply = 2x", "solver.apply()=2.0"]}.items():
        found = {predicted_ns(job, option, text) for text in texts}
        assert len(found) == 1 and found != {predicted_ns(job)}


@pytest.mark.parametrize("options, status, words", [
    (["--faster", "slove=2"], 1, "did you mean 'solve'"),
    (["--faster", "solve=2", "--faster", "Solve=3"], 1, "twice"),
    (["--faster", "solve"], 2, "FUNCTION=FACTOR"), (["--faster", "solve=50%"], 2, "twice as fast"),
    (["--faster", "solve=0"], 2, "not a factor"), (["--latency", "5"], 2, "'5'"),
    (["--bandwidth", "100G"], 2, "bytes or bits"), (["--latency", "10000h"], 1, "50 years"),
    (["--bandwidth", "10gb/s"], 2, "bytes or bits"), (["--bandwidth", "0"], 2, "not a rate")])
def test_bad_input_names_its_fault(job, options, status, words):
    write(job.trace, Run(uneven(), 2).ranks)
    assert words in job.mpitally("predict", job.trace, *options, status=status).stderr


def test_totals_alone_give_a_marked_bound_or_a_refusal(job):
    run = Run(uneven(), 2)
    for rank in run.ranks:
        rank.profile_mode = True
    write(job.trace, run.ranks)
    found = predict(job, "--balance")
    assert (found["is_bound"], found["predicted_seconds"]) == (True, approx(60 * 0.035))
    assert "at least 2.10 s" in job.mpitally("predict", job.trace, "--balance").stdout
    assert "no timeline" in job.mpitally("predict", job.trace, "--latency=1us", status=1).stderr


def test_a_killed_run_is_replayed_up_to_its_hang(job):
    run = Run(uneven(), 2)
    for rank in run.ranks:
        rank.stick("MPI_Recv", rank.end, synthetic.RECEIVE, 1 - rank.number)
        rank.end += 5000 * MS
    write(job.trace, run.ranks)
    said = job.mpitally("predict", job.trace, "--balance", "--format", "json")
    assert json.loads(said.stdout)["predicted_seconds"] == approx(60 * 0.035 + 5, rel=0.001)
    assert "killed" in said.stderr


def test_a_real_run(job):
    """Whatever else the machine does, 100 round trips take 200 times a long delay."""
    job.record(2, build.program("analysis/loops.c"), "round_trips")
    found = predict(job, "--latency", "1s")
    assert found["predicted_seconds"] == approx(found["measured_seconds"] + 200, rel=0.01)


def test_a_lone_job_file_has_the_replay_of_balance(job):
    merge(job, Run(uneven(), 2).ranks)
    lone = shutil.copy(job.trace / "job.h5", job.directory / "lone.h5")
    assert predict(job, "--balance", trace=lone) == predict(job, "--balance")
    assert predict(job, "--faster", "extra=2", trace=lone)["is_bound"]
