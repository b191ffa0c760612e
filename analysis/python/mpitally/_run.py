"""A recorded run, or a window of one."""

from __future__ import annotations

import numbers
import os
import warnings
from typing import TYPE_CHECKING, Iterable, Iterator, Mapping, Union

from . import _command

if TYPE_CHECKING:
    from pandas import DataFrame  # type: ignore[import]

Time = Union[float, str, None]
Ranks = Union[int, str, Iterable[int], None]


class PartialWarning(UserWarning):
    """The figures are partial, as after a kill. `run.notes` has the reasons too."""


def _time_text(time: float | str) -> str:
    return time if isinstance(time, str) else f"{float(time):.9f}s"


def _ranks_text(ranks: int | str | Iterable[int]) -> str:
    if isinstance(ranks, (str, int, numbers.Integral)):
        return str(ranks)
    spans: list[list[int]] = []
    for rank in sorted({int(rank) for rank in ranks}):
        if spans and spans[-1][1] == rank - 1:
            spans[-1][1] = rank
        else:
            spans.append([rank, rank])
    if not spans:
        raise ValueError("ranks is empty")
    return ",".join(f"{first}-{last}" if last > first else str(first) for first, last in spans)


def _frame(rows: _command.Rows, units: dict[str, str]) -> DataFrame:
    from ._frame import frame  # a program that only names regions needs no pandas
    return frame(rows, units)


class Run(Mapping[str, "DataFrame"]):
    """The tables of `mpitally query`, by name: `run["calls"]` or `run.calls`.

    Each access reads the run anew, and gives a frame of the caller's own."""

    def __init__(self, path: str, options: Mapping[str, str]) -> None:
        self.path = path
        self._options = dict(options)
        self._warned: set[str] = set()

    def _query(self, table: str) -> _command.Rows:
        options = (f"--{name}={value}" for name, value in self._options.items())
        rows, said = _command.query(*options, "--", self.path, table)
        for line in said:
            if line not in self._warned:
                self._warned.add(line)
                warnings.warn(line, PartialWarning, stacklevel=3)
        return rows

    def _columns(self, table: str) -> _command.Rows:
        if table not in self:
            raise KeyError(f"there is no table {table!r}; there are: {', '.join(self)}")
        return _command.columns()[table]

    def window(self, *, start: Time = None, end: Time = None, region: str | None = None,
               ranks: Ranks = None) -> Run:
        """The same run, cut as by `--from`, `--to`, `--region` and `--ranks`.

        Times are seconds since the run's start, or texts such as "250ms". What is not given stays
        as it is in this window."""
        given = {"from": None if start is None else _time_text(start),
                 "to": None if end is None else _time_text(end), "region": region,
                 "ranks": None if ranks is None else _ranks_text(ranks)}
        run = Run(self.path, {**self._options, **{k: v for k, v in given.items() if v is not None}})
        run._query("notes")  # a wrong path or window fails here
        return run

    def describe(self, table: str) -> DataFrame:
        """The unit and meaning of each of the table's columns."""
        names = ("column", "unit", "meaning")
        rows = [{name: row[name] for name in names} for row in self._columns(table)]
        return _frame(rows, dict.fromkeys(names, "text"))

    def __getitem__(self, table: str) -> DataFrame:
        units = {row["column"]: row["unit"] for row in self._columns(table)}
        return _frame(self._query(table), units)

    def __getattr__(self, table: str) -> DataFrame:
        if table.startswith("_") or table not in self:
            raise AttributeError(f"a run has no table {table!r}; list(run) names them")
        return self[table]

    def __contains__(self, table: object) -> bool:
        return table in _command.columns()

    def __iter__(self) -> Iterator[str]:
        return iter(_command.columns())

    def __len__(self) -> int:
        return len(_command.columns())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and (self.path, self._options) == (other.path, other._options)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        window = "".join(f" --{name} {value}" for name, value in self._options.items())
        return f"<mpitally run {self.path}{window}: {', '.join(self)}>"


def open(path: str | os.PathLike[str], *, start: Time = None, end: Time = None,
         region: str | None = None, ranks: Ranks = None) -> Run:
    """A run's directory or its job.h5. The other arguments are those of `Run.window`."""
    whole = Run(os.path.abspath(os.path.expanduser(path)), {})
    return whole.window(start=start, end=end, region=region, ranks=ranks)
