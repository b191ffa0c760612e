/* The kernel's accounts of reading and writing. A program's own set counts its whole process, as in
 * PAPI; a trace has a set for each thread, which counts that thread. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "components/catalog.h"
#include "components/io/own.h"
#include "components/process.h"

typedef struct {
    const char *name, *description, *unit;
} line;

static const line lines[] = {
    {"rchar", "Bytes that read and its kin returned, from pipes, sockets and caches too", "bytes"},
    {"wchar", "Bytes that write and its kin took, for pipes and sockets too", "bytes"},
    {"syscr", "Calls of read and its kin", ""},
    {"syscw", "Calls of write and its kin", ""},
    {"read_bytes", "Bytes fetched from storage", "bytes"},
    {"write_bytes", "Bytes bound for storage, in whole pages; in a trace, its own too", "bytes"},
    {"cancelled_write_bytes", "Of those, bytes dropped before they got there", "bytes"},
};

typedef enum { OWN_THREAD, OWN_PROCESS, OTHER_PROCESS } scope;

typedef struct {
    char path[48];
    scope scope;
    pid_t thread_id;
    uint64_t own[MT_IO_OWN_COUNTS], values[MT_COUNT(lines)];
    size_t count;
    const line *chosen[];
} io_group;

/* This file's, by all threads. */
static _Atomic uint64_t process_bytes_read, process_reads;

MT_DEFINE_CATALOG(mt_io_component)

/* By system calls, which no interposed function sees and which are no cancellation points. */
static mt_status read_text(const char *path, char *text, size_t size)
{
    int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? -1 : syscall(SYS_read, file, text, size - 1);
    int error = errno;
    if (file >= 0)
        syscall(SYS_close, file);
    if (length < 0)
        return mt_fail(error == EACCES                     ? MT_ERR_PERMISSION
                       : error == ENOENT || error == ESRCH ? MT_ERR_UNAVAILABLE
                                                           : MT_ERR_SYSTEM,
                       "cannot read %s: %s", path, strerror(error));
    text[length] = '\0';
    mt_io_own_read(length);
    process_bytes_read += (uint64_t)length;
    process_reads++;
    return MT_OK;
}

/* Before the file is read, since a reading shows only in the next one. */
static void note_own(io_group *group)
{
    if (group->scope == OWN_PROCESS) {
        group->own[MT_IO_READS] = process_reads;
        group->own[MT_IO_BYTES_READ] = process_bytes_read;
    } else if (group->scope == OWN_THREAD && group->thread_id == mt_process_thread_id()) {
        memcpy(group->own, mt_io_own, sizeof group->own);
    }
}

static mt_status refresh(io_group *group)
{
    char text[512], *rest = text;
    note_own(group);
    MT_TRY(read_text(group->path, text, sizeof text));
    for (size_t i = 0; i < MT_COUNT(lines); i++) {
        size_t length = strlen(lines[i].name);
        if (strncmp(rest, lines[i].name, length) != 0 || rest[length] != ':')
            return mt_fail(MT_ERR_UNAVAILABLE, "%s has no line %s", group->path, lines[i].name);
        uint64_t value = strtoull(rest + length + 1, &rest, 10);
        rest += *rest == '\n';
        value -= i < MT_IO_OWN_COUNTS ? MIN(value, group->own[i]) : 0;
        group->values[i] = MAX(group->values[i], value);
    }
    return MT_OK;
}

/* A thread that has ended keeps its last counts, so that the rest of its set can still be read. */
static mt_status read_group(void *opened, uint64_t *values)
{
    io_group *group = opened;
    mt_status status = refresh(group);
    if (status != MT_OK && (status != MT_ERR_UNAVAILABLE || group->scope != OWN_THREAD))
        return status;
    for (size_t i = 0; i < group->count; i++)
        values[i] = group->values[group->chosen[i] - lines];
    return MT_OK;
}

static scope scope_of(const mt_group_options *options)
{
    if (!options->is_programs_own)
        return OWN_THREAD;
    return syscall(SYS_tgkill, getpid(), options->thread_id, 0) == 0 ? OWN_PROCESS : OTHER_PROCESS;
}

static mt_status open_group(const mt_counter *const *counters, size_t count,
                            const mt_group_options *options, void **opened)
{
    if (options->thread_id == MT_EVERY_THREAD)
        return mt_fail(MT_ERR_UNAVAILABLE, "the kernel keeps no such count for a CPU");
    io_group *group = calloc(1, sizeof *group + count * sizeof(const line *));
    if (!group)
        return mt_fail_memory();
    *group =
        (io_group){.scope = scope_of(options), .thread_id = options->thread_id, .count = count};
    for (size_t i = 0; i < count; i++)
        group->chosen[i] = counters[i]->data;
    if (group->scope == OWN_PROCESS)
        strcpy(group->path, "/proc/self/io");
    else
        snprintf(group->path, sizeof group->path, "/proc/%s%d/io",
                 group->scope == OWN_THREAD ? "self/task/" : "", group->thread_id);
    mt_status status = refresh(group);
    if (status == MT_OK)
        *opened = group;
    else
        free(group);
    return status;
}

static mt_status discover(void)
{
    if (access("/proc/self/io", F_OK) != 0)
        return mt_fail(MT_ERR_UNAVAILABLE, "this kernel keeps no /proc/self/io");
    for (size_t i = 0; i < MT_COUNT(lines); i++)
        MT_TRY(mt_catalog_add(
            &catalog, (mt_counter){.name = mt_pool_print(&catalog.texts, "io:::%s", lines[i].name),
                                   .description = lines[i].description,
                                   .unit = lines[i].unit,
                                   .data = (void *)&lines[i]}));
    return MT_OK;
}

static mt_status find(const char *name, const mt_counter **counter)
{
    return mt_catalog_find(&catalog, name, counter);
}

const mt_component mt_io_component = {
    .name = "io",
    .description = "Bytes and calls that a process or thread reads and writes",
    .is_local = true,
    .probe = probe,
    .list = list,
    .find = find,
    .open = open_group,
    .read = read_group,
    .close = free,
};
