/* What a node's programs ask of each Lustre file system, from the client's llite statistics. A line
 * is "NAME CALLS samples [UNIT]", then perhaps "LEAST MOST SUM"; it is left out while CALLS is 0.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "components/sysfs.h"

/* Lustre 2.12 moved the statistics from the second place to the first. */
static const char *const places[] = {"/sys/kernel/debug/lustre/llite/", "/proc/fs/lustre/llite/"};

typedef struct {
    const char *name, *line, *description;
    bool is_sum;
    unsigned flags;
} statistic;

static const statistic statistics[] = {
    {"read_bytes", "read_bytes", "Bytes read, from the cache too", true, MT_COUNTER_DEFAULT},
    {"write_bytes", "write_bytes", "Bytes written", true, MT_COUNTER_DEFAULT},
    {"reads", "read_bytes", "Calls that read", false, 0},
    {"writes", "write_bytes", "Calls that wrote", false, 0},
    {"open", "open", "Files opened", false, MT_COUNTER_DEFAULT},
    {"close", "close", "Files closed", false, 0},
    {"getattr", "getattr", "Calls of stat and its kin", false, 0},
    {"setattr", "setattr", "Changes of a file's attributes", false, 0},
    {"fsync", "fsync", "Calls of fsync", false, 0},
    {"unlink", "unlink", "Files removed", false, 0},
    {"mkdir", "mkdir", "Directories made", false, 0},
    {"rename", "rename", "Files renamed", false, 0},
};

/* A file system may be mounted several times, and is then the sum of its mounts. */
typedef struct file_system {
    const char *name;
    MT_ARRAY(const char *) files;
    struct row {
        const struct file_system *file_system;
        size_t statistic;
    } rows[MT_COUNT(statistics)];
} file_system;

static MT_ARRAY(file_system *) file_systems;

MT_DEFINE_CATALOG(mt_lustre_component)

static mt_status add_line(const char *line, uint64_t sums[MT_COUNT(statistics)])
{
    char name[32];
    uint64_t calls, least, most, sum;
    /* NOLINTNEXTLINE(cert-err34-c): the kernel prints these from 64 bits */
    int found = sscanf(line, "%31s %" SCNu64 " samples [%*[^]]] %" SCNu64 " %" SCNu64 " %" SCNu64,
                       name, &calls, &least, &most, &sum);
    for (size_t i = 0; found >= 1 && i < MT_COUNT(statistics); i++) {
        if (strcmp(name, statistics[i].line) != 0)
            continue;
        if (found < (statistics[i].is_sum ? 5 : 2))
            return mt_fail(MT_ERR_UNAVAILABLE, "Lustre's line for %s holds no count", name);
        sums[i] += statistics[i].is_sum ? sum : calls;
    }
    return MT_OK;
}

static mt_status add_mount(const char *path, uint64_t sums[MT_COUNT(statistics)])
{
    FILE *file = fopen(path, "re");
    if (!file)
        return mt_fail(errno == EACCES ? MT_ERR_PERMISSION : MT_ERR_SYSTEM, "cannot open %s: %m",
                       path);
    char line[256];
    mt_status status = MT_OK;
    while (status == MT_OK && fgets(line, sizeof line, file))
        status = add_line(line, sums);
    if (status == MT_OK && ferror(file))
        status = mt_fail(MT_ERR_SYSTEM, "cannot read %s: %m", path);
    fclose(file);
    return status;
}

static mt_status read_group(void *opened, uint64_t *values)
{
    const mt_plain_group *group = opened;
    const file_system *summed = NULL;
    uint64_t sums[MT_COUNT(statistics)] = {0};
    for (size_t i = 0; i < group->count; i++) {
        const struct row *row = group->counters[i]->data;
        if (row->file_system != summed) {
            summed = row->file_system;
            memset(sums, 0, sizeof sums);
            for (size_t k = 0; k < summed->files.count; k++)
                MT_TRY(add_mount(summed->files.rows[k], sums));
        }
        values[i] = sums[row->statistic];
    }
    return MT_OK;
}

static mt_status add_file_system(const char *name)
{
    file_system **added = mt_array_push(&file_systems);
    if (!added || !(*added = calloc(1, sizeof **added)))
        return mt_fail_memory();
    (*added)->name = name;
    for (size_t i = 0; i < MT_COUNT(statistics); i++) {
        const statistic *each = &statistics[i];
        (*added)->rows[i] = (struct row){*added, i};
        MT_TRY(mt_catalog_add(
            &catalog,
            (mt_counter){.name = mt_pool_print(&catalog.texts, "lustre:::%s:%s", name, each->name),
                         .description = each->description,
                         .unit = each->is_sum ? "bytes" : "",
                         .flags = each->flags,
                         .data = &(*added)->rows[i]}));
    }
    return MT_OK;
}

/* A mount's folder is "NAME-ID", with an id that differs from node to node. */
static mt_status add_file(const char *path, const char *folder)
{
    uint64_t sums[MT_COUNT(statistics)] = {0};
    MT_TRY(add_mount(path, sums));
    size_t length = strcspn(folder, "/"), index = 0;
    const char *dash = memrchr(folder, '-', length);
    const char *name =
        mt_pool_copy(&catalog.texts, folder, dash ? (size_t)(dash - folder) : length);
    if (!name)
        return mt_fail_memory();
    while (index < file_systems.count && strcmp(file_systems.rows[index]->name, name) != 0)
        index++;
    if (index == file_systems.count)
        MT_TRY(add_file_system(name));
    const char **file = mt_array_push(&file_systems.rows[index]->files);
    if (!file || !(*file = mt_pool_print(&catalog.texts, "%s", path)))
        return mt_fail_memory();
    return MT_OK;
}

static mt_status add_place(const char *place)
{
    glob_t files;
    mt_status status = MT_OK;
    mt_sysfs_glob(&files, "%s*/stats", place);
    for (size_t i = 0; i < files.gl_pathc && status == MT_OK; i++)
        status = add_file(files.gl_pathv[i],
                          files.gl_pathv[i] + strlen(mt_sysfs_root()) + strlen(place));
    globfree(&files);
    return status;
}

static mt_status discover(void)
{
    for (size_t i = 0; i < MT_COUNT(places) && !file_systems.count; i++)
        MT_TRY(add_place(places[i]));
    if (file_systems.count)
        return MT_OK;
    glob_t mounts;
    bool is_mounted = mt_sysfs_glob(&mounts, "/sys/fs/lustre/llite/*") == MT_OK;
    globfree(&mounts);
    if (is_mounted)
        return mt_fail(MT_ERR_PERMISSION,
                       "Lustre keeps its statistics in /sys/kernel/debug, which is closed or not "
                       "mounted here; an administrator can open it to a group (docs/counters.md)");
    return mt_fail(MT_ERR_UNAVAILABLE, "no Lustre file system is mounted");
}

static mt_status find(const char *name, const mt_counter **counter)
{
    return mt_catalog_find(&catalog, name, counter);
}

const mt_component mt_lustre_component = {
    .name = "lustre",
    .description = "Reads, writes and metadata calls of the node's Lustre client",
    .allocates = true,
    .probe = probe,
    .list = list,
    .find = find,
    .open = mt_plain_group_open,
    .read = read_group,
    .close = free,
};
