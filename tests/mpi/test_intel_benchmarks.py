"""Intel's MPI benchmarks, as conda-forge's Intel MPI ships them."""

import re

import pytest

from support import mpis

SHORT = ("-iter", "2", "-msglog", "16:17")
YIELDING = {"I_MPI_THREAD_YIELD": "2", "I_MPI_SPIN_COUNT": "1", "I_MPI_PIN": "0"}

# The arguments, the least number of benchmarks, and a function that they must have called.
SUITES = {
    "MPI1": (("IMB-MPI1", *SHORT), 17, "MPI_Alltoallv"),
    "MPI1-optional": (("IMB-MPI1", *SHORT, "PingPongAnySource", "PingPingAnySource", "Uniband",
                       "Biband"), 4, "MPI_Waitall"),
    "NBC": (("IMB-NBC", *SHORT), 13, "MPI_Ialltoallv"),
    "RMA": (("IMB-RMA", *SHORT), 17, "MPI_Compare_and_swap"),
    "P2P": (("IMB-P2P", *SHORT, "-pause", "0"), 6, "MPI_Isend"),
}


@pytest.mark.parametrize("mpi", mpis.named("impi"), ids=str)
@pytest.mark.parametrize("suite", SUITES)
def test_a_suite_runs_to_its_end_and_every_message_is_matched(job, mpi, suite):
    (program, *arguments), benchmarks, function = SUITES[suite]
    output = mpi.record(job, 4, mpis.CONDA / "impi/bin" / program, *arguments, env=YIELDING,
                        timeout=300).stdout
    assert "All processes entering MPI_Finalize" in output
    assert len(set(re.findall(r"^# Benchmarking (\S+)", output, re.M))) >= benchmarks
    summary = job.summary()
    assert [summary[key] for key in ("complete", "unmatched_sends", "unmatched_receives",
                                     "ambiguous_messages")] == [1, 0, 0, 0]
    assert summary["matched_messages"] == summary["messages"] > 0
    assert function in {row["function"] for row in job.query("calls")}
