#include "runtime/probes/allowed_cpus.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "runtime/probes/proc_file.h"

static bool read_line(const char *root, const char *folder, const char *group, const char *name,
                      char *line, size_t size)
{
    char path[PATH_MAX];
    *line = '\0';
    if (snprintf(path, sizeof path, "%s%s%s/%s", root, folder, group, name) < (int)sizeof path)
        mt_proc_file_read(NULL, path, line, size);
    line[strcspn(line, "\n")] = '\0';
    return *line;
}

/* Slurm gives each step and task a part of the job's cpuset. */
static void cut_to_job(char *group)
{
    char *job = strstr(group, "/job_");
    if (job)
        *strchrnul(job + 1, '/') = '\0';
}

/* /proc/self/cpuset names the nearest group that has one, in either version of cgroups. A container
 * may see that group mounted as the root. */
static bool read_cpuset(const char *root, char *list, size_t size)
{
    char own[PATH_MAX / 2];
    if (!read_line(root, "/proc/self", "", "cpuset", own, sizeof own))
        return false;
    cut_to_job(own);
    const char *groups[] = {own, ""};
    for (size_t i = 0; i < MT_COUNT(groups); i++)
        if (read_line(root, "/sys/fs/cgroup", groups[i], "cpuset.cpus.effective", list, size) ||
            read_line(root, "/sys/fs/cgroup/cpuset", groups[i], "cpuset.effective_cpus", list,
                      size))
            return true;
    return false;
}

/* As in Open MPI's "--map-by slot:PE=4"; else 0. */
static long count_from_mpirun(void)
{
    const char *policy = getenv("OMPI_MCA_rmaps_base_mapping_policy");
    const char *each = policy ? strcasestr(policy, "PE=") : NULL;
    const char *ranks = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    return each && ranks ? strtol(each + 3, NULL, 10) * strtol(ranks, NULL, 10) : 0;
}

/* 0 if nothing says. Slurm's list for the job, as in "4(x2),3", serves if all are alike. */
static long count_from_batch_system(void)
{
    static const char *const names[] = {"SLURM_JOB_CPUS_PER_NODE", "SLURM_CPUS_ON_NODE",
                                        "PBS_NUM_PPN"};
    for (size_t i = 0; i < MT_COUNT(names); i++) {
        const char *value = getenv(names[i]);
        if (value && *value && !strchr(value, ','))
            return strtol(value, NULL, 10);
    }
    return count_from_mpirun();
}

static void keep_first(long count, char *list, size_t size)
{
    char *at = list;
    while (count > 0 && *at) {
        char *start = at + (*at == ',');
        long first = strtol(start, &at, 10), last = *at == '-' ? strtol(at + 1, &at, 10) : first;
        if (at == start)
            break;
        if (last - first >= count) {
            snprintf(start, size - (size_t)(start - list), count > 1 ? "%ld-%ld" : "%ld", first,
                     first + count - 1);
            return;
        }
        count -= last - first + 1;
    }
    *at = '\0';
}

void mt_allowed_cpus(const char *root, char *list, size_t size)
{
    char online[1024];
    read_line(root, "/sys/devices/system/cpu", "", "online", online, MIN(sizeof online, size));
    if (read_cpuset(root, list, size) && strcmp(list, online) != 0)
        return;
    strcpy(list, online);
    keep_first(count_from_batch_system(), list, size);
}
