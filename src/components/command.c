/* The program's parent is a go-between, cloned with no exit signal. The program cannot be such a
 * clone itself, because execve makes any process signal SIGCHLD again. The go-between borrows the
 * memory of the calling thread, which sleeps meanwhile, so a large application copies nothing. */
#include "components/command.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

enum { NS_PER_MS = 1000000, STACK_BYTES = 128 << 10 };

typedef enum { LOST, NOT_STARTED, DETACHED, ENDED, TOO_SLOW, TOO_LONG } outcome;

/* In a shared mapping, so that the answer also arrives where clone is emulated by fork. */
typedef struct {
    _Alignas(64) char stack[STACK_BYTES];
    const char *const *arguments;
    char **environment;
    bool detach;
    outcome outcome;
    int code; /* errno if NOT_STARTED, the wait status if ENDED */
    size_t output_bytes, complaint_bytes;
    char output[MT_COMMAND_MAX_OUTPUT + 2], complaint[160];
} task;

/* Only the folder is resolved: a link may be how a program learns its name. */
static char *executable_in(const char *entry, size_t length, const char *name)
{
    char *typed, *folder = NULL, *path = NULL;
    struct stat file;
    if (asprintf(&typed, "%.*s/%s", length ? (int)length : 1, length ? entry : ".", name) < 0)
        return NULL;
    if (stat(typed, &file) == 0 && S_ISREG(file.st_mode) && access(typed, X_OK) == 0) {
        *strrchr(typed, '/') = '\0';
        folder = realpath(typed, NULL);
    }
    if (folder && asprintf(&path, "%s/%s", folder, name) < 0)
        path = NULL;
    free(typed);
    free(folder);
    return path;
}

char *mt_command_find(const char *name)
{
    char *path = NULL;
    for (const char *at = getenv("PATH"); !path && at && *at; at += *at == ':') {
        size_t length = strcspn(at, ":");
        path = executable_in(at, length, name);
        at += length;
    }
    return path;
}

static int spawn(task *job, pid_t *child)
{
    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawn(child, job->arguments[0], NULL, &attributes,
                            (char *const *)job->arguments, job->environment);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* Keeps what fits and counts the rest. Closes the pipe at its end. */
static void drain(struct pollfd *pipe, char *text, size_t room, size_t *bytes)
{
    char excess[512];
    if (!pipe->revents)
        return;
    ssize_t got = *bytes < room ? read(pipe->fd, text + *bytes, room - *bytes)
                                : read(pipe->fd, excess, sizeof excess);
    if (got > 0)
        *bytes += got;
    else
        pipe->fd = -1;
}

static outcome follow(task *job, pid_t child, struct pollfd pipes[2])
{
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    int64_t deadline_ns = mt_clock_node_ns() + (int64_t)MT_COMMAND_LIMIT_MS * NS_PER_MS;
    for (;;) {
        bool is_writing = pipes[0].fd >= 0 || pipes[1].fd >= 0;
        if (!is_writing && waitpid(child, &job->code, WNOHANG) == child)
            return ENDED;
        int64_t left_ns = deadline_ns - mt_clock_node_ns();
        if (left_ns <= 0)
            return TOO_SLOW;
        struct timespec left = {left_ns / MT_NS_PER_SECOND, left_ns % MT_NS_PER_SECOND};
        if (!is_writing) {
            sigtimedwait(&ended, NULL, &left);
        } else if (ppoll(pipes, 2, &left, NULL) > 0) {
            drain(&pipes[0], job->output, MT_COMMAND_MAX_OUTPUT + 1, &job->output_bytes);
            drain(&pipes[1], job->complaint, sizeof job->complaint - 1, &job->complaint_bytes);
        }
        if (job->output_bytes > MT_COMMAND_MAX_OUTPUT)
            return TOO_LONG;
    }
}

/* Gives the end to read of a pipe that takes the place of `stream`. */
static int capture(int stream)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || dup2(ends[1], stream) < 0)
        return -1;
    close(ends[1]);
    return ends[0];
}

/* Linux has close_range from 5.9 on, under one number everywhere. Nothing here may allocate. */
static void close_everything(void)
{
    enum { CLOSE_RANGE = 436 };
    if (syscall(CLOSE_RANGE, 0U, ~0U, 0U) == 0)
        return;
    close(STDIN_FILENO); /* so that there is a number for the list */
    int list = open("/proc/self/fd", O_RDONLY | O_DIRECTORY);
    _Alignas(struct dirent64) char entries[4096];
    for (long size; (size = syscall(SYS_getdents64, list, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            int number = (int)strtol(entry->d_name, NULL, 10);
            if (number != list)
                close(number);
            at += entry->d_reclen;
        }
    }
    close(list);
}

static outcome run_task(task *job)
{
    /* Zeros are SIG_DFL. A sanitizer's sigaction would note that in the application's memory. */
    syscall(SYS_rt_sigaction, SIGCHLD, (uint64_t[8]){0}, NULL, (size_t)(NSIG - 1) / 8);
    close_everything();
    struct pollfd pipes[2] = {{.events = POLLIN}, {.events = POLLIN}};
    bool ready = open("/dev/null", O_RDWR) == 0 && dup2(0, 1) == 1 && dup2(0, 2) == 2;
    for (int i = 0; i < 2 && ready && !job->detach; i++) {
        pipes[i].fd = capture(STDOUT_FILENO + i);
        ready = pipes[i].fd >= 0;
    }
    pid_t child = 0;
    job->code = ready ? spawn(job, &child) : errno;
    if (job->code || child <= 0)
        return NOT_STARTED;
    if (job->detach)
        return DETACHED;
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    outcome result = follow(job, child, pipes);
    /* Not waited for: one that is stuck in a driver would hold up the application. */
    if (result != ENDED)
        kill(-child, SIGKILL);
    return result;
}

/* glibc's other name for clone. ThreadSanitizer takes the usual one for a fork, and ends a program
 * whose memory that "child" shares. NOLINTNEXTLINE */
int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

static int go_between(void *argument)
{
    task *job = argument;
    job->outcome = run_task(job);
    return 0;
}

static void send_go_between(task *job)
{
    sigset_t all, before;
    int cancel_state;
    sigfillset(&all);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t pid = __clone(go_between, job->stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, job);
    if (pid < 0) {
        job->code = errno;
        job->outcome = NOT_STARTED;
    } else {
        waitpid(pid, NULL, __WCLONE);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_setcancelstate(cancel_state, NULL);
}

static char **environment_without_preload(void)
{
    size_t count = 0, kept = 0;
    while (environ && environ[count])
        count++;
    char **copy = calloc(count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        if (strncmp(environ[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            copy[kept++] = environ[i];
    return copy;
}

static mt_status judge(task *job)
{
    const char *name = basename(job->arguments[0]);
    job->complaint[strcspn(job->complaint, "\n")] = '\0';
    switch (job->outcome) {
    case DETACHED:
        return MT_OK;
    case NOT_STARTED:
        errno = job->code;
        return mt_fail(MT_ERR_SYSTEM, "cannot run %s: %m", job->arguments[0]);
    case TOO_SLOW:
        return mt_fail(MT_ERR_SYSTEM, "%s did not finish within %d ms", name, MT_COMMAND_LIMIT_MS);
    case TOO_LONG:
        return mt_fail(MT_ERR_SYSTEM, "%s printed more than %d bytes", name, MT_COMMAND_MAX_OUTPUT);
    case LOST:
        return mt_fail(MT_ERR_SYSTEM, "the process that ran %s was killed", name);
    case ENDED:
        break;
    }
    if (WIFSIGNALED(job->code))
        return mt_fail(MT_ERR_SYSTEM, "%s was ended by signal %d", name, WTERMSIG(job->code));
    if (WEXITSTATUS(job->code))
        return mt_fail(MT_ERR_SYSTEM, "%s exited with status %d%s%s", name, WEXITSTATUS(job->code),
                       *job->complaint ? ": " : "", job->complaint);
    return MT_OK;
}

static mt_status start(const char *const *arguments, char **output)
{
    task *job = mmap(NULL, sizeof *job, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (job == MAP_FAILED)
        return mt_fail_memory();
    job->arguments = arguments;
    job->detach = !output;
    job->environment = environment_without_preload();
    if (job->environment)
        send_go_between(job);
    mt_status status = job->environment ? judge(job) : mt_fail_memory();
    if (status == MT_OK && output) {
        *output = strdup(job->output);
        status = *output ? MT_OK : mt_fail_memory();
    }
    free(job->environment);
    munmap(job, sizeof *job);
    return status;
}

mt_status mt_command_run(const char *const *arguments, char **output)
{
    return start(arguments, output);
}

mt_status mt_command_detach(const char *const *arguments)
{
    return start(arguments, NULL);
}
