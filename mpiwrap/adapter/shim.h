/* Functions that are made at run time, to stand around one whose prototype is not known. */
#ifndef MT_ADAPTER_SHIM_H
#define MT_ADAPTER_SHIM_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* In C and Fortran, every argument of MPI's is an integer or an address. The longest list has 14
 * (MPI_Rget_accumulate); words past the end of a shorter one are copied and never looked at. */
typedef uintptr_t mt_argument;
#define MT_ARGUMENTS(type)                                                                         \
    type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k,        \
        type l, type m, type n
typedef mt_argument mt_any_function(MT_ARGUMENTS(mt_argument));

typedef struct mt_shim mt_shim;
typedef mt_argument mt_shim_body(MT_ARGUMENTS(mt_argument), const mt_shim *shim,
                                 const void *return_address);

struct mt_shim {
    mt_shim_body *body;
    const char *name; /* of the C function */
    void *target, *data;
};

/* A function that runs the shim's body; NULL if there is none left. For one thread at a time. */
void *mt_shim_create(mt_shim shim);

/* One that records a call of `name` around `target`. If that calls the C wrapper, as a Fortran
 * binding does, the wrapper's record gets the shim's call site. Gives `target` if none is left. */
void *mt_shim_create_recording(const char *name, void *target);

/* Whether the function returns a double, which mt_shim_create's would lose. */
bool mt_shim_returns_double(const char *name);

/* The thread is in the shim of a clock, which has counted the call as a repeat. */
extern _Thread_local bool mt_shim_has_counted;

#pragma GCC visibility pop

#endif
