#include "model/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "trace/temporary.h"

static const char scratch_name[] = ".mpitally";

enum {
    MAX_TRIES = 5,
    /* A dying process closes its pipe and lets go of its locks in no set order. */
    LOCK_RELEASE_US = 100000,
};

static const char *temporary_directory(void)
{
    const char *named = getenv("TMPDIR");
    return named && *named ? named : "/tmp";
}

static mt_status make(mt_scratch_directory *scratch, const char *parent, mt_text_pool **texts)
{
    const char *stem = mt_pool_print(texts, "%s/%s", parent, scratch_name);
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        const char *path = stem ? mt_temporary_name(stem, texts) : NULL;
        if (!path)
            return mt_fail_memory();
        if (mkdir(path, S_IRWXU) != 0)
            break;
        int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (descriptor >= 0 && mt_temporary_hold(descriptor, path)) {
            scratch->path = path;
            scratch->descriptor = descriptor;
            return MT_OK;
        }
        if (descriptor >= 0)
            close(descriptor);
    }
    return mt_fail(MT_ERR_SYSTEM, "cannot make a directory in %s: %m", parent);
}

mt_status mt_scratch_make(mt_scratch_directory *scratch, mt_text_pool **texts)
{
    return make(scratch, temporary_directory(), texts);
}

mt_status mt_scratch_make_in(mt_scratch_directory *scratch, const char *run_directory,
                             const mt_access *access, mt_text_pool **texts)
{
    MT_TRY(make(scratch, run_directory, texts));
    if (geteuid() == 0 && access->is_known &&
        fchown(scratch->descriptor, access->owner, access->group) != 0 && errno != EPERM)
        return mt_fail(MT_ERR_SYSTEM, "cannot give %s to the run's owner: %m", scratch->path);
    return MT_OK;
}

mt_status mt_scratch_open_nameless(int *descriptor)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s-XXXXXX", temporary_directory(), scratch_name);
    *descriptor = mkostemp(path, O_CLOEXEC);
    if (*descriptor < 0)
        return mt_fail(MT_ERR_SYSTEM, "cannot make a file in %s: %m", temporary_directory());
    unlink(path);
    return MT_OK;
}

void mt_scratch_sweep(const char *run_directory)
{
    mt_temporary_sweep(run_directory,
                       (const char *[]){"rank-", "node-", "job.h5", scratch_name, NULL});
    mt_temporary_sweep(temporary_directory(), (const char *[]){scratch_name, NULL});
}

/* In a session of its own, it outlives Ctrl-C and the end of a terminal. */
static _Noreturn void sweep_after_parent(int from_parent, const char *run_directory)
{
    char byte;
    setsid();
    for (int standard = 0; standard <= STDERR_FILENO; standard++)
        if (standard != from_parent)
            close(standard);
    while (read(from_parent, &byte, 1) < 0 && errno == EINTR)
        ;
    usleep(LOCK_RELEASE_US);
    mt_scratch_sweep(run_directory);
    _exit(0);
}

void mt_scratch_guard(mt_scratch_directory *scratch, const char *run_directory)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    pid_t child = fork();
    if (child == 0) {
        close(ends[1]);
        sweep_after_parent(ends[0], run_directory);
    }
    close(ends[0]);
    if (child < 0) {
        close(ends[1]);
        return;
    }
    scratch->guard = child;
    scratch->guard_pipe = ends[1];
}

void mt_scratch_remove(mt_scratch_directory *scratch)
{
    if (scratch->path) {
        mt_temporary_remove_directory(scratch->path);
        close(scratch->descriptor);
    }
    if (scratch->guard > 0) {
        kill(scratch->guard, SIGKILL);
        waitpid(scratch->guard, NULL, 0);
        close(scratch->guard_pipe);
    }
    *scratch = (mt_scratch_directory){0};
}
