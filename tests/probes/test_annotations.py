"""NVTX's and Kokkos's annotations as regions. MPITALLY_TEST_NVTX names a folder that has NVIDIA's
own nvtx3/, which Debian lacks; without it a stand-in serves."""

import os

import pytest

from support import build


def nvtx():
    headers = os.environ.get("MPITALLY_TEST_NVTX")
    return build.program("probes/nvtx.c", *([f"-I{headers}"] if headers else []))


def kokkos():
    return build.program("probes/kokkos.cpp", "-I/usr/include/trilinos", "-ltrilinos_kokkoscore",
                         "-lstdc++", compiler=build.MPICC)


def regions(job):
    """By name, the visits and whether MPI was called inside."""
    return {row["region"]: (row["calls"], row["mpi_seconds"] > 0) for row in job.query("regions")}


def test_nvtx_ranges(job):
    assert "region" not in job.record(1, nvtx()).stderr
    assert regions(job) == {
        "whole": (1, True), "step": (3, True), "échange 交": (3, True),
        "started": (1, False), "by attributes": (1, False), "registered": (1, True)}


def test_kokkos_regions_and_sections(job):
    result = job.record(1, kokkos())
    assert "kokkos" not in (result.stdout + result.stderr).lower()
    assert regions(job) == {"step": (3, False), "section": (3, True)}


@pytest.mark.parametrize("program, naming", [
    (nvtx, "NVTX_INJECTION64_PATH"), (kokkos, "KOKKOS_PROFILE_LIBRARY"),
    (kokkos, "--kokkos-tools-library")])
def test_a_users_own_tool_wins(job, program, naming):
    tool = build.program("probes/own_tool.c", "-shared", "-fPIC")
    result = (job.record(1, program(), f"{naming}={tool}") if naming.startswith("-") else
              job.record(1, program(), env={naming: str(tool)}))
    assert "own tool" in result.stdout
    assert regions(job) == {}
