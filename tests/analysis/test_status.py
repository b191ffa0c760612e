"""`mpitally status` on programs that really hang."""

import contextlib
import re
import time

import pytest

from support import build, explored

SOURCE = (build.SOURCE / "tests/analysis/hangs.c").read_text().splitlines()
TIME = r"[\d.]+ \w+"


def place(remark):
    """A pattern for the call site on the line that has this comment."""
    line, = (n for n, text in enumerate(SOURCE, 1) if f"/* the {remark} */" in text)
    return rf"\w+ \(hangs\.c:{line}\)"


ANYWHERE = r"\w+ \(hangs\.c:\d+\)"
RECEIVE = f"MPI_Recv at {place('receive')}"
AFTER_BARRIER = f"{TIME} after MPI_Barrier at {place('barrier')}"


@contextlib.contextmanager
def hung(job, ranks, case, *mpirun_options, source="analysis/hangs.c"):
    running = job.start(build.MPIRUN, *mpirun_options, "-np", ranks, "mpitally", "record", "-o",
                        job.trace, build.program(source), case)
    try:
        yield running
    finally:
        job.stop(running)


def await_screen(job, *lines):
    """The first screen that has a whole line for each pattern."""
    deadline = time.monotonic() + 60
    while True:
        screen = job.mpitally("status", job.trace, status=None).stdout
        missing = [line for line in lines if not re.search(f"^{line}$", screen, re.MULTILINE)]
        if not missing:
            return screen
        assert time.monotonic() < deadline, f"{missing} not in\n{screen}"
        time.sleep(0.2)


@pytest.mark.both_mpis
@pytest.mark.sanitize
def test_a_cycle_is_named_while_the_job_runs_and_after_it_is_killed(job):
    def cycle(verb):
        return (rf"Deadlock, a cycle of 2 ranks: rank 0 {verb} in {RECEIVE} for rank 1 \(tag 7\); "
                rf"rank 1 {verb} in {RECEIVE} for rank 0 \(tag 7\)\.")

    with hung(job, 2, "ring") as running:
        await_screen(job, "hangs ring: 2 ranks, 2 running", cycle("waits"),
                     rf"The last signs of life are at most {TIME} old\.",
                     f"0 +{TIME}  in {RECEIVE} from 1, tag 7",
                     f"1 +{TIME}  in {RECEIVE} from 0, tag 7")
        (hang,) = [row for row in job.query("findings") if row["kind"] == "hang"]
        assert re.fullmatch(cycle("waits"), hang["headline"])
        files = sorted(job.trace.iterdir())
        watcher = job.start("mpitally", "status", job.trace, "--watch=50ms")
        for _ in range(2):
            while not watcher.stdout.readline().startswith("Deadlock"):
                assert watcher.poll() is None
        assert running.poll() is None
    job.finish(watcher)
    await_screen(job, ".*: 2 ranks, 2 dead or silent", cycle("waited"),
                 f"0 +{TIME}  died of SIG(TERM|KILL) in {RECEIVE} from 1, tag 7",
                 rf"The job was killed as a whole, by SIG(TERM|KILL), after {TIME}\.")
    assert sorted(job.trace.iterdir()) == files


@pytest.mark.sanitize
def test_the_rank_that_computes_is_named_as_missing_from_the_collective(job):
    allreduce = f"MPI_Allreduce at {place('allreduce')}"
    with hung(job, 3, "straggler"):
        await_screen(job, rf"Rank 1 is still computing, {AFTER_BARRIER}; ranks 0,2 wait for it\.",
                     rf"Rank 1 is missing from {allreduce} on MPI_COMM_WORLD, "
                     r"which ranks 0,2 entered\.",
                     f"0,2 .*  in {allreduce}", "1 .*  computing, after MPI_Barrier .*")


IN_EXTRA_WORK = r"in extra_work \(explored\.c:\d+\), called from go_wrong \(explored\.c:\d+\)"


@pytest.mark.parametrize("case, standing", [
    ("spin", IN_EXTRA_WORK),
    ("sleep", rf"asleep in doze \(explored\.c:{explored.line_of('sleep')}\), "
              rf"called from go_wrong \(explored\.c:{explored.line_of('call that sleeps')}\)"),
], ids=["spin", "sleep"])
def test_a_rank_outside_mpi_is_placed_in_its_code(job, case, standing):
    with hung(job, 2, case, source="analysis/explored.c"):
        await_screen(job, rf"Rank 1 is {standing}\.", f" +{standing}")


def test_a_rank_that_crashed_is_placed_by_its_last_sample(job):
    job.record(2, explored.program(), "crash", status=None)
    await_screen(job, "Rank 1 died first, of SIGSEGV.*",
                 rf"At its last sample, {TIME} before its end, rank 1 was {IN_EXTRA_WORK}\.")


def test_different_collectives_on_one_communicator(job):
    with hung(job, 2, "different"):
        await_screen(job, "Ranks are in different collectives on MPI_COMM_WORLD: rank 0 called "
                     rf"MPI_Barrier at {ANYWHERE}; rank 1 called MPI_Allreduce at {ANYWHERE}\.")


def test_collectives_on_two_communicators_make_a_cycle_and_names_stay_text(job):
    with hung(job, 2, "crossed"):
        screen = await_screen(
            job, "Deadlock, a cycle of 2 ranks in different collectives: rank 0 waits in "
            f"MPI_Barrier at {ANYWHERE} on MPI_COMM_WORLD for rank 1; rank 1 waits in "
            rf"MPI_Barrier at {ANYWHERE} on grid\?\?\[2J for rank 0\.")
    assert "\033" not in screen


@pytest.mark.sanitize
def test_a_wait_shows_its_requests_and_blames_only_the_peer_that_has_not_sent(job):
    with hung(job, 3, "requests"):
        await_screen(job, rf"Rank 2 is still computing, {AFTER_BARRIER}; rank 0 waits for it\.",
                     f"0 +{TIME}  in MPI_Waitall at {ANYWHERE}",
                     f" +MPI_Irecv at {place('first irecv')} from 1, tag 11",
                     f" +MPI_Irecv at {place('second irecv')} from 2, tag 12")


def test_a_polling_loop_shows_what_it_polls_for(job):
    with hung(job, 2, "polling"):
        await_screen(job, f"0 +{TIME}  polling MPI_Test at {ANYWHERE}",
                     f" +MPI_Irecv at {place('polled irecv')} from 1, tag 3",
                     "Probable deadlock, a cycle of 2 ranks: rank 0 waits in MPI_Test .*")


def test_a_message_with_another_tag_from_a_rank_that_has_finished(job):
    with hung(job, 2, "wrong_tag"):
        await_screen(job, r"Rank 1 has already called MPI_Finalize; rank 0 waits for it\.",
                     "Rank 1 sent rank 0 a message that was not received: its tag may not be 5.*")


def test_a_dead_rank_is_named(job):
    with hung(job, 2, "killed", "--enable-recovery"):
        await_screen(job, ".*: 2 ranks, 1 running, 1 dead or silent",
                     rf"Rank 1 died of SIGKILL \(Killed\), {AFTER_BARRIER}; rank 0 waits for it\.")


@pytest.mark.sanitize
def test_a_finished_job_and_files_that_are_damaged_or_gone(job):
    job.record(3, build.program("analysis/hangs.c"))
    await_screen(job, r"The job has finished: every rank called MPI_Finalize\.", "0-2 +finalized")
    (job.trace / "rank-000001.h5").write_text("not a trace")
    (job.trace / "rank-000002.h5").unlink()
    await_screen(job, r"Nothing is known of ranks 1-2\.",
                 r"1 file cannot be read: .*rank-000001\.h5.*")
    (job.trace / "rank-000000.h5").unlink()
    assert "rank-000001.h5" in job.mpitally("status", job.trace, status=1).stderr


@pytest.mark.parametrize("arguments, status, told", [
    ([], 2, "give the directory"), (["--watch=soon", "."], 2, "--watch"),
    (["nowhere"], 1, "nowhere")])
def test_wrong_usage_and_unusable_input(job, arguments, status, told):
    assert told in job.mpitally("status", *arguments, status=status).stderr
