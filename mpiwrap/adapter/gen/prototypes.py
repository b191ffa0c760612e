"""The functions that an MPI library both declares and exports."""

import re
from dataclasses import dataclass

STRING = r'"(?:\\.|[^"\\])*"'
ATTRIBUTE = re.compile(rf'__attribute__\s*\(\((?:{STRING}|[^()"]|\((?:{STRING}|[^()"])*\))*\)\)')
FUNCTION = re.compile(r"(?:extern )?([\w *]+?) ?\b(P?MPIX?_\w+) ?\((.*)\)")
PARAMETER = re.compile(r"(.*?[ *])(\w+) ?((?:\[\w*\])*)")


@dataclass(frozen=True)
class Parameter:
    declaration: str
    type: str  # without spaces or the brackets of an array
    name: str


@dataclass(frozen=True)
class Function:
    name: str
    returns: str
    parameters: tuple[Parameter, ...]

    @property
    def stem(self) -> str:
        """The name without MPI_, MPIX_ and the suffix of the large-count form."""
        return self.name.split("_", 1)[1].removesuffix("_c")


def parse_parameter(declaration: str, position: int) -> Parameter:
    match = PARAMETER.fullmatch(declaration)
    if not match:  # a type alone
        return parse_parameter(f"{declaration} argument{position}", position)
    return Parameter(declaration, match[1].replace(" ", ""), match[2])


def parse_header(preprocessed: str) -> dict[str, Function]:
    functions = {}
    for statement in re.split(r"[;{}]", ATTRIBUTE.sub("", preprocessed)):
        match = FUNCTION.fullmatch(" ".join(statement.split()))
        if not match or match[1].startswith("typedef"):
            continue
        declarations = [part.strip() for part in match[3].split(",")]
        parameters = tuple(parse_parameter(part, position)
                           for position, part in enumerate(declarations, 1)
                           if part not in ("", "void", "..."))
        functions[match[2]] = Function(match[2], match[1], parameters)
    return functions


def parse_symbols(listing: str) -> set[str]:
    """From the output of `nm -D --defined-only`, without symbol versions."""
    return {line.split()[-1].split("@")[0] for line in listing.splitlines() if line.strip()}


def wrappable(declared: dict[str, Function], exported: set[str]) -> list[Function]:
    """Those that have a PMPI twin to forward to."""
    available = exported & declared.keys()
    return [declared[name] for name in sorted(available) if "P" + name in available]
