"""What an MPI library's header declares."""

import re
from dataclasses import dataclass

STRING = r'"(?:\\.|[^"\\])*"'
ATTRIBUTE = re.compile(rf'__attribute__\s*\(\((?:{STRING}|[^()"]|\((?:{STRING}|[^()"])*\))*\)\)')
FUNCTION = re.compile(r"(?:extern )?([\w *]+?) ?\b(P?MPIX?_\w+) ?\((.*)\)")
VARIABLE = re.compile(r"extern [\w *]+?\b((?:o?mpi|O?MPI)\w+) ?(?:\[\w*\])?")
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
    if not match or match[1].strip() == "const":  # a type alone
        return parse_parameter(f"{declaration} argument{position}", position)
    return Parameter(declaration, match[1].replace(" ", ""), match[2])


def statements(preprocessed: str) -> list[str]:
    return [" ".join(text.split()) for text in re.split(r"[;{}]", ATTRIBUTE.sub("", preprocessed))]


def parse_header(preprocessed: str) -> dict[str, Function]:
    functions = {}
    for statement in statements(preprocessed):
        match = FUNCTION.fullmatch(statement)
        if not match or match[1].startswith("typedef"):
            continue
        declarations = [part.strip() for part in match[3].split(",")]
        parameters = tuple(parse_parameter(part, position)
                           for position, part in enumerate(declarations, 1)
                           if part not in ("", "void", "..."))
        functions[match[2]] = Function(match[2], match[1], parameters)
    return functions


def parse_variables(preprocessed: str) -> list[str]:
    """Those of the library's that the header names, such as what MPI_COMM_WORLD points to."""
    matches = map(VARIABLE.fullmatch, statements(preprocessed))
    return sorted({match[1] for match in matches if match})


def wrappable(declared: dict[str, Function]) -> list[Function]:
    """Those that have a PMPI twin to forward to."""
    return [declared[name] for name in sorted(declared) if "P" + name in declared]
