#include "adapter/fortran/shim.h"

#include "launch/other_mpi.h"
#include "runtime/call.h"

static void *resolve(mt_shim *shim, const void *address)
{
    void *target = mt_other_mpi_entry(shim->symbol, address);
    if (!target) {
        target = mt_binding_find(shim->symbol);
        __atomic_store_n(&shim->recorded, mt_binding_is_wrapped(shim->function), __ATOMIC_RELAXED);
    }
    atomic_store_explicit(&shim->target, target, memory_order_release);
    return target;
}

MT_INLINE void *target_of(mt_shim *shim, const void *address)
{
    void *target = atomic_load_explicit(&shim->target, memory_order_acquire);
    return MT_LIKELY(target) ? target : resolve(shim, address);
}

#define DEFINE_FORWARD(result)                                                                     \
    result mt_shim_forward_##result(MT_WORDS(mt_word), mt_shim *shim, const void *address)         \
    {                                                                                              \
        result (*binding)(MT_WORDS(mt_word)) = target_of(shim, address);                           \
        if (!__atomic_load_n(&shim->recorded, __ATOMIC_RELAXED))                                   \
            return binding(MT_WORDS());                                                            \
        mt_call *call = mt_call_shim_enter(shim->function, address, __builtin_dwarf_cfa());        \
        result value = binding(MT_WORDS());                                                        \
        mt_call_shim_leave(call);                                                                  \
        return value;                                                                              \
    }

DEFINE_FORWARD(mt_word)
DEFINE_FORWARD(double)
