/* Moves a stand-in machine on: see Machine in interconnect.py. */
#ifndef MT_SUPPORT_STAGES_H
#define MT_SUPPORT_STAGES_H

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static inline const char *in_machine(const char *name, char path[PATH_MAX])
{
    const char *root = getenv("MPITALLY_SYSROOT");
    snprintf(path, PATH_MAX, "%s/%s", root ? root : ".", name);
    return path;
}

static inline int stage_exists(int stage)
{
    char name[16], path[PATH_MAX];
    snprintf(name, sizeof name, "%d", stage);
    return access(in_machine(name, path), F_OK) == 0;
}

static inline void enter_stage(int stage)
{
    char name[16], next[PATH_MAX], now[PATH_MAX];
    snprintf(name, sizeof name, "%d", stage);
    if (symlink(name, in_machine("next", next)) != 0 || rename(next, in_machine("now", now)) != 0)
        abort();
}

/* Stays until somebody has read that stage's file twice, and so all that is read along with it. */
static inline void enter_stage_until_read(int stage, const char *file)
{
    char name[128], path[PATH_MAX];
    struct inotify_event event;
    snprintf(name, sizeof name, "%d/%s", stage, file);
    int watch = inotify_init();
    /* With both kinds, since the kernel merges equal events that follow each other. */
    if (inotify_add_watch(watch, in_machine(name, path), IN_OPEN | IN_CLOSE_NOWRITE) < 0)
        abort();
    enter_stage(stage);
    for (int readings = 0; readings < 2 && read(watch, &event, sizeof event) > 0;)
        readings += (event.mask & IN_CLOSE_NOWRITE) != 0;
    close(watch);
}

/* The stand-in command adds a byte to this file each time that it starts. */
static inline long commands_run(void)
{
    char path[PATH_MAX];
    struct stat log;
    return stat(in_machine("runs", path), &log) == 0 ? log.st_size : 0;
}

static volatile sig_atomic_t children_seen;

static inline void count_child(int signal_number)
{
    (void)signal_number;
    children_seen++;
}

/* SIGCHLD=ignore sets that signal to be ignored; otherwise it is counted. */
static inline void watch_children(void)
{
    const char *wish = getenv("SIGCHLD");
    signal(SIGCHLD, wish && !strcmp(wish, "ignore") ? SIG_IGN : count_child);
}

static inline int saw_a_child(void)
{
    return children_seen || waitpid(-1, NULL, WNOHANG | __WALL) != -1;
}

#endif
