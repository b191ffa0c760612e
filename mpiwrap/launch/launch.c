#include "launch/launch.h"

#include "launch/other_mpi.h"
#include "launch/spawn.h"
#include "launch/witness.h"

void *mt_launch_starting(const char *function, const void *caller)
{
    mt_witness_release();
    return mt_other_mpi_entry(function, caller);
}

/* Before the runtime's own constructors: stepping aside starts the program afresh. */
__attribute__((constructor(102))) static void look_around(int argc, char **argv)
{
    (void)argc;
    mt_witness_watch();
    mt_other_mpi_check_at_load(argv);
    mt_spawn_receive_options();
}
