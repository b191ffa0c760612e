"""Print the C wrappers of one chapter of roles.ini, or of `timed_only` for all the others."""

import argparse
from pathlib import Path

from prototypes import parse_header, parse_symbols, wrappable
from roles import TIMED_ONLY, read_roles
from wrappers import TrackingWrapper, timed_wrapper


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapter")
    parser.add_argument("header", type=Path, help="mpi.h, preprocessed")
    parser.add_argument("symbols", type=Path, help="what nm lists for the MPI library")
    options = parser.parse_args()

    roles = read_roles(Path(__file__).with_name("roles.ini"))
    functions = wrappable(parse_header(options.header.read_text(encoding="utf-8")),
                          parse_symbols(options.symbols.read_text(encoding="utf-8")))
    if not any(function.name == "MPI_Send" for function in functions):
        parser.error(f"MPI_Send and PMPI_Send are not in both {options.header} and "
                     f"{options.symbols}: the wrapper needs a shared MPI library")

    print('/* Generated from mpi.h and mpiwrap/adapter/gen/roles.ini. */\n#include "adapter/generated.h"\n')
    for function in functions:
        role = roles.get(function.stem, TIMED_ONLY)
        if role.chapter != options.chapter:
            continue
        print(timed_wrapper(function) if role is TIMED_ONLY
              else TrackingWrapper(function, role.clauses(function)).text())


if __name__ == "__main__":
    main()
