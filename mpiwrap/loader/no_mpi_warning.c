#include "loader/no_mpi_warning.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"
#include "launch/environment.h"
#include "loader/module.h"

/* glibc's hook for the destructors of C++ thread_local objects. */
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *module_address);

typedef struct {
    int pid, descriptor;
    uintmax_t inode;
} flag_file;

static flag_file flag;
static atomic_bool is_cancelled;

static bool read_flag_variable(void)
{
    const char *value = getenv(MT_NO_MPI_VARIABLE);
    return flag.pid || (value && sscanf(value, MT_NO_MPI_FORMAT, &flag.pid, &flag.descriptor,
                                        &flag.inode) == 3);
}

/* The program may have closed the descriptor and used its number again. */
static bool is_flag(const struct stat *file)
{
    return S_ISREG(file->st_mode) && file->st_nlink == 0 && file->st_ino == flag.inode;
}

void mt_no_mpi_warning_cancel(void)
{
    if (atomic_exchange(&is_cancelled, true) || !read_flag_variable())
        return;
    struct stat file;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", flag.pid, flag.descriptor);
    if (fstat(flag.descriptor, &file) == 0 && is_flag(&file)) {
        fchmod(flag.descriptor, S_IRUSR);
        close(flag.descriptor);
    } else if (stat(path, &file) == 0 && is_flag(&file)) {
        /* Launchers close descriptors for their children, but the first process has its own. */
        chmod(path, S_IRUSR);
    }
}

static bool has_children(void)
{
    siginfo_t unused;
    return waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void warn(void *unused)
{
    (void)unused;
    struct stat file;
    if (getpid() == flag.pid && !atomic_exchange(&is_cancelled, true) &&
        fstat(flag.descriptor, &file) == 0 && is_flag(&file) && file.st_mode & S_IWUSR &&
        !has_children())
        mt_say(
            "no MPI call was seen in %s or in what it started, so there is no trace; the program "
            "must call MPI_Init in a shared MPI library, with LD_PRELOAD left as it is",
            program_invocation_short_name);
}

/* What these start on other hosts, or through a daemon, cannot reach the flag. */
static bool starts_remote_processes(void)
{
    static const char *const starts[] = {"mpirun", "mpiexec", "orterun", "prterun", "prun",
                                         "srun",   "sbatch",  "salloc",  "flux",    "aprun",
                                         "jsrun",  "ssh",     "rsh"};
    for (size_t i = 0; i < MT_COUNT(starts); i++)
        if (!strncmp(program_invocation_short_name, starts[i], strlen(starts[i])))
            return true;
    return false;
}

static void warn_and_exit(int status)
{
    warn(NULL);
    _exit(status);
}

static void *choose_exit(const mt_import *import, void *unused)
{
    (void)unused;
    return strcmp(import->name, "_exit") ? import->address : (void *)warn_and_exit;
}

/* dash leaves by _exit, which runs no handler. */
static int watch_shell_exit(struct dl_phdr_info *program, size_t size, void *unused)
{
    (void)size, (void)unused;
    mt_module module = mt_module_read(program);
    mt_module_rebind(&module, choose_exit, NULL);
    return 1;
}

void mt_no_mpi_warning_arm(void)
{
    if (!read_flag_variable())
        return;
    if (starts_remote_processes())
        mt_no_mpi_warning_cancel();
    if (is_cancelled || getpid() != flag.pid)
        return;
    /* These run before the program's atexit handlers, which in GNU tools close standard error. */
    __cxa_thread_atexit_impl(warn, NULL, &flag);
    dl_iterate_phdr(watch_shell_exit, NULL);
}
