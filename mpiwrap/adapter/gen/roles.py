"""The table of what each function does; roles.ini explains its form."""

import configparser
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from prototypes import Function

CLAUSES = ("does", "keeps", "polls", "first", "passes", "then", "last")
BY_HAND = "by_hand"

Clauses = dict[str, list[str]]


@dataclass(frozen=True)
class Role:
    chapter: str
    lines: tuple[str, ...] = ()

    def clauses(self, function: Function) -> Clauses:
        """The lines by their first word, with the function's own names for its arguments."""
        clauses: Clauses = {word: [] for word in CLAUSES}
        for line in self.lines:
            word, text = line.split(" ", 1)
            clauses[word].append(
                re.sub(r"\$(\d+)", lambda n: function.parameters[int(n[1]) - 1].name, text))
        return clauses


TIMED_ONLY = Role("timed_only")


def rows(table: configparser.ConfigParser) -> Iterator[tuple[str, Role]]:
    for chapter in table.sections():
        for key, value in table[chapter].items():
            if chapter == BY_HAND:
                yield from ((stem, Role(BY_HAND)) for stem in value.split())
            else:
                role = Role(chapter, tuple(value.strip().splitlines()))
                yield from ((stem, role) for stem in key.split())


class Table(configparser.ConfigParser):
    def optionxform(self, optionstr: str) -> str:
        return optionstr


def read_roles(path: Path) -> dict[str, Role]:
    """By the stem of the function's name."""
    table = Table(delimiters=("=",), interpolation=None)
    table.read_string(path.read_text(encoding="utf-8"), str(path))
    return dict(rows(table))
