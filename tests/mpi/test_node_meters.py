"""Energy, file systems, GPUs and RDMA over Ethernet through the wrapper, on stand-in machines."""

from collections import Counter

import pytest

from support import build
from support.interconnect import Machine, ib_port, net_table, why_no_namespaces
from support.meters import (RAPL_HIGHEST, SMALL_HIGHEST, WITHOUT_PRIVILEGE, cray_meters, gpu,
                            lustre_mount, nvml_environment, rapl_zone)

JOULE = 10**6
H100 = "nvml:::NVIDIA_H100:device_"


def record(job, machine, *options, ranks=2, **env):
    done = job.record(ranks, *options, build.program("mpi/node/meters.c"),
                      env=machine.environment(job, **env))
    return [line for line in done.stderr.splitlines() if "mpitally report" not in line]


def totals(job):
    rows = [row for row in job.query("network") if row["total"] is not None]
    assert len({(row["node"], row["event"]) for row in rows}) == len(rows)
    sums = Counter()
    for row in rows:
        sums[row["event"]] += row["total"]
    return dict(sums)


@pytest.mark.skipif(bool(why_no_namespaces()), reason=str(why_no_namespaces()))
def test_8_ranks_on_2_nodes_get_the_planted_joules_and_bytes_across_wraps(job):
    def stage(load, step):
        """Package 0 wraps once, and package 1 several times while no rank calls MPI."""
        work = load * step
        return {**rapl_zone("0", "package-0", RAPL_HIGHEST - 150 * JOULE + 100 * JOULE * work),
                **rapl_zone("0:0", "core", 60 * JOULE * work),
                **rapl_zone("0:1", "dram", 10 * JOULE * work),
                **rapl_zone("1", "package-1", 150 * JOULE * work, SMALL_HIGHEST),
                **rapl_zone("2", "psys", 190 * JOULE * work),
                **rapl_zone("0", "package-0", 100 * JOULE * work, control="intel-rapl-mmio"),
                **gpu(0, millijoules=300_000 * work, link_tx_kib=7 * work),
                **gpu(1, millijoules=200_000 * work, link_tx_kib=9 * work),
                **gpu(2, millijoules=999_000 * work),  # another job's
                **lustre_mount(f"scratch-ffff{load}", 2**33 * work, 5000 * work),
                **ib_port("rdmap0s6", folder="hw_counters", tx_bytes=2**32 - 5 + 1000 * work,
                          rx_bytes=3000 * work)}

    for node, load in ("nodeA", 1), ("nodeB", 2):
        machine = Machine(job.directory / node, *(stage(load, step) for step in range(6)))
        driver = nvml_environment(machine)
    on_own_machine = 'MPITALLY_SYSROOT=$0/$(hostname)/$1; export MPITALLY_SYSROOT; shift; exec "$@"'
    job.run(build.SOURCE / "tests/tools/two-nodes", "-np", 8, "env", "GPUS=2",
            "UNREAD=sys/class/powercap/intel-rapl:1/energy_uj",
            f"LD_LIBRARY_PATH={driver['LD_LIBRARY_PATH']}", "sh", "-c", on_own_machine,
            job.directory, machine.root.name, build.MPITALLY, "record", "-o", job.trace,
            build.program("mpi/node/meters.c"), env={"TWO_NODES_SLOTS": "4"})

    work = (1 + 2) * 5
    assert job.summary()["energy_joules"] == (100 + 10 + 150 + 300 + 200) * work
    expected = {"powercap:::ENERGY_UJ:ZONE0": 100 * JOULE,
                "powercap:::ENERGY_UJ:ZONE1": 150 * JOULE,
                "lustre:::scratch:read_bytes": 2**33, "lustre:::scratch:write_bytes": 5000,
                f"{H100}0:nvlink_tx_bytes": 7 * 1024, f"{H100}1:nvlink_tx_bytes": 9 * 1024,
                "infiniband:::rdmap0s6_1_ext:tx_bytes": 1000,
                "infiniband:::rdmap0s6_1_ext:rx_bytes": 3000}
    counted = totals(job)
    assert {name: counted[name] for name in expected} == {
        name: each * work for name, each in expected.items()}


@pytest.mark.sanitize
def test_a_meter_of_the_whole_node_takes_the_place_of_its_parts(job):
    machine = Machine(job.directory, *(
        {**cray_meters(energy=10**9 + 900 * step, cpu_energy=300 * step, accel0_energy=400 * step),
         **rapl_zone("0", "package-0", 290 * JOULE * step), **gpu(0, millijoules=390_000 * step)}
        for step in range(2)))
    assert record(job, machine, GPUS="1", **nvml_environment(machine)) == []
    assert job.summary()["energy_joules"] == 900
    assert totals(job) == {
        "pm_counters:::energy": 900 * JOULE, "pm_counters:::cpu_energy": 300 * JOULE,
        "pm_counters:::accel0_energy": 400 * JOULE, "powercap:::ENERGY_UJ:ZONE0": 290 * JOULE,
        f"{H100}0:total_energy_consumption": 390 * JOULE}


def busy_gpus(step):
    return {**gpu(0, millijoules=1000 * step, busy=[0, 30, 90][step], used=2**30 * step,
                  pcie_rx=3 * 10**9 * step % 2**32),
            **gpu(1, millijoules=5000 * step, busy=100, pcie_rx=0)}


@pytest.mark.both_mpis
@pytest.mark.sanitize
def test_the_job_starts_without_the_driver_and_gets_only_its_own_gpus(job):
    machine = Machine(job.directory, *map(busy_gpus, range(3)))
    (machine.root / "asleep").touch()  # until the program is past MPI_Init
    (machine.root / "users1").write_text("1\n")
    assert record(job, machine, GPUS="1", **nvml_environment(machine)) == []
    assert totals(job) == {f"{H100}0:total_energy_consumption": 2 * JOULE,
                           f"{H100}0:gpu_utilization": 90, f"{H100}0:allocated_memory": 2**31}
    assert "device_1" not in job.mpitally("report", job.trace).stdout


def test_the_components_name_adds_pcie_and_a_named_gpu_counts_unused(job):
    machine = Machine(job.directory, *map(busy_gpus, range(3)))
    assert record(job, machine, "-e", "nvml,nvml:::device_1:total_energy_consumption", GPUS="1",
                  UNREAD="gpu0/198", **nvml_environment(machine)) == []
    counted = totals(job)
    assert counted[f"{H100}0:pcie_rx_bytes"] == 6 * 10**9
    assert {name: total for name, total in counted.items() if "device_1" in name} == {
        f"{H100}1:total_energy_consumption": 10 * JOULE}


def test_a_job_without_gpus_neither_waits_for_the_driver_nor_hears_of_it(job):
    machine = Machine(job.directory, busy_gpus(0))
    (machine.root / "asleep").touch()
    done = job.record(1, build.program("mpi/node/stages.c"),
                      env=machine.environment(job, **nvml_environment(machine)))
    assert "nvml" not in done.stderr + job.mpitally("report", job.trace).stdout
    assert job.summary().get("energy_joules") is None


def test_closed_energy_counters_are_absent_with_the_reason_and_quietly_unless_asked_for(job):
    machine = Machine(job.directory, rapl_zone("0", "package-0", 1))
    (machine.root / "sys/class/powercap/intel-rapl:0/energy_uj").chmod(0)
    for trace, options in ("quiet", ()), ("asked", ("-e", "powercap")):
        done = job.mpirun(1, *WITHOUT_PRIVILEGE, "mpitally", "record", "-o", trace, *options,
                          build.program("mpi/node/stages.c"), env=machine.env)
        assert ("only root may read" in done.stderr) == bool(options)
        assert "only root may read" in job.mpitally("report", trace).stdout
        assert job.summary(trace).get("energy_joules") is None


def test_each_drivers_rdma_bytes_are_on_the_wire_once_beside_ethernets(job):
    def stage(step):
        def driver(device, **rates):
            return ib_port(device, folder="hw_counters",
                           **{name: rate * step for name, rate in rates.items()})

        return {**driver("rdmap0s6", tx_bytes=1, send_bytes=1, rdma_write_bytes=1,
                         retrans_timeout_events=3),
                **driver("bnxt_re0", tx_bytes=10, tx_roce_only_bytes=10, rx_ecn_marked_pkts=4),
                **driver("irdma0", ip4OutOctets=100, ip6OutOctets=200, ip4OutMcastOctets=50),
                **driver("ionic_0", tx_rdma_ucast_bytes=1000),
                **ib_port("mlx5_0", port_xmit_data=2500 * step),
                **ib_port("mlx5_0", folder="hw_counters",
                          out_of_buffer=(2**32 - 2 + 5 * step) % 2**32),
                **net_table(eth0=[100000 * step] * 16)}

    record(job, Machine(job.directory, stage(0), stage(1)))
    assert [row["wire_bytes_sent"] for row in job.query("nodes")] == [111311]
    counted = totals(job)
    assert [counted[f"infiniband:::{name}"] for name in (
        "rdmap0s6_1_ext:retrans_timeout_events", "bnxt_re0_1_ext:rx_ecn_marked_pkts",
        "mlx5_0_1_ext:out_of_buffer")] == [3, 4, 5]


def test_io_counts_each_threads_own_bytes_and_not_the_traces(job):
    job.record(2, "-e", "io:::wchar,io:::rchar", build.program("mpi/node/thread_io.c"))
    rows = [row for row in job.query("counters")
            if row["event"].startswith("io:") and row["thread"] == 0]
    assert {(row["rank"], row["event"]): row["total"] for row in rows} == {
        (0, "io:::wchar"): 5000, (1, "io:::wchar"): 10000,
        (0, "io:::rchar"): 300, (1, "io:::rchar"): 300}
