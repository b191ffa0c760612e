"""The node's counters through the wrapper, on stand-in machines."""

import os
import signal
from pathlib import Path

import h5py
import pytest

from support import build
from support.interconnect import (Machine, cxi_device, files_in, ib_port, is_alive, mx_text,
                                  net_table, why_no_namespaces)
from support.victim import wait_until

SENT, RECEIVED, ERROR, CONGESTION, GAUGE = (1 << bit for bit in range(2, 7))
SATURATED, RESET, DROPPED = 4, 8, 16
IB = "infiniband:::"
HELPER_PID = "$(cut -d' ' -f4 /proc/$PPID/stat)"  # the stand-in command's grandparent


class Traces:
    """What the ranks' own files say."""

    def __init__(self, directory):
        self.events, self.samples, self.quality, self.by_function = {}, {}, {}, {}
        self.highest = {}
        for path in sorted(directory.glob("rank-*.h5")):
            with h5py.File(path) as trace:
                self.add(trace)

    def add(self, trace):
        names = [name.decode() for name in trace["events"]["name"]]
        self.events.update(zip(names, trace["events"][:]))
        columns = (trace[f"node_samples/{c}"][:] for c in ("event", "time_ns", "value", "boundary"))
        for event, *sample in zip(*columns):
            self.samples.setdefault(names[event], []).append(tuple(sample))
        for row in trace["counters"][:]:
            name = names[row["event"]]
            self.quality[name] = self.quality.get(name, 0) | row["flags"]
            self.highest[trace.attrs["rank"], name] = row["total"]
        for row in trace["site_counters"][:]:
            key = trace["sites"]["function"][row["owner"]].decode(), names[row["event"]]
            self.by_function[key] = self.by_function.get(key, 0) + row["total"]

    def counted_with(self, flag):
        return {name for name, row in self.events.items()
                if row["flags"] & flag and not row["absent"]}


def record(job, machine, *options, ranks=2, mode=(), **env):
    done = job.record(ranks, *options, build.program("mpi/node/stages.c"), *mode,
                      env=machine.environment(job, **env))
    return [line for line in done.stderr.splitlines() if "mpitally report" not in line]


def network(job):
    rows = job.query("network")
    assert len({row["event"] for row in rows}) == len(rows), "an event is there twice"
    return {row["event"]: row["total"] for row in rows if row["total"] is not None}


def mx_stage(step):
    return {"board0": mx_text([("Counters uptime (seconds)", 700 + step),
                               ("Net send KBytes (Port 0)", (2**32 - 150 + 100 * step) % 2**32),
                               ("Net recv KBytes (Port 0)", 7 * step), ("Late ack", step)])}


@pytest.mark.both_mpis
@pytest.mark.sanitize
def test_mx_is_sampled_at_boundaries_and_counted_once_for_the_node(job):
    machine = Machine(job.directory, *map(mx_stage, range(4)), command="mx_counters")
    messages = record(job, machine, "--interval", "20ms", "-e", "mx:::counters_uptime",
                      ranks=2 if build.IS_MPICH else 3, mode=["linger"])
    assert messages == []
    assert network(job) == {"mx:::COUNTERS_UPTIME": 3, "mx:::NET_SEND_KBYTES": 300 * 1024,
                            "mx:::NET_RECV_KBYTES": 21 * 1024}
    series = sorted(Traces(job.trace).samples["mx:::COUNTERS_UPTIME"])
    values = [value for _, value, _ in series]
    assert values == sorted(values) and set(values) == {0, 1, 2, 3}
    assert {boundary for *_, boundary in series} <= {1, 2}
    assert (machine.root / "preloads").read_text() == ""


def test_mx_differences_go_to_the_call_that_made_them_even_with_sigchld_ignored(job):
    machine = Machine(job.directory, *map(mx_stage, range(3)), command="mx_counters")
    assert record(job, machine, "--interval", "0", ranks=1, SIGCHLD="ignore") == []
    by_function = Traces(job.trace).by_function
    assert by_function["MPI_Reduce_local", "mx:::NET_SEND_KBYTES"] == 200 * 1024
    assert not by_function.get(("MPI_Barrier", "mx:::NET_SEND_KBYTES"))


@pytest.mark.parametrize("misdeed, told", [
    ("echo no board >&2; exit 2", "mx_counters exited with status 2: no board"),
    ("echo rubbish; exit", "mx_counters printed no counters"),
    ("echo $$ >\"$root/sleeper\"; exec sleep 600", "mx_counters did not finish within 1000 ms"),
])
def test_a_command_that_is_broken_from_the_start_is_reported_once(job, misdeed, told):
    machine = Machine(job.directory, {"misdeed": misdeed, **net_table(eth0=[0] * 16)},
                      net_table(eth0=[5] * 16), command="mx_counters")
    assert record(job, machine, "--interval", "0") == [f"mpitally: no mx counters: {told}"]
    assert (machine.root / "runs").read_text() == "."
    assert network(job)["net:::eth0:tx:bytes"] == 5
    if "sleep" in misdeed:
        wait_until(lambda: not is_alive(int((machine.root / "sleeper").read_text())))


@pytest.mark.sanitize
def test_a_command_that_fails_later_keeps_its_count_as_a_lower_bound(job):
    machine = Machine(job.directory, mx_stage(0), mx_stage(1), {"misdeed": "exit 5"},
                      {**mx_stage(9), "misdeed": None}, command="mx_counters")
    assert record(job, machine, "--interval", "0") == [
        "mpitally: some mx counts are lower bounds: mx_counters exited with status 5"]
    assert network(job)["mx:::NET_RECV_KBYTES"] == 7 * 1024
    assert Traces(job.trace).quality["mx:::NET_RECV_KBYTES"] == DROPPED


def test_the_helper_holds_no_stream_of_the_job_and_ends_after_a_kill(job):
    machine = Machine(job.directory, {**mx_stage(0), "misdeed": f"echo {HELPER_PID} >>helper"},
                      mx_stage(1), command="mx_counters")
    running = job.start(build.MPIRUN, "-np", 2, "mpitally", "record", "-o", job.trace,
                        build.program("mpi/node/stages.c"), "hang", env=machine.environment(job))
    try:
        wait_until((job.directory / "hanging").exists)
        helper = Path("/proc", (job.directory / "helper").read_text().split()[0])
        assert [os.readlink(helper / "fd" / stream) for stream in "012"] == ["/dev/null"] * 3
        assert not any(os.readlink(fd).startswith("pipe:") for fd in helper.glob("fd/*"))
        for rank in Path(f"/proc/{running.pid}/task/{running.pid}/children").read_text().split():
            os.kill(int(rank), signal.SIGKILL)
    finally:
        job.stop(running)
    wait_until(lambda: not is_alive(helper.name))


def test_the_job_outlives_a_helper_that_is_killed(job):
    machine = Machine(job.directory, mx_stage(0), mx_stage(1), {"misdeed": f"kill -9 {HELPER_PID}"},
                      command="mx_counters")
    assert record(job, machine, "--interval", "0", ranks=1) == [
        "mpitally: some mx counts are lower bounds: mpitally-node stopped answering"]
    assert network(job)["mx:::NET_RECV_KBYTES"] == 7 * 1024


@pytest.mark.tsan
@pytest.mark.sanitize
@pytest.mark.parametrize("interval", ["0", "1us"])
def test_threads_and_ranks_that_all_sample_make_one_rising_series(job, interval):
    machine = Machine(job.directory, *(net_table(eth0=[step**2] * 16) for step in range(20)))
    # ThreadSanitizer objects to the order of locks inside Open MPI's TCP transport.
    assert record(job, machine, "--interval", interval, mode=["threads"],
                  OMPI_MCA_btl="self,vader") == []
    values = [value for _, value, _ in sorted(Traces(job.trace).samples["net:::eth0:tx:bytes"])]
    assert values == sorted(values) and values[-1] == 19**2 and {0, 18**2} < set(values)


@pytest.mark.skipif(bool(why_no_namespaces()), reason=str(why_no_namespaces()))
def test_a_full_dev_shm_costs_nothing(job):
    machine = Machine(job.directory, net_table(eth0=[0] * 16), net_table(eth0=[5] * 16))
    done = job.run("unshare", "--mount", "sh", "-c",
                   'mount -t tmpfs -o size=4k none /dev/shm && "$@" && ls /dev/shm', "sh",
                   build.MPIRUN, "-np", 1, "mpitally", "record", "-o", job.trace,
                   build.program("mpi/node/stages.c"), env=machine.environment(job))
    assert done.stdout == "" and network(job)["net:::eth0:tx:bytes"] == 5


@pytest.fixture(scope="module")
def fabric(module_job):
    """One run on a machine that has every kind of device, and every kind of trouble."""
    def stage(step):
        return {
            **ib_port("mlx5_0", port_xmit_data=2**32 - 50 + 100 * step, port_rcv_data=10 * step,
                      symbol_error=step, port_xmit_wait=5 * step, link_downed=255, VL15_dropped=0),
            **ib_port("mlx5_0", folder="hw_counters", tx_bytes=400 * step, out_of_buffer=2 * step),
            **ib_port("mlx5_1", port_xmit_data=0), "sys/class/infiniband/mlx5_1/ports/1/state":
            "1: DOWN",
            **ib_port("mlx4_0", port_xmit_data=min(2**32 - 100 + 60 * step, 2**32 - 1),
                      port_rcv_data=[5000, 6000, 30, 70][step]),
            **ib_port("mlx4_0", 2, port_xmit_data="N/A (no PMA)", port_rcv_data="N/A (no PMA)"),
            **ib_port("hfi1_0", port_xmit_data=[0, 10, 20, None][step],
                      port_rcv_data=[0, "N/A (no PMA)", 20, 30][step]),
            **ib_port("efa_0", folder="hw_counters", tx_bytes=11 * step, rx_bytes=12 * step),
            **cxi_device("cxi0", hni_sts_tx_ok_octets=13 * step, hni_sts_rx_ok_octets=14 * step,
                         pct_spt_timeouts=step, hni_rx_paused_0=step, atu_cache_miss=8 * step),
            **net_table(**{name: [15 * step] * 16 for name in
                           ("lo", "eth0", "eth1", "bond0", "ib0", "hsn0")}),
            **files_in("sys/class/net", **{"eth1/flags": "0x1002", "bond0/lower_eth0": "",
                                           "ib0/type": 32}),
            "sys/class/net/hsn0/device/telemetry/hni_sts_tx_ok_octets": 0,
        }

    machine = Machine(module_job.directory, *map(stage, range(4)))
    requests = (f"cxi:::cxi0:atu_cache_miss,{IB}mlx4_0_2:port_xmit_data,net:::eth0:tx:byts,"
                "mx:::COUNTERS_UPTIME,NET:::LO:RX:BYTES")
    messages = record(module_job, machine, "--interval", "0", "-e", requests)
    return network(module_job), Traces(module_job.trace), messages


@pytest.mark.sanitize
def test_totals_are_bytes_and_include_errors_and_congestion(fabric):
    totals, traces, _ = fabric
    expected = {
        f"{IB}mlx5_0_1_ext:port_xmit_data": 1200, f"{IB}mlx5_0_1_ext:port_rcv_data": 120,
        f"{IB}mlx5_0_1:symbol_error": 3, f"{IB}mlx5_0_1:port_xmit_wait": 15,
        f"{IB}mlx5_0_1_ext:out_of_buffer": 6, f"{IB}efa_0_1_ext:tx_bytes": 33,
        f"{IB}hfi1_0_1_ext:port_rcv_data": 240, "cxi:::cxi0:hni_sts_rx_ok_octets": 42,
        "cxi:::cxi0:pct_spt_timeouts": 3, "cxi:::cxi0:atu_cache_miss": 24,
        "net:::eth0:tx:bytes": 45, "net:::lo:rx:bytes": 45}
    assert {name: totals[name] for name in expected} == expected
    assert not any(traces.quality[name] for name in expected)
    assert traces.events[f"{IB}mlx5_0_1_ext:port_xmit_data"]["unit"] == b"bytes"
    assert f"{IB}mlx5_0_1:symbol_error" in traces.counted_with(ERROR)
    assert f"{IB}mlx5_0_1:port_xmit_wait" in traces.counted_with(CONGESTION)
    assert traces.by_function["MPI_Reduce_local", "cxi:::cxi0:hni_sts_tx_ok_octets"] == 39


def test_each_byte_on_a_wire_is_in_one_sent_counter(fabric):
    ports = {f"{IB}{device}_1_ext:port_xmit_data" for device in ("mlx5_0", "mlx4_0", "hfi1_0")}
    assert fabric[1].counted_with(SENT) == ports | {
        f"{IB}efa_0_1_ext:tx_bytes", "cxi:::cxi0:hni_sts_tx_ok_octets", "net:::eth0:tx:bytes"}


@pytest.mark.parametrize("counter, total, flag", [
    ("mlx4_0_1_ext:port_xmit_data", 4 * 99, SATURATED), ("mlx5_0_1:link_downed", None, SATURATED),
    ("mlx4_0_1_ext:port_rcv_data", 4 * (1000 + 70), RESET),
    ("hfi1_0_1_ext:port_xmit_data", 8 * 20, DROPPED)])
def test_a_count_that_is_a_lower_bound_says_why(fabric, counter, total, flag):
    totals, traces, _ = fabric
    assert (totals.get(IB + counter), traces.quality[IB + counter]) == (total, flag)


@pytest.mark.parametrize("event, reason", [
    (f"{IB}mlx4_0_2_ext:port_xmit_data", "N/A (no PMA)"),
    ("net:::eth0:tx:byts", "did you mean net:::eth0:tx:bytes?"),
    ("mx:::COUNTERS_UPTIME", "neither mx_counters nor omx_counters is on PATH")])
def test_a_request_that_cannot_be_met_is_absent_and_told_once(fabric, event, reason):
    totals, traces, messages = fabric
    assert event not in totals and reason in traces.events[event]["absent"].decode()
    told, = (line for line in messages if f"cannot count {event}: " in line)
    assert reason in told


UNEXPECTED = "mpi_t:::pml_ob1_unexpected_msgq_length"
POSTED = "mpi_t:::pml_ob1_posted_recvq_length"


@pytest.mark.sanitize
def test_queue_lengths_are_gauges_and_unsafe_variables_are_refused(job):
    done = job.record(2, "--interval", "0", "-e", f"{UNEXPECTED},{POSTED},mpi_t:::mtl_psm2_tx_num",
                      build.program("mpi/node/queues.c"))
    traces = Traces(job.trace)
    assert traces.counted_with(GAUGE) == {UNEXPECTED, POSTED}
    # The sixth message may also have arrived before its receive was posted.
    assert traces.highest[1, UNEXPECTED] in (5, 6) and traces.highest[1, POSTED] == 3
    assert done.stderr.count("cannot count mpi_t:::mtl_psm2_tx_num: the MPI_T variables") == 1


@pytest.mark.both_mpis
def test_a_queue_that_this_mpi_does_not_keep_is_refused_without_harm(job):
    without_ob1 = {"OMPI_MCA_pml": "ucx", "OMPI_MCA_pml_ucx_tls": "any",
                   "OMPI_MCA_pml_ucx_devices": "any"}
    done = job.record(2, "-e", f"{POSTED},mpi_t:::posted_recvq_length",
                      build.program("mpi/node/queues.c"), env=without_ob1)
    assert f"cannot count {POSTED}: only Open MPI with '--mca pml ob1' has it" in done.stderr
    assert "posted_recvq_length: this MPI library was built without that variable" in done.stderr
