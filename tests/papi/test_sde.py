"""Software-defined events, in programs that use Debian's libsde."""

import pytest

from support import build, ctests
from support.papi_cases import host_flags
from support.papi_extras import facts

EXAMPLES = ctests.EXAMPLES / "components/sde/tests"


@pytest.mark.parametrize("sources", [
    "Minimal_Test", "Simple_Driver Simple_Lib", "Simple2_Driver Simple2_Lib",
    "Recorder_Driver Lib_With_Recorder", "Created_Counter_Driver Lib_With_Created_Counter",
    "Overflow_Driver Lib_With_Created_Counter", "Simple_CountingSet_Driver CountingSet_Lib",
    "MemoryLeak_CountingSet_Driver CountingSet_Lib"])
def test_papis_own_examples_pass_on_the_drop_in(job, sources):
    job.run(*ctests.DROP_IN.compiler(), *(EXAMPLES / f"{name}.c" for name in sources.split()),
            ctests.shared_archive(ctests.DROP_IN), "-lpapi", "-lsde", "-lm", "-o", "example")
    done = job.run("./example", env=ctests.DROP_IN_PATH)
    assert ctests.verdict(0, done.stdout) == "passed", done.stdout


def test_debians_papi_native_avail_lists_a_librarys_events(job):
    job.run("cc", "-shared", "-fPIC", EXAMPLES / "Simple2_Lib.c", "-lsde", "-o", "library.so")
    listed = job.run("/usr/bin/papi_native_avail", "-sde", "./library.so", "-i", "sde:::",
                     env=ctests.DROP_IN_PATH).stdout
    assert listed.count("| sde:::Simple2::") == 5
    assert "Total iterations executed by the library." in listed


@pytest.mark.sanitize
def test_late_counters_levels_writes_and_overflows(job):
    program = build.program("papi/extras/sde.c", *host_flags(), "-lsde", compiler="cc")
    assert facts(job.run(program).stdout) == {
        "steps": 7, "level": -3, "level_in_library": 9, "steps_after_write": 21,
        "level_after_write": 9, "overflows": 1}
