/* The C++ part of planted.c. */
#include <algorithm>
#include <array>

#include "planted.h"

namespace physics
{
template <class T> struct Pair {
    __attribute__((noinline)) T compute(int factor) const
    {
        WORK("physics::Pair<double>::compute", 0.1 * factor);
        return 0;
    }
};

namespace
{
struct Grid {
    inline __attribute__((always_inline)) void sweep()
    {
        WORK("physics::Grid::sweep", 0.2);
    }
};
} // namespace

__attribute__((noinline)) void step()
{
    Pair<double>().compute(2);
    Grid().sweep();
    std::array<int, 1> cells{};
    std::for_each(cells.begin(), cells.end(), [](int) { WORK("physics::step::lambda", 0.2); });
}

__attribute__((noinline)) void threaded()
{
#pragma omp parallel num_threads(1)
    WORK("physics::threaded", 0.2);
}
} // namespace physics

extern "C" void in_cxx()
{
    physics::step();
    physics::threaded();
}
