"""The files of stand-in energy meters, Lustre clients and GPUs, for interconnect.Machine."""

import os

from support import build
from support.interconnect import files_in

# What Intel's packages show: the largest 32-bit count, in steps of 61.035 microjoules.
RAPL_HIGHEST = 262143328850
# It is read every 50 ms, since 2 kW would go round it in 200.
SMALL_HIGHEST = 400 * 10**6 - 1
# Starts a command that cannot read a file of mode 0, even as root.
WITHOUT_PRIVILEGE = ("setpriv", "--bounding-set=-dac_override,-dac_read_search") * (
    not os.geteuid())


def rapl_zone(numbers: str, name: str, microjoules: int, highest: int = RAPL_HIGHEST,
              control: str = "intel-rapl") -> dict[str, object]:
    """As Documentation/power/powercap of Linux has it."""
    return files_in(f"sys/class/powercap/{control}:{numbers}", name=name,
                    max_energy_range_uj=highest, energy_uj=microjoules % (highest + 1))


def cray_meters(**joules: int) -> dict[str, object]:
    """As HPE's manual of Cray System Management has them."""
    stamp = "1700000000123456 us"
    return files_in("sys/cray/pm_counters", power=f"612 W {stamp}", power_cap=f"0 W {stamp}",
                    freshness=4711, generation=3, startup=1699999999000000000, raw_scan_hz=10,
                    version=3, **{name: f"{value} J {stamp}" for name, value in joules.items()})


def lustre_mount(folder: str, read: int = 0, written: int = 0, opens: int = 0,
                 place: str = "sys/kernel/debug") -> dict[str, object]:
    """As lprocfs_stats_seq_show prints it: without the lines of calls that never came."""
    lines = [f"{name:25} 1700000000.123456789 secs.nsecs"
             for name in ("snapshot_time", "start_time", "elapsed_time")]
    lines += [f"{name:25} {count} samples [{unit}] 1 4194304 {total} {total**2 % 2**64}"
              for name, count, unit, total in [
                  ("read_bytes", read // 100, "bytes", read),
                  ("write_bytes", written // 100, "bytes", written),
                  ("read", read // 100, "usecs", 77), ("open", opens, "usecs", 99),
                  ("opencount", 5, "reqs", 55)] if count]
    return {f"{place}/lustre/llite/{folder}/stats": "\n".join(lines)}


def gpu(index: int, closed: bool = False, **values: int) -> dict[str, object]:
    """The files that nvml.c reads."""
    fields = {"link_tx_kib": "138", "link_rx_kib": "139", "pcie_tx": "197", "pcie_rx": "198"}
    return files_in(f"gpu{index}", closed=int(closed),
                    **{fields.get(name, name): value for name, value in values.items()})


def nvml_environment(machine) -> dict[str, str]:
    """Gives the machine NVIDIA's driver."""
    library = build.program("support/nvml.c", "-shared", "-fPIC", compiler="cc")
    for folder in "dev", "lib":
        (machine.root / folder).mkdir()
    (machine.root / "dev/nvidiactl").touch()
    (machine.root / "lib/libnvidia-ml.so.1").symlink_to(library)
    return {"LD_LIBRARY_PATH": str(machine.root / "lib")}
