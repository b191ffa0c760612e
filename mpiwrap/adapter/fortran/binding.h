/* MPI's own Fortran binding libraries. They are loaded at the first Fortran call, so that a C
 * program needs none, and their calls to PMPI_X are then turned to the C wrapper MPI_X. */
#ifndef MT_FORTRAN_BINDING_H
#define MT_FORTRAN_BINDING_H

#include <stdbool.h>

typedef struct {
    const char *soname, *path; /* as configure found them */
} mt_binding_file;

typedef struct {
    const char *name;
    void *address; /* as the wrapper sees it; NULL if it sees none */
} mt_common_block;

/* Generated; each ends with a row of NULLs. */
extern const mt_binding_file mt_binding_files[];
extern const mt_common_block mt_common_blocks[];

/* The routine that the program would have called without the wrapper. If there is none, the
 * process ends as it would when the loader lacks a symbol. */
void *mt_binding_find(const char *symbol);

/* Whether this C function has a wrapper. What C programs call unrecorded, Fortran ones do too. */
bool mt_binding_is_wrapped(const char *function);

#endif
