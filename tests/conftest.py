"""Fixtures for every system test, and the choice of tests that suit the build."""

import pytest

from support import build
from support.browser import Browser
from support.job import Job


@pytest.fixture
def job(tmp_path):
    """Runs programs and mpitally in an empty directory."""
    return Job(tmp_path)


@pytest.fixture(scope="module")
def module_job(tmp_path_factory):
    """The same, for a run that the tests of one file share."""
    return Job(tmp_path_factory.mktemp("job"))


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("browser"))
    yield started
    started.close()


def is_for_absent_mpis(item):
    """pytest turns a test with an empty list of MPIs into one that is skipped."""
    return any(mark.kwargs.get("reason", "").startswith("got empty parameter set") and
               "mpi" in item.callspec.params for mark in item.iter_markers("skip"))


def suits_build(item):
    if is_for_absent_mpis(item):
        return False
    marks = {mark.name for mark in item.iter_markers()}
    if "thread" in build.SANITIZE:
        return "tsan" in marks
    if build.SANITIZE:
        return "sanitize" in marks
    if build.IS_MPICH:
        return bool(marks & {"both_mpis", "mpich_only"})
    return not marks & {"mpich_only", "tsan"}


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not suits_build(item)])
    items[:] = [item for item in items if suits_build(item)]
    # A noisy machine now and then puts a sampled figure outside its tolerance, so those tests get
    # two more runs, which the summary lists. A command that fails or hangs gets none.
    config.option.only_rerun = [r"\A(?!AssertionError: \[)(AssertionError|assert)"]
    for item in items:
        if item.get_closest_marker("sampled"):
            item.add_marker(pytest.mark.flaky(reruns=2))
