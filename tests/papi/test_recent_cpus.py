"""The CPUs that libpfm4 4.13 does not know get their presets by their model's number."""

from collections import defaultdict

import pytest

from support import build, presets
from support.interconnect import Machine

RAW = 4
CORE = [*presets.with_parts(*(build.BUILD / f".libs/lib{name}.a"
                              for name in ("core", "components", "base"))), "-lpfm"]


def x86(vendor, family, model):
    return {"sys/devices/system/cpu/modalias":
            f"cpu:type:x86,ven{vendor:04X}fam{family:04X}mod{model:04X}:feature:,0000,0001"}


def arm(part):
    return {"sys/devices/system/cpu/cpu0/regs/identification/midr_el1": f"0x00000000410f{part:x}1"}


def raw_presets(job, files):
    """Those that are made of raw codes, as {preset: [(weight, config)]}."""
    program = build.program("papi/extras/preset_terms.c", *CORE, compiler="gcc")
    # Without the PMU that libpfm4 finds on the machine that runs the test.
    hidden = ",".join(pmu for pmu in presets.DEFINED if pmu != "perf")
    output = job.run(program, env={**Machine(job.directory, files).env,
                                   "LIBPFM_DISABLED_PMUS": hidden}).stdout
    rows = defaultdict(list)
    for preset, weight, kind, config in map(str.split, output.splitlines()):
        if int(kind) == RAW:
            rows[preset].append((int(weight), int(config, 16)))
    return rows


ZEN4 = {"PAPI_FP_OPS": [(1, 0x1f03)], "PAPI_L2_DCM": [(1, 0x0864)], "PAPI_L1_DCM": [(1, 0xe860)],
        "TOPDOWN_BACKEND": [(1, 0x1_0000_1ea0)]}
ZEN5 = {"PAPI_FP_OPS": [(1, 0x0f03)], "PAPI_L2_DCM": [(1, 0x0864)], "PAPI_L1_DCM": [(1, 0xe060)],
        "PAPI_DP_OPS": [(1, 0x8f03), (1, 0xaf03)], "PAPI_SP_OPS": [(1, 0x4f03), (1, 0x6f03)]}
RAPIDS = {"PAPI_DP_OPS": [(1, 0x01c7), (2, 0x04c7), (4, 0x10c7), (8, 0x40c7)],
          "PAPI_L1_DCM": [(1, 0x0151)], "PAPI_MEM_SCY": [(1, 0x0500_0547)]}
NEOVERSE = {"PAPI_FP_OPS": [(1, 0x80c1), (1, 0x80c0)], "PAPI_L1_DCM": [(1, 0x03)]}


@pytest.mark.parametrize("files, expected", [
    *((x86(2, 0x19, model), ZEN4) for model in (0x11, 0x18, 0x61, 0x74, 0x90, 0xa0)),
    *((x86(2, 0x1a, model), ZEN5) for model in (0x02, 0x11, 0x44, 0x70)),
    *((x86(0, 6, model), RAPIDS) for model in (0xcf, 0xad, 0xae)),
    (arm(0xd8e), {**NEOVERSE, "PAPI_L2_TCM": [(1, 0x17), (1, 0x28)]}),
    (arm(0xd84), {**NEOVERSE, "PAPI_L2_TCM": [(1, 0x17)]})])
def test_floating_point_and_caches_have_the_vendors_codes(job, files, expected):
    chosen = raw_presets(job, files)
    assert {name: chosen[name] for name in expected} == expected


@pytest.mark.parametrize("files", [x86(2, 0x1a, 0x50), x86(0, 6, 0xaf), x86(0, 0x19, 0x11),
                                   arm(0xd85), {}])
def test_a_neighbouring_model_gets_none_of_them(job, files):
    assert raw_presets(job, files) == {}
