/* Fortran entry points. A shim passes its arguments on untouched to MPI's own binding, which
 * converts them and calls the C wrapper; the shim adds the call site in the Fortran source. */
#ifndef MT_FORTRAN_SHIM_H
#define MT_FORTRAN_SHIM_H

#include <stdbool.h>
#include <stdint.h>

#include "adapter/fortran/binding.h"

/* Every Fortran argument is an address or a string's length. The longest list in MPI has 14
 * (MPI_Rget_accumulate); words past the end of a shorter one are copied and never looked at. */
typedef uintptr_t mt_word;
#define MT_WORDS(type)                                                                             \
    type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k,        \
        type l, type m, type n

typedef struct {
    const char *symbol, *function; /* the Fortran name and the C name */
    void *_Atomic target;          /* the binding, once known */
    bool recorded;
} mt_shim;

mt_word mt_shim_forward_mt_word(MT_WORDS(mt_word), mt_shim *shim, const void *address);
double mt_shim_forward_double(MT_WORDS(mt_word), mt_shim *shim, const void *address);

#define MT_SHIM(result, fortran_name, c_name)                                                      \
    result fortran_name(MT_WORDS(mt_word));                                                        \
    result fortran_name(MT_WORDS(mt_word))                                                         \
    {                                                                                              \
        static mt_shim shim = {.symbol = #fortran_name, .function = #c_name};                      \
        return mt_shim_forward_##result(MT_WORDS(), &shim, __builtin_return_address(0));           \
    }

#define MT_SHIM_ALIAS(fortran_name, spelling)                                                      \
    __typeof__(fortran_name)(spelling) __attribute__((alias(#fortran_name)));

/* MPI_IN_PLACE and its kin are common blocks, known by their address. The linker shares a
 * program's copy only with libraries that name it at link time, and --as-needed drops the binding
 * library, so the wrapper names them in its place. */
#define MT_COMMON_BLOCK(name) extern char(name)[] __attribute__((weak));

#endif
