// Writes a file through C++ streams, and reads it back.
#define OMPI_SKIP_MPICXX
#include <fstream>
#include <mpi.h>
#include <string>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    std::ofstream("stream") << 12345 << '\n' << std::string(300000, 'x');
    std::ifstream input("stream");
    for (std::string word; input >> word;)
        continue;
    MPI_Finalize();
}
