#include "launch/record/preload.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/install.h"
#include "launch/environment.h"

#define PAPI_FILE "libpapi.so.7.0"

/* Above the numbers that shell scripts pick for themselves. */
enum { LOWEST_KEPT_DESCRIPTOR = 40 };

/* Moves a descriptor out of the program's way and lets it survive exec; -1 if that fails. */
static int keep_across_exec(int descriptor)
{
    if (descriptor < 0)
        return -1;
    int kept = fcntl(descriptor, F_DUPFD, LOWEST_KEPT_DESCRIPTOR);
    close(descriptor);
    return kept;
}

static mt_status prepend(const char *variable, const char *item)
{
    const char *old = getenv(variable);
    char *value;
    if (asprintf(&value, "%s%s%s", item, old && *old ? ":" : "", old ? old : "") < 0)
        return mt_fail_memory();
    int result = setenv(variable, value, 1);
    free(value);
    return result == 0 ? MT_OK : mt_fail_memory();
}

/* A path that LD_PRELOAD cannot hold is replaced by one through a descriptor kept open here. */
static mt_status make_loadable(char path[PATH_MAX])
{
    if (!strpbrk(path, MT_PRELOAD_SPECIALS))
        return MT_OK;
    char *slash = strrchr(path, '/'), name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%s", slash + 1);
    *slash = '\0';
    int directory = keep_across_exec(open(path, O_PATH | O_DIRECTORY));
    if (directory < 0)
        return mt_fail(MT_ERR_SYSTEM, "cannot open %s: %m", path);
    snprintf(path, PATH_MAX, "/proc/%d/fd/%d/%s", getpid(), directory, name);
    return MT_OK;
}

/* If this fails the run is recorded all the same; only a run without MPI goes unremarked. */
static void arm_no_mpi_warning(void)
{
    if (getenv(MT_NO_MPI_VARIABLE) || !mt_launch_speaks_for_job())
        return; /* an outer `record` has one, or another rank does */
    int flag = keep_across_exec(memfd_create("mpitally", 0));
    struct stat file;
    if (flag < 0 || fstat(flag, &file) != 0)
        return;
    char value[64];
    snprintf(value, sizeof value, MT_NO_MPI_FORMAT, getpid(), flag, (uintmax_t)file.st_ino);
    setenv(MT_NO_MPI_VARIABLE, value, 1);
}

/* A centre's, or an outer `record`'s. Two copies in one process would each wrap the other. */
static mt_status drop_other_wrappers(void)
{
    const char *list = getenv("LD_PRELOAD");
    char *copy = strdup(list ? list : "");
    if (copy)
        mt_preload_drop_wrapper(copy, NULL);
    bool is_set = copy && setenv("LD_PRELOAD", copy, 1) == 0;
    free(copy);
    return is_set ? MT_OK : mt_fail_memory();
}

mt_status mt_preload_arrange(void)
{
    char library[PATH_MAX];
    if (mt_install_find(MT_BIN_TO_LIB, MT_WRAPPER_FILE, library) != MT_OK)
        return mt_fail(MT_ERR_NOT_FOUND,
                       "'record' is not part of this installation (it needs MPI, libpfm4 and HDF5 "
                       "when configured): %s",
                       mt_error_text());
    MT_TRY(make_loadable(library));
    MT_TRY(drop_other_wrappers());
    MT_TRY(prepend("LD_PRELOAD", library));
    /* A program built with AddressSanitizer would refuse to start behind any preload. */
    MT_TRY(prepend("ASAN_OPTIONS", "verify_asan_link_order=0"));
    arm_no_mpi_warning();
    return MT_OK;
}

/* The preload is for a program whose DT_RPATH comes before the library path. */
mt_status mt_preload_replace_papi(void)
{
    char library[PATH_MAX], folder[PATH_MAX];
    MT_TRY(mt_install_find(MT_BIN_TO_PKGLIB "/papi", PAPI_FILE, library));
    MT_TRY(mt_install_find(MT_BIN_TO_PKGLIB, "papi", folder));
    MT_TRY(make_loadable(library));
    if (!strpbrk(folder, ":;$"))
        MT_TRY(prepend("LD_LIBRARY_PATH", folder));
    return prepend("LD_PRELOAD", library);
}
