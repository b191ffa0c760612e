"""Programs of tests/papi/extras, built against mpitally's PAPI layer, and their output."""

from support import build, papi_cases
from support.job import typed

OK, EINVAL, ENOEVNT, ENOTRUN, ENOINIT = 0, -1, -7, -9, -16


def program(name, compiler="gcc"):
    return build.program(f"papi/extras/{name}", *papi_cases.host_flags(), compiler=compiler)


def facts(output):
    """Lines of "KEY VALUE" as a dictionary."""
    pairs = (line.strip().partition(" ") for line in output.splitlines())
    return {key: typed(value.strip()) for key, _, value in pairs}
