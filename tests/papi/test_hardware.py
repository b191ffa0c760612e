"""The hardware path, in the guest that has a PMU. One boot runs all cases."""

import pytest

from support import guest, papi_cases

# The second has only software events, but the guest has another kernel and another architecture.
CASES = [(source, case) for source in ("hardware", "sampling") for case in papi_cases.names(source)]
CASES.append(("names", "calls_available_only_what_can_be_added"))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    directory = tmp_path_factory.mktemp("guest")
    for source in {source for source, _ in CASES}:
        guest.compile_into(directory, f"papi/low/{source}.c")
    return guest.run(directory, {case: f"timeout 10 ./{source} {case}" for source, case in CASES})


@pytest.mark.parametrize("case", [case for _, case in CASES])
def test_in_guest(results, case):
    assert results[case] == guest.Result(0, "done")
