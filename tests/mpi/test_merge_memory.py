"""The merge's memory does not grow with the channels that a paused run used."""

import os

from support import build


def merge_peak_bytes(job, steps):
    trace = job.directory / str(steps)
    job.mpirun(1, "mpitally", "record", "-o", trace, build.program("mpi/paused_tags.c"), steps)
    with job.start("timeout", 120, "mpitally", "merge", trace) as merge:
        _, status, usage = os.wait4(merge.pid, 0)
    assert status == 0
    assert job.summary(trace)["unmatched_sends"] == 0
    return 1024 * usage.ru_maxrss


def test_paused_tags_take_only_their_packed_rows(job):
    """A channel that is kept in memory takes more than the 72 bytes of its one end."""
    few, many = 50_000, 550_000
    assert merge_peak_bytes(job, many) - merge_peak_bytes(job, few) < 36 * (many - few)
