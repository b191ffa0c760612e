"""generate.py CATALOGUE CODES FORMULAS...: print the arrays that table.h declares.

A file of formulas is an INI file. A section names the libpfm4 PMUs it holds for, and an entry is

    PRESET = [WEIGHT *] NATIVE {+|- [WEIGHT *] NATIVE} [| NOTE]

The native event CYCLES is the one behind PAPI_TOT_CYC, and rHEX is a raw event. For a PMU that is
in the file of codes, the others become raw events with those codes.
"""

import configparser
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

MAX_TERMS = 8  # MT_PRESET_MAX_TERMS
TERM = re.compile(r"(?:([1-9]\d*) \* )?([A-Z][\w:=]*|r[0-9a-f]+)")
CYCLES = "perf::PERF_COUNT_HW_CPU_CYCLES"


class Code(NamedTuple):
    config: int
    listed_as: str


class Preset(NamedTuple):
    name: str
    groups: str
    short_description: str
    description: str


class Row(NamedTuple):
    pmu: str
    preset: str
    terms: list[tuple[str, int]]
    note: str


def read_catalogue(path: Path) -> list[Preset]:
    lines = (line for line in path.read_text().splitlines() if not line.startswith("#"))
    return [Preset(*map(str.strip, line.split("|"))) for line in lines]


def read_codes(path: Path) -> dict[str, dict[str, Code]]:
    """For each PMU, its events by name."""
    sections = configparser.ConfigParser(delimiters="=", interpolation=None)
    sections.read_string(path.read_text(), str(path))
    codes: dict[str, dict[str, Code]] = {}
    for pmus in sections.sections():
        for name, entry in sections[pmus].items():
            config, *listed_as = entry.split()
            for pmu in pmus.split():
                codes.setdefault(pmu, {})[name.upper()] = Code(
                    int(config, 16), listed_as[0] if listed_as else name.upper().replace(":", "."))
    return codes


def native_name(pmu: str, native: str, codes: dict[str, dict[str, Code]]) -> str:
    if native == "CYCLES":
        return CYCLES
    if native.startswith("r"):
        return f"perf_raw::{native}"
    if pmu not in codes:
        return f"{pmu}::{native}"
    event, *masks = native.upper().split(":")
    config = 0
    for name in [f"{event}:{mask}" for mask in masks] or [event]:
        if name not in codes[pmu]:
            raise ValueError(f"[{pmu}] {name}: no code")
        config |= codes[pmu][name].config
    return f"perf_raw::r{config:x}"


def parse_formula(formula: str, where: str) -> list[tuple[str, int]]:
    parts = ["+", *re.split(r" ([+-]) ", formula)]
    terms = []
    for sign, text in zip(parts[::2], parts[1::2]):
        match = TERM.fullmatch(text)
        if not match:
            raise ValueError(f"{where}: '{text}' is not NATIVE or WEIGHT * NATIVE")
        terms.append((match[2], int(sign + (match[1] or "1"))))
    if len(terms) > MAX_TERMS:
        raise ValueError(f"{where}: more than {MAX_TERMS} terms")
    return terms


def read_rows(path: Path) -> Iterator[Row]:
    sections = configparser.ConfigParser(delimiters="=", interpolation=None)
    sections.read_string(path.read_text(), str(path))
    for pmus in sections.sections():
        for key, entry in sections[pmus].items():
            preset = key.upper()
            formula, _, note = " ".join(entry.split()).partition(" | ")
            terms = parse_formula(formula, f"{path}: [{pmus}] {preset}")
            yield from (Row(pmu, preset, terms, note) for pmu in pmus.split())


def check(rows: list[Row], names: list[str]) -> None:
    seen = set()
    for row in rows:
        if row.preset not in names:
            raise ValueError(f"[{row.pmu}] {row.preset}: not in the catalogue")
        if (row.pmu, row.preset) in seen:
            raise ValueError(f"[{row.pmu}] {row.preset}: defined twice")
        seen.add((row.pmu, row.preset))


def c_source(presets: list[Preset], rows: list[Row],
             codes: dict[str, dict[str, Code]]) -> Iterator[str]:
    names = [preset.name for preset in presets]
    check(rows, names)
    yield '/* Made by generate.py. */\n#include "core/presets/table.h"\n'
    yield f"const mt_preset mt_presets[{len(presets)}] = {{"
    for name, groups, *descriptions in presets:
        bits = " | ".join(f"MT_PRESET_{group.upper()}" for group in groups.split())
        yield f"    {{{', '.join(map(json.dumps, [name, *descriptions]))}, {bits}}},"
    yield "};\n\nconst mt_preset_row mt_preset_rows[] = {"
    for row in rows:
        terms = ", ".join(f'{{"{native_name(row.pmu, native, codes)}", {weight}}}'
                          for native, weight in row.terms)
        yield (f'    {{"{row.pmu}", {names.index(row.preset)}, {json.dumps(row.note)}, '
               f"{len(row.terms)}, (const mt_preset_term[]){{{terms}}}}},")
    yield f"}};\nconst size_t mt_preset_row_count = {len(rows)};"


def main() -> None:
    catalogue, codes, *formulas = map(Path, sys.argv[1:])
    try:
        rows = [row for path in formulas for row in read_rows(path)]
        print("\n".join(c_source(read_catalogue(catalogue), rows, read_codes(codes))))
    except (ValueError, configparser.Error) as error:
        sys.exit(f"presets: {error}")


if __name__ == "__main__":
    main()
