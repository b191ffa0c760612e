"""The ring of tests/mpi/launched/ring.c, whose number of steps tells one run from another."""

import time

from support import build


def program(compiler=None):
    return build.program("mpi/launched/ring.c", compiler=compiler)


def steps(job, trace):
    """The messages that each rank of the run sent, in the order of the ranks."""
    return [row["messages"] for row in job.query("matrix", trace)]


def runs(job, directory=None):
    """Each folder that holds ranks' files, at any depth, and its steps."""
    directory = directory or job.directory
    folders = {path.parent for path in directory.rglob("rank-??????.*")}
    return {str(folder.relative_to(directory)): steps(job, folder) for folder in folders}


def wait_until(is_done, seconds=120):
    deadline = time.monotonic() + seconds
    while not is_done():
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.1)
