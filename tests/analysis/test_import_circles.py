"""The lint's check that imports run one way, on small trees with a known answer."""

import subprocess
import sys

import pytest

from support import build

CHECKER = build.SOURCE / "scripts" / "import_circles.py"

LAYERS = {
    "src/base/text.h": "int mt_text_width(void);",
    "src/base/text.c": '#include "base/text.h"\nint mt_text_width(void) { return 1; }',
    "src/core/all.h": '#include "base/text.h"\nint mt_low(void), mt_high(void);\nextern int mt_n;',
    "src/core/low.c": '#include "core/all.h"\nint mt_low(void) { return mt_text_width(); }',
    "src/core/high.c": '#include "core/all.h"\nint mt_n = 2;\n'
                       "int mt_high(void)\n{\n    return mt_low();\n}",
    "src/core/part/piece.h": '#include "core/all.h"',
    "src/core/top.c": '#include "core/part/piece.h"',
    "analysis/make.py": "import sys\nfrom parse import parse",
    "analysis/parse.py": "import re",
}


def check(tmp_path, additions, *arguments):
    for name in LAYERS.keys() | additions.keys():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{LAYERS.get(name, '')}\n{additions.get(name, '')}\n")
    done = subprocess.run([sys.executable, CHECKER, *arguments], cwd=tmp_path, text=True,
                          capture_output=True, timeout=60)
    assert done.stderr == ""
    circles = [set(line.split(": ")[1].split(" -> ")) for line in done.stdout.splitlines()
               if line.startswith("import circle")]
    assert done.returncode == bool(circles)
    return circles, done.stdout


@pytest.mark.parametrize("addition", [
    "",
    '/* mt_high() */ static const char *text = "mt_high()";',
    "int mt_other(struct row *row) { return row->mt_n + row[1].mt_high; }",
    "int mt_high(void) __attribute__((weak));\nint mt_other(void) { return mt_high(); }",
])
def test_layers_pass(tmp_path, addition):
    assert check(tmp_path, {"src/core/low.c": addition})[0] == []


@pytest.mark.parametrize("additions, circle", [
    ({"src/base/other.c": '#include "core/all.h"'}, {"src/base", "src/core"}),
    ({"src/base/text.c": '#include "base/list.h"', "src/base/list.h": '#include "text.h"'},
     {"src/base/text.*", "src/base/list.*"}),
    ({"src/core/low.c": "int mt_again(void) { return mt_high(); }"},
     {"src/core/low.*", "src/core/high.*"}),
    ({"src/core/low.c": "int mt_again(void) { return mt_n; }"},
     {"src/core/low.*", "src/core/high.*"}),
    ({"src/core/part/other.c": '#include "core/top.h"', "src/core/top.h": ""},
     {"src/core/part", "src/core/top.*"}),
    ({"src/a.h": '#include "b.h"', "src/b.h": '#include "c.h"', "src/c.h": '#include "a.h"'},
     {"src/a.*", "src/b.*", "src/c.*"}),
    ({"analysis/parse.py": "import make"}, {"analysis/make.py", "analysis/parse.py"}),
], ids=["folders", "modules", "calls", "variable", "subfolder", "three", "python"])
def test_a_circle_fails(tmp_path, additions, circle):
    assert check(tmp_path, additions)[0] == [circle]


def test_each_step_is_shown_with_its_line(tmp_path):
    _, output = check(tmp_path, {"src/core/low.c": "int mt_again(void) { return mt_high(); }"})
    assert "src/core/low.c:3: uses mt_high of src/core/high.c" in output
    assert "src/core/high.c:5: uses mt_low of src/core/low.c" in output


def test_paths_choose_the_circles(tmp_path):
    additions = {"analysis/parse.py": "import make", "src/base/other.c": '#include "core/all.h"'}
    assert check(tmp_path, additions, "src/base/other.c")[0] == [{"src/base", "src/core"}]
    assert check(tmp_path, additions, "src/base/text.c")[0] == []
