#include "launch/witness.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "launch/environment.h"
#include "launch/module.h"

/* glibc's hook for the destructors of C++ thread_local objects. */
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *module_address);

static int witness_pid, witness_descriptor = -1;
static uintmax_t witness_inode;
static atomic_bool released;

/* The program may have closed the descriptor and used its number again. */
static bool is_witness_file(const struct stat *file)
{
    return S_ISREG(file->st_mode) && file->st_nlink == 0 && file->st_ino == witness_inode;
}

static void testify(void *unused)
{
    (void)unused;
    struct stat file;
    if (getpid() != witness_pid || atomic_exchange(&released, true) ||
        (fstat(witness_descriptor, &file) == 0 && is_witness_file(&file) &&
         !(file.st_mode & S_IWUSR)))
        return;
    mt_say("no MPI call was seen in %s or in what it started, so there is no trace; the program "
           "must call MPI_Init in a shared MPI library, with LD_PRELOAD left as it is",
           program_invocation_short_name);
}

static void testify_and_exit(int status)
{
    testify(NULL);
    _exit(status);
}

/* Shells leave by _exit, which runs no handler. */
static void *choose_exit(const mt_module *module, const char *symbol, void *bound)
{
    (void)module, (void)bound;
    return strcmp(symbol, "_exit") ? NULL : testify_and_exit;
}

void mt_witness_watch(void)
{
    const char *value = getenv(MT_WITNESS_VARIABLE);
    if (!value ||
        sscanf(value, MT_WITNESS_FORMAT, &witness_pid, &witness_descriptor, &witness_inode) != 3 ||
        getpid() != witness_pid)
        return;
    /* These run before the program's atexit handlers, which in GNU tools close standard error. */
    __cxa_thread_atexit_impl(testify, NULL, &witness_pid);
    mt_module_rebind(mt_module_first(), choose_exit);
}

void mt_witness_release(void)
{
    if (!witness_inode || atomic_exchange(&released, true))
        return;
    struct stat file;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", witness_pid, witness_descriptor);
    if (fstat(witness_descriptor, &file) == 0 && is_witness_file(&file)) {
        fchmod(witness_descriptor, S_IRUSR);
        close(witness_descriptor);
    } else if (stat(path, &file) == 0 && is_witness_file(&file)) {
        /* Launchers close descriptors for their children, but the witness still has its own. */
        chmod(path, S_IRUSR);
    }
}
