#!/usr/bin/python3
"""Fail if imports run in a circle.

A module is a .c file with its .h, or a Python file. It imports what it includes, and a .c file
also imports the .c files that define the functions and variables it uses. In every folder, the
modules and the subfolders, each subfolder taken as a whole, must import one way.
"""

import argparse
import re
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TOP_FOLDERS = ("src", "mpiwrap", "analysis")
COMMENT_OR_TEXT = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S)
INCLUDE = re.compile(r'^ *# *include *["<]([^">]+)[">]', re.M)
DIRECTIVE = re.compile(r"^ *#(?:.*\\\n)*.*", re.M)
PYTHON_IMPORT = re.compile(r"^ *(?:from|import) +(\w+)", re.M)
# Only the project's own names: it also defines some of MPI's and the C library's.
OWN_NAME = re.compile(r"(?<![\w.])(?<!->)(?:mt|mpitally|PAPI)_\w+")
DECLARED_NAME = re.compile(rf"({OWN_NAME.pattern})\s*(?:[(\[=,]|$|__attribute__)")
# A weak reference is a hook, which the file works without.
WEAK_NAME = re.compile(r"(\w+)\([^()]*\)\s*__attribute__\(\(weak\)\)")
NO_DEFINITION = re.compile(r"\b(?:static|extern|typedef|_Static_assert|MT_INLINE|MT_GENERAL)\b")


@dataclass(frozen=True)
class Import:
    source: Path
    line: int
    target: Path
    what: str

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: {self.what}"


# Between the modules and subfolders of one folder, with one import as the evidence for each edge.
Graph = dict[Path, dict[Path, Import]]


def line_of(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


def code_of(text: str) -> str:
    return COMMENT_OR_TEXT.sub(lambda match: " " + "\n" * match[0].count("\n"), text)


def outer_statements(code: str) -> Iterator[tuple[str, str]]:
    """What stands outside all braces, each with the '{' or ';' that ends it."""
    depth = start = 0
    for mark in re.finditer(r"[{};]", code):
        if depth == 0:
            yield code[start:mark.start()].strip(), mark[0]
        depth += {"{": 1, "}": -1, ";": 0}[mark[0]]
        start = mark.end()


def defined_names(code: str) -> Iterator[str]:
    follows_braces = False  # as a typedef's name does
    for statement, end in outer_statements(DIRECTIVE.sub("", code)):
        head = statement.split("=")[0].strip()
        is_tail, follows_braces = follows_braces and not re.search(r"\w[\s*]+\w", head), end == "{"
        if is_tail or NO_DEFINITION.search(head):
            continue
        if end == "{" and "=" not in statement:
            yield from re.findall(rf"({OWN_NAME.pattern})\s*\(", head)[:1]
        elif not re.search(rf"{OWN_NAME.pattern}\s*\(", head):
            yield from DECLARED_NAME.findall(head)


def includes(texts: dict[Path, str]) -> Iterator[Import]:
    roots = [Path(name) for name in TOP_FOLDERS]
    roots += sorted({path.parent for path in texts if path.parent.name == "include"})
    for source, text in texts.items():
        is_python = source.suffix == ".py"
        for match in (PYTHON_IMPORT if is_python else INCLUDE).finditer(text):
            name = match[1] + ".py" if is_python else match[1]
            for root in (source.parent, *roots):
                if root / name in texts:
                    yield Import(source, line_of(match), root / name, f"imports {name}")
                    break


def uses(texts: dict[Path, str]) -> Iterator[Import]:
    codes = {path: code_of(text) for path, text in texts.items() if path.suffix == ".c"}
    homes = defaultdict(set)
    for path, code in codes.items():
        for name in defined_names(code):
            homes[name].add(path)
    for source, code in codes.items():
        hooks = WEAK_NAME.findall(code)
        for match in OWN_NAME.finditer(code):
            if len(homes[match[0]]) == 1 and match[0] not in hooks:
                (target,) = homes[match[0]]
                yield Import(source, line_of(match), target, f"uses {match[0]} of {target}")


def graph_of(imports: list[Import]) -> Graph:
    """An import is an edge in the deepest folder that holds both its ends."""
    def steps(file: Path) -> list[Path]:
        return [*reversed(file.parents), file.with_suffix(".py" if file.suffix == ".py" else ".*")]

    graph: Graph = defaultdict(dict)
    for each in imports:
        for source, target in zip(steps(each.source), steps(each.target)):
            if source != target:
                graph[source].setdefault(target, each)
                break
    return graph


def shortest_circle(graph: Graph, start: Path) -> list[Path]:
    paths, seen = deque([[start]]), set()
    while paths:
        path = paths.popleft()
        for target in graph.get(path[-1], {}):
            if target == start:
                return path
            if target not in seen:
                seen.add(target)
                paths.append([*path, target])
    return []


def circles(graph: Graph) -> Iterator[list[Path]]:
    """The shortest through each node that is on one."""
    shown: set[Path] = set()
    for circle in sorted((shortest_circle(graph, node) for node in sorted(graph)), key=len):
        if not shown.issuperset(circle):
            shown.update(circle)
            yield circle


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path,
                        help="report only the circles through these files or folders")
    wanted = parser.parse_args().paths or [Path()]
    texts = {path: path.read_text(encoding="utf-8") for top in TOP_FOLDERS
             for path in sorted(Path(top).rglob("*")) if path.suffix in (".c", ".h", ".py")}
    if not texts:
        parser.error("no sources here: run it at the top of the repository")
    graph = graph_of([*includes(texts), *uses(texts)])
    status = 0
    for circle in circles(graph):
        closed = [*circle, circle[0]]
        evidence = [graph[source][target] for source, target in zip(closed, closed[1:])]
        if any(each.source.is_relative_to(path) for each in evidence for path in wanted):
            print("import circle:", " -> ".join(map(str, closed)))
            print(*(f"    {each}" for each in evidence), sep="\n")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
