"""Synthetic traces of small programs, run here on a network whose times are known. A program is a
generator for each rank, which yields what that rank does next. Times are nanoseconds."""

import random
from collections import defaultdict, deque

from support import synthetic

US, MS = 10 ** 3, 10 ** 6
CALL_NS = 100


def work(stack, ns, state="user"):
    return "work", stack, round(ns), state


def send(to, size=8, site=0):
    return "send", to, size, site


def receive(source, site=0):
    return "receive", source, site


def allreduce(site=0, path=None, size=8, stall=0):
    """`stall` is how long the rank is preempted in it, once all have come."""
    return "allreduce", site, path, size, stall


def local(function):
    return "local", function


class Run:
    def __init__(self, program, size, latency=1000, bytes_per_ns=None, samples=True):
        self.latency, self.bytes_per_ns, self.samples = latency, bytes_per_ns, samples
        self.ranks = synthetic.make_ranks(size, 0)
        self.random = random.Random(1)
        self.due = [self.next_period() for _ in range(size)]
        self.channels, self.entries = defaultdict(deque), defaultdict(list)
        self.unrecorded = defaultdict(lambda: defaultdict(int))
        running = deque(self.follow(rank, program(rank.number)) for rank in self.ranks)
        while running:
            if next(running[0], None):
                running.rotate(-1)
            else:
                running.popleft()
        for rank in self.ranks:
            self.record_preemption(rank, rank.end)
        self.ns = max(rank.end for rank in self.ranks)

    def next_period(self):
        """Uneven, so that no step is in time with the samples."""
        return round(synthetic.SAMPLE_PERIOD_NS * self.random.uniform(0.9, 1.1))

    def follow(self, rank, actions):
        """Yields while the rank is blocked."""
        for name, *details in actions:
            yield from getattr(self, name)(rank, *details) or ()

    def work(self, rank, stack, ns, state):
        start, rank.end = rank.end, rank.end + ns
        if not self.samples:
            return
        if state == "preempted":
            self.preempted(rank, stack, ns)
            return
        while self.due[rank.number] <= ns:
            seen = start + self.due[rank.number]
            rank.sample(stack, seen - synthetic.SAMPLE_PERIOD_NS, seen, state)
            self.record_preemption(rank, seen)
            self.due[rank.number] += self.next_period()
        self.due[rank.number] -= ns

    def preempted(self, rank, stack, ns):
        if ns:
            self.unrecorded[rank.number][stack] += ns

    def record_preemption(self, rank, time):
        """As the sampler does, with the next sample."""
        for stack, ns in self.unrecorded.pop(rank.number, {}).items():
            rank.sample(stack, time - ns, time, "preempted" if stack else "mpi")

    def moving_ns(self, size):
        return round(size / self.bytes_per_ns) if self.bytes_per_ns else 0

    def local(self, rank, function):
        rank.end = rank.call(function, rank.end, rank.end + CALL_NS).end

    def send(self, rank, to, size, site):
        self.channels[rank.number, to].append((rank.end, size))
        call = rank.call(f"MPI_Send@{site}", rank.end, rank.end + CALL_NS)
        rank.end = call.posts(synthetic.SEND, to, size=size, flags=synthetic.BUFFERED).end

    def receive(self, rank, source, site):
        while not self.channels[source, rank.number]:
            yield True
        sent, size = self.channels[source, rank.number].popleft()
        end = max(sent + self.latency, rank.end) + CALL_NS + self.moving_ns(size)
        rank.call(f"MPI_Recv@{site}", rank.end, end).posts(synthetic.RECEIVE, source, size=size)
        rank.end = end

    def allreduce(self, rank, site, path, size, stall):
        entries = self.entries[rank.sequences.get(synthetic.WORLD, -1)]
        entries.append(rank.end)
        while len(entries) < len(self.ranks):
            yield True
        rounds = (len(self.ranks) - 1).bit_length()
        end = max(entries) + rounds * self.latency + self.moving_ns(size)
        self.preempted(rank, None, stall)
        call = rank.call(f"MPI_Allreduce@{site}", rank.end, end + stall)
        call.posts(synthetic.ALL_TO_ALL, size=size).path = path if self.samples else None
        rank.end = call.end
