/* mpitally-exit STATUS MESSAGE PACKER ARGUMENT...: the end of a rank. It runs the packer, prints
 * MESSAGE, and exits with STATUS whatever became of the packer. So it needs no library that could
 * be missing, and leaves all signals blocked, as it found them.
 *
 * mpitally-exit STATUS CONNECTION waits for a centre's log instead. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/exit_wait.h"

#define OWN_PREFIX "mpitally: "
#define WAY_OUT "; the spool is kept, and 'mpitally report' will pack it"

enum { NOT_LOADED = 127 };

static char last_line[2048]; /* of the packer's standard error */

static int spawn(char *const *arguments, int standard_error, pid_t *child)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, standard_error, STDERR_FILENO);
    int error = posix_spawn(child, arguments[0], &actions, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Returns the wait status. What the packer's loader and libraries print stays out of the job's. */
static int run_packer(char *const *arguments)
{
    int ends[2], status = 0;
    pid_t child;
    FILE *output = pipe2(ends, O_CLOEXEC) == 0 ? fdopen(ends[0], "r") : NULL;
    int error = output ? spawn(arguments, ends[1], &child) : errno;
    if (!output || error) {
        snprintf(last_line, sizeof last_line, "%s", strerror(error));
        return W_EXITCODE(1, 0);
    }
    close(ends[1]);
    for (*last_line = '\0'; fgets(last_line, sizeof last_line, output);)
        last_line[strcspn(last_line, "\n")] = '\0';
    fclose(output);
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status;
}

/* The job's library path is for the application, but HDF5 may be found nowhere else. */
static int pack(char *const *arguments)
{
    const char *library_path = getenv("LD_LIBRARY_PATH");
    unsetenv("LD_LIBRARY_PATH");
    int status = run_packer(arguments);
    if (status == W_EXITCODE(NOT_LOADED, 0) && library_path &&
        setenv("LD_LIBRARY_PATH", library_path, 1) == 0)
        status = run_packer(arguments);
    return status;
}

int main(int argc, char **argv)
{
    if (argc == 3) {
        mt_await_close((int)strtol(argv[2], NULL, 10));
        _exit((int)strtol(argv[1], NULL, 10));
    }
    if (argc < 5) {
        mt_say("mpitally-exit is started by traced jobs, not by hand");
        return 2;
    }
    signal(SIGCHLD, SIG_DFL);
    /* No file of ours is to take a standard stream's number. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            break;
    int status = pack(&argv[3]);
    if (status && !strncmp(last_line, OWN_PREFIX, strlen(OWN_PREFIX)))
        mt_say("%s" WAY_OUT, last_line + strlen(OWN_PREFIX));
    else if (WIFEXITED(status) && WEXITSTATUS(status))
        mt_say("%s failed%s%s" WAY_OUT, argv[3], *last_line ? ": " : "", last_line);
    if (*argv[2])
        mt_say("%s", argv[2]);
    _exit((int)strtol(argv[1], NULL, 10));
}
