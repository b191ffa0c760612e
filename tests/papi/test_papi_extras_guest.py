"""Rates, regions, commands and Arm's presets in the guest, which counts instructions exactly."""

import json
import re
import shutil

import pytest

from support import guest, presets
from support.papi_extras import OK, facts

ARM = ["arm_ac57", "arm_n1", "arm_n2", "arm_n3", "arm_v1", "arm_v2", "arm_v3"]
# The guest has 6 counters beside that for cycles.
EIGHT = "PAPI_TOT_INS," + ",".join(f"arm_ac57::{name}" for name in (
    "L1D_CACHE_REFILL L1I_CACHE_REFILL L2D_CACHE_REFILL L1D_CACHE_WB L2D_CACHE_WB BUS_ACCESS "
    "BUS_CYCLES").split())
COMPARED = {"avail": "papi_avail",
            "line": f"papi_command_line PAPI_FP_OPS {EIGHT.replace(',', ' ')}; true"}


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    directory = tmp_path_factory.mktemp("guest")
    guest.compile_into(directory, "papi/extras/rates.c", "-Wl,-z,now")  # no lazy binding
    for ours in (True, False):
        guest.compile_into(directory, "papi/extras/regions.c", ours=ours)
    guest.compile_into(directory, presets.ENCODER, f"-I{guest.sysroot()}/usr/include",
                       *presets.ENCODER_FLAGS)
    for name in ("papi_avail", "papi_command_line", "papi_event_chooser", "mpitally-events"):
        shutil.copy(guest.PREFIX / "libexec" / "mpitally" / name, directory)
    shutil.copy(guest.PREFIX / "lib/mpitally/papi/libpapi.so.7.0", directory)
    results = guest.run(directory, {
        "rates": "./rates",
        "report": "cat papi_hl_output/*",
        "too many": f"PAPI_EVENTS={EIGHT} ./regions +a -a",
        "multiplexed": f"PAPI_MULTIPLEX=1 PAPI_REPORT=1 PAPI_EVENTS={EIGHT} ./regions +a 20000 -a",
        **{name: f"PAPI_OUTPUT_DIRECTORY={name}.out PAPI_EVENTS=PAPI_TOT_INS,PAPI_TOT_CYC=instant "
                 f"./{name} +a +b '?b' -b -a >/dev/null && cat {name}.out/*/*"
           for name in ("regions", "debian_regions")},
        "avail": "./papi_avail -a",
        **{f"{whose} {name}": f"{start}/{command}" for name, command in COMPARED.items()
           for whose, start in [("our", "."), ("their", "LD_LIBRARY_PATH=/job /usr/bin")]},
        "detail": "./papi_avail -e PAPI_L1_TCM",
        "chooser": f"./papi_event_chooser PRESET {' '.join(EIGHT.split(',')[:6])}",
        "events": f"./mpitally-events {EIGHT}; test $? = 1",
        "check": "./mpitally-events --check; test $? = 1",
        "groups": "./mpitally-events flops,Memory,branch; test $? = 1",
        "full": f"./mpitally-events {','.join(EIGHT.split(',')[:6])},branch; test $? = 1",
        **{pmu: f"LIBPFM_FORCE_PMU={pmu} ./encode_presets" for pmu in ARM}})
    assert {name: result for name, result in results.items() if result.status} == {}
    return {name: result.output for name, result in results.items()}


def instructions(count):
    """The loop's, and at most 1,000 of the calls around it."""
    return pytest.approx(count + 500, abs=500)


def test_ipc_counts_since_the_last_call(output):
    seen = facts(output["rates"])
    assert (seen["ipc"], seen["first_count"], seen["stop"]) == (OK, 0, OK)
    assert seen["second_count"] == pytest.approx(2e6, rel=0.01)  # with a printf
    assert seen["third_count"] == instructions(6e6)
    # The guest takes a cycle, and a nanosecond, for each instruction.
    assert seen["third_per_1000_cycles"] == 1000
    assert seen["third_real_us"] == pytest.approx(6000, rel=0.02)
    assert seen["third_cpu_us"] == pytest.approx(6000, rel=0.02)


def test_epc_starts_anew_after_ipc(output):
    seen = facts(output["rates"])
    assert (seen["epc_count"], seen["epc_cycles"]) == (instructions(4e6), instructions(4e6))


def test_region_counts_the_default_hardware_events(output):
    report = json.loads(output["report"])
    assert list(report["event_definitions"]) == ["perf::TASK-CLOCK", "PAPI_TOT_INS", "PAPI_TOT_CYC"]
    assert "estimated" not in output["report"]
    assert int(report["threads"]["0"]["regions"]["0"]["PAPI_TOT_INS"]) == instructions(10e6)
    # The guest takes a nanosecond for each instruction, the kernel's too.
    assert int(report["threads"]["0"]["regions"]["0"]["real_time_nsec"]) == pytest.approx(
        10e6, rel=0.02)


def test_report_has_the_keys_of_debians(output):
    """In the guest: Debian's PAPI counts nothing on a host whose CPU is newer than its libpfm4."""
    def shape(value):
        return {k: shape(v) for k, v in value.items()} if isinstance(value, dict) else type(value)

    ours, debian = (json.loads(output[name]) for name in ("regions", "debian_regions"))
    assert len(debian["threads"]["0"]["regions"]) == 2
    assert shape(ours) == shape(debian)


def test_one_event_too_many_points_to_multiplexing(output):
    assert output["too many"].count("PAPI_MULTIPLEX=1") == 2
    text = output["multiplexed"]
    definitions = json.loads(text[text.index("{"):])["event_definitions"]
    assert [definition["estimated"] for definition in definitions.values()] == ["1"] * 8


def test_commands_see_the_pmu(output):
    assert re.search(r"^PAPI_TOT_INS 0x80000032  No   Instructions retired$", output["avail"], re.M)
    assert "Vendor string and code   : ARM_ARM (65, 0x41)" in output["avail"]
    assert "Family/Model/Stepping 8/3335/1" in output["avail"]  # MIDR_EL1 is 0x411fd070
    assert re.findall(r"Native Code.*\|(.*)\|", output["detail"]) == [
        "arm_ac57::L1D_CACHE_REFILL", "arm_ac57::L1I_CACHE_REFILL"]


def test_debians_commands_give_our_verdicts_on_the_drop_in(output):
    for whose in "our", "their":
        added = re.findall(r"Successfully added: (\S+)", output[f"{whose} line"])
        assert added == EIGHT.split(",")[:6], whose
    ours, debians = (re.findall(r"^(PAPI_\w+) +(0x\w+) +(Yes|No) +(Yes|No)", output[name], re.M)
                     for name in ("our avail", "their avail"))
    assert ours == debians and len(ours) == 108
    assert ("PAPI_L1_TCM", "0x80000006", "Yes", "Yes") in ours


def test_commands_see_that_the_counters_are_full(output):
    assert [line.split()[0] for line in output["events"].splitlines()] == ["yes"] * 6 + ["no"] * 2
    offered = re.findall(r"^PAPI_\w+(?= +0x)", output["chooser"], re.M)
    assert "PAPI_TOT_CYC" in offered and "PAPI_LD_INS" not in offered


def test_every_arm_row_encodes(output):
    encoded = {pmu: presets.parse(output[pmu]) for pmu in ARM}
    assert {pmu: set(rows) for pmu, rows in encoded.items()} == {
        pmu: names for pmu, names in presets.DEFINED.items() if pmu.startswith("arm_")}
    for rows in encoded.values():  # the architecture fixes these numbers
        assert rows["PAPI_L1_DCH"] == [(1, 0x04), (-1, 0x03)]
        assert rows.get("PAPI_L2_DCH", rows.get("PAPI_L2_TCH")) == [(1, 0x16), (-1, 0x17)]
        assert rows["PAPI_LD_INS"] == [(1, 0x70)]
    assert {name for name, terms in encoded["arm_v3"].items()
            if terms != encoded["arm_v2"][name]} == {"TOPDOWN_SLOTS"}


def test_check_tells_right_presets_from_those_that_the_guest_does_not_count(output):
    verdicts = {name: (verdict, text) for verdict, name, text in
                re.findall(r"^(\w+) +(PAPI_\w+) +(.*)", output["check"], re.M)}
    assert verdicts["PAPI_TOT_INS"] == ("right", "within 1% in all kernels")
    assert verdicts["PAPI_LD_INS"][0] == "WRONG"
    assert verdicts["PAPI_LD_INS"][1].startswith("0.00 where there are 8, in a round of loads;")
    assert verdicts["PAPI_FP_OPS"] == ("absent", "this preset has no definition for this CPU")


def test_a_group_takes_what_fits_or_says_why_not(output):
    answers = [line.split()[:2] for line in output["groups"].splitlines()]
    assert answers == [["no", "flops"], *(["yes", f"PAPI_{name}"] for name in (
        "TOT_CYC TOT_INS L2_TCM L1_DCM TLB_DM TOT_CYC TOT_INS BR_MSP BR_INS").split())]
    assert "PAPI_FP_OPS: this preset has no definition for this CPU" in output["groups"]
    assert re.search(r"^no +branch +PAPI_BR_MSP: the PMU has no counter left", output["full"], re.M)
