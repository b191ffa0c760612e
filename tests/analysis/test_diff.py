"""`diff` on made-up runs."""

import pytest

from support import made_up
from support.made_up import site


@pytest.fixture(scope="module")
def runs(module_job):
    def write(name, ranks, wall, send, faults, **more):
        made_up.run(module_job.directory / name, [wall - send - 1] * ranks, wall,
                    sites=[site("MPI_Send", send, 10), site("MPI_Barrier", 1, offset=0x20)],
                    events=[dict(name="faults")], counters=[dict(total=faults)], **more)

    write("base", 2, 10, 1, 100)
    write("slower", 2, 11, 2, 150)
    write("wide", 8, 4, 1, 25)
    write("killed", 2, 3, 1, 10, ending=0)
    return module_job


def diff(job, *arguments, **options):
    return " ".join(job.mpitally("diff", *arguments, **options).stdout.split())


def test_says_what_got_slower(runs):
    text = diff(runs, "base", "slower")
    assert text.startswith("slower takes 10% more time than base: 11.0 s against 10.0 s.")
    for row in ("MPI_Send 1.00 s 2.00 s +1.00 s +100%", "MPI_Send in app+0x10 1.00 s 2.00 s",
                "faults 200 300 +100 +50%"):
        assert row in text
    assert "MPI_Barrier" not in text and "Scaling" not in text


@pytest.mark.sanitize
def test_other_rank_counts_get_a_scaling_table(runs):
    text = diff(runs, "base", "slower", "wide")
    assert "wide 8 2.50 4.00 62% 250% 16.0 s" in text
    assert "From base to wide:" in text


@pytest.mark.parametrize("limit, second, status", [
    ("5%", "slower", 3), (" 9.9 % ", "slower", 3), ("10%", "slower", 0), ("15", "slower", 0),
    ("0%", "base", 0), ("5%", "wide", 0), ("5%", "killed", 1), ("5%", "absent", 1),
    ("0.05", "slower", 2), ("-5%", "slower", 2), ("5x", "slower", 2), ("nan", "slower", 2)])
def test_fail_above_sets_the_exit_status(runs, limit, second, status):
    result = runs.mpitally("diff", "base", second, f"--fail-above={limit}", status=status)
    assert bool(result.stderr) == bool(status)


def test_states_gaps_and_needs_two_runs(runs):
    assert "Partial: killed: all ranks: killed" in diff(runs, "base", "killed")
    assert "two or more" in runs.mpitally("diff", "base", status=2).stderr
