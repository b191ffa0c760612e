"""Running one command bare or under a tool, and summing up repeated runs."""

import math
import operator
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
PAIR = ("bare", "mpitally")
HALO_CALLS = 6


@dataclass
class Target:
    measure: str
    value: float
    limit: float
    at_least: bool = False

    def __str__(self):
        met = self.value >= self.limit if self.at_least else self.value <= self.limit
        verdict = "no result" if math.isnan(self.value) else "met" if met else "MISSED"
        bound = f"{'at least' if self.at_least else 'at most'} {self.limit:g}"
        return f"  {self.measure:<66}{self.value:8.3f}  {bound:<13} {verdict}"


def ratio(part, whole):
    """Noise can make an added time negative, and then the ratio says nothing."""
    return part / whole if part > 0 and whole > 0 else math.nan


@dataclass
class Run:
    stdout: str
    stderr: str
    seconds: float  # of the whole mpirun, packing included
    trace_bytes: int

    def number(self, pattern):
        return float(re.search(pattern, self.stdout + self.stderr)[1])

    def greatest(self, pattern):
        """Of a number that each rank prints."""
        return max(map(float, re.findall(pattern, self.stdout)))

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
        self.unsampled = directory / "unsampled"
        self.program = build.program("bench/overhead.c", "-O2")
        self.compute = build.program("bench/overhead_compute.c", "-O2")
        floor = build.program("bench/overhead_floor.c", "-O2", "-shared", "-fPIC")
        threads = build.program("bench/overhead_threads.c", "-O2", "-shared", "-fPIC",
                                compiler="cc")
        self.timing_threads = {"OMPI_MCA_mca_base_env_list": f"LD_PRELOAD={threads}"}
        self.prefixes = {
            "bare": [],
            "floor": ["-x", f"LD_PRELOAD={floor}"],
            "EZTrace": ["eztrace", "-t", "openmpi", "-o", self.eztrace],
            "mpitally": ["mpitally", "record", "-o", self.trace],
            "unsampled": ["mpitally", "record", "-o", self.unsampled, "--sample", "off"],
        }

    def scaled(self, steps):
        return steps // 10 if self.quick else steps

    def launch(self, tool, *command, ranks=2, **options):
        """One run. Its trace stays until the tool's next run."""
        trace = {"EZTrace": self.eztrace, "mpitally": self.trace,
                 "unsampled": self.unsampled}.get(tool)
        if trace:
            shutil.rmtree(trace, ignore_errors=True)
        start = time.perf_counter()
        done = self.mpirun(ranks, *self.prefixes[tool], *command, timeout=600, **options)
        seconds = time.perf_counter() - start
        files = [path for path in trace.rglob("*") if path.is_file()] if trace else []
        if trace and not files:
            raise RuntimeError(f"{tool} left no trace\n{done.stderr}")
        return Run(done.stdout, done.stderr, seconds, sum(path.stat().st_size for path in files))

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


def added(runs, tool, measure):
    """What a tool adds to the bare run of the same round, in a field or a function of a Run."""
    of = measure if callable(measure) else operator.attrgetter(measure)
    return [of(run) - of(bare) for run, bare in zip(runs[tool], runs["bare"])]


def show(label, values, unit, digits=0):
    """Print the median with the least and greatest value, and return the median."""
    median = statistics.median(values)
    spread = f"  ({min(values):.{digits}f} to {max(values):.{digits}f})" if len(values) > 1 else ""
    print(f"  {label:<50}{median:10.{digits}f} {unit}{spread}", flush=True)
    return median
