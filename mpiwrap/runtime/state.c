#include "runtime/state.h"

_Atomic mt_process_state mt_state;
mt_options mt_settings;
bool mt_thread_multiple;
double mt_ticks_per_ns;
uint64_t mt_clock_reading_ticks;
_Atomic uint64_t mt_pauses;

atomic_uintptr_t mt_slow_path_flags = MT_SLOW_ENDED;
uint64_t mt_first_ticks;
