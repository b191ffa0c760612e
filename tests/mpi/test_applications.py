"""Debian's LAMMPS and hpcc, unmodified, and the two ways of loading the wrapper."""

import re
from pathlib import Path

import pytest

from support import build

MELT = ["lmp", "-in", "/usr/share/lammps/examples/melt/in.melt", "-log", "none"]
HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")


def thermodynamics(output):
    return re.search(r"^Step Temp.*?(?=^Loop time)", output, re.M | re.S)[0]


def test_the_matrix_of_lammps_equals_open_mpis_own_monitoring(job):
    bare = job.mpirun(4, *MELT, env={"OMPI_MCA_pml_monitoring_enable": "2",
                                     "OMPI_MCA_pml_monitoring_enable_output": "3",
                                     "OMPI_MCA_pml_monitoring_filename": "monitor"})
    monitored = sorted(
        (int(sender), int(receiver), int(messages), int(size))
        for path in job.directory.glob("monitor.*.prof")
        for sender, receiver, size, messages
        in re.findall(r"^E\s+(\d+)\s+(\d+)\s+(\d+) bytes\s+(\d+) msgs", path.read_text(), re.M))
    assert len(monitored) == 8

    traced = job.record(4, *MELT)
    assert [(row["sender"], row["receiver"], row["messages"], row["bytes"])
            for row in job.query("matrix")] == monitored
    assert thermodynamics(traced.stdout) == thermodynamics(bare.stdout)
    summary = job.summary()
    assert (summary["messages"], summary["unmatched_sends"], summary["unmatched_receives"]) == (
        sum(row[2] for row in monitored), 0, 0)


def test_hpcc_still_succeeds(job):
    text = re.sub(r"^\d+(?=\s+Ns$)", "200", HPCC_INPUT.read_text(), flags=re.M)
    (job.directory / "hpccinf.txt").write_text(re.sub(r"^\d+(?=\s+Ps$)", "1", text, flags=re.M))
    job.record(2, "hpcc", timeout=300)
    assert "Success=1" in (job.directory / "hpccoutf.txt").read_text().splitlines()
    summary = job.summary()
    assert (summary["complete"], summary["unmatched_sends"], summary["unmatched_receives"]) == (
        1, 0, 0)
    assert summary["messages"] > 1000


@pytest.mark.both_mpis
def test_linked_and_preloaded_runs_count_the_same(job):
    def counts(trace):
        calls = {(row["rank"], row["function"]):
                 (row["calls"], row["bytes_sent"], row["bytes_received"])
                 for row in job.query("calls", trace)}
        return calls, job.query("matrix", trace)

    source = "mpi/wrappers/unseen.c"
    job.record(2, build.program(source))
    job.mpirun(2, build.program(source, *build.LINKED), env={"MPITALLY_OUTPUT": "linked"})
    calls, matrix = counts("linked")
    assert (calls, matrix) == counts(job.trace)
    assert calls[0, "MPI_Send"] == (3 + 6 + 3 + 4 + 1, 12 + 21 + 6 + 10 + 1, 0)
