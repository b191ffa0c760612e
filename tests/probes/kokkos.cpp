// Kokkos's regions and a profile section, around barriers.
#define OMPI_SKIP_MPICXX
#include <impl/Kokkos_Profiling.hpp>
#include <mpi.h>

namespace Kokkos
{
void initialize(int &argc, char **argv); // Kokkos_Core.hpp takes long to compile
void finalize();
} // namespace Kokkos

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    Kokkos::initialize(argc, argv);
    uint32_t section;
    Kokkos::Profiling::createProfileSection("section", &section);
    for (int step = 0; step < 3; step++) {
        Kokkos::Profiling::pushRegion("step");
        Kokkos::Profiling::startSection(section);
        Kokkos::Profiling::popRegion();
        MPI_Barrier(MPI_COMM_WORLD);
        Kokkos::Profiling::stopSection(section);
    }
    Kokkos::Profiling::destroyProfileSection(section);
    Kokkos::finalize();
    MPI_Finalize();
}
