"""The run of tests/analysis/viewed.c, which the HTML report and the exports are tested on."""

from support import build

STEPS, INNER_VISITS = 10, 500
MESSAGES = 4 * STEPS + 2

NAME = """=</script><img src=x onerror="throw 1"><!-- 'ö', %s\\"""
TYPED_NAME = NAME + "\x1b[2J\udcff"  # with a terminal escape and a byte that is not UTF-8
SHOWN_NAME = NAME + "?[2J?"


def record(job):
    job.record(4, build.program("analysis/viewed.c", *build.LINKED), TYPED_NAME)
    return job
