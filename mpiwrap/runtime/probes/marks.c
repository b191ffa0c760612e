#include "runtime/probes/marks.h"

#include <stdatomic.h>

#include "base/array.h"
#include "trace/library.h"

/* Names divided by spaces, each of which may end in a star. The first rule that fits holds. */
typedef struct {
    mt_library_kind library;
    mt_mark mark;
    const char *names;
} rule;

static const rule rules[] = {
    {MT_LIBRARY_SYSTEM, MT_MARK_LOCK,
     "pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_clocklock pthread_mutex_trylock "
     "pthread_mutex_unlock pthread_rwlock_* pthread_spin_* __lll_lock_wait* mtx_*"},
    {MT_LIBRARY_SYSTEM, MT_MARK_IDLE,
     "pthread_cond_wait pthread_cond_clockwait pthread_barrier_wait "
     "pthread_join pthread_timedjoin_np pthread_clockjoin_np sem_wait sem_timedwait sem_clockwait "
     "cnd_wait cnd_timedwait thrd_join thrd_yield sched_yield"},
    {MT_LIBRARY_SYSTEM, MT_MARK_TIMED_IDLE, "pthread_cond_timedwait"},
    {MT_LIBRARY_SYSTEM, MT_MARK_CLOCK, "clock_gettime gettimeofday"},
    {MT_LIBRARY_SYSTEM, MT_MARK_IO,
     "printf vprintf fprintf vfprintf __printf_chk __vprintf_chk __fprintf_chk __vfprintf_chk "
     "fscanf __isoc99_fscanf __isoc23_fscanf fwrite* fread* __fread_* fputs* puts fputc* putc "
     "fgets fgets_unlocked __fgets_* fgetc* getc getline getdelim fflush* aio_suspend*"},
    {MT_LIBRARY_SYSTEM, MT_MARK_IO, "_gfortran_st_* _gfortran_transfer_*"},
    {MT_LIBRARY_SYSTEM, MT_MARK_IO, "_ZNSo* _ZNSi* _ZSt16__ostream_insert* _ZNSt13basic_filebuf*"},
    {MT_LIBRARY_OPENMP, MT_MARK_LOCK,
     "GOMP_critical_* GOMP_atomic_* GOMP_ordered_* GOMP_loop_ordered_* GOMP_loop_ull_ordered_* "
     "GOMP_doacross_* omp_set_lock* omp_set_nest_lock* omp_unset_* omp_test_* "
     "__kmpc_critical* __kmpc_end_critical __kmpc_atomic_* __kmpc_ordered __kmpc_doacross_wait "
     "__kmpc_set_lock __kmpc_set_nest_lock __kmpc_unset_* __kmpc_test_*"},
    {MT_LIBRARY_OPENMP, MT_MARK_IDLE, "GOMP_loop_end GOMP_loop_end_cancel"},
    {MT_LIBRARY_OPENMP, MT_MARK_WORK,
     "omp_* GOMP_loop_* GOMP_task GOMP_alloc GOMP_free __kmpc_dispatch_* __kmpc_for_static_* "
     "__kmpc_omp_task __kmpc_omp_task_alloc __kmpc_omp_task_with_deps __kmpc_global_thread_num "
     "__kmpc_threadprivate* __kmpc_alloc __kmpc_free"},
    {MT_LIBRARY_BLAS, MT_MARK_IDLE, "exec_blas exec_blas_async_wait"},
    {MT_LIBRARY_GPU, MT_MARK_WORK,
     "cuInit cuLaunch* cuModule* cuLibrary* cudaLaunch* hipInit hipLaunch* hipModule*"},
};

/* These wait for a GPU in whatever library they are. */
static const char *const gpu_waits[] = {
    "cudaDeviceSynchronize",
    "cudaStreamSynchronize",
    "cudaEventSynchronize",
    "cudaMemcpy",
    "cuCtxSynchronize",
    "cuStreamSynchronize",
    "cuEventSynchronize",
    "hipDeviceSynchronize",
    "hipStreamSynchronize",
    "hipEventSynchronize",
    "hipMemcpy",
    "ncclAllReduce",
    "ncclGroupEnd",
};

/* An entry is an address, then whether it is only jumped to, then the mark. */
enum { SLOTS = 1 << 13, MARK_BITS = 3, JUMPED_TO = 1 << MARK_BITS, ADDRESS_SHIFT = MARK_BITS + 1 };

static _Atomic uint64_t entries[SLOTS];
static size_t entry_count;

static _Atomic uint64_t *slot_of(uintptr_t function)
{
    size_t at = function * UINT64_C(0x9e3779b97f4a7c15) >> 40;
    for (uint64_t entry; (entry = entries[at % SLOTS]) && entry >> ADDRESS_SHIFT != function;)
        at++;
    return &entries[at % SLOTS];
}

mt_mark mt_mark_of(uintptr_t function, bool is_entry)
{
    uint64_t entry = *slot_of(function);
    bool holds = entry >> ADDRESS_SHIFT == function && (is_entry || !(entry & JUMPED_TO));
    return holds ? (mt_mark)(entry % JUMPED_TO) : MT_MARK_NONE;
}

static void add(uintptr_t function, uint64_t bits)
{
    _Atomic uint64_t *slot = slot_of(function);
    if (*slot ? bits & JUMPED_TO : entry_count++ >= SLOTS * 3 / 4)
        return;
    *slot = (uint64_t)function << ADDRESS_SHIFT | bits;
}

/* Where a jump that starts at `code` would lead, or 0. What is no instruction leads to no function.
 */
#if defined(__x86_64__)
enum { STEP_BYTES = 1 };

static uintptr_t jump_target(const uint8_t *code, size_t bytes)
{
    int32_t distance;
    if (bytes >= 2 && code[0] == 0xeb)
        return (uintptr_t)code + 2 + (uintptr_t)(int8_t)code[1];
    size_t at = code[0] == 0xe9 ? 1 : bytes >= 2 && code[0] == 0x0f && code[1] >> 4 == 8 ? 2 : 0;
    if (!at || bytes < at + sizeof distance)
        return 0;
    memcpy(&distance, code + at, sizeof distance);
    return (uintptr_t)code + at + sizeof distance + (uintptr_t)distance;
}
#else
enum { STEP_BYTES = 4 };

static uintptr_t jump_target(const uint8_t *code, size_t bytes)
{
    uint32_t word = 0;
    memcpy(&word, code, bytes < sizeof word ? 0 : sizeof word);
#if defined(__aarch64__)
    return word >> 26 == 5 ? (uintptr_t)code + (uintptr_t)((int32_t)(word << 6) >> 4) : 0;
#else /* ppc64le enters a function of its own module past the two instructions that set the TOC */
    bool is_jump = word >> 26 == 18 && !(word & 3);
    return is_jump ? (uintptr_t)code + (uintptr_t)((int32_t)(word << 6) >> 6) - 8 : 0;
#endif
}
#endif

enum { START_BYTES = 4, START_HASHES = 2039 };

typedef struct {
    const mt_module *module;
    mt_library_kind library;
    uint16_t rules_by_start[START_HASHES]; /* a bit for each with a name that starts so */
} marking;

_Static_assert(MT_COUNT(rules) <= 16, "rules_by_start has a bit for each");

static void add_with_jumps(const mt_module *module, const uint8_t *code, size_t bytes, mt_mark mark)
{
    add((uintptr_t)code, mark);
    for (size_t at = 0; at < bytes; at += STEP_BYTES) {
        uintptr_t target = jump_target(code + at, bytes - at);
        if (target && target - (uintptr_t)code >= bytes && mt_module_holds(module, (void *)target))
            add(target, mark | JUMPED_TO);
    }
}

static bool is_among(const char *name, const char *names)
{
    for (const char *at = names;; at++) {
        const char *own = name;
        while (*own && *own == *at)
            own++, at++;
        if (*at == '*' || (!*own && (!*at || *at == ' ')))
            return true;
        if (!(at = strchr(at, ' ')))
            return false;
    }
}

/* No rule has a star so early. */
static size_t hash_start(const char *name)
{
    size_t hash = 0;
    for (size_t i = 0; i < START_BYTES && name[i] && name[i] != ' '; i++)
        hash = hash * 131 + (unsigned char)name[i];
    return hash % START_HASHES;
}

static void note_starts(marking *work)
{
    for (const rule *each = rules; each < rules + MT_COUNT(rules); each++)
        for (const char *at = each->names; at && each->library == work->library;
             at = strchr(at + 1, ' '))
            work->rules_by_start[hash_start(at + (*at == ' '))] |= 1 << (each - rules);
}

static void add_by_rules(const char *name, const void *code, size_t bytes, void *context)
{
    const marking *work = context;
    unsigned candidates = work->rules_by_start[hash_start(name)];
    for (const rule *each = rules; candidates; each++, candidates >>= 1)
        if (candidates & 1 && is_among(name, each->names)) {
            add_with_jumps(work->module, code, bytes, each->mark);
            return;
        }
}

void mt_marks_add(const mt_module *module)
{
    marking work = {.module = module, .library = mt_library_kind_of(module->path)};
    if (work.library != MT_LIBRARY_OTHER) {
        note_starts(&work);
        mt_module_each_function(module, add_by_rules, &work);
    }
    for (size_t i = 0; i < MT_COUNT(gpu_waits); i++) {
        void *function = mt_module_function(module, gpu_waits[i]);
        if (function)
            add((uintptr_t)function, MT_MARK_GPU_WAIT);
    }
}
