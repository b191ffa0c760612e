/* known_instructions: for AArch64. Two functions run loops of 300 million passes. */
#include <mpi.h>

__attribute__((noinline)) static void three_a_pass(long passes)
{
    __asm__ volatile("1: nop\n subs %0, %0, 1\n b.ne 1b" : "+r"(passes) : : "cc");
}

__attribute__((noinline)) static void eight_a_pass(long passes)
{
    __asm__ volatile("1: .rept 6\n nop\n .endr\n subs %0, %0, 1\n b.ne 1b" : "+r"(passes) : : "cc");
}

enum { PASSES = 300000000 };

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    three_a_pass(PASSES);
    MPI_Barrier(MPI_COMM_WORLD);
    eight_a_pass(PASSES);
    MPI_Finalize();
    return 0;
}
