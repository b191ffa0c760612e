"""check_codes.py LINUX: hold src/core/presets/codes.txt against the vendors' lists of events.

LINUX is a source tree of Linux. Exits with 1 if a code differs or is not listed. Where the tree has
no folder for an Arm core, only the architecture's numbers are checked; 6.12 lacks L2I_CACHE's too.
"""

import json
import sys
from pathlib import Path

PRESETS = Path(__file__).resolve().parents[2] / "src/core/presets"
sys.path.insert(0, str(PRESETS))

from generate import read_codes  # noqa: E402

FOLDERS = {"amd64_fam19h_zen4": "x86/amdzen4", "amd64_fam1ah_zen5": "x86/amdzen5",
           "emr": "x86/emeraldrapids", "gnr": "x86/graniterapids",
           "arm_n3": "arm64/arm/neoverse-n3", "arm_v3": "arm64/arm/neoverse-v3"}


def entries(folder):
    lists = (json.loads(path.read_text()) for path in folder.glob("*.json"))
    return [entry for found in lists if isinstance(found, list) for entry in found]


def x86_config(entry):
    def field(name):
        return int(entry.get(name, "0").split(",")[0], 0)

    return (field("EventCode") & 0xff | field("UMask") << 8 | field("EdgeDetect") << 18 |
            field("Invert") << 23 | field("CounterMask") << 24 | field("EventCode") >> 8 << 32)


def listed(folder):
    if folder.parent.name == "x86":
        return {entry["EventName"].upper(): x86_config(entry) for entry in entries(folder)
                if "EventName" in entry and "Unit" not in entry}
    offered = {entry.get("ArchStdEvent") for entry in entries(folder)}
    return {entry["EventName"]: int(entry["EventCode"], 0) for entry in entries(folder.parents[1])
            if "EventCode" in entry and (not offered or entry["EventName"] in offered)}


def main():
    faults = 0
    for pmu, codes in read_codes(PRESETS / "codes.txt").items():
        vendors = listed(Path(sys.argv[1], "tools/perf/pmu-events/arch", FOLDERS[pmu]))
        named = [code for code in codes.values() if code.listed_as != "-"]
        wrong = [code.listed_as for code in named
                 if vendors.get(code.listed_as.upper()) != code.config]
        print(f"{pmu}: {len(named) - len(wrong)} of {len(named)} agree", *wrong)
        faults += len(wrong)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main() if len(sys.argv) == 2 else __doc__)
