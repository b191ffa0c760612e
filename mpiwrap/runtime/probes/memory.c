#include "runtime/probes/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "runtime/probes/allowed_cpus.h"
#include "runtime/probes/proc_file.h"
#include "runtime/probes/snapshot.h"
#include "runtime/state.h"
#include "trace/spool/memory.h"

static mt_snapshot snapshot = {.type = MT_CHUNK_MEMORY};
static mt_memory_chunk chunk;
static mt_descriptor status_file;
static _Atomic int64_t own_bytes;
static uint64_t spacing_ticks; /* the least between readings, but for the latest */

void mt_memory_own(int64_t bytes)
{
    own_bytes += bytes;
}

/* The kernel gives the start in its clock ticks since the boot, rounded down. 0 if not known. */
static uint64_t process_age_ns(void)
{
    enum { FIELDS_BEFORE_START = 20 };
    char text[1024];
    mt_proc_file_read(NULL, "/proc/self/stat", text, sizeof text);
    const char *field = strrchr(text, ')');
    for (int i = 0; field && i < FIELDS_BEFORE_START; i++)
        field = strchr(field + 1, ' ');
    if (!field)
        return 0;
    int64_t tick_ns = MT_NS_PER_SECOND / sysconf(_SC_CLK_TCK);
    int64_t age_ns = mt_clock_ns(CLOCK_BOOTTIME) - strtoll(field, NULL, 10) * tick_ns - tick_ns / 2;
    int64_t since_first_ns = mt_clock_node_ns() - mt_header->first.node_ns;
    return (uint64_t)MAX(age_ns - since_first_ns, 1);
}

static uint64_t without_tool(uint64_t kibibytes)
{
    int64_t slot_bytes = (int64_t)mt_checked_get(&mt_header->slots) * MT_SLOT_BYTES;
    return (uint64_t)MAX((int64_t)kibibytes * 1024 - own_bytes - slot_bytes, 0);
}

static void keep_every_other(void)
{
    chunk.reading_count /= 2;
    for (size_t i = 1; i < chunk.reading_count; i++)
        chunk.readings[i] = chunk.readings[2 * i];
    spacing_ticks = mt_now() / chunk.reading_count;
}

static void add_reading(uint64_t rss_bytes)
{
    size_t count = chunk.reading_count;
    if (count >= 2 &&
        chunk.readings[count - 1].ticks - chunk.readings[count - 2].ticks < spacing_ticks)
        chunk.reading_count--;
    else if (count == MT_MEMORY_READINGS)
        keep_every_other();
    chunk.readings[chunk.reading_count].ticks = mt_now();
    chunk.readings[chunk.reading_count++].rss_bytes = rss_bytes;
}

/* getrusage's peak would include the launcher's, from before the exec. */
void mt_memory_update(bool is_last)
{
    static char text[16 << 10]; /* a long list of groups comes first */
    if (mt_proc_file_read(&status_file, "/proc/self/status", text, sizeof text)) {
        uint64_t peak_bytes = without_tool(mt_proc_file_number(text, "\nVmHWM:"));
        uint64_t rss_bytes = without_tool(mt_proc_file_number(text, "\nVmRSS:"));
        chunk.peak_rss_bytes = MAX(chunk.peak_rss_bytes, peak_bytes);
        if (rss_bytes)
            add_reading(rss_bytes);
    }
    mt_snapshot_save(&snapshot, &chunk.generation, sizeof chunk);
    if (is_last)
        mt_descriptor_close(&status_file);
}

void mt_memory_start(void)
{
    chunk.before_first_ns = process_age_ns();
    mt_allowed_cpus("", chunk.allowed_cpus, sizeof chunk.allowed_cpus);
    mt_memory_update(false);
    /* Now, so that both areas exist before the disk can fill up. */
    mt_snapshot_save(&snapshot, &chunk.generation, sizeof chunk);
}
