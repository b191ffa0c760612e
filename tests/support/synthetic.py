"""Traces that no program made, so that every figure is known exactly. Times are nanoseconds."""

import subprocess

from support import build

SYNTHESIZE = build.BUILD / "tests" / "analysis" / "synthetic" / "synthesize"

# The values of src/trace/rank.h.
SEND, RECEIVE, PROBE, BARRIER, ALL_TO_ALL, ONE_TO_ALL, ALL_TO_ONE, SCAN, NEIGHBOR, MANAGE = range(
    1, 11)
PUT, GET, ACCUMULATE, WRITE, READ, LOCK, UNLOCK, FLUSH = range(11, 19)
(WILDCARD, SYNCHRONOUS, BUFFERED, PARTITIONED, CANCELLED, FREED, AMBIGUOUS, PAUSED,
 UNFINISHED, FAILED, EXCLUSIVE) = (1 << bit for bit in range(11))
UNKNOWN, RUNNING, FINALIZED = range(3)
NONE, ANY, FOREIGN = -1, -2, -3
WORLD = 1
STATES = ("user", "kernel", "io", "sleep", "lock", "idle", "gpu_wait", "preempted", "mpi", "paused",
          "tool")
SAMPLE_PERIOD_NS = 10 ** 7

BOOT_NS = 10 ** 12
EPOCH_NS = 17 * 10 ** 17


def write_halo(directory, **settings):
    """A halo exchange of any size. tests/analysis/synthetic/halo.c lists the settings."""
    subprocess.run([SYNTHESIZE, "halo", directory, *(f"{k}={v}" for k, v in settings.items())],
                   check=True, timeout=600)


class Call:
    def __init__(self, rank, function, start, end, thread, polls, gap):
        self.rank, self.function, self.start, self.end = rank, function, start, end
        self.thread, self.polls, self.gap = thread, polls, gap
        self.path = None

    def posts(self, kind, peer=NONE, **details):
        """An operation that this call posts and, unless `ends` names another or None, completes."""
        self.rank.operation(self, kind, peer, **{"ends": self, **details})
        return self


class Rank:
    """It starts at true time 0. Set the attributes, and add calls in any order."""

    def __init__(self, number, end):
        self.number, self.end = number, end
        self.host, self.ending, self.timeline_end = "node", FINALIZED, None
        self.paused, self.profile_mode, self.signal = 0, False, 0
        self.real_time_error = 0
        self.clock = lambda true_ns: true_ns
        self.calls, self.operations, self.visits, self.comms = [], [], [], []
        self.sequences, self.neighbors, self.pending = {}, [], []
        self.samples, self.gaps, self.frames, self.folded = [], [], {}, set()

    def call(self, function, start, end, thread=0, polls=0, gap=0):
        """MPI_Send@2 is another site than MPI_Send."""
        self.calls.append(Call(self, function, start, end, thread, polls, gap))
        return self.calls[-1]

    def operation(self, call, kind, peer, ends=None, tag=0, size=8, comm=WORLD, flags=0, places=0):
        """Operations are posted in the order of adding. A paused one has no call, and `places`."""
        if BARRIER <= kind <= MANAGE:
            places = self.sequences[comm] = self.sequences.get(comm, -1) + 1
        self.operations.append((call, ends, size * (kind != RECEIVE), size * (kind != SEND), places,
                                comm, peer, tag, flags, kind))

    def send(self, to, start, end, thread=0, **details):
        return self.call("MPI_Send", start, end, thread).posts(SEND, to, **details)

    def receive(self, source, start, end, thread=0, **details):
        return self.call("MPI_Recv", start, end, thread).posts(RECEIVE, source, **details)

    def barrier(self, start, end, **details):
        return self.call("MPI_Barrier", start, end).posts(BARRIER, **details)

    def stick(self, function, start, kind=0, peer=NONE, comm=WORLD, polls=0):
        """An operation of a call, or of a loop of polls, that lasts until the rank is killed."""
        self.ending = UNKNOWN
        self.pending.append((function, start, polls, kind, comm, peer,
                             self.sequences.get(comm, -1) + 1))

    def listen_to(self, *sources, comm=WORLD):
        self.neighbors += [("neighbor", comm, source) for source in sources]

    def visit(self, region, start, end, depth=0):
        self.visits.append((end, -depth, start, region))

    def sample(self, stack, start, end, state="user"):
        """A stack reads "main:12;solve". State "mpi" is time preempted in a call."""
        self.samples.append((end, start, self.frame(stack), STATES.index(state)))

    def thin(self, *gaps):
        """Leaves the calls that reach into these intervals to the totals, as a recorder does."""
        for start, end in gaps:
            self.folded |= {call for call in self.calls if call.end > start and call.start < end}
            kept = [call for call in self.calls if call not in self.folded]
            start = max(call.end for call in kept if call.end <= start)
            end = min(call.start for call in kept if call.start >= end)
            self.gaps.append((start, end))
            self.samples = [row for row in self.samples if not start < row[0] <= end]
        self.operations = [
            (None, None, 0, 0, 1, *row[5:8], PAUSED, row[9]) if row[0] in self.folded else row
            for row in self.operations if row[0] not in self.folded or row[9] <= RECEIVE]

    def frame(self, stack):
        if stack and stack not in self.frames:
            self.frame(stack.rpartition(";")[0])
            self.frames[stack] = len(self.frames)
        return self.frames.get(stack, -1)

    def comm(self, number, members, remote=()):
        self.comms.append(("comm", number, len(members), len(remote), members.index(self.number),
                           *members, *remote))

    def lines(self, world_size):
        def time(true_ns):
            return BOOT_NS + round(self.clock(true_ns))

        calls = [Call(self, "MPI_Init", -10, 0, 0, 0, 0), *self.calls]
        if self.ending == FINALIZED and self.timeline_end is None:
            calls.append(Call(self, "MPI_Finalize", self.end, self.end + 10, 0, 0, 0))
        calls.sort(key=lambda call: call.start)
        rows = {call: row for row, call in enumerate(c for c in calls if c not in self.folded)}
        sites = list(dict.fromkeys([*(call.function for call in calls),
                                    *(row[0] for row in self.pending)]))
        regions = list(dict.fromkeys(visit[-1] for visit in self.visits))
        yield ("rank", self.number, world_size, self.ending, time(0), time(self.end),
               EPOCH_NS + self.real_time_error,
               -1 if self.timeline_end is None else time(self.timeline_end), self.paused,
               int(self.profile_mode), self.signal, time(self.end) if self.signal else 0, self.host)
        for site in sites:
            function, _, offset = site.partition("@")
            yield ("site", offset or 0, function)
        paths = [self.frame(call.path) for call in calls]
        for stack in self.frames:
            above, _, innermost = stack.rpartition(";")
            name, _, line = innermost.partition(":")
            yield ("frame", self.frame(above), line or 1, name)
        yield from self.comms
        yield from self.neighbors
        yield from (("region", region) for region in regions)
        for call, path in zip(calls, paths):
            if call in self.folded:
                yield ("folded", time(call.start), call.end - call.start,
                       sites.index(call.function))
                continue
            yield ("call", time(call.start), time(call.end) - time(call.start) - call.gap, call.gap,
                   call.polls, sites.index(call.function), call.thread, path)
        for end, start, *rest in sorted(self.samples):
            yield ("sample", time(start), time(end) - time(start), *rest)
        yield from (("gap", time(start), time(end)) for start, end in self.gaps)
        for call, ends, *rest in self.operations:
            yield ("op", rows.get(call, -1), rows.get(ends, -1), *rest,
                   sites.index(call.function) if call else -1)
        for end, minus_depth, start, region in sorted(self.visits):
            yield ("visit", time(start), time(end) - time(start), regions.index(region), 0,
                   -minus_depth)
        for function, start, *rest in self.pending:
            yield ("pending", sites.index(function), time(start), *rest)
        yield ("end",)


def make_ranks(count, end):
    return [Rank(number, end) for number in range(count)]


def write(directory, ranks):
    """A rank that is None is missing."""
    script = "".join(" ".join(map(str, line)) + "\n"
                     for rank in ranks if rank for line in rank.lines(len(ranks)))
    subprocess.run([SYNTHESIZE, "script", directory], input=script, text=True, check=True,
                   timeout=120)
