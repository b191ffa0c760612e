"""The programs of tests/findings, and what their reports must say."""

from typing import NamedTuple

from support import build

ANY = "any"
# Whether other processes take the cores is not in a test's hands.
OF_THE_MACHINE = ("preemption", "noise")
SPINNING = {"OMPI_MCA_mpi_yield_when_idle": "0"}


class Planted(NamedTuple):
    file: str
    name: str
    kind: str = None  # of the first finding; None for a healthy program
    rank: object = ANY
    function: str = ""
    second: tuple = None  # the kind and function of a further cause
    ranks: int = 2
    env: dict = None
    has_fix: bool = True

    def record(self, job, *more):
        program = build.program(f"findings/{self.file}.c", "-O2", "-fopenmp", "-fno-ipa-icf",
                                "-fno-optimize-sibling-calls")
        job.record(self.ranks, program, self.name, *more, env=self.env,
                   status=None if self.kind in ("crash", "hang") else 0)

    def faults(self, findings):
        """How the rows of `findings` differ from what was planted."""
        found = [row for row in findings
                 if row["kind"] not in OF_THE_MACHINE or self.kind in OF_THE_MACHINE]
        if not self.kind or not found:
            return [row["headline"] for row in found] + ["no finding"] * bool(self.kind)
        first, faults = found[0], []
        if first["kind"] != self.kind and not {first["kind"], self.kind} <= set(OF_THE_MACHINE):
            faults.append(f"kind {first['kind']}")
        if self.rank not in (ANY, first["rank"]):
            faults.append(f"rank {first['rank']}")
        if self.function not in (first["place"] or ""):
            faults.append(f"place {first['place']}")
        if self.second and not any(row["kind"] == self.second[0] and
                                   self.second[1] in (row["place"] or "") for row in found[1:]):
            faults.append(f"no {self.second}")
        return faults


PROGRAMS = [
    Planted("balance", "healthy"),
    Planted("balance", "healthy_halo"),
    Planted("balance", "healthy_without_calls"),
    Planted("balance", "heavy_rank", "imbalance", 1, "extra_work"),
    Planted("balance", "heavy_rank_in_short_steps", "imbalance", 0, "extra_work"),
    Planted("balance", "heavy_rank_without_calls", "imbalance", 1, "extra_work"),
    Planted("balance", "moving", "moving_imbalance", ANY, "extra_work"),
    Planted("balance", "moving_in_halo", "moving_imbalance", ANY, "extra_work"),
    Planted("balance", "phases_that_cancel", "moving_imbalance", ANY, "_phase"),
    Planted("balance", "chain", "serial_chain", ANY, "extra_work"),
    Planted("balance", "groups", "group_balance", 1, "long_range"),
    Planted("balance", "crash", "crash", 1, has_fix=False),
    Planted("balance", "deadlock", "hang", has_fix=False),
    Planted("steps", "healthy_with_a_log"),
    Planted("steps", "checkpoints", "io", 0, "write_checkpoint"),
    Planted("steps", "text_output", "io", None, "write_table"),
    Planted("steps", "one_sleeps", "sleep", 1, "wait_for_licence"),
    Planted("steps", "all_sleep", "sleep", None, "wait_for_licence"),
    Planted("steps", "sleep_and_imbalance", "sleep", 0, "wait_for_licence",
            ("imbalance", "extra_work")),
    Planted("steps", "imbalance_and_checkpoints", "imbalance", 1, "extra_work",
            ("io", "write_checkpoint")),
    Planted("steps", "serial_set_up", "startup", 0, "build_mesh"),
    Planted("steps", "common_set_up", "startup", None, "build_mesh"),
    Planted("steps", "slow_launch", "startup", ANY, "before MPI_Init", has_fix=False),
    Planted("steps", "slowdown", "slowdown", None, "search_list"),
    Planted("steps", "slow_steps_on_one_rank", "outlier_steps", 1, "remesh"),
    Planted("steps", "slow_steps_on_all", "outlier_steps", None, "remesh"),
    Planted("steps", "leak", "memory_growth", ANY, "remember_history", has_fix=False),
    Planted("threads", "healthy_threads", ranks=1),
    Planted("threads", "healthy_with_a_helper", ranks=1),
    Planted("threads", "uneven_threads", "thread_imbalance", 0, "uneven_work", ranks=1),
    Planted("threads", "serial_section", "serial_section", 0, "serial_work", ranks=1),
    Planted("threads", "critical_section", "lock_contention", 0, "update_total", ranks=1),
    Planted("threads", "mutex", "lock_contention", 0, "update_table", ranks=1),
    Planted("threads", "threads_on_one_core", "shared_core", 0, ranks=1),
    Planted("threads", "one_thread_on_two_cores", "unused_cores", ranks=1,
            env={"OMPI_MCA_rmaps_base_mapping_policy": "slot:PE=2",
                 "OMPI_MCA_hwloc_base_binding_policy": "hwthread",
                 "OMPI_MCA_hwloc_base_use_hwthreads_as_cpus": "1"}),
    Planted("messages", "large_messages", "bandwidth", None, "swap_field"),
    Planted("messages", "many_reductions", "latency", None, "dot_product", env=SPINNING),
    Planted("messages", "tiny_messages", "tiny_messages", ANY, "send_cell", env=SPINNING),
    Planted("messages", "polling", "busy_polling", ANY, "look_for_orders", env=SPINNING),
    Planted("messages", "window_lock", "lock_contention", ANY, "locked_work"),
    Planted("messages", "late_target", "late_target", 0, "target_work",
            env={"OMPI_MCA_osc": "pt2pt"}),
    Planted("messages", "ranks_on_one_core", "shared_core", env=SPINNING),
    Planted("messages", "busy_neighbour", "preemption"),
    Planted("messages", "daemons", "noise"),
]
