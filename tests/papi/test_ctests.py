"""The quick ones among PAPI's own ctests that pass against Debian's PAPI must pass against ours,
both when they are built for it and on the drop-in.

`make check-ctests` runs them all, against both libraries.
"""

import pytest

from support import ctests

ON_HOST = """all_native_events case1 cmpinfo code2name disable_component dmem_info eventname exec
    exec2 failed_events fork fork2 forkexec forkexec2 forkexec3 forkexec4 get_event_component
    hwinfo locks_pthreads memory pthrtough version""".split()
IN_GUEST = "case2 describe johnmay2 max_multiplex zero_attach".split()


@pytest.fixture(scope="module", params=["rebuilt", "drop-in"])
def on_host(request, tmp_path_factory):
    target = ctests.DROP_IN if request.param == "drop-in" else ctests.Target(False, ours=True)
    return ctests.run(tmp_path_factory.mktemp("host"), target, ON_HOST, seconds=120)


@pytest.fixture(scope="module", params=["rebuilt", "drop-in"])
def in_guest(request, tmp_path_factory):
    drops_in = request.param == "drop-in"
    target = ctests.Target(in_guest=True, ours=not drops_in, drops_in=drops_in)
    return ctests.run(tmp_path_factory.mktemp("guest"), target, IN_GUEST, seconds=5)


@pytest.mark.parametrize("name", ON_HOST)
def test_passes_on_host(on_host, name):
    verdict, output = on_host[name]
    assert verdict == "passed", output


@pytest.mark.parametrize("name", IN_GUEST)
def test_passes_in_guest(in_guest, name):
    verdict, output = in_guest[name]
    assert verdict == "passed", output
