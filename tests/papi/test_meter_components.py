"""Energy, Lustre, GPUs and I/O through the PAPI API, which gives raw values."""

import pytest

from support import build
from support.interconnect import Machine
from support.meters import (RAPL_HIGHEST, SMALL_HIGHEST, WITHOUT_PRIVILEGE, cray_meters, gpu,
                            lustre_mount, nvml_environment, rapl_zone)
from support.papi_cases import host_flags
from support.papi_counts import check, count
from support.papi_extras import facts

pytestmark = pytest.mark.sanitize
ZONE = "powercap:::ENERGY_UJ:ZONE"
H100 = "nvml:::NVIDIA_H100:device_"


def test_powercap_has_papis_names_and_wraps_at_each_zones_own_range(job):
    def zones(step):
        return {**rapl_zone("0", "package-0", RAPL_HIGHEST - 50 + 100 * step),
                **rapl_zone("0:1", "dram", 65712999613 - 5 + 7 * step, highest=65712999613),
                **rapl_zone("1", "package-1", 9 * step), **rapl_zone("2", "psys", 0),
                "sys/class/powercap/intel-rapl:2/energy_uj": None}

    check(job, Machine(job.directory, zones(0), zones(1)), {
        f"{ZONE}0": 100, f"{ZONE}0_SUBZONE1": 7, f"{ZONE}1".lower(): 9, f"{ZONE}2": "refused"})


@pytest.mark.tsan
def test_powercap_keeps_wraps_that_come_between_two_readings(job):
    machine = Machine(job.directory, *(rapl_zone("0", "package-0", 3 * 10**8 * step, SMALL_HIGHEST)
                                       for step in range(5)))
    check(job, machine, {f"{ZONE}0": 12 * 10**8},
          UNREAD="sys/class/powercap/intel-rapl:0/energy_uj")


def test_pm_counters_gives_joules_and_levels(job):
    machine = Machine(job.directory, cray_meters(energy=2**32 - 1, accel3_energy=5),
                      cray_meters(energy=2**32 + 600, accel3_energy=305))
    check(job, machine, {"pm_counters:::energy": 601, "pm_counters:::accel3_energy": 300,
                         "pm_counters:::power": 612, "pm_counters:::freshness": "refused"})


@pytest.mark.parametrize("busy_reads, joules", [("1+2", 601), ("1+", "refused")])
def test_a_meter_that_is_busy_is_read_again_but_not_for_ever(job, busy_reads, joules):
    machine = Machine(job.directory, cray_meters(energy=1), cray_meters(energy=602))
    busy = ("strace", "-o", "/dev/null", "-e", f"inject=read:error=EAGAIN:when={busy_reads}",
            "-P", machine.root / "sys/cray/pm_counters/energy")
    assert list(count(job, ["pm_counters:::energy"], machine.env, busy).values()) == [joules]


@pytest.mark.parametrize("place", ["sys/kernel/debug", "proc/fs"])
def test_lustre_sums_the_mounts_of_a_file_system_and_takes_a_missing_line_as_0(job, place):
    def mounts(step):
        return {**lustre_mount("my-work-ffff8801", 2**40 + 1000 * step, 700 * step, place=place),
                **lustre_mount("my-work-ffff8802", 200 * step, opens=3 * step, place=place),
                **lustre_mount("home-ffff8803", written=500 * step, place=place)}

    expected = {"my-work:read_bytes": 1200, "home:write_bytes": 500, "my-work:write_bytes": 700,
                "my-work:open": 3, "my-work:writes": 7, "home:fsync": 0}
    check(job, Machine(job.directory, mounts(0), mounts(1)),
          {f"lustre:::{name}": value for name, value in expected.items()})


@pytest.mark.parametrize("component, files, closed, words", [
    ("powercap", rapl_zone("0", "package-0", 1), "sys/class/powercap/intel-rapl:0/energy_uj",
     "only root may read"),
    ("lustre", {**lustre_mount("work-ff", 100), "sys/fs/lustre/llite/work-ff/uuid": 1},
     "sys/kernel/debug", "an administrator can open it")])
def test_closed_files_are_refused_with_the_way_out(job, component, files, closed, words):
    machine = Machine(job.directory, files)
    (machine.root / closed).chmod(0)
    done = job.run(*WITHOUT_PRIVILEGE, "mpitally", "events", component, env=machine.env, status=1)
    (machine.root / closed).chmod(0o700)
    assert words in done.stdout


@pytest.mark.tsan
def test_nvml_counts_each_open_gpu_and_pcie_past_its_32_bits(job):
    def gpus(step):
        return {**gpu(0, closed=True), **gpu(2, millijoules=step),
                **gpu(1, millijoules=2**33 + 70 * step, busy=20 * step, used=2**35, link_rx_kib=0,
                      link_tx_kib=2**32 - 1 + 5 * step, pcie_tx=(3 * 10**9 * step + 9) % 2**32)}

    machine = Machine(job.directory, *map(gpus, range(4)))
    check(job, machine, {
        f"{H100}1:total_energy_consumption": 210, f"{H100}1:gpu_utilization": 60,
        f"{H100}1:memory_utilization": 30, f"{H100}1:allocated_memory": 2**35,
        f"{H100}1:nvlink_tx_bytes": 15, "nvml:::device_1:pcie_tx_bytes": 9 * 10**9,
        f"{H100}2:total_energy_consumption": 3, f"{H100}2:nvlink_tx_bytes": "refused",
        f"{H100}0:total_energy_consumption": "refused", f"{H100}1:power": "refused"},
        UNREAD="gpu1/197", **nvml_environment(machine))


def test_io_counts_the_whole_process_and_not_its_own_readings(job):
    program = build.program("papi/extras/io.c", *host_flags(), compiler="cc")
    assert facts(job.run(program).stdout) == {"rchar": 3000, "wchar": 12000, "syscr": 3, "syscw": 6}
