#include "runtime/run/names.h"

#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/process.h"

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

/* Cuts each "/" and "/." from the end, and returns whether there was a dot. */
static bool trim(char *path)
{
    bool had_dot = false;
    while (path[1] && (ends_with(path, "/") || ends_with(path, "/."))) {
        had_dot |= ends_with(path, ".");
        path[strlen(path) - 1] = '\0';
    }
    return had_dot;
}

static bool is_same_file(const struct stat *file, const char *path)
{
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

/* The sticky bit marks /tmp and its kin; a user's folder on a scratch disk has a closed parent. */
static bool has_other_uses(const char *path)
{
    struct stat folder;
    if (stat(path, &folder) != 0 || !S_ISDIR(folder.st_mode))
        return false;
    char parent[strlen(path) + 1];
    return !path[1] || ends_with(path, "/..") || folder.st_mode & S_ISVTX ||
           is_same_file(&folder, mt_process_start_directory()) ||
           is_same_file(&folder, getenv("HOME")) ||
           access(dirname(strcpy(parent, path)), W_OK) != 0;
}

void mt_names_start(mt_names *names, const char *directory, const char *name)
{
    bool is_relative = *name != '/';
    snprintf(names->first, sizeof names->first, "%s%s%s", is_relative ? directory : "",
             is_relative && !ends_with(directory, "/") ? "/" : "", name);
    bool goes_inside = trim(names->first) || has_other_uses(names->first);
    names->infix = goes_inside ? "/" MT_DEFAULT_PREFIX "run." : ".";
}

void mt_names_get(const mt_names *names, int number, char path[MT_NAME_SIZE])
{
    snprintf(path, MT_NAME_SIZE, number ? "%s%s%d" : "%s", names->first, names->infix, number);
}

void mt_names_of_node(const char *suffix, char name[MT_NODE_NAME_SIZE])
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host);
    for (char *letter = host; *letter; letter++)
        if (*letter <= ' ' || *letter > '~' || *letter == '/')
            *letter = '_';
    snprintf(name, MT_NODE_NAME_SIZE, "node-%s.%s", host, suffix);
}
