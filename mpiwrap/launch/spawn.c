#include "launch/spawn.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/install.h"
#include "launch/environment.h"
#include "runtime/define.h"
#include "runtime/lifecycle.h"

/* Open MPI's key for variables to set in the children, one a line. */
#define ENVIRONMENT_KEY "env"

static bool is_root(int root, MPI_Comm comm)
{
    int rank;
    return comm != MPI_COMM_NULL && PMPI_Comm_rank(comm, &rank) == MPI_SUCCESS && rank == root;
}

static MPI_Info with_wrapper(MPI_Info given, const char *library)
{
    char own[MPI_MAX_INFO_VAL + 1] = "", value[MPI_MAX_INFO_VAL];
    int found = 0;
    MPI_Info info;
    if (given == MPI_INFO_NULL) {
        PMPI_Info_create(&info);
    } else {
        PMPI_Info_dup(given, &info);
        PMPI_Info_get(given, ENVIRONMENT_KEY, MPI_MAX_INFO_VAL, own, &found);
    }
    if (snprintf(value, sizeof value, "LD_PRELOAD=%s\nMPITALLY_OUTPUT=%s\n%s", library,
                 mt_runtime_directory(), own) < (int)sizeof value)
        PMPI_Info_set(info, ENVIRONMENT_KEY, value);
    else
        mt_warn("spawned processes are not recorded: the paths are too long for an MPI_Info");
    return info;
}

MPI_Info *mt_spawn_infos_create(int count, const MPI_Info infos[], int root, MPI_Comm comm)
{
    char library[PATH_MAX];
    if (!mt_runtime_directory() || !is_root(root, comm) || count < 1 || !infos ||
        mt_install_find(".", MT_WRAPPER_FILE, library) != MT_OK)
        return NULL;
    MPI_Info *own = calloc(count, sizeof(MPI_Info));
    for (int i = 0; own && i < count; i++)
        own[i] = with_wrapper(infos[i], library);
    return own;
}

void mt_spawn_infos_free(int count, MPI_Info infos[])
{
    for (int i = 0; infos && i < count; i++)
        PMPI_Info_free(&infos[i]);
    free(infos);
}
