/* A container inherits a centre's LD_PRELOAD without the library, and its dynamic linker would then
 * complain at each command. So the library takes itself out of the variable on the way in. */
#include <dlfcn.h>
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "base/role.h"
#include "launch/environment.h"

static bool starts_containers(const char *program)
{
    static const char *const runtimes[] = {
        "apptainer", "singularity", "run-singularity", "shifter", "sarus",    "ch-run", "enroot",
        "podman",    "podman-hpc",  "docker",          "udocker", "bwrap",    "proot",  "runc",
        "crun",      "nsenter",     "unshare",         "flatpak", "firejail", "schroot"};
    for (size_t i = 0; i < MT_COUNT(runtimes); i++)
        if (!strcmp(program, runtimes[i]))
            return true;
    return false;
}

static bool is_there(const char *path)
{
    return access(path, R_OK) == 0;
}

/* In place: Go, which the runtimes are written in, reads the environment from the first stack. */
static void leave_preload(bool (*stays)(const char *path))
{
    char *list = getenv("LD_PRELOAD");
    if (list)
        mt_preload_drop_wrapper(list, stays);
}

static bool is_preloaded_by_centre(void)
{
    return mt_variable_is_set(MT_LOG_DIR_VARIABLE) && !mt_variable_is_set(MT_RECORD_VARIABLE);
}

__attribute__((constructor)) static void stay_out_of_containers(void)
{
    if (is_preloaded_by_centre() && starts_containers(program_invocation_short_name))
        leave_preload(NULL);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int chroot(const char *path)
{
    int (*next)(const char *) = dlsym(RTLD_NEXT, "chroot");
    if ((next ? next(path) : syscall(SYS_chroot, path)) != 0)
        return -1;
    int saved_errno = errno;
    if (is_preloaded_by_centre())
        leave_preload(is_there);
    errno = saved_errno;
    return 0;
}
