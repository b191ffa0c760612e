"""Peak memory, its growth, the start-up time and the job's cores."""

import h5py
import pytest

from support import build

MIB = 1 << 20


def test_peak_and_growth_are_the_programs_own(job):
    program = build.program("probes/memory.c")
    untraced = int(job.mpirun(1, program).stdout.split()[1])
    job.record(1, program)
    assert job.query("ranks")[0]["peak_rss_bytes"] == pytest.approx(untraced, abs=2 * MIB)
    with h5py.File(job.trace / "rank-000000.h5") as trace:
        readings = trace["memory"][:]
    assert len(readings) >= 4 and list(readings["time_ns"]) == sorted(readings["time_ns"])
    assert readings["rss_bytes"][-1] - readings["rss_bytes"][0] == pytest.approx(
        64 * MIB, abs=2 * MIB)


def test_startup_runs_from_the_start_of_the_process(job):
    """The shell's child is a new process, and /proc/uptime has hundredths of a second."""
    script = 'read born rest </proc/uptime; echo $born; "$0"; :'
    born, returned, _ = job.record(1, "sh", "-c", script,
                                   build.program("probes/memory.c")).stdout.split()
    assert job.query("ranks")[0]["startup_seconds"] == pytest.approx(
        float(returned) - float(born), rel=0.05, abs=0.03)


@pytest.mark.parametrize("group, cpusets, variables, expected", [
    ("/", {"cpuset.cpus.effective": "0-3,8-11"}, {}, ""),
    ("/", {"cpuset.cpus.effective": "2-3"}, {}, "2-3"),
    ("/docker/x", {"cpuset/cpuset.effective_cpus": "1"}, {}, "1"),
    ("/slurm/job_7/step_0/task_1", {"slurm/job_7/cpuset.cpus.effective": "2-3,8",
                                    "slurm/job_7/step_0/task_1/cpuset.cpus.effective": "3"},
     {"SLURM_CPUS_ON_NODE": "1"}, "2-3,8"),
    ("/pbs/9", {"cpuset/pbs/9/cpuset.effective_cpus": "8-9"}, {}, "8-9"),
    ("/", {}, {"SLURM_JOB_CPUS_PER_NODE": "6(x2)", "SLURM_CPUS_ON_NODE": "1"}, "0-3,8-9"),
    ("/", {}, {"SLURM_JOB_CPUS_PER_NODE": "6,5", "SLURM_CPUS_ON_NODE": "5"}, "0-3,8"),
    ("/", {}, {"PBS_NUM_PPN": "4"}, "0-3"),
    ("/", {}, {"PBS_NUM_PPN": "64"}, "0-3,8-11"),
    ("/", {}, {"PBS_NUM_PPN": "many"}, "")])
def test_the_jobs_cores(job, group, cpusets, variables, expected):
    tree = {"proc/self/cpuset": group, "sys/devices/system/cpu/online": "0-3,8-11",
            **{f"sys/fs/cgroup/{name}": cpus for name, cpus in cpusets.items()}}
    for name, text in tree.items():
        (job.directory / name).parent.mkdir(parents=True, exist_ok=True)
        (job.directory / name).write_text(text + "\n")
    probes = build.SOURCE / "mpiwrap/runtime/probes"
    program = build.program("probes/allowed_cpus.c", f"-I{build.SOURCE}/mpiwrap",
                            f"-I{build.SOURCE}/src", probes / "allowed_cpus.c",
                            probes / "proc_file.c", build.SOURCE / "src/base/descriptor.c")
    settings = [f"{name}={value}" for name, value in variables.items()]
    assert job.run("env", "-i", *settings, program, job.directory).stdout == expected
