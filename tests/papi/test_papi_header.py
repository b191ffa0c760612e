"""Our <papi.h> against Debian's: the same probe, compiled with each, must print the same."""

import re
import subprocess
from pathlib import Path

import pytest

from support import build

OURS = f"-I{build.SOURCE}/src/papi/include"
DEBIAN_HEADERS = [Path("/usr/include/papi.h"), Path("/usr/include/papiStdEventDefs.h")]
NOT_VALUES = {"PAPI_COMPONENT_INDEX", "PAPI_descr_error"}
ARGUMENTS = ["0", "0x12345678", "0x40000001", "(int)0x8000003b", "0xc0000002"]


def run(*command, text=None):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True,
                          timeout=120).stdout


@pytest.fixture(scope="module")
def debian():
    """Debian's headers without their comments."""
    text = "".join(path.read_text() for path in DEBIAN_HEADERS)
    return re.sub(r"/\*.*?\*/|//[^\n]*|#if 0.*?#endif", "", text, flags=re.S)


def assert_same_output(tmp_path, statements, at_least):
    source = "#include <papi.h>\n#include <stddef.h>\n#include <stdio.h>\n#include <string.h>\n"
    source += "int main(void) {\n" + "\n".join(statements) + "\n}\n"
    outputs = []
    for flags in ([], [OURS]):
        run("gcc", *flags, "-xc", "-", "-o", tmp_path / "probe", text=source)
        outputs.append(run(tmp_path / "probe").splitlines())
    assert len(outputs[0]) >= at_least
    assert outputs[1] == outputs[0]


def show(expression):
    return f'printf("%s %lld\\n", "{expression}", (long long)({expression}));'


def test_constants_and_macros_have_debians_values(debian, tmp_path):
    enumerators = re.findall(r"PAPI_\w+", " ".join(re.findall(r"enum\s*\{(.*?)\}", debian, re.S)))
    expressions = sorted(set(enumerators)) + ["PAPI_VERSION_NUMBER(1, 2, 3, 4)"]
    for name, parameters in re.findall(r"#define\s+([A-Z]\w+)(\(.*?\))?", debian):
        if not parameters:
            expressions.append(name)
        elif name not in NOT_VALUES and "," not in parameters:
            expressions += [f"{name}({argument})" for argument in ARGUMENTS]
    assert_same_output(tmp_path, map(show, expressions), at_least=500)


def test_structures_have_debians_layout(debian, tmp_path):
    statements = []
    types = re.findall(r"typedef\s+(?:struct|union)[^{;]*\{(.*?)\}\s*(\w+)", debian, re.S)
    for body, name in types:
        statements += [show(f"sizeof({name})"), show(f"_Alignof({name})")]
        for declaration in body.split(";")[:-1]:
            kind, member, rest = re.fullmatch(r"\s*(.*?)(\w+)\s*([\[:].*)?", " ".join(
                declaration.split())).groups("")
            if rest.startswith(":"):
                statements.append(
                    f"{{ {name} s; memset(&s, 0, sizeof s); s.{member}--; unsigned bits;"
                    f"memcpy(&bits, (char *)(&s + 1) - 8, 4); {show('bits')}"
                    f"memcpy(&bits, (char *)(&s + 1) - 4, 4); {show('bits')} }}")
            else:
                type_of = f"__typeof__((({name} *)0)->{member})"
                statements += [show(f"offsetof({name}, {member})"),
                               show(f"__builtin_types_compatible_p({type_of}, {kind}{rest})")]
    assert_same_output(tmp_path, statements, at_least=350)


def test_all_89_functions_have_debians_signatures(debian, tmp_path):
    prototypes = re.findall(r"^\s*((?!typedef|#)[\w\t *]+?\b(PAPI_\w+)\s*\([^;]*\);)", debian, re.M)
    assert len(prototypes) == 89
    source = "#include <papi.h>\n"
    source += "".join(f"void *use_{name} = {name};\n{text}\n" for text, name in prototypes)
    run("gcc", OURS, "-Werror", "-fsyntax-only", "-xc", "-", text=source)


@pytest.mark.parametrize("language", [("-xc", "-std=c99"), ("-xc", "-std=gnu89", "-Wno-pedantic"),
                                      ("-xc++", "-std=c++11")])
def test_header_compiles_without_warnings(language):
    run("gcc", OURS, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", *language, "-",
        text="#include <papi.h>\nint events[] = {PAPI_TOT_CYC, PAPI_L1_DCM};\n")
