#include "components/sysfs.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static char root[PATH_MAX];

/* Made absolute, since the application may change its directory. */
static void find_root(void)
{
    const char *given = getenv("MPITALLY_SYSROOT");
    if (given && *given && !realpath(given, root))
        snprintf(root, sizeof root, "%s", given);
    if (!strcmp(root, "/"))
        root[0] = '\0';
}

const char *mt_sysfs_root(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_root);
    return root;
}

__attribute__((format(printf, 2, 0))) static char *
print_after(const char *start, const char *format, va_list arguments)
{
    char *rest, *whole;
    if (vasprintf(&rest, format, arguments) < 0)
        return NULL;
    if (asprintf(&whole, "%s%s", start, rest) < 0)
        whole = NULL;
    free(rest);
    return whole;
}

char *mt_sysfs_path(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *path = print_after(mt_sysfs_root(), format, arguments);
    va_end(arguments);
    return path;
}

FILE *mt_sysfs_fopen(const char *path)
{
    char *full = mt_sysfs_path("%s", path);
    FILE *file = full ? fopen(full, "re") : NULL;
    int error = errno;
    free(full);
    errno = error;
    return file;
}

bool mt_sysfs_exists(const char *path)
{
    char *full = mt_sysfs_path("%s", path);
    bool exists = full && access(full, F_OK) == 0;
    free(full);
    return exists;
}

bool mt_sysfs_line(const char *path, char *text, size_t size)
{
    FILE *file = mt_sysfs_fopen(path);
    if (!file)
        return false;
    if (!fgets(text, (int)size, file))
        text[0] = '\0';
    text[strcspn(text, "\n")] = '\0';
    fclose(file);
    return true;
}

static char *root_as_pattern(void)
{
    char *pattern = calloc(2, strlen(mt_sysfs_root()) + 1), *end = pattern;
    for (const char *letter = root; pattern && *letter; letter++) {
        if (strchr("*?[\\", *letter))
            *end++ = '\\';
        *end++ = *letter;
    }
    return pattern;
}

mt_status mt_sysfs_glob(glob_t *paths, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *start = root_as_pattern(),
         *pattern = start ? print_after(start, format, arguments) : NULL;
    va_end(arguments);
    *paths = (glob_t){0};
    mt_status status = pattern ? MT_OK : mt_fail_memory();
    if (pattern && glob(pattern, 0, NULL, paths) != 0)
        status = mt_fail(MT_ERR_UNAVAILABLE, "nothing matches %s%s", root, pattern + strlen(start));
    free(start);
    free(pattern);
    return status;
}

/* Cray's meters can answer EAGAIN for a moment. */
static ssize_t read_when_ready(int file, char *text, size_t size)
{
    enum { ATTEMPTS = 20, PAUSE_NS = 100000 };
    for (int attempt = 1;; attempt++) {
        ssize_t length = read(file, text, size);
        if (length >= 0 || errno != EAGAIN || attempt == ATTEMPTS)
            return length;
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
}

mt_status mt_sysfs_number_at(uint64_t *value, const char *path)
{
    char text[64], *end;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return mt_fail(errno == EACCES ? MT_ERR_PERMISSION : MT_ERR_SYSTEM, "cannot open %s: %m",
                       path);
    ssize_t length = read_when_ready(file, text, sizeof text - 1);
    if (length < 0)
        mt_error_set("cannot read %s: %m", path);
    close(file);
    if (length < 0)
        return MT_ERR_SYSTEM;

    text[length] = '\0';
    text[strcspn(text, "\n")] = '\0';
    const char *start = text + strspn(text, " \t");
    errno = 0;
    *value = strtoull(start, &end, strncmp(start, "0x", 2) ? 10 : 16);
    if (!isdigit((unsigned char)*start) || errno || !strchr(" \t\r@:", *end))
        return mt_fail(MT_ERR_UNAVAILABLE, "%s holds \"%s\", not a count", path, text);
    return MT_OK;
}

mt_status mt_sysfs_number(uint64_t *value, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *path = print_after("", format, arguments);
    va_end(arguments);
    mt_status status = path ? mt_sysfs_number_at(value, path) : mt_fail_memory();
    free(path);
    return status;
}

mt_counter mt_sysfs_counter(mt_catalog *catalog, const mt_sysfs_meaning *meanings, const char *path)
{
    const mt_sysfs_meaning *meaning = meanings;
    while (meaning->pattern && fnmatch(meaning->pattern, basename(path), 0) != 0)
        meaning++;
    return (mt_counter){.description = meaning->description,
                        .unit = meaning->unit,
                        .scale = meaning->scale,
                        .bits = meaning->bits,
                        .flags = meaning->flags,
                        .data = mt_pool_copy(&catalog->texts, path, PATH_MAX)};
}

mt_status mt_sysfs_open(const mt_counter *const *counters, size_t count,
                        const mt_group_options *options, void **group)
{
    uint64_t value;
    for (size_t i = 0; i < count; i++)
        MT_TRY(mt_sysfs_number_at(&value, counters[i]->data));
    return mt_plain_group_open(counters, count, options, group);
}

mt_status mt_sysfs_read(void *group, uint64_t *values)
{
    const mt_plain_group *files = group;
    for (size_t i = 0; i < files->count; i++)
        MT_TRY(mt_sysfs_number_at(&values[i], files->counters[i]->data));
    return MT_OK;
}
