"""The installed manual page and bash completion know all that --help does."""

import re
import shlex

import pytest

from support import build

COMMANDS = "record report predict view query status diff export jobs merge pack events".split()


def options_of(job, command):
    text = job.mpitally(command, "--help").stdout
    assert text.startswith(f"Usage: mpitally {command} ")
    return set(re.findall(r"^  (?:-., |    )(--[a-z-]+)", text, re.M))


def tables(job):
    return re.findall(r"^  (\w+)  ", job.mpitally("query", "--help").stdout, re.M)


def complete(job, line):
    words = shlex.split(line) + [""] * line.endswith(" ")
    script = build.PREFIX / "share/bash-completion/completions/mpitally.bash"
    return set(job.run("bash", "-c", f"""
        source '{script}'; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _mpitally mpitally; printf '%s\\n' "${{COMPREPLY[@]}}"
        """, "bash", *words).stdout.splitlines()) - {""}


def manual_section(command):
    text = (build.PREFIX / "share/man/man1/mpitally.1").read_text().replace("\\-", "-")
    return re.search(rf"^\.SS {command}\n(.*?)^\.S[SH]", text, re.M | re.S).group(1)


def test_these_are_all_the_commands(job):
    listing = job.mpitally("--help").stdout.split("To begin")[0]
    assert re.findall(r"^  (\w+) ", listing, re.M) == COMMANDS
    assert complete(job, "mpitally ") == {*COMMANDS, "--help", "--version"}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_in_the_manual_and_completes(job, command):
    options = options_of(job, command)
    assert "--help" in options
    assert complete(job, f"mpitally {command} --") == options
    in_manual = set(re.findall(r"\\fB(--[a-z-]+)", manual_section(command)))
    assert in_manual == options - {"--help", "--usage", "--version"}


def test_every_table_is_in_the_manual_and_completes(job):
    listing = re.sub(r"^Of .*:$", "", manual_section("query").split(".TP")[0], flags=re.M)
    assert re.findall(r"\w+", listing.removeprefix("Print one table.")) == tables(job)
    assert complete(job, "mpitally query --describe ") == set(tables(job))
    assert complete(job, "mpitally query --format json run ") == set(tables(job))


def test_values_and_runs_complete(job):
    (job.directory / "my run").mkdir()
    (job.directory / "my.h5").touch()
    (job.directory / "my.txt").touch()
    assert complete(job, "mpitally report my") == {"my run", "my.h5"}
    assert complete(job, "mpitally query run ranks --format = j") == {"json"}
    assert complete(job, "mpitally record -m ") == {"trace", "profile"}
    assert complete(job, "mpitally record ./app my.t") == {"my.txt"}
