"""embed.py PAGE NAME: print C source that holds the page as NAME_head and NAME_tail.

A line "@include NAME" stands for that file, and "@data" for where the report's data goes.
"""

import re
import sys
from pathlib import Path


def c_array(name: str, text: str) -> str:
    content = text.encode()
    lines = ("".join(f"\\{byte:03o}" for byte in content[i:i + 24])
             for i in range(0, len(content), 24))
    return f"const char {name}[] =\n" + "\n".join(f'    "{line}"' for line in lines) + ";\n"


def main() -> None:
    page = Path(sys.argv[1])
    whole = re.sub(r"^@include (\S+)\n", lambda line: (page.parent / line[1]).read_text("utf-8"),
                   page.read_text("utf-8"), flags=re.M)
    head, tail = whole.split("@data")
    print(c_array(f"{sys.argv[2]}_head", head) + c_array(f"{sys.argv[2]}_tail", tail))


if __name__ == "__main__":
    main()
