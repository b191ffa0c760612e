/* Rank R writes R + 1 times 5,000 bytes and reads 300, among enough calls to fill many blocks. */
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static char bytes[5000];
    int rank, size, failed = 0, file = open("/dev/zero", O_RDWR);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i <= rank; i++)
        failed |= write(file, bytes, sizeof bytes) != sizeof bytes;
    failed |= read(file, bytes, 300) != 300;
    for (int i = 0; i < 50000; i++)
        MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Finalize();
    return failed;
}
