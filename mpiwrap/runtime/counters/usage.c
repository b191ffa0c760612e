#include "runtime/counters/usage.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

/* Fields of /proc's `stat`, counted from the name. */
enum { MINOR_FAULTS_FIELD = 8, MAJOR_FAULTS_FIELD = 10 };

pid_t mt_own_thread_id(void)
{
    static _Thread_local pid_t own;
    return own ? own : (own = (pid_t)syscall(SYS_gettid));
}

bool mt_thread_file_read(pid_t os_id, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", os_id, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, size - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static mt_usage own_usage(clockid_t clock, int who)
{
    struct rusage usage = {0};
    getrusage(who, &usage); /* whose times are only as fresh as the last tick */
    return (mt_usage){mt_clock_ns(clock), usage.ru_minflt + usage.ru_majflt};
}

/* The id is made as by pthread_getcpuclockid, for a thread that may have no handle. */
int64_t mt_thread_cpu_ns(pid_t os_id, mt_cpu_clock clock)
{
    enum { OF_THREAD = 4 };
    struct timespec time;
    if (clock_gettime((clockid_t)(~(unsigned)os_id << 3 | OF_THREAD | clock), &time) != 0)
        return -1;
    return time.tv_sec * MT_NS_PER_SECOND + time.tv_nsec;
}

bool mt_usage_of_thread(pid_t os_id, mt_usage *usage)
{
    if (os_id == mt_own_thread_id()) {
        *usage = own_usage(CLOCK_THREAD_CPUTIME_ID, RUSAGE_THREAD);
        return true;
    }
    char stat[256];
    int64_t cpu_ns = mt_thread_cpu_ns(os_id, MT_CPU_EXACT);
    if (cpu_ns < 0 || !mt_thread_file_read(os_id, "stat", stat, sizeof stat))
        return false;
    *usage = (mt_usage){cpu_ns, 0};
    const char *at = strrchr(stat, ')');
    for (int field = 1; field <= MAJOR_FAULTS_FIELD && at && (at = strchr(at + 1, ' ')); field++)
        if (field == MINOR_FAULTS_FIELD || field == MAJOR_FAULTS_FIELD)
            usage->page_faults += strtoll(at, NULL, 10);
    return true;
}

mt_usage mt_usage_of_process(void)
{
    return own_usage(CLOCK_PROCESS_CPUTIME_ID, RUSAGE_SELF);
}
