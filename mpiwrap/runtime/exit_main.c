/* mpitally-exit STATUS MESSAGE PACKER SPOOL: the end of a rank. It runs the packer, prints MESSAGE,
 * and exits with STATUS whatever became of the packer. So it needs no library that could be
 * missing, and leaves all signals blocked, as it found them. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

static void run_packer(char *const *arguments)
{
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    int error = posix_spawn(&child, arguments[0], NULL, &attributes, arguments, environ);
    if (error)
        mt_say("cannot run %s: %s; the spool is kept, and 'mpitally report' will pack it",
               arguments[0], strerror(error));
    else
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        mt_say("mpitally-exit is started by traced jobs, not by hand");
        return 2;
    }
    /* No file of the packer's is to take a standard stream's number. */
    for (int file = 0; file >= 0 && file <= STDERR_FILENO;)
        file = open("/dev/null", O_RDWR);
    run_packer(&argv[3]);
    if (*argv[2])
        mt_say("%s", argv[2]);
    _exit((int)strtol(argv[1], NULL, 10));
}
