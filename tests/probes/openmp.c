/* openmp CASE: two OpenMP threads that wait for each other in known ways. */
#include <mpi.h>
#include <omp.h>

#include "planted.h"

static void barriers(void)
{
#pragma omp parallel num_threads(2)
    {
        work(omp_get_thread_num() ? 0.15 : 0);
#pragma omp barrier
#pragma omp for
        for (int i = 0; i < 2; i++)
            work(i ? 0 : 0.15);
#pragma omp single
        {
#pragma omp task
            work(0.15);
#pragma omp taskwait
        }
    }
    work(0.15);
}

static void nested(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
    work(omp_get_thread_num() ? 0.2 : 0);
}

static void locks(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        long since_ns = now_ns(CLOCK_MONOTONIC);
#pragma omp critical
        {
            lock_ns += now_ns(CLOCK_MONOTONIC) - since_ns;
            work(0.15);
        }
#pragma omp barrier
        TIMED(lock_ns, omp_set_lock(&lock));
        work(0.15);
        omp_unset_lock(&lock);
    }
}

/* Reading the runtime's clock is work. */
static void clock_loop(void)
{
    long start_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
    while (now_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns < 300000000)
        for (int i = 0; i < 10000; i++)
            omp_get_wtime();
    user_ns += now_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
}

/* The first has long regions, and the second ones that are far shorter than a sample. */
static void serial_in(int steps)
{
    for (int step = 0; step < steps; step++) {
        serial_part(0.6 / steps);
#pragma omp parallel num_threads(2)
        even_part(0.3 / steps);
    }
}

static void serial_once(void)
{
    serial_in(1);
}

static void serial_often(void)
{
    serial_in(237);
}

static void imbalance(void)
{
    enum { STEPS = 53 };
    for (int step = 0; step < STEPS; step++) {
#pragma omp parallel num_threads(2)
        even_part(0.2 / STEPS);
#pragma omp parallel num_threads(2)
        uneven_part((omp_get_thread_num() ? 0.1 : 0.7) / STEPS);
    }
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    run_case((planted_case[]){{"barriers", barriers},
                              {"nested", nested},
                              {"locks", locks},
                              {"clock_loop", clock_loop},
                              {"serial_once", serial_once},
                              {"serial_often", serial_often},
                              {"imbalance", imbalance},
                              {0}},
             argv[1]);
    MPI_Finalize();
}
