#include "loader/sanitizers.h"

#include "base/role.h"

/* AddressSanitizer refuses to start behind a preloaded library unless it is told otherwise. It asks
 * this function before it reads ASAN_OPTIONS, so a user's own value of that variable does no harm.
 */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

/* ThreadSanitizer aborts on a thread that it did not see start, as ours are if its pthread_create
 * comes first. GCC's static one exports only the functions that it stands in for. */
static bool does_thread_sanitizer_come_first(mt_libraries all)
{
    const mt_library *first = mt_library_next_with(all, all.rows, "pthread_create");
    return first && (mt_module_function(&first->module, "__tsan_init") ||
                     (first == all.rows && mt_module_function(&first->module, "pthread_once")));
}

/* Neither sees into the recorder, so they may report what is no fault. With ThreadSanitizer a user
 * may risk that, and a centre may not. */
const char *mt_sanitizer_in_the_way(mt_libraries all)
{
    if (mt_library_next_with(all, all.rows, "__msan_init"))
        return "MemorySanitizer";
    if (does_thread_sanitizer_come_first(all) ||
        (mt_role_is_log() && mt_library_next_with(all, all.rows, "__tsan_init")))
        return "ThreadSanitizer";
    /* It would print a warning about a system call of ours, and its times say nothing. */
    const char *preload = getenv("LD_PRELOAD");
    return mt_role_is_log() && preload && strstr(preload, "/vgpreload_core") ? "Valgrind" : NULL;
}
