"""Stand-in machines: /sys trees and counter commands whose values move on in stages."""

import os
import shlex

MX_COMMAND = """#!/bin/sh
root=%s
printf . >>"$root/runs"
printf '%%s' "$LD_PRELOAD" >>"$root/preloads"
verbose= board=0
while [ $# -gt 0 ]; do
    case $1 in -v) verbose=1 ;; -b) board=$2; shift ;; *) exit 64 ;; esac
    shift
done
case $0 in */omx_counters) [ -n "$verbose" ] || exit 64 ;; esac
[ -f "$root/now/misdeed" ] && . "$root/now/misdeed"
exec cat "$root/now/board$board"
"""


class Machine:
    """A directory for MPITALLY_SYSROOT. Each stage is a dictionary of files that changes the one
    before (None removes a file); the programs that include stages.h go through them."""

    def __init__(self, directory, *stages, command=None):
        self.root = directory / "machine [1] ü"
        files = {}
        for number, changes in enumerate(stages):
            files.update(changes)
            (self.root / str(number)).mkdir(parents=True)
            for name, text in files.items():
                if text is not None:
                    path = self.root / str(number) / name
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(f"{text}\n")
        for link, target in ("now", "0"), ("sys", "now/sys"), ("proc", "now/proc"):
            (self.root / link).symlink_to(target)
        self.env = {"MPITALLY_SYSROOT": str(self.root)}
        if command:
            program = self.root / "bin" / command
            program.parent.mkdir()
            program.write_text(MX_COMMAND % shlex.quote(str(self.root)))
            program.chmod(0o755)

    def environment(self, job, **more):
        return {**self.env, "PATH": f"{self.root}/bin:{job.env['PATH']}", **more}


def mx_text(counters, ports=1):
    """As mx_counters prints (label, value) pairs."""
    lines = [f"{label:>34}: {value:10} (0x{value:x})" for label, value in counters]
    return "\n".join([f"{ports} ports", *lines])


def omx_text(heading, counters):
    lines = [f"{index:03}: {value: 9} {label}" for index, (label, value) in enumerate(counters)]
    return "\n".join([heading, "=" * 55, *lines, ""])


def files_in(folder, **counters):
    return {f"{folder}/{name}": value for name, value in counters.items()}


def ib_port(device, port=1, folder="counters", **counters):
    return files_in(f"sys/class/infiniband/{device}/ports/{port}/{folder}", **counters)


def cxi_device(device, **counters):
    stamped = {name: f"{value}@1700000000.123456789" for name, value in counters.items()}
    return files_in(f"sys/class/cxi/{device}/device/telemetry", **stamped)


def net_table(**interfaces):
    """/proc/net/dev, from each interface's 16 columns."""
    rows = [f"{name:>6}:" + " ".join(map(str, columns)) for name, columns in interfaces.items()]
    heading = ["Inter-|   Receive |  Transmit", " face |bytes    packets|bytes    packets"]
    return {"proc/net/dev": "\n".join(heading + rows)}


def is_alive(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def why_no_namespaces():
    """The reason for a skip, or None."""
    if os.system("unshare --net --mount --uts --time --fork ip link add type veth 2>/dev/null"):
        return "needs root, iproute2, and a kernel with veth and network and time namespaces"
    return None
