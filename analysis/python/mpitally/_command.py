"""Runs `mpitally query`, which alone knows the files and defines each table."""

from __future__ import annotations

import functools
import json
import shutil
import subprocess
from pathlib import Path
from typing import Any, Dict, List

Rows = List[Dict[str, Any]]


class Error(Exception):
    """mpitally could not answer. The message is its own."""


@functools.lru_cache(maxsize=None)
def _program() -> str:
    """The command that was installed with this package, else the one on PATH."""
    beside = (folder / "bin" / "mpitally" for folder in Path(__file__).resolve().parents)
    found = next((str(path) for path in beside if path.is_file()), None) or shutil.which("mpitally")
    if not found:
        raise Error("the mpitally command is neither installed beside this package nor on PATH")
    return found


def query(*arguments: str) -> tuple[Rows, list[str]]:
    """The rows, and what the command said beside them."""
    done = subprocess.run([_program(), "query", "--format=json", *arguments], check=False,
                          stdin=subprocess.DEVNULL, capture_output=True)
    said = [line.split(": ", 1)[-1] if line.startswith("mpitally") else line
            for line in done.stderr.decode(errors="replace").splitlines()
            if not line.startswith(("Try `", "Try '", "information."))]
    if done.returncode != 0:
        raise Error("\n".join(said) or f"mpitally query ended with status {done.returncode}")
    return json.loads(done.stdout), said


@functools.lru_cache(maxsize=None)
def columns() -> dict[str, Rows]:
    """By table, the descriptions of its columns."""
    tables: dict[str, Rows] = {}
    for row in query("--describe")[0]:
        if not row["key"]:
            tables.setdefault(row["table"], []).append(row)
    return tables
