"""ring.c, through mpi4py."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
rank, size = world.rank, world.size
out, received = array("i", [rank + 1] * 100), array("i", [0] * 128)
for tag in range(5):
    request = world.Irecv(received, MPI.ANY_SOURCE, tag)
    world.Send(out, (rank + 1) % size, tag)
    request.Wait()
    total = received[:1]
    world.Allreduce(MPI.IN_PLACE, total)
if rank == 0:
    print(total[0])
