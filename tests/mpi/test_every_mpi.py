"""From one installation, a ring gives the same trace in every language on every MPI."""

import pytest

from support import build, mpis

RANKS, ROUNDS, BYTES = 2, 5, 400
EXPECTED = {
    "MPI_Irecv": (ROUNDS, 0, ROUNDS * BYTES),
    "MPI_Send": (ROUNDS, ROUNDS * BYTES, 0),
    "MPI_Wait": (ROUNDS, 0, 0),
    "MPI_Allreduce": (ROUNDS, ROUNDS * 4, ROUNDS * 4),
    "MPI_Finalize": (1, 0, 0),
}
ONCE = ("MPI_Init", "MPI_Comm_rank", "MPI_Comm_size")


def languages(mpi):
    return ["C", *mpi.interfaces, *["mpi4py"] * bool(mpi.python)]


def ring(mpi, language):
    if language == "mpi4py":
        return (*mpi.python_command(), build.SOURCE / "tests/mpi/languages/ring.py")
    if language == "C":
        return (mpi.program("mpi/languages/ring.c"),)
    return (mpi.program("mpi/languages/ring.F90", f"-D{language}", "-w"),)


@pytest.mark.parametrize("mpi, language", [
    (mpi, language) for mpi in mpis.every() for language in languages(mpi)], ids=str)
def test_a_ring_has_exact_counts_and_bytes(job, mpi, language):
    done = mpi.record(job, RANKS, *ring(mpi, language))
    assert done.stdout.split() == ["3"]
    assert done.stderr.count("mpitally:") == 1, done.stderr
    calls = job.query("calls")
    for rank in range(RANKS):
        # mpi4py 4 prefers the forms with large counts.
        seen = {row["function"].removesuffix("_c"):
                (row["calls"], row["bytes_sent"], row["bytes_received"])
                for row in calls if row["rank"] == rank}
        if language == "mpi4py":
            assert {name: seen[name] for name in EXPECTED} == EXPECTED
        else:
            assert seen == {**EXPECTED, **dict.fromkeys(ONCE, (1, 0, 0))}
    assert [(row["sender"], row["receiver"], row["messages"], row["bytes"])
            for row in job.query("matrix")] == [(0, 1, 5, 2000), (1, 0, 5, 2000)]
    summary = job.summary()
    assert (summary["complete"], summary["unmatched_sends"], summary["unmatched_receives"]) == (
        1, 0, 0)
    if language != "mpi4py":
        assert {site["file"].rsplit("/", 1)[-1].split(".")[0] for site in job.query("sites")} == {
            "ring"}
