#include "runtime/exit_pack.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/install.h"
#include "runtime/exit_wait.h"
#include "runtime/own_thread.h"
#include "runtime/run/directory.h"
#include "runtime/spool/define.h"

/* Enough for the packer and its libraries, if the application has left none. */
enum { DESCRIPTORS_FREED = 16 };

static char **environment;
static bool is_under_valgrind, is_prepared, destructors_have_run;
static char program[PATH_MAX], packer[PATH_MAX], spool[PATH_MAX], status_text[16];
static char announcement[2 * PATH_MAX + 64];
static char *arguments[] = {program, status_text, announcement, packer, spool, NULL, NULL};

void mt_exit_keep_environment(void)
{
    size_t count = 0, kept = 0;
    if (mt_install_find(MT_LIB_TO_LIBEXEC, "mpitally-exit", program) != MT_OK)
        *program = '\0';
    while (environ && environ[count])
        count++;
    environment = calloc(count + 1, sizeof *environment);
    for (size_t i = 0; environment && i < count; i++) {
        if (!strncmp(environ[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")))
            is_under_valgrind = strstr(environ[i], "/vgpreload_");
        else if ((environment[kept] = strdup(environ[i])))
            kept++;
    }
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

static void word_announcement(void)
{
    static char directory[PATH_MAX];
    if (!mt_directory_is_ours_to_announce())
        return;
    quote(mt_directory_short_path(), directory, sizeof directory);
    if (mt_directory_is_still_claimed())
        snprintf(announcement, sizeof announcement, "the trace is in %s; next: mpitally report %s",
                 directory, directory);
    else
        snprintf(announcement, sizeof announcement,
                 "the trace is lost: %s was removed while the job ran", directory);
}

void mt_exit_announce(void)
{
    word_announcement();
    if (*announcement)
        mt_say("%s", announcement);
}

void mt_exit_prepare(const char *spool_path, bool is_of_node)
{
    word_announcement();
    snprintf(spool, sizeof spool, "%s", spool_path);
    if (is_of_node)
        memcpy(arguments + 4, (char *[]){"pack-node", spool}, 2 * sizeof *arguments);
    is_prepared =
        mt_install_find(MT_LIB_TO_LIBEXEC, "mpitally-exit", program) == MT_OK &&
        mt_install_find(MT_LIB_TO_LIBEXEC, is_of_node ? "mpitally-analysis" : "mpitally-pack",
                        packer) == MT_OK;
    if (!is_prepared)
        mt_warn("%s; the spools are kept, and 'mpitally report' will pack them", mt_error_text());
}

/* The exit hook of a library that was opened late comes before the application's own. */
__attribute__((destructor)) static void note_destructors(void)
{
    destructors_have_run = true;
}

/* Under less, a program's loader fails, and its status would become the job's. */
static bool has_room_for_a_program(void)
{
    static const struct {
        int resource;
        rlim_t least;
    } needs[] = {{RLIMIT_NOFILE, 8},
                 {RLIMIT_AS, 64 << 20},
                 {RLIMIT_DATA, 8 << 20},
                 {RLIMIT_STACK, 256 << 10}};
    struct rlimit limit;
    for (size_t i = 0; i < MT_COUNT(needs); i++)
        if (getrlimit(needs[i].resource, &limit) != 0 || limit.rlim_cur < needs[i].least)
            return false;
    return true;
}

static int first_descriptor_freed(void)
{
    return mt_say_is_heard() ? STDERR_FILENO + 1 : STDERR_FILENO;
}

/* exec ends the other threads at once, as exit would, but the launcher goes on waiting. Valgrind
 * would lose its verdict by it. */
static void replace_process(char *const *words)
{
    if (is_under_valgrind)
        return;
    for (int descriptor = first_descriptor_freed(); descriptor < DESCRIPTORS_FREED; descriptor++)
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    execve(program, words, environment);
}

static bool pack_in_child(void)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int descriptor = first_descriptor_freed(); descriptor < DESCRIPTORS_FREED; descriptor++)
        posix_spawn_file_actions_addclose(&actions, descriptor);
    pid_t child;
    bool has_run = posix_spawn(&child, program, &actions, NULL, arguments, environment) == 0;
    posix_spawn_file_actions_destroy(&actions);
    if (has_run)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return has_run;
}

/* Back to an application that is not quite over, and must not hear of our child. */
static void restore_signals(const sigset_t *mask)
{
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigtimedwait(&child_ended, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

/* From here on no code of the application runs. */
static void stop_application(int status, sigset_t *mask_before)
{
    fcloseall(); /* glibc's own last flush; fflush(NULL) would wait for a thread that reads stdin */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, mask_before);
    snprintf(status_text, sizeof status_text, "%d", status & 0xff);
}

void mt_exit_await(int connection)
{
    if (connection < 0)
        return;
    mt_await_close(connection);
    close(connection);
}

void mt_exit_after_log(int status, int connection)
{
    if (connection < 0)
        return;
    sigset_t before;
    char number[16];
    stop_application(status, &before);
    snprintf(number, sizeof number, "%d", connection);
    if (destructors_have_run && mt_process_has_other_threads() && has_room_for_a_program() &&
        fcntl(connection, F_SETFD, 0) == 0)
        replace_process((char *[]){program, status_text, number, NULL});
    mt_exit_await(connection);
    if (!destructors_have_run)
        pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void mt_exit_pack(int status)
{
    if (!is_prepared || !has_room_for_a_program()) {
        mt_exit_announce();
        return;
    }
    sigset_t before;
    stop_application(status, &before);
    bool has_packed = false;
    if (destructors_have_run && mt_process_has_other_threads())
        replace_process(arguments);
    else
        has_packed = pack_in_child();
    if (!has_packed)
        mt_exit_announce();
    if (!destructors_have_run)
        restore_signals(&before);
}
