"""Write the generated part of one adapter into the folder of its preprocessed mpi.h."""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

from prototypes import Function, parse_header, parse_variables, wrappable
from roles import BY_HAND, TIMED_ONLY, Role, read_roles
from wrappers import FAST, TrackingWrapper, timed_wrapper

NOTICE = "/* Generated from mpi.h and mpiwrap/adapter/gen/roles.ini. */"
WRAPPER_FILES = ("fast.c", "tracking.c", "timed.c")


def wrappers(functions: list[Function], roles: dict[str, Role]) -> Iterator[tuple[str, str]]:
    """Each one's file and text."""
    for function in functions:
        role = roles.get(function.stem, TIMED_ONLY)
        if role is TIMED_ONLY:
            yield "timed.c", timed_wrapper(function)
        elif role.chapter != BY_HAND:
            yield ("fast.c" if function.name in FAST else "tracking.c",
                   TrackingWrapper(function, role.clauses(function)).text())


def function_table(functions: list[Function]) -> list[str]:
    return ['#include "adapter/functions.h"',
            *(f"MT_FUNCTION_SYMBOLS({function.name})" for function in functions),
            "mt_function mt_functions[] = {",
            *(f"    MT_FUNCTION_ROW({function.name})," for function in functions),
            f"}};\nconst unsigned mt_function_count = {len(functions)};"]


def weak_references(names: Iterable[str]) -> list[str]:
    return ['#include "adapter/mpi_api.h"', *(f"#pragma weak {name}" for name in names)]


def write(path: Path, lines: Iterable[str]) -> None:
    path.write_text("\n".join([NOTICE, *lines, ""]), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("header", type=Path, help="mpi.h, preprocessed")
    header = parser.parse_args().header
    text = header.read_text(encoding="utf-8")
    functions = wrappable(parse_header(text))
    if not any(function.name == "MPI_Send" for function in functions):
        parser.error(f"{header} does not declare MPI_Send and PMPI_Send")

    generated = list(wrappers(functions, read_roles(Path(__file__).with_name("roles.ini"))))
    for name in WRAPPER_FILES:
        write(header.with_name(name), ['#include "adapter/generated.h"',
                                       *(code for file, code in generated if file == name)])
    write(header.with_name("functions.c"), function_table(functions))
    write(header.with_name("weak.h"), weak_references(
        [*("P" + function.name for function in functions), *parse_variables(text)]))


if __name__ == "__main__":
    main()
