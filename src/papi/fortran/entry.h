/* What Fortran's calling convention asks of the PAPIF_ routines. */
#ifndef MT_PAPI_FORTRAN_ENTRY_H
#define MT_PAPI_FORTRAN_ENTRY_H

#include <papi.h>

/* Another exported name for a routine. */
#define MT_FORTRAN_ALIAS(name, other)                                                              \
    extern __typeof__(papif_##name##_)(other) __attribute__((alias("papif_" #name "_")))

/* Heads the body of a routine, and exports it in the four spellings that compilers use.
 * Every argument comes by address, but for the lengths of the strings, which follow the rest. */
#define MT_FORTRAN(name, NAME, ...)                                                                \
    void papif_##name##_(__VA_ARGS__);                                                             \
    MT_FORTRAN_ALIAS(name, papif_##name);                                                          \
    MT_FORTRAN_ALIAS(name, papif_##name##__);                                                      \
    MT_FORTRAN_ALIAS(name, PAPIF_##NAME);                                                          \
    void papif_##name##_(__VA_ARGS__)

/* Compilers pass an int or a size_t; on a little-endian machine the low half serves both. */
typedef int mt_fortran_length;

#endif
