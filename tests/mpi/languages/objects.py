"""Two ranks exchange a pickled object and a buffer through mpi4py."""

from mpi4py import MPI

world = MPI.COMM_WORLD
if world.rank == 0:
    message = {"step": 7, "cells": list(range(100))}
    world.send(message, dest=1)
    world.Recv(bytearray(50), source=1)
    print(len(MPI.pickle.dumps(message)))
else:
    assert world.recv()["step"] == 7
    world.Send(bytes(24), dest=0)
