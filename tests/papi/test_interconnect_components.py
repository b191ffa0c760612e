"""Each interconnect through the PAPI API, which gives raw values."""

import pytest

from support.interconnect import (Machine, cxi_device, ib_port, mx_text, net_table, omx_text,
                                  why_no_namespaces)
from support.papi_counts import check, count

pytestmark = pytest.mark.sanitize

NET_COLUMNS = [f"rx:{name}" for name in "bytes packets errors dropped fifo frame compressed "
               "multicast".split()] + [f"tx:{name}" for name in "bytes packets errors dropped fifo "
                                       "colls carrier compressed".split()]


def test_mx_gives_each_name_its_own_line_whatever_the_order(job):
    names = {
        "Lanai uptime (seconds)": "LANAI_UPTIME",
        "Counters uptime (seconds)": "COUNTERS_UPTIME",
        "Bad CRC8 (Port 0)": "BAD_CRC8",
        "Bad CRC8 (Port 1)": "BAD_CRC8:port=1",
        "Net send KBytes (Port 0)": "NET_SEND_KBYTES",
        "Net bad PHY/CRC32 drop (Port 0)": "NET_BAD_PHY/CRC32_DROP",
        "push_obsolete": "PUSH_OBSOLETE",
        "pull_obsolete": "pull_obsolete",
        "out_of_rdma handles": "OUT_OF_RDMA_HANDLES",
        "Packets resent": "PACKETS_RECENT",
        "Packets dropped (data send side)": "PACKETS_DROPPED",
        "(Devel) Simulated packets lost (Port 0)": "SIMULATED_PACKETS_LOST:board=0:port=0",
    }
    before = [(label, 1000 * line) for line, label in enumerate(names)]
    after = [(label, 1001 * line + 1) for line, label in enumerate(names)]
    machine = Machine(job.directory, {"board0": mx_text(before, 2)},
                      {"board0": mx_text([("New line", 5), *reversed(after)], 2)},
                      command="mx_counters")
    check(job, machine, {f"mx:::{name}": line + 1 for line, name in enumerate(names.values())})


@pytest.mark.parametrize("sigchld", ["handle", "ignore"])
def test_mx_boards_ports_repeats_and_wraps(job, sigchld):
    def boards(step):
        wrapping = (2**32 - 10 + step * 2**30) % 2**32
        return {"board0": mx_text([("query_unknown (Port 0)", step), ("Raw sends", wrapping),
                                   ("query_unknown (Port 0)", 2 * step)]),
                "board1": mx_text([("Raw sends (Port 0)", 3 * step),
                                   ("Raw sends (Port 1)", 4 * step)], 2)}

    check(job, Machine(job.directory, *map(boards, range(6)), command="mx_counters"), {
        "mx:::QUERY_UNKNOWN": 5, "mx:::QUERY_UNKNOWN_2": 10, "mx:::RAW_SENDS": 5 * 2**30,
        "mx:::RAW_SENDS:board=1": 15, "mx:::raw_sends:PORT=1:board=1": 20,
        "mx:::RAW_SENDS:board=2": "refused", "mx:::RAW_SENDS:port=1": "refused",
        "mx:::RAW_SENDS:colour=1": "refused"}, SIGCHLD=sigchld)


def test_a_command_that_ignores_the_board_number_has_one_board(job):
    machine = Machine(job.directory, {"board0": mx_text([("Raw sends", 1)]), "misdeed": "board=0"},
                      {"board0": mx_text([("Raw sends", 8)])}, command="mx_counters")
    check(job, machine, {"mx:::RAW_SENDS": 7, "mx:::RAW_SENDS:board=1": "refused"})


def test_open_mx_prints_all_boards_after_its_shared_memory_counters(job):
    def text(step):
        boards = [omx_text(f"n1:{n} (board #{n} name eth{n} addr 00:11:22:33:44:5{n})",
                           [("Send Tiny", (n + 1) * step), ("Recv Medium Frag", 0)])
                  for n in range(2)]
        shared = omx_text("Shared Communication (addr 00:00:00:00:00:00)",
                          [("Send Tiny", 100 * step)])
        return {"board0": "\n".join([shared, *boards]), "board1": boards[1]}

    check(job, Machine(job.directory, text(1), text(8), command="omx_counters"),
          {"mx:::SEND_TINY": 7, "mx:::SEND_TINY:board=1": 14, "mx:::RECV_MEDIUM_FRAG": 0})


@pytest.mark.parametrize("misdeed", ["exit 1", "kill -9 $$", "echo rubbish: 1x; exit", "exec yes"])
def test_a_command_that_goes_wrong_gives_an_error_and_no_number(job, misdeed):
    machine = Machine(job.directory, {"board0": mx_text([("Raw sends", 1)])}, {"misdeed": misdeed},
                      command="mx_counters")
    check(job, machine, {"mx:::RAW_SENDS": "failed"})


def test_infiniband_gives_words_under_both_of_papis_spellings(job):
    def files(step):
        return {**ib_port("mlx5_0", port_xmit_data=2**32 - 5 + 10 * step, port_rcv_data=20 * step,
                          symbol_error=step, port_xmit_wait="N/A (no PMA)"),
                **ib_port("mlx5_0", folder="hw_counters", out_of_buffer=3 * step, lifespan=10),
                **ib_port("mlx5_0", 2, port_xmit_data=4 * step)}

    expected = {"1_ext:port_xmit_data": 10, "1:port_rcv_data": 20, "1:SYMBOL_ERROR": 1,
                "1_ext:out_of_buffer": 3, "2_ext:port_xmit_data": 4,
                "1:port_xmit_wait": "refused", "1_ext:lifespan": "refused"}
    check(job, Machine(job.directory, files(0), files(1)),
          {f"infiniband:::mlx5_0_{name}": value for name, value in expected.items()})


def test_cxi_reads_the_value_before_the_timestamp(job):
    stages = [{**cxi_device("cxi0", hni_sts_tx_ok_octets=2**50 + 7 * step),
               **cxi_device("cxi1", atu_cache_miss=9 * step)} for step in range(2)]
    machine = Machine(job.directory, {**stages[0], **cxi_device("cxi0", **{"ALL-in-binary": 0})},
                      stages[1])
    listed = job.mpitally("events", "--all", env=machine.env).stdout.split()
    assert [word for word in listed if word.startswith("cxi:::")] == [
        "cxi:::cxi0:hni_sts_tx_ok_octets", "cxi:::cxi1:atu_cache_miss"]
    check(job, machine,
          {"cxi:::cxi0:hni_sts_tx_ok_octets": 7, "cxi:::cxi1:ATU_CACHE_MISS": 9,
           "cxi:::cxi2:hni_sts_tx_ok_octets": "refused"})


def test_net_has_the_sixteen_columns_of_papi(job):
    machine = Machine(job.directory, net_table(eth1=[2**40] * 16, eth10=[0] * 16),
                      net_table(eth10=[99] * 16, eth1=range(2**40 + 1, 2**40 + 17)))
    check(job, machine, {f"net:::eth1:{name}": i + 1 for i, name in enumerate(NET_COLUMNS)})


@pytest.mark.skipif(bool(why_no_namespaces()), reason=str(why_no_namespaces()))
def test_net_counts_real_packets_of_its_own_namespace_whatever_sys_shows(job):
    send = ("/usr/bin/python3 -c \"import socket; s = socket.socket(type=socket.SOCK_DGRAM);"
            "s.bind(('127.0.0.1', 0)); [s.sendto(bytes(972), s.getsockname()) for _ in range(9)]\"")
    launcher = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    counts = count(job, [f"net:::lo:{name}" for name in NET_COLUMNS], {"STEP": send}, launcher)
    # Each packet has 28 bytes of IP and UDP headers.
    assert list(counts.values()) == 2 * [9000, 9, 0, 0, 0, 0, 0, 0]
