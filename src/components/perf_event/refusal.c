#include "components/perf_event/refusal.h"

#include <errno.h>
#include <string.h>

#include "components/perf_event/pmus.h"
#include "components/process.h"
#include "components/sysfs.h"

static bool happens_only_in_kernel(const mt_counter *counter, const struct perf_event_attr *attr)
{
    if (attr->type == PERF_TYPE_TRACEPOINT) /* those of system calls fire with user registers */
        return !strcasestr(counter->name, "::syscalls:");
    return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                                attr->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

mt_status mt_perf_check_domain(const mt_counter *counter, const struct perf_event_attr *attr)
{
    if (!attr->exclude_kernel || !happens_only_in_kernel(counter, attr))
        return MT_OK;
    return mt_fail(MT_ERR_UNAVAILABLE,
                   "it happens only in the kernel, so in user mode it would read a false 0; "
                   "append ':k' to its name");
}

/* The level is read only to word the message: the failed open has decided already. */
static mt_status explain_paranoia(const struct perf_event_attr *attr, pid_t thread_id)
{
    char level[16] = "unknown";
    mt_sysfs_line("/proc/sys/kernel/perf_event_paranoid", level, sizeof level);
    const char *what = "counting a thread";
    int needed = 2;
    if (thread_id == MT_EVERY_THREAD) {
        what = "counting a whole CPU or node";
        needed = 0;
    } else if (!attr->exclude_kernel) {
        what = "counting in the kernel";
        needed = 1;
    }
    bool is_other = thread_id > 0 && thread_id != mt_process_thread_id();
    return mt_fail(MT_ERR_PERMISSION,
                   "permission denied: kernel.perf_event_paranoid is %s, and %s needs at most %d, "
                   "or CAP_PERFMON%s",
                   level, what, needed,
                   is_other ? "; another process must also be one that you may trace" : "");
}

static mt_status explain_absence(int error, const mt_counter *counter,
                                 const struct perf_event_attr *attr)
{
    const mt_perf_encoding *encoding = counter->data;
    bool needs_core = encoding->kind == MT_PERF_GENERIC || encoding->kind == MT_PERF_CORE;
    if (needs_core && !mt_perf_has_core_pmu())
        return mt_fail(MT_ERR_UNAVAILABLE,
                       "this machine exposes no hardware PMU (virtual machine?)");
    if (attr->sample_period && error == EOPNOTSUPP)
        return mt_fail(MT_ERR_UNAVAILABLE, "its PMU cannot interrupt on overflow");
    return mt_fail(MT_ERR_UNAVAILABLE, "this machine's kernel or PMU does not offer it (%s)",
                   strerror(error));
}

mt_status mt_perf_explain(int error, const mt_counter *counter, const struct perf_event_attr *attr,
                          pid_t thread_id, int cpu)
{
    switch (error) {
    case EACCES:
        return explain_paranoia(attr, thread_id);
    case EPERM:
        return mt_fail(MT_ERR_PERMISSION,
                       "perf_event_open is forbidden here, most likely by a container's seccomp "
                       "filter; allow that call, or add the capability CAP_PERFMON");
    case ENOSYS:
        return mt_fail(MT_ERR_UNAVAILABLE,
                       "there is no perf_event_open: the kernel was built without it, or a "
                       "container's filter hides it");
    case EMFILE:
    case ENFILE:
        return mt_fail(MT_ERR_SYSTEM, "too many open files: each counter takes one; see ulimit -n");
    case ESRCH:
        return mt_fail(MT_ERR_INVALID, "there is no thread %d", thread_id);
    case EBUSY:
        return mt_fail(MT_ERR_CONFLICT, "another program has the PMU to itself");
    case ENOMEM:
        return mt_fail_memory();
    case EINVAL:
    case ENODEV:
        if (cpu >= sysconf(_SC_NPROCESSORS_CONF))
            return mt_fail(MT_ERR_INVALID, "there is no CPU %d", cpu);
        return explain_absence(error, counter, attr);
    default:
        return explain_absence(error, counter, attr);
    }
}
