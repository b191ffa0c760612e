#include "runtime/probes/probes.h"

#include <sys/param.h>

#include "loader/arrivals.h"
#include "runtime/probes/io_call.h"
#include "runtime/probes/io_wrappers.h"
#include "runtime/probes/marks.h"
#include "runtime/probes/memory.h"
#include "runtime/probes/saved_files.h"
#include "runtime/probes/stdio_wrappers.h"
#include "runtime/spool/file.h"
#include "runtime/state.h"

/* A kill loses this share of the run at most, within bounds. */
enum { SHORTEST_PERIOD_NS = 90000000, LONGEST_PERIOD_NS = 1000000000, AGE_PER_PERIOD = 50 };

static bool is_running; /* under the spool's lock */
static uint64_t due;
static bool is_loading = true;

/* From the first executable segment to the last. */
static mt_code_range code_of(const mt_module *module)
{
    mt_code_range code = {0};
    for (int i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        code.start = code.start ? code.start : module->base + segment->p_vaddr;
        code.bytes = module->base + segment->p_vaddr + segment->p_memsz - code.start;
    }
    return code;
}

/* Relocation and the kernel's reading ahead make nearly all of it resident. */
static void count_as_own_memory(const mt_module *module)
{
    for (int i = 0; i < module->segment_count; i++)
        if (module->segments[i].p_type == PT_LOAD)
            mt_memory_own((int64_t)module->segments[i].p_filesz);
}

static void take_module(const mt_module *module)
{
    if (!*module->path)
        mt_io_program_code = code_of(module);
    if (mt_module_holds(module, take_module))
        mt_io_own_code = code_of(module);
    if (mt_io_own_code.start && is_loading) /* the adapter, or what has come with it */
        count_as_own_memory(module);
    mt_io_wrappers_install(module);
    mt_stdio_wrappers_install(module);
    mt_marks_add(module);
}

/* The adapter is loaded as MPI starts. Until the wall time begins the wrappers only pass calls on.
 */
__attribute__((constructor)) static void watch_modules(void)
{
    mt_process_watch_modules(mt_io_wrappers_find_targets);
    mt_process_watch_modules(take_module);
    is_loading = false;
}

void mt_probes_start(void)
{
    mt_spool_lock();
    mt_saved_files_start();
    mt_memory_start();
    is_running = true;
    mt_spool_unlock();
}

static void update(bool is_last)
{
    mt_spool_lock();
    if (is_running) {
        mt_saved_files_update(is_last);
        mt_memory_update(is_last);
        is_running = !is_last;
    }
    mt_spool_unlock();
}

bool mt_probes_tick(void)
{
    uint64_t now = mt_now();
    if (now < due)
        return false;
    due = now + MIN(MAX(now / AGE_PER_PERIOD, mt_ticks_in(SHORTEST_PERIOD_NS)),
                    mt_ticks_in(LONGEST_PERIOD_NS));
    update(false);
    return true;
}

void mt_probes_stop(void)
{
    update(true);
}
