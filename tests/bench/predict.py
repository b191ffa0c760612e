#!/usr/bin/python3
"""Hold predictions against LAMMPS with the change really made: with its `balance` command, or with
a delay on the wire below Open MPI. It needs two idle cores, and an Open MPI build."""

import argparse
import json
import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

INPUT = """
units lj
processors 2 1 1
lattice fcc 0.8442
region box block 0 {length} 0 {width} 0 {width}
create_box 1 box
region filled block 0 {filled} 0 {width} 0 {width}
create_atoms 1 region filled
mass 1 1.0
velocity all create 0.5 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
neigh_modify every 20 delay 0 check no
fix 1 all nve
thermo 5
{balance}
run {steps}
"""


class Case(NamedTuple):
    length: int
    filled: float
    width: int
    steps: int
    delay_us: int = 0  # without one, the change is to balance


CASES = {
    "balance": Case(26, 15.2, 8, 1000),
    "latency": Case(12, 12, 6, 500, delay_us=500),
    "latency_hidden_by_waits": Case(26, 15.2, 6, 400, delay_us=500),
    "latency_of_large_messages": Case(8, 8, 22, 80, delay_us=1000),
}


def predict(job, *options):
    return json.loads(job.mpitally("predict", job.trace, "--format", "json", *options).stdout)


def record(job, case, is_changed):
    from support import build
    env = {"OMPI_MCA_mpi_yield_when_idle": "0", "OMPI_MCA_hwloc_base_binding_policy": "core"}
    balance = "balance 1.0 shift x 20 1.0" * (is_changed and not case.delay_us)
    if case.delay_us:
        env.update(OMPI_MCA_btl="self,tcp", OMPI_MCA_opal_event_include="poll",
                   DELAY_NS=str(1000 * case.delay_us * is_changed),
                   OMPI_MCA_mca_base_env_list="LD_PRELOAD=" + str(
                       build.program("bench/delayed_tcp.c", "-shared", "-fPIC", compiler="cc")))
    (job.directory / "in.lj").write_text(INPUT.format(balance=balance, **case._asdict()))
    shutil.rmtree(job.trace, ignore_errors=True)
    job.record(2, "lmp", "-in", "in.lj", "-log", "none", env=env)


def measure(job, case):
    """The seconds before the change, as predicted, and after it."""
    record(job, case, False)
    found = predict(job, f"--latency={case.delay_us}us" if case.delay_us else "--balance")
    record(job, case, True)
    return found["measured_seconds"], found["predicted_seconds"], predict(job)["measured_seconds"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", metavar="BUILD", type=Path)
    parser.add_argument("cases", metavar="CASE", nargs="*", help=", ".join(CASES))
    parser.add_argument("--rounds", type=int, default=5)
    asked = parser.parse_intermixed_args()
    if set(asked.cases) - set(CASES):
        parser.error("the cases are " + ", ".join(CASES))
    os.environ["MPITALLY_TEST_BUILD"] = str(asked.build.resolve())
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from support.job import Job

    print("| change | seconds before | predicted | after | error | range |")
    print("| --- | ---: | ---: | ---: | ---: | --- |")
    for name in asked.cases or CASES:
        with tempfile.TemporaryDirectory() as directory:
            rounds = [measure(Job(Path(directory)), CASES[name]) for _ in range(asked.rounds)]
        errors = [predicted / after - 1 for _, predicted, after in rounds]
        medians = " | ".join(f"{statistics.median(column):.3f}" for column in zip(*rounds))
        print(f"| {name} | {medians} | {statistics.median(errors):+.1%} "
              f"| {min(errors):+.1%} to {max(errors):+.1%} |", flush=True)


if __name__ == "__main__":
    main()
