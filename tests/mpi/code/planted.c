/* Plants time in functions of every kind. With -DPLUGIN=NAME it is a library for dlopen. */
#include "planted.h"

#ifdef PLUGIN
#define TEXT(name) #name
#define NAME_OF(name) TEXT(name)

static __attribute__((noinline)) void PLUGIN(void)
{
    WORK(NAME_OF(PLUGIN), 0.2);
}

int run(void)
{
    PLUGIN();
    return 0;
}
#else
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <string.h>

void in_cxx(void), in_fortran(void);

static inline __attribute__((always_inline)) void inlined(void)
{
    WORK("inlined", 0.2);
}

static __attribute__((noinline)) void hidden(void)
{
    WORK("hidden", 0.3);
    inlined();
}

void exported(int bytes);
__attribute__((noinline)) void exported(int bytes)
{
    volatile char larger_than_a_copy[bytes];
    larger_than_a_copy[0] = 0;
    WORK("exported", 0.2 + larger_than_a_copy[0]);
}

static void handler(int number)
{
    (void)number;
    WORK("handler", 0.2); /* NOLINT(bugprone-signal-handler): the program raises it itself */
}

static void in_library(void)
{
    static char bytes[1 << 20];
    void *(*volatile fill)(void *, int, size_t) = memset;
    for (double end = seconds_of(CLOCK_THREAD_CPUTIME_ID) + 0.1;
         seconds_of(CLOCK_THREAD_CPUTIME_ID) < end;)
        fill(bytes, 1, sizeof bytes);
}

/* The second takes the first's address. */
static void run_plugin(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    ((int (*)(void))dlsym(library, "run"))();
    dlclose(library);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    hidden();
    exported(argc * 500000);
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    run_plugin("./first.so");
    run_plugin("./second.so");
    in_library();
    in_cxx();
    in_fortran();
    MPI_Finalize();
    return 0;
}
#endif
