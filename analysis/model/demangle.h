/* From a symbol to the function's name as its author wrote it. */
#ifndef MT_MODEL_DEMANGLE_H
#define MT_MODEL_DEMANGLE_H

#include <stdbool.h>

enum { MT_NAME_SIZE = 512 };

typedef enum {
    MT_SPELT_IN_SOURCE,   /* from debugging information: a last underscore is the author's */
    MT_SPELT_BY_GFORTRAN, /* a symbol of a file that needs GNU Fortran's library */
    MT_SPELT_BY_ANY,
} mt_spelling;

/* With namespaces and modules, and without arguments. The compiler's copies and parts of a function
 * (f.constprop.0, f.cold, f._omp_fn.1) get that function's name. */
void mt_demangle(const char *symbol, mt_spelling spelling, char name[MT_NAME_SIZE]);

/* Whether the symbol says which namespace or module the function is in. */
bool mt_is_qualified(const char *symbol);

#endif
