"""The presets' formulas, encoded by libpfm4 for each CPU. Arm's are in test_papi_extras_guest."""

import subprocess
import sys
from collections import Counter

import pytest

from support import build, presets

INTEL = ["skl", "skx", "clx", "icl", "icx", "spr", "emr", "gnr"]
AMD = ["amd64_fam17h_zen2", "amd64_fam19h_zen3", "amd64_fam19h_zen4", "amd64_fam1ah_zen5"]


@pytest.fixture(scope="module")
def encoded(module_job):
    program = build.program(presets.ENCODER, *presets.ENCODER_FLAGS, compiler="gcc")
    return {pmu: presets.parse(module_job.run(program, env={"LIBPFM_FORCE_PMU": pmu}).stdout)
            for pmu in presets.DEFINED if not pmu.startswith("arm_")}


def test_every_row_encodes(encoded):
    assert set(encoded) == {"perf", *INTEL, *AMD}
    assert {pmu: set(rows) for pmu, rows in encoded.items()} == {
        pmu: presets.DEFINED[pmu] for pmu in encoded}


def test_emerald_rapids_has_the_codes_that_libpfm4_has_for_the_same_core(encoded):
    assert {name for name, terms in encoded["emr"].items() if terms != encoded["spr"][name]} == {
        "PAPI_STL_ICY"}  # which has another formula


@pytest.mark.parametrize("pmu", INTEL)
def test_intel_operations_are_weighted_by_vector_width(encoded, pmu):
    """The unit mask of event 0xc7 has a bit for each of double and single at 4 widths."""
    bits = range(6 if pmu == "skl" else 8)
    elements = {bit: (0 if bit < 2 else 64 << bit // 2) // (32 if bit % 2 else 64) or 1
                for bit in bits}

    def weights(preset):
        total = Counter()
        for weight, config in encoded[pmu][preset]:
            assert config & 0xff == 0xc7
            total.update({bit: weight for bit in range(8) if config >> 8 + bit & 1})
        return total

    assert weights("PAPI_FP_OPS") == elements
    assert weights("PAPI_DP_OPS") == {bit: elements[bit] for bit in bits[0::2]}
    assert weights("PAPI_SP_OPS") == {bit: elements[bit] for bit in bits[1::2]}
    assert weights("PAPI_FP_INS") == dict.fromkeys(bits, 1)
    assert weights("PAPI_VEC_INS") == dict.fromkeys(bits[2:], 1)
    assert weights("PAPI_VEC_DP") == dict.fromkeys(bits[2::2], 1)
    assert weights("PAPI_VEC_SP") == dict.fromkeys(bits[3::2], 1)


@pytest.mark.parametrize("pmu", INTEL)
def test_top_down_parts_add_up_to_the_slots(encoded, pmu):
    total = Counter()
    for name, terms in encoded[pmu].items():
        for weight, config in terms if name.startswith("TOPDOWN_") else []:
            total[config] += -weight if name == "TOPDOWN_SLOTS" else weight
    assert len(total) >= 4 and set(total.values()) == {0}


@pytest.mark.parametrize("group, telling, lacking", [
    ("memory", {"PAPI_MEM_SCY", "PAPI_L2_TCM"}, set()), ("branch", {"PAPI_BR_MSP"}, set()),
    ("flops", {"PAPI_FP_OPS"}, {"arm_n1", "arm_ac57"}),
    ("topdown", {"TOPDOWN_BACKEND"}, {*AMD[:2], "arm_ac57"})])
def test_groups_have_their_events_on_every_cpu_that_can_count_them(group, telling, lacking):
    assert {pmu for pmu, own in presets.DEFINED.items() if not own & telling} - {"perf"} == lacking


@pytest.mark.parametrize("pmu", INTEL + AMD)
@pytest.mark.parametrize("whole, parts", [
    ("BR_INS", "BR_CN BR_UCN"), ("BR_CN", "BR_MSP BR_PRC"), ("TLB_TL", "TLB_DM TLB_IM")])
def test_parts_add_up_to_the_whole(encoded, pmu, whole, parts):
    total = Counter()
    for sign, name in [(-1, whole), *((1, part) for part in parts.split())]:
        for weight, config in encoded[pmu][f"PAPI_{name}"]:
            total[config] += sign * weight
    assert set(total.values()) == {0}


def test_docs_count_the_presets_of_each_cpu():
    rows = [line.split("|") for line in (build.SOURCE / "docs/presets.md").read_text().splitlines()]
    documented = {row[2].strip(" `"): int(row[3]) for row in rows
                  if len(row) == 6 and row[3].strip().isdigit()}
    generic = presets.DEFINED["perf"]
    assert documented == {pmu: sum(name.startswith("PAPI_") for name in own | generic)
                          for pmu, own in presets.DEFINED.items()}


@pytest.mark.parametrize("text, complaint", [
    ("[a]\nPAPI_TOT_INZ = X", "[a] PAPI_TOT_INZ: not in the catalogue"),
    ("[a]\nPAPI_TOT_INS = X\n[b a]\nPAPI_TOT_INS = Y", "[a] PAPI_TOT_INS: defined twice"),
    ("[emr]\nPAPI_TOT_INS = L1D:REPLACEMENT:X", "[emr] L1D:X: no code"),
    ("[a]\nPAPI_TOT_INS = X / Y", "'X / Y' is not NATIVE"),
    ("[a]\nPAPI_TOT_INS = X" + " + X" * 8, "more than 8 terms")])
def test_generator_names_a_mistake(tmp_path, text, complaint):
    (tmp_path / "new.ini").write_text(text)
    done = subprocess.run([sys.executable, "generate.py", "catalogue.txt", "codes.txt",
                           tmp_path / "new.ini"],
                          cwd=presets.DIRECTORY, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and complaint in done.stderr
