#include "runtime/exit_pack.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/install.h"
#include "runtime/run/directory.h"
#include "runtime/spool/define.h"

/* Enough for the packer and its libraries, if the application has left none. */
enum { DESCRIPTORS_FREED = 32 };

void mt_rank_path(int rank, const char *extension, char *path, size_t size)
{
    snprintf(path, size, "%s/rank-%06d%s", mt_directory_path(), rank, extension);
}

static char **environment_without_preload(void)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **kept = calloc(count + 1, sizeof *kept), **next = kept;
    for (size_t i = 0; kept && i < count; i++)
        if (strncmp(environ[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            *next++ = environ[i];
    return kept;
}

static mt_status run_packer(int rank)
{
    char packer[PATH_MAX], spool[PATH_MAX], trace[PATH_MAX];
    MT_TRY(mt_install_find(MT_LIB_TO_LIBEXEC, "mpitally-pack", packer));
    mt_rank_path(rank, ".spool", spool, sizeof spool);
    mt_rank_path(rank, ".h5", trace, sizeof trace);
    char **environment = environment_without_preload();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int descriptor = STDERR_FILENO + 1; descriptor < DESCRIPTORS_FREED; descriptor++)
        posix_spawn_file_actions_addclose(&actions, descriptor);
    signal(SIGCHLD, SIG_DFL); /* the application is over, and must not hear of this child */
    pid_t child;
    int error = posix_spawn(&child, packer, &actions, NULL, (char *[]){packer, spool, trace, NULL},
                            environment);
    posix_spawn_file_actions_destroy(&actions);
    free(environment);
    if (error)
        return mt_fail(MT_ERR_SYSTEM, "cannot run %s: %s", packer, strerror(error));
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return MT_OK;
}

void mt_exit_pack(int rank)
{
    /* This is glibc's own last flush. fflush(NULL) would wait for a thread that is reading stdin.
     */
    fcloseall();
    if (run_packer(rank) != MT_OK)
        mt_warn("%s; the spools are kept, and 'mpitally report' will pack them", mt_error_text());
}

/* Quoted so that it can be pasted into a shell. */
static void quote(const char *text, char *quoted, size_t size)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=@_";
    bool needed = text[strspn(text, plain)];
    char *end = stpcpy(quoted, needed ? "'" : "");
    for (; *text && (size_t)(end - quoted) + sizeof "'\\'''" < size; text++)
        end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    strcpy(end, needed ? "'" : "");
}

void mt_exit_announce(void)
{
    char directory[PATH_MAX];
    quote(mt_directory_short_path(), directory, sizeof directory);
    if (!mt_directory_is_ours_to_announce())
        return;
    if (mt_directory_is_still_claimed())
        mt_say("the trace is in %s; next: mpitally report %s", directory, directory);
    else
        mt_say("the trace is lost: %s was removed while the job ran", directory);
}
