"""Plants time in a script's functions, and calls MPI through mpi4py or else through ctypes."""

import ctypes
import sys
import threading
import time

if sys.argv[1] == "mpi4py":
    from mpi4py import MPI
    barrier, finalize = MPI.COMM_WORLD.Barrier, MPI.Finalize
else:
    import functools
    mpi = ctypes.CDLL("libmpi.so.40", ctypes.RTLD_GLOBAL)
    mpi.MPI_Init(None, None)
    world = ctypes.byref(ctypes.c_int.in_dll(mpi, "ompi_mpi_comm_world"))
    barrier, finalize = functools.partial(mpi.MPI_Barrier, world), mpi.MPI_Finalize


def timed(work, seconds):
    start = time.monotonic()
    work(time.thread_time() + seconds)
    print(work.__name__, time.monotonic() - start)


def rélax(end):
    while time.thread_time() < end:
        sum(range(100000))  # the hot line


def interpret(end):
    while time.thread_time() < end:
        for step in range(20000):
            step *= step


def doze(_):
    time.sleep(0.2)


def exchange():
    barrier()  # the first call
    barrier()  # the second call


def main():
    timed(rélax, 0.3)
    worker = threading.Thread(target=timed, args=(interpret, 0.2))
    worker.start()
    worker.join()
    timed(doze, 0)
    for _ in range(3):
        exchange()
    finalize()


main()
