"""constants.py INCLUDE_DIR OUTPUT_DIR CC...: write PAPI's three include files for Fortran.

The C compiler works out each constant of papi.h. Reading the values from its assembly output,
instead of running a program, works when cross-compiling too.
"""

import re
import subprocess
import sys
from pathlib import Path

SOURCES = ["papi_constants.h", "papi_devices.h", "papiStdEventDefs.h"]
TITLE = "The constants of PAPI for Fortran, generated from papi.h."


def constant_names(directory: Path) -> list[str]:
    text = "".join((directory / name).read_text() for name in SOURCES)
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.S)
    return list(dict.fromkeys(re.findall(r"\bPAPIF?_[A-Z0-9_]+\b(?!\()", text)))


def evaluate(directory: Path, compiler: list[str]) -> dict[str, int]:
    lines = (f'__asm__(".ascii \\"=> {name} %c0\\"" : : "i"((int)({name})));'
             for name in constant_names(directory))
    source = "#include <papi.h>\nvoid probe(void) {\n" + "\n".join(lines) + "}\n"
    assembly = subprocess.run([*compiler, f"-I{directory}", "-S", "-xc", "-", "-o", "-"],
                              input=source, stdout=subprocess.PIPE, text=True, check=True).stdout
    return {name: int(value) for name, value in re.findall(r"=> (\w+) (-?\d+)", assembly)}


def literal(value: int) -> str:
    """Fortran has no literal for the lowest INTEGER."""
    return "(-2147483647-1)" if value == -2**31 else str(value)


def main() -> None:
    output = Path(sys.argv[2])
    values = evaluate(Path(sys.argv[1]), sys.argv[3:]).items()
    defines = "".join(f"#define {name} {literal(value)}\n" for name, value in values)
    (output / "fpapi.h").write_text(f"! {TITLE}\n{defines}")
    # Two statements a name fit in 72 columns, and read the same in fixed and in free form.
    parameters = "".join(f"      INTEGER {name}\n      PARAMETER ({name}={literal(value)})\n"
                         for name, value in values)
    for name in ("f77papi.h", "f90papi.h"):
        (output / name).write_text(f"! {TITLE}\n{parameters}")


if __name__ == "__main__":
    main()
