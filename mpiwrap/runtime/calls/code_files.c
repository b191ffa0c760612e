#include "runtime/calls/code_files.h"

#include <link.h>
#include <stdatomic.h>
#include <sys/param.h>

static mt_code_range range_of(const struct dl_phdr_info *module)
{
    mt_code_range range = {UINTPTR_MAX, 0};
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        range.start = MIN(range.start, module->dlpi_addr + segment->p_vaddr);
        range.end = MAX(range.end, module->dlpi_addr + segment->p_vaddr + segment->p_memsz);
    }
    return range;
}

/* The file's `start` brings the address. */
static int search(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    mt_code_file *file = data;
    mt_code_range range = range_of(module);
    if (file->start < range.start || file->start >= range.end)
        return 0;
    *file = (mt_code_file){*module->dlpi_name ? module->dlpi_name : "/proc/self/exe",
                           module->dlpi_addr, range.start, range.end, ""};
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            mt_build_id_find((const uint8_t *)(module->dlpi_addr + segment->p_vaddr),
                             segment->p_memsz, segment->p_align, file->build_id);
    }
    return 1;
}

bool mt_code_file_at(const void *address, mt_code_file *file)
{
    *file = (mt_code_file){.name = "", .start = (uintptr_t)address};
    return dl_iterate_phdr(search, file);
}

/* Stops at once if nothing was unloaded, and with no ranges if memory is short. */
static int list_range(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    static atomic_ullong unloaded;
    mt_code_ranges *ranges = data;
    if (!ranges->count && atomic_exchange(&unloaded, module->dlpi_subs) == module->dlpi_subs)
        return 1;
    mt_code_range *range = mt_array_push(ranges);
    if (range)
        *range = range_of(module);
    return !range;
}

bool mt_code_files_unloaded(mt_code_ranges *remaining)
{
    return !dl_iterate_phdr(list_range, remaining);
}
