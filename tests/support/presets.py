"""The presets' data files, and the program that has libpfm4 encode them."""

import configparser
from collections import defaultdict

from support import build

DIRECTORY = build.SOURCE / "src" / "core" / "presets"
ENCODER = "papi/extras/encode_presets.c"


def with_parts(*parts):
    """Flags that put these files of the product into a test program, anew whenever one changes."""
    return (f"-I{build.SOURCE}/src", f"-DAS_OF={max(part.stat().st_mtime_ns for part in parts)}",
            *parts)


ENCODER_FLAGS = (*with_parts(build.BUILD / "src/core/presets/table.c"), "-lpfm")


def _defined():
    names = defaultdict(set)
    files = configparser.ConfigParser(delimiters="=")
    files.read(DIRECTORY.glob("*.ini"))
    for section in files.sections():
        for pmu in section.split():
            names[pmu].update(map(str.upper, files[section]))
    return dict(names)


# For each PMU, the presets that it has rows for.
DEFINED = _defined()


def parse(output):
    """The encoder's output as {preset: [(weight, config)]}."""
    rows = defaultdict(list)
    for preset, weight, config, native in map(str.split, output.splitlines()):
        assert config != "refused", native
        rows[preset].append((int(weight), int(config, 16)))
    return dict(rows)
