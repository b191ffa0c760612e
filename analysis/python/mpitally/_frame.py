"""Rows as a pandas frame whose types follow the columns' units, even where it is empty."""

from __future__ import annotations

from typing import Any

import pandas  # type: ignore[import]

from ._command import Rows

_TYPES = {
    "text": "string", "name": "string", "flag": "boolean",
    "id": "Int64", "rank": "Int64", "count": "Int64", "bytes": "Int64",
    "seconds": "float64", "share": "float64", "number": "float64", "bytes/s": "float64",
}


def _type_of(unit: str | None, values: list[Any]) -> str:
    """A mean of counts is not whole, a key can take all 64 bits, and some columns mix units."""
    wanted = _TYPES.get(unit or "")
    if wanted and wanted != "Int64":
        return wanted
    known = [value for value in values if value is not None]
    if any(isinstance(value, str) for value in known):
        return "string" if all(isinstance(value, str) for value in known) else "object"
    if any(isinstance(value, float) for value in known):
        return "float64"
    return "UInt64" if known and max(known) >= 2**63 else "Int64"


def frame(rows: Rows, units: dict[str, str]) -> pandas.DataFrame:
    """Rows may have more columns than were described, such as one for each counted event."""
    series = {}
    for name in rows[0] if rows else units:
        values = [row[name] for row in rows]
        series[name] = pandas.Series(values, dtype=_type_of(units.get(name), values))
    return pandas.DataFrame(series)
