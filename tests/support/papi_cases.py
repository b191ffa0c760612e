"""Programs for the PAPI layer whose cases (see papi/low/check.h) are a test each."""

import functools
import os
import re
import subprocess

from support import build


@functools.cache
def host_flags():
    """Compile against the staged PAPI layer, as its pkg-config file says."""
    return tuple(subprocess.check_output(
        ["pkg-config", "--cflags", "--libs", "mpitally-papi"], text=True,
        env={**os.environ, "PKG_CONFIG_PATH": f"{build.LIBDIR}/pkgconfig"}).split())


def names(source):
    return re.findall(r"\bCASE\((\w+)\)", (build.SOURCE / f"tests/papi/low/{source}.c").read_text())
