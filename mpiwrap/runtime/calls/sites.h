/* Gives each call site its id, and defines it by the file and offset that hold it, or by the line
 * of the script that makes the call. */
#ifndef MT_RUNTIME_CALLS_SITES_H
#define MT_RUNTIME_CALLS_SITES_H

#include "runtime/recorder.h"
#include "runtime/unwind/stack.h"

#pragma GCC visibility push(hidden)

typedef struct {
    const void *_Atomic address;
    const char *function;
    mt_site site;
} mt_site_entry;

enum { MT_SITE_CACHE_BITS = 14 };

extern mt_site_entry mt_site_cache[1 << MT_SITE_CACHE_BITS];

/* Where the search for an address starts. */
MT_INLINE mt_site_entry *mt_site_entry_for(const void *address)
{
    return &mt_site_cache[(uint32_t)(uintptr_t)address * 0x9e3779b1U >> (32 - MT_SITE_CACHE_BITS)];
}

mt_site mt_site_find(const char *function, const void *address);

typedef struct {
    int32_t id; /* -1 if they have several */
    bool is_scripts, reads_clock;
} mt_found_site;

/* Whether MPI calls return to the address, and their site. Those from a script's binding go by
 * `script`, the script's innermost frame or NULL. From any thread. */
bool mt_site_at(uintptr_t address, const mt_frame *script, mt_found_site *site);

/* After dlclose: forgets the addresses that are no longer loaded, since other code may take them.
 */
void mt_sites_forget_unloaded(void);

#pragma GCC visibility pop

#endif
