"""Real programs with a planted cause each: the first finding names it, however busy the machine."""

import pytest

from support.planted import PROGRAMS

pytestmark = pytest.mark.sampled


@pytest.mark.parametrize("planted", PROGRAMS, ids=lambda planted: planted.name)
def test_the_first_finding_names_the_cause(job, planted):
    planted.record(job)
    assert planted.faults(job.query("findings")) == [], job.mpitally("report", job.trace).stdout
