#include "adapter/spawn.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapter/preload.h"
#include "base/options.h"
#include "runtime/lifecycle.h"
#include "runtime/spool/define.h"

#define PRELOAD "LD_PRELOAD="

/* 0 for another MPI. The adapter's own header may be of another release. */
static long open_mpi_release(void)
{
    static const char start[] = "Open MPI v";
    char *text = calloc(1, MPI_MAX_LIBRARY_VERSION_STRING);
    int length;
    long release = 0;
    if (text && PMPI_Get_library_version(text, &length) == MPI_SUCCESS &&
        !strncmp(text, start, strlen(start)))
        release = strtol(text + strlen(start), NULL, 10);
    free(text);
    return release;
}

/* An info value is too short for paths and event lists. Open MPI gives the children every variable
 * of the parent that begins OMPI_MCA_, so the options travel under that name. */
static void courier_name(const mt_option *option, char name[static 64])
{
    snprintf(name, 64, "OMPI_MCA_mpitally_%s", option->variable);
}

static void send_options(void)
{
    for (int i = 0; i < MT_OPTION_COUNT; i++) {
        const mt_option *option = &mt_option_table[i];
        const char *value =
            option->letter == 'o' ? mt_runtime_directory() : getenv(option->variable);
        char courier[64];
        courier_name(option, courier);
        setenv(courier, value ? value : "", 1);
    }
}

void mt_spawn_receive_options(void)
{
    for (int i = 0; i < MT_OPTION_COUNT; i++) {
        char courier[64];
        courier_name(&mt_option_table[i], courier);
        const char *value = getenv(courier);
        if (value && setenv(mt_option_table[i].variable, value, 1) == 0)
            unsetenv(courier);
    }
}

static bool is_root(int root, MPI_Comm comm)
{
    int rank;
    return comm != MPI_COMM_NULL && PMPI_Comm_rank(comm, &rank) == MPI_SUCCESS && rank == root;
}

/* The application's lines and then ours, since the last setting of a variable holds. */
static bool join_settings(const char *own, char settings[MPI_MAX_INFO_VAL])
{
    char library[PATH_MAX];
    if (!mt_preload_wrapper_path(library))
        return false;
    const char *line = strstr(own, PRELOAD);
    char *others = line ? strndup(line + strlen(PRELOAD), strcspn(line + strlen(PRELOAD), "\n"))
                        : mt_preload_others();
    bool fits = others &&
                snprintf(settings, MPI_MAX_INFO_VAL, "%s%s" PRELOAD "%s%s%s", own, *own ? "\n" : "",
                         library, *others ? ":" : "", others) < MPI_MAX_INFO_VAL - 1;
    free(others);
    return fits;
}

/* Open MPI's key for variables to set in the children, one a line. Release 5 warns of the old one,
 * so that is used only if the application does so itself. */
static const char *environment_key(MPI_Info info, long release)
{
    int length, found = 0;
    PMPI_Info_get_valuelen(info, "env", &length, &found);
    return release < 5 || found ? "env" : "PMIX_ENVAR";
}

static MPI_Info with_wrapper(MPI_Info given, long release)
{
    char own[MPI_MAX_INFO_VAL + 1] = "", settings[MPI_MAX_INFO_VAL];
    int found;
    MPI_Info info;
    if (given == MPI_INFO_NULL)
        PMPI_Info_create(&info);
    else
        PMPI_Info_dup(given, &info);
    const char *key = environment_key(info, release);
    PMPI_Info_get(info, key, MPI_MAX_INFO_VAL, own, &found);
    if (join_settings(own, settings))
        PMPI_Info_set(info, key, settings);
    else
        mt_warn("spawned processes are recorded only if linked with -lmpitally: the wrapper's path "
                "does not suit LD_PRELOAD or the %d bytes of the info key '%s'",
                MPI_MAX_INFO_VAL, key);
    return info;
}

MPI_Info *mt_spawn_infos_create(int count, const MPI_Info infos[], int root, MPI_Comm comm)
{
    if (!mt_runtime_directory() || !is_root(root, comm) || count < 1 || !infos)
        return NULL;
    long release = open_mpi_release();
    if (!release) {
        mt_note("this MPI does not pass the wrapper on to spawned processes; they are recorded "
                "only if linked to it, or if 'record' stands before mpirun");
        return NULL;
    }
    send_options();
    MPI_Info *own = calloc(count, sizeof(MPI_Info));
    for (int i = 0; own && i < count; i++)
        own[i] = with_wrapper(infos[i], release);
    return own;
}

void mt_spawn_infos_free(int count, MPI_Info infos[])
{
    for (int i = 0; infos && i < count; i++)
        PMPI_Info_free(&infos[i]);
    free(infos);
}
