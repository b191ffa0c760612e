/* The PAPI 7 interface of mpitally. Unless a comment says otherwise, a function that returns int
 * gives PAPI_OK or one of the negative PAPI_E codes. */
#ifndef _PAPI
#define _PAPI

/* Programs written for PAPI count on getting these three with it. */
#include <limits.h>
#include <signal.h>
#include <sys/types.h>

#include "papiStdEventDefs.h"
#include "papi_constants.h"
#include "papi_devices.h"
#include "papi_types.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- The library ---- */

/* Pass PAPI_VER_CURRENT; success returns it. */
int PAPI_library_init(int version);
/* A sum of the PAPI_*_INITED bits. */
int PAPI_is_initialized(void);
void PAPI_shutdown(void);
/* NULL if `code` is no error code. */
char *PAPI_strerror(int code);
/* Prints the last error on standard error, after `prefix`. */
void PAPI_perror(const char *prefix);
int PAPI_set_debug(int level);
/* Not in PAPI: why this thread's last failed call failed, in a sentence. */
#define PAPI_MPITALLY 1
const char *PAPI_mpitally_reason(void);

/* ---- Regions: no set-up, and a JSON report at exit ---- */

int PAPI_hl_region_begin(const char *region);
int PAPI_hl_read(const char *region);
int PAPI_hl_region_end(const char *region);
/* Frees the thread's counters for other uses, until its next region. */
int PAPI_hl_stop(void);

/* ---- Rates: the first call starts counting, each later one reports since the one before ---- */

int PAPI_ipc(float *real_seconds, float *cpu_seconds, long long *instructions, float *per_cycle);
int PAPI_epc(int event, float *real_seconds, float *cpu_seconds, long long *reference_cycles,
             long long *core_cycles, long long *events, float *per_cycle);
int PAPI_flips_rate(int event, float *real_seconds, float *cpu_seconds, long long *instructions,
                    float *millions_per_second);
int PAPI_flops_rate(int event, float *real_seconds, float *cpu_seconds, long long *operations,
                    float *millions_per_second);
int PAPI_rate_stop(void);

/* ---- Finding events ---- */

int PAPI_event_name_to_code(const char *name, int *code);
/* `name` holds PAPI_MAX_STR_LEN bytes. */
int PAPI_event_code_to_name(int code, char *name);
int PAPI_query_event(int code);
int PAPI_query_named_event(const char *name);
int PAPI_get_event_info(int code, PAPI_event_info_t *info);
/* Replace `*code` by the next one that `modifier` selects. */
int PAPI_enum_event(int *code, int modifier);
int PAPI_enum_cmp_event(int *code, int modifier, int component);

/* ---- Building event sets ---- */

/* `*handle` must be PAPI_NULL. */
int PAPI_create_eventset(int *handle);
int PAPI_cleanup_eventset(int handle);
/* The set must be empty. */
int PAPI_destroy_eventset(int *handle);
int PAPI_add_event(int handle, int code);
int PAPI_add_named_event(int handle, const char *name);
int PAPI_remove_event(int handle, int code);
int PAPI_remove_named_event(int handle, const char *name);
/* A positive result says how many succeeded before one failed. */
int PAPI_add_events(int handle, int *codes, int count);
int PAPI_remove_events(int handle, int *codes, int count);
/* `*count` gives the room in `codes`, and receives the size of the set. */
int PAPI_list_events(int handle, int *codes, int *count);
int PAPI_num_events(int handle);
int PAPI_state(int handle, int *state);

/* ---- Counting: `values` has an element per event, in the order of adding ---- */

int PAPI_start(int handle);
int PAPI_read(int handle, long long *values);
int PAPI_read_ts(int handle, long long *values, long long *real_cycles);
/* Adds the counts to `values`, and resets them. */
int PAPI_accum(int handle, long long *values);
int PAPI_write(int handle, long long *values);
int PAPI_reset(int handle);
int PAPI_stop(int handle, long long *values);
/* Not in PAPI: the share of the time that the least served counter ran, as of the last reading. */
int PAPI_mpitally_coverage(int handle, double *share);

/* ---- Options ---- */

int PAPI_get_opt(int option, PAPI_option_t *value);
int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int component);
int PAPI_set_opt(int option, PAPI_option_t *value);
/* These four set the defaults of sets made later. */
int PAPI_set_domain(int domain);
int PAPI_set_cmp_domain(int domain, int component);
int PAPI_set_granularity(int granularity);
int PAPI_set_cmp_granularity(int granularity, int component);
int PAPI_attach(int handle, unsigned long thread);
int PAPI_detach(int handle);
int PAPI_multiplex_init(void);
int PAPI_set_multiplex(int handle);
/* 1 if the set is multiplexed, else 0. */
int PAPI_get_multiplex(int handle);

/* ---- Sampling: a threshold of 0 turns it off ---- */

int PAPI_overflow(int handle, int code, int threshold, int flags, PAPI_overflow_handler_t handler);
/* Turns a handler's vector into positions in the set. `*count` gives the room, then the number. */
int PAPI_get_overflow_event_index(int handle, long long vector, int *positions, int *count);
int PAPI_profil(void *buckets, unsigned bytes, vptr_t first_address, unsigned scale, int handle,
                int code, int threshold, int flags);
int PAPI_sprofil(PAPI_sprofil_t *ranges, int range_count, int handle, int code, int threshold,
                 int flags);

/* ---- Components: these return a count or an index, where their names say so ---- */

int PAPI_num_components(void);
int PAPI_num_hwctrs(void);
int PAPI_num_cmp_hwctrs(int component);
int PAPI_get_component_index(const char *name);
int PAPI_get_event_component(int code);
int PAPI_get_eventset_component(int handle);
const PAPI_component_info_t *PAPI_get_component_info(int component);
int PAPI_assign_eventset_component(int handle, int component);
/* Only before PAPI_library_init. */
int PAPI_disable_component(int component);
int PAPI_disable_component_by_name(const char *name);

/* ---- Threads ---- */

int PAPI_thread_init(unsigned long (*identify)(void));
unsigned long PAPI_thread_id(void);
int PAPI_register_thread(void);
int PAPI_unregister_thread(void);
int PAPI_list_threads(unsigned long *ids, int *count);
int PAPI_get_thr_specific(int slot, void **pointer);
int PAPI_set_thr_specific(int slot, void *pointer);
int PAPI_lock(int lock);
int PAPI_unlock(int lock);

/* ---- Clocks: real is wall time, virtual the calling thread's CPU time ---- */

long long PAPI_get_real_cyc(void);
long long PAPI_get_real_nsec(void);
long long PAPI_get_real_usec(void);
long long PAPI_get_virt_cyc(void);
long long PAPI_get_virt_nsec(void);
long long PAPI_get_virt_usec(void);

/* ---- The machine and the process: the library owns what these point to ---- */

const PAPI_hw_info_t *PAPI_get_hardware_info(void);
const PAPI_exe_info_t *PAPI_get_executable_info(void);
/* Valid until the next call. */
const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void);
int PAPI_get_dmem_info(PAPI_dmem_info_t *memory);
/* Each call gives the next kind of device among `kinds`, then PAPI_EINVAL once. */
int PAPI_enum_dev_type(int kinds, void **kind);
/* `value` points to the type in the attribute's name; for CHAR, to a `const char *`. */
int PAPI_get_dev_type_attr(void *kind, PAPI_dev_type_attr_e attribute, void *value);
int PAPI_get_dev_attr(void *kind, int device, PAPI_dev_attr_e attribute, void *value);

/* Spellings of earlier releases. */
#define PAPI_COMPONENT_INDEX(event) PAPI_get_event_component(event)
#define PAPI_descr_error(code) PAPI_strerror(code)

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
