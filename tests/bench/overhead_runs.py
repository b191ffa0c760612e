"""Running one command bare or under a tool, and summing up repeated runs."""

import re
import shutil
import statistics
import time
from dataclasses import dataclass

from support import build
from support.job import Job

# The tests share cores and yield; a measurement has a core for each rank.
PINNED = {"OMPI_MCA_hwloc_base_binding_policy": "core", "OMPI_MCA_mpi_yield_when_idle": "0",
          "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader"}
UNPINNED = {"OMPI_MCA_hwloc_base_binding_policy": "none"}


@dataclass
class Run:
    stdout: str
    seconds: float  # of the whole mpirun, packing included
    trace_bytes: int

    def number(self, pattern):
        return float(re.search(pattern, self.stdout)[1])

    @property
    def step_ns(self):
        return self.number(r"result (\S+)")

    @property
    def resident_mib(self):
        return self.number(r"result \S+ (\d+)") / 1024


class Bench(Job):
    def __init__(self, directory, quick):
        super().__init__(directory)
        self.env.update(PINNED)
        self.quick = quick
        self.eztrace = directory / "eztrace"
        self.program = build.program("bench/overhead.c", "-O2")
        floor = build.program("bench/overhead_floor.c", "-O2", "-shared", "-fPIC")
        self.prefixes = {
            "bare": [],
            "floor": ["-x", f"LD_PRELOAD={floor}"],
            "EZTrace": ["eztrace", "-t", "openmpi", "-o", self.eztrace],
            "mpitally": ["mpitally", "record", "-o", self.trace],
        }

    def scaled(self, steps):
        return steps // 10 if self.quick else steps

    def launch(self, tool, *command, ranks=2, **options):
        """One run. Its trace stays until the tool's next run."""
        trace = {"EZTrace": self.eztrace, "mpitally": self.trace}.get(tool)
        if trace:
            shutil.rmtree(trace, ignore_errors=True)
        start = time.perf_counter()
        done = self.mpirun(ranks, *self.prefixes[tool], *command, timeout=600, **options)
        seconds = time.perf_counter() - start
        files = [path for path in trace.rglob("*") if path.is_file()] if trace else []
        if trace and not files:
            raise RuntimeError(f"{tool} left no trace\n{done.stderr}")
        return Run(done.stdout, seconds, sum(path.stat().st_size for path in files))

    def rounds(self, count):
        return range(1 if self.quick else count)

    def interleave(self, rounds, tools, *command, **options):
        """Each tool's runs. The machine's speed drifts, so the tools take turns."""
        runs = {tool: [] for tool in tools}
        for _ in self.rounds(rounds):
            for tool in tools:
                runs[tool].append(self.launch(tool, *command, **options))
        return runs

    def timed(self, *command):
        start = time.perf_counter()
        self.run(*command, timeout=600)
        return time.perf_counter() - start

    def calls(self):
        """In mpitally's last trace, over all ranks."""
        return sum(row["calls"] for row in self.query("calls"))


def added(runs, tool, field):
    """What a tool adds to the bare run of the same round."""
    return [getattr(run, field) - getattr(bare, field)
            for run, bare in zip(runs[tool], runs["bare"])]


def show(label, values, unit, digits=0):
    """Print the median with the least and greatest value, and return the median."""
    median = statistics.median(values)
    spread = f"  ({min(values):.{digits}f} to {max(values):.{digits}f})" if len(values) > 1 else ""
    print(f"  {label:<50}{median:10.{digits}f} {unit}{spread}", flush=True)
    return median
