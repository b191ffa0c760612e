"""The parser of mx_counters' output, under libFuzzer, ASan and UBSan."""

import re

from support import build
from support.interconnect import mx_text, omx_text

SOURCES = ["tests/unit/fuzz_mx.c", "src/components/mx/parse.c", "src/base/array.c",
           "src/base/error.c", "src/base/text.c"]


def test_mx_parser_survives_any_output(job):
    job.run("clang", "-g", "-O1", "-D_GNU_SOURCE", "-fsanitize=fuzzer,address,undefined",
            "-fno-sanitize-recover=all", f"-I{build.SOURCE}/src", "-o", "fuzz",
            *(build.SOURCE / source for source in SOURCES))
    seeds = job.directory / "seeds"
    seeds.mkdir()
    counters = [("Bad CRC8 (Port 1)", 2**32 - 1), ("(Devel) lost", 3), ("(Devel) lost", 4)]
    (seeds / "mx").write_text(mx_text(counters))
    (seeds / "omx").write_text(omx_text("n:0 (board #1 name eth0 addr 00:11)", counters))
    log = job.run("./fuzz", "-seed=1", "-runs=20000", "-max_len=1024", seeds).stderr
    coverage = [int(number) for number in re.findall(r"cov: (\d+)", log)]
    assert "Done 20000 runs" in log and coverage[-1] > coverage[0]
