#include "runtime/probes/files.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/hash_map.h"

enum { INDEX_SLOTS = 4096 };
enum { MOST_DESCRIPTORS = 1 << 20, SHORT_PATH_SIZE = 256 };

/* What is known of a descriptor: one of these, or FIRST_ROW and the index of its row. */
enum { UNKNOWN, NO_FILE, FIRST_ROW };

static mt_file rows[MT_MOST_FILE_ROWS];
static _Atomic size_t row_count = 1; /* the first is for what has no room */
static mt_file *_Atomic by_path[INDEX_SLOTS];
static char paths[MT_FILE_PATH_BYTES];
static _Atomic size_t path_bytes;
static _Atomic uint16_t descriptors[MOST_DESCRIPTORS];
static _Atomic unsigned descriptor_end; /* from here on all are unknown */

/* Takes `amount` from what lies below `limit`. */
static bool take(_Atomic size_t *used, size_t amount, size_t limit, size_t *start)
{
    for (*start = *used; *start + amount <= limit;)
        if (atomic_compare_exchange_weak(used, start, *start + amount))
            return true;
    return false;
}

static mt_file *make_row(const char *path, size_t row_limit)
{
    size_t bytes = strlen(path) + 1, index, at;
    if (row_count >= row_limit ||
        !take(&path_bytes, bytes, sizeof paths / MT_MOST_FILE_ROWS * row_limit, &at) ||
        !take(&row_count, 1, row_limit, &index))
        return NULL;
    rows[index].path = memcpy(paths + at, path, bytes);
    return &rows[index];
}

/* Of two threads that add one path at once, one leaves an empty row behind. */
static mt_file *find_or_add(const char *path, size_t row_limit)
{
    mt_file *made = NULL;
    for (uint64_t at = mt_hash_text(path);; at++) {
        mt_file *_Atomic *slot = &by_path[at % INDEX_SLOTS];
        mt_file *found = *slot;
        if (!found && !made && !(made = make_row(path, row_limit)))
            return NULL;
        if (!found && atomic_compare_exchange_strong(slot, &found, made))
            return made;
        if (!strcmp(found->path, path))
            return found;
    }
}

mt_file *mt_file_named(char *path)
{
    mt_file *file = find_or_add(path, 1 + MT_MOST_FILES);
    char *slash = strrchr(path, '/');
    if (!file && slash) {
        memcpy(slash, "/*", sizeof "/*");
        file = find_or_add(path, MT_MOST_FILE_ROWS);
    }
    if (file)
        return file;
    rows[0].path = "(other folders)";
    return &rows[0];
}

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

/* A launcher gives the standard streams pipes or terminals, whose names tell nothing. */
static mt_file *file_at_link(int descriptor, char *path, size_t length)
{
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char deleted[] = " (deleted)";
    path[length] = '\0';
    if (descriptor <= STDERR_FILENO && (*path != '/' || starts_with(path, "/dev/pts/")))
        return mt_file_named(strcpy(path, streams[descriptor]));
    if (*path != '/' || starts_with(path, "/proc/") || starts_with(path, "/sys/") ||
        starts_with(path, "/memfd:"))
        return NULL;
    if (length > strlen(deleted) && !strcmp(path + length - strlen(deleted), deleted))
        path[length - strlen(deleted)] = '\0';
    return mt_file_named(path);
}

static __attribute__((noinline)) mt_file *file_at_long_link(int descriptor, const char *link)
{
    char path[PATH_MAX + 3];
    ssize_t length = readlink(link, path, PATH_MAX);
    return length > 0 ? file_at_link(descriptor, path, (size_t)length) : NULL;
}

/* The kernel's name is absolute whatever the working directory, and costs the file system nothing.
 * A signal handler's stack may be small. */
static mt_file *ask_kernel(int descriptor)
{
    static const char folder[] = "/proc/thread-self/fd/";
    char text[sizeof folder + 10], *link = text + sizeof text, path[SHORT_PATH_SIZE + 3];
    *--link = '\0';
    for (int rest = descriptor; rest || !*link; rest /= 10)
        *--link = (char)('0' + rest % 10);
    link = memcpy(link - (sizeof folder - 1), folder, sizeof folder - 1);
    ssize_t length = readlink(link, path, SHORT_PATH_SIZE);
    return length == SHORT_PATH_SIZE ? file_at_long_link(descriptor, link)
           : length > 0              ? file_at_link(descriptor, path, (size_t)length)
                                     : NULL;
}

static mt_file *learn(int descriptor)
{
    mt_file *file = ask_kernel(descriptor);
    if (descriptor >= MOST_DESCRIPTORS)
        return file;
    for (unsigned end = descriptor_end; end <= (unsigned)descriptor;)
        atomic_compare_exchange_weak(&descriptor_end, &end, (unsigned)descriptor + 1);
    descriptors[descriptor] = file ? (uint16_t)(FIRST_ROW + (file - rows)) : NO_FILE;
    return file;
}

mt_file *mt_file_of(int descriptor)
{
    if (descriptor < 0)
        return NULL;
    unsigned known = descriptor < MOST_DESCRIPTORS ? descriptors[descriptor] : UNKNOWN;
    if (known != UNKNOWN)
        return known == NO_FILE ? NULL : &rows[known - FIRST_ROW];
    mt_file *file = learn(descriptor);
    if (file) /* it was opened before MPI started */
        atomic_compare_exchange_strong(&file->opens, &(uint64_t){0}, 1);
    return file;
}

mt_file *mt_file_opened(int descriptor)
{
    mt_file *file = learn(descriptor);
    if (file)
        file->opens++;
    return file;
}

void mt_files_forget(unsigned first, unsigned last)
{
    for (unsigned at = first, end = descriptor_end; at <= last && at < end; at++)
        if (descriptors[at] != UNKNOWN)
            descriptors[at] = UNKNOWN;
}

mt_file *mt_file_at(size_t index)
{
    return index < row_count ? &rows[index] : NULL;
}
