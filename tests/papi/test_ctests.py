"""The quick ones among PAPI's own ctests that pass against Debian's PAPI must pass against ours.

`make check-ctests` runs them all, against both libraries.
"""

import pytest

from support import ctests

ON_HOST = """all_native_events case1 cmpinfo code2name disable_component dmem_info eventname exec
    exec2 failed_events fork fork2 forkexec forkexec2 forkexec3 forkexec4 get_event_component
    hwinfo locks_pthreads memory pthrtough version""".split()
IN_GUEST = "case2 describe johnmay2 max_multiplex zero_attach".split()


@pytest.fixture(scope="module")
def on_host(tmp_path_factory):
    target = ctests.Target(in_guest=False, ours=True)
    return ctests.run(tmp_path_factory.mktemp("host"), target, ON_HOST, seconds=120)


@pytest.fixture(scope="module")
def in_guest(tmp_path_factory):
    target = ctests.Target(in_guest=True, ours=True)
    return ctests.run(tmp_path_factory.mktemp("guest"), target, IN_GUEST, seconds=5)


@pytest.mark.parametrize("name", ON_HOST)
def test_passes_on_host(on_host, name):
    verdict, output = on_host[name]
    assert verdict == "passed", output


@pytest.mark.parametrize("name", IN_GUEST)
def test_passes_in_guest(in_guest, name):
    verdict, output = in_guest[name]
    assert verdict == "passed", output
