"""What the merge adds up, on made-up ranks: two on node a, and one each on b and c."""

import pytest

from support import made_up
from support.made_up import (CONGESTION, ERROR, NODE, RECEIVED, SATURATED, SECOND, SENT, START,
                             site)

pytestmark = pytest.mark.sanitize

MB = 10**6
INSTRUCTIONS, CYCLES = dict(name="PAPI_TOT_INS"), dict(name="PAPI_TOT_CYC")
TX = dict(name="tx", unit="bytes", flags=NODE | SENT)
RX = dict(name="rx", unit="bytes", flags=NODE | RECEIVED)


def counter(event, total, thread=0, **more):
    return dict(event=event, total=total, thread=thread, **more)


def readings(event, *points):
    return [dict(event=event, thread=-1, time_ns=START + s * SECOND, value=v) for s, v in points]


@pytest.fixture(scope="module")
def cluster(module_job):
    trace = module_job.trace
    made_up.rank(
        trace, 0, 4, mpi=1, host="a", tool_ns=SECOND // 2, paused_ns=SECOND // 2,
        threads=[{"role": 1}, {}], events=[INSTRUCTIONS, CYCLES, TX],
        sites=[site("MPI_Send", 0.75, 3), site("MPI_Send", 0.25, 2, offset=0x20)],
        site_counters=[dict(owner=0, event=0, total=7), dict(owner=1, event=0, total=5)],
        counters=[counter(0, 600, in_mpi=100), counter(0, 200, thread=1), counter(1, 400),
                  counter(2, 60 * MB, thread=-1)],
        node_samples=readings(2, (0, 0), (4, 60 * MB)),
        peers=[dict(peer=2, messages_sent=3, bytes_sent=90 * MB),
               dict(peer=1, messages_sent=2, bytes_sent=5 * MB)])
    made_up.rank(
        trace, 1, 4, mpi=6, host="a", events=[TX, CYCLES, INSTRUCTIONS],
        sites=[site("MPI_Send", 6, 1, offset=0x20)], site_counters=[dict(event=2, total=30)],
        regions=[dict(name="solve", calls=2, duration_ns=7 * SECOND, mpi_ns=6 * SECOND)],
        region_counters=[dict(event=1, total=77)],
        counters=[counter(2, 100), counter(1, 200), counter(0, 100 * MB, thread=-1)],
        node_samples=readings(0, (2, 0), (10, 100 * MB), (6, 100 * MB)))
    made_up.rank(
        trace, 2, 4, mpi=4, host="b",
        events=[INSTRUCTIONS, RX, dict(name="symbol_error", flags=NODE | ERROR),
                dict(name="xmit_wait", flags=NODE | CONGESTION),
                dict(name="link_downed", flags=NODE | ERROR)],
        counters=[counter(0, 300), counter(1, 100 * MB, -1), counter(2, 12, -1),
                  counter(3, 900, -1), counter(4, 0, -1)],
        node_samples=readings(1, (0, 0), (10, 100 * MB)))
    made_up.rank(
        trace, 3, 4, wall=8, mpi=6, host="c",
        events=[dict(name="PAPI_TOT_INS", absent="no PMU"), dict(name="PAPI_L1_DCM", absent="no"),
                dict(name="old_tx", unit="bytes", flags=NODE | SENT)],
        counters=[counter(2, 0, -1, flags=SATURATED)])
    return module_job


def keyed(rows, key):
    return {row[key]: row for row in rows}


def fields(row, names):
    return [row[name] for name in names.split()]


def test_compute_is_what_wall_time_leaves_and_gives_the_pop_efficiencies(cluster):
    assert [row["compute_seconds"] for row in cluster.query("ranks")] == [8, 4, 6, 2]
    assert fields(cluster.summary(), "nodes wall_seconds load_balance communication_efficiency "
                  "parallel_efficiency") == [3, 10, 5 / 8, 8 / 10, 5 / 10]


def test_sites_merge_across_ranks_and_functions_across_sites(cluster):
    assert [fields(row, "caller file line calls seconds ranks max_rank")
            for row in cluster.query("sites")] == [
        ["app+0x20", None, None, 3, 6.25, 2, 1], ["app+0x10", None, None, 3, 0.75, 1, 0]]
    assert [fields(row, "rank calls seconds") for row in cluster.query("calls")] == [
        [0, 5, 1], [1, 1, 6]]


def test_event_statistics_cover_the_ranks_that_counted_it(cluster):
    events = keyed(cluster.query("events"), "event")
    statistics = "counted_by sum min mean max min_at max_at absent"
    assert fields(events["PAPI_TOT_INS"], statistics) == [3, 1200, 100, 400, 800, 1, 0, "no PMU"]
    assert fields(events["PAPI_L1_DCM"], statistics) == [0, *6 * [None], "no"]
    assert fields(cluster.query("counters")[0], "total in_mpi in_compute") == [600, 100, 500]


def test_instructions_per_cycle_needs_both_events(cluster):
    assert [row["instructions_per_cycle"] for row in cluster.query("ranks")] == [2, 0.5, None, None]
    assert cluster.summary()["instructions_per_cycle"] == 900 / 600


def test_counters_by_site_function_and_region(cluster):
    assert {row["caller"]: row["total"] for row in cluster.query("site_counters")} == {
        "app+0x10": 7, "app+0x20": 35}
    assert [fields(row, "function event total") for row in cluster.query("function_counters")] == [
        ["MPI_Send", "PAPI_TOT_INS", 42]]
    assert [fields(row, "region event total") for row in cluster.query("region_counters")] == [
        ["solve", "PAPI_TOT_CYC", 77]]


def test_a_nodes_counter_counts_once_and_a_stuck_one_is_not_zero(cluster):
    network = cluster.query("network")
    assert [fields(row, "node total") for row in network if row["event"] == "tx"] == [
        ["a", 100 * MB]]
    assert fields(keyed(network, "event")["old_tx"], "node total saturated") == ["c", None, 1]


def test_wire_bytes_stand_beside_mpis_bytes_between_nodes(cluster):
    assert [list(row.values())[:6] for row in cluster.query("nodes")] == [
        ["a", 2, 100 * MB, None, 90 * MB, 0], ["b", 1, None, 100 * MB, 0, 90 * MB],
        ["c", 1, None, None, 0, 0]]


def test_rates_join_the_readings_of_a_nodes_ranks(cluster):
    rates = cluster.query("rates")
    for node in ("a", None):
        rows = [row for row in rates if row["node"] == node]
        assert sum(row["bytes_sent"] for row in rows) == 100 * MB
        at = keyed(rows, "start_seconds")
        assert [at[s]["sent_per_second"] for s in (1, 3, 5, 7)] == pytest.approx(
            [0, 30 * MB, 20 * MB, 0], rel=1e-5)
    assert keyed([row for row in rates if row["node"] == "b"], "start_seconds")[5][
        "received_per_second"] == pytest.approx(10 * MB, rel=1e-5)


def test_a_burst_keeps_its_place_among_thousands_of_readings(job):
    samples = [dict(thread=-1, time_ns=START + ms * 10**6, value=MB * min(max(ms - 7000, 0), 100))
               for ms in range(10001)]
    made_up.rank(job.trace, 0, 1, events=[TX], node_samples=samples,
                 counters=[counter(0, 100 * MB, -1)])
    busiest = max(job.query("rates"), key=lambda row: row["bytes_sent"])
    assert busiest["start_seconds"] == 7
    assert busiest["bytes_sent"] == pytest.approx(100 * MB, rel=0.02)


def test_report_shows_extremes_and_the_counters_that_rose(cluster):
    report = " ".join(cluster.mpitally("report", cluster.trace).stdout.split())
    for expected in ["0 (most loaded) 8.00 s", "3 (least loaded) 2.00 s",
                     "PAPI_TOT_INS 1,200 400 100 (rank 1) 800 (rank 0)",
                     "1.50 instructions per cycle", "symbol_error 12 errors",
                     "xmit_wait 900 congestion", "saturated", "On the wire: 100 MB sent",
                     "90.0 MB in MPI's", "PAPI_TOT_INS on some ranks: no PMU"]:
        assert expected in report
    assert "link_downed" not in report
