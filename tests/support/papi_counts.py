"""Counting events by name through PAPI, while a stand-in machine goes through its stages."""

from support import build
from support.job import typed
from support.papi_cases import host_flags


def reader():
    return build.program("papi/interconnect_reader.c", *host_flags(), compiler="cc")


def parse(output):
    return {name: typed(value) for name, value in (line.split() for line in output.splitlines())}


def count(job, events, env, launcher=()):
    return parse(job.run(*launcher, reader(), *events, env=env).stdout)


def check(job, machine, expected, **env):
    assert count(job, expected, machine.environment(job, **env)) == expected
