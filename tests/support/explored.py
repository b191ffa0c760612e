"""Runs with stacks, for the HTML report and the exports. The made-up ones have exact times."""

from support import build, synthetic

MS, HOUR = 10**6, 3600 * 10**9
STEPS, STEP_MS, LONG_STEP = 10, 100, 6
ODD_NAME = "<img/src=x/onerror=alert(1)>"

SOURCE = (build.SOURCE / "tests/analysis/explored.c").read_text().splitlines()


def program():
    return build.program("analysis/explored.c")


def line_of(remark):
    (line,) = (n for n, text in enumerate(SOURCE, 1) if f"/* the {remark}" in text)
    return line


def run(rank, stack, start_ms, end_ms, state="user"):
    for ms in range(start_ms, end_ms, 10):
        rank.sample(stack, ms * MS, (ms + 10) * MS, state)


def write_steps(directory):
    """In each step of 100 ms both ranks run `usual` for 20 ms, and rank 1 then `refine` for 50, or
    in LONG_STEP 60. It sends rank 0 a message, and they meet. Then both sleep until the next."""
    waiter, late = ranks = synthetic.make_ranks(2, STEPS * STEP_MS * MS)
    for step in range(STEPS):
        start = step * STEP_MS
        sent = start + 70 + 10 * (step == LONG_STEP)
        for rank in ranks:
            run(rank, "main:10;usual:20", start, start + 20)
            run(rank, f"main:13;{ODD_NAME}", sent + 10, start + STEP_MS, "sleep")
            rank.barrier((sent + 9) * MS, (sent + 10) * MS).path = "main:12;swap:41"
        run(late, "main:11;refine:30", start + 20, sent)
        for call in (late.send(0, sent * MS, (sent + 9) * MS, tag=step, size=4096),
                     waiter.receive(1, (start + 20) * MS, (sent + 9) * MS, tag=step, size=4096)):
            call.path = "main:12;swap:40"
    synthetic.write(directory, ranks)


KEPT = [(0, 1), (100, 101), (199, 200)]  # hours


def write_thinned(directory):
    """200 hours, of which those of KEPT have a timeline. Rank 0 waits for half of each."""
    waiter, late = ranks = synthetic.make_ranks(2, 200 * HOUR)
    for start, _ in KEPT:
        waiter.barrier(int((start + 0.25) * HOUR), int((start + 0.75) * HOUR))
        late.barrier(int((start + 0.75) * HOUR) - 10, int((start + 0.75) * HOUR))
    for rank in ranks:
        rank.gaps = [(a[1] * HOUR, b[0] * HOUR) for a, b in zip(KEPT, KEPT[1:])]
    synthetic.write(directory, ranks)
