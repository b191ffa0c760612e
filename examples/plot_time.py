"""plot_time.py DIR [FILE]: draw where each rank's threads spent their time."""

import sys

import mpitally

run = mpitally.open(sys.argv[1])
time = run.time.merge(run.threads).query("role != 'mpi'")  # without the MPI library's helpers
seconds = time.pivot_table(index="rank", columns="state", values="seconds", aggfunc="sum")
axes = seconds.plot.bar(stacked=True, ylabel="thread seconds", rot=0)
axes.legend(title="state", loc="upper left", bbox_to_anchor=(1, 1))
axes.figure.savefig(sys.argv[2] if len(sys.argv) > 2 else "time.png", bbox_inches="tight")
