#include "runtime/stacks/affinity.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>

#include "runtime/cpu_list.h"
#include "runtime/spool/define.h"
#include "runtime/state.h"

enum { MOST_DEFINITIONS = 4096, LONGEST_WAIT_NS = 2000000000, AGE_PER_WAIT = 8 };

static void widen_own(const cpu_set_t *cpus)
{
    static cpu_set_t all;
    int before = CPU_COUNT(&all);
    CPU_OR(&all, &all, cpus);
    if (CPU_COUNT(&all) > before)
        sched_setaffinity(0, sizeof all, &all);
}

static void define(int32_t thread, const cpu_set_t *cpus)
{
    char *list = mt_cpu_list(cpus);
    if (list)
        mt_define(MT_CHUNK_THREAD_CPUS, &(mt_definition){.id = (uint32_t)thread},
                  (const char *[]){list, NULL});
    free(list);
}

void mt_affinity_update(mt_affinity *known, pid_t os_id, int32_t thread, uint64_t now)
{
    static size_t definitions;
    cpu_set_t cpus;
    if (now < known->due || definitions == MOST_DEFINITIONS ||
        sched_getaffinity(os_id, sizeof cpus, &cpus) != 0)
        return;
    known->due = now + MIN(now / AGE_PER_WAIT, mt_ticks_in(LONGEST_WAIT_NS));
    uint64_t checksum = mt_spool_checksum(&cpus, sizeof cpus);
    if (checksum == known->checksum)
        return;
    known->checksum = checksum;
    definitions++;
    define(thread, &cpus);
    widen_own(&cpus);
}
