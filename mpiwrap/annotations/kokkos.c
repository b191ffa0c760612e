/* Kokkos's regions and profile sections. Kernels are left alone: to time one, Kokkos would have to
 * wait for the device. */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "annotations/ranges.h"

enum { MOST_SECTIONS = 4096 };

static struct section {
    char *_Atomic name; /* NULL while it is free */
    uint64_t range;
} sections[MOST_SECTIONS];

void kokkosp_request_tool_settings(uint32_t count, bool *requires_fencing);
void kokkosp_push_profile_region(const char *name);
void kokkosp_pop_profile_region(void);
void kokkosp_create_profile_section(const char *name, uint32_t *id);
void kokkosp_start_profile_section(uint32_t id);
void kokkosp_stop_profile_section(uint32_t id);
void kokkosp_destroy_profile_section(uint32_t id);

void kokkosp_request_tool_settings(uint32_t count, bool *requires_fencing)
{
    if (count > 0)
        *requires_fencing = false;
}

void kokkosp_push_profile_region(const char *name)
{
    mt_range_push(sections, name);
}

void kokkosp_pop_profile_region(void)
{
    mt_range_pop(sections);
}

void kokkosp_create_profile_section(const char *name, uint32_t *id)
{
    char *copy = strdup(name);
    for (*id = 0; *id < MOST_SECTIONS; ++*id)
        if (copy && atomic_compare_exchange_strong(&sections[*id].name, &(char *){NULL}, copy))
            return; /* NOLINT(clang-analyzer-unix.Malloc): the section has it */
    free(copy);
}

void kokkosp_start_profile_section(uint32_t id)
{
    if (id < MOST_SECTIONS && !sections[id].range)
        sections[id].range = mt_range_start(sections[id].name);
}

void kokkosp_stop_profile_section(uint32_t id)
{
    if (id >= MOST_SECTIONS || !sections[id].range)
        return;
    mt_range_end(sections[id].range);
    sections[id].range = 0;
}

void kokkosp_destroy_profile_section(uint32_t id)
{
    kokkosp_stop_profile_section(id);
    if (id < MOST_SECTIONS)
        free(atomic_exchange(&sections[id].name, NULL));
}
