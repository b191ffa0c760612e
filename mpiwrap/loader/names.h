/* What the name of a symbol says about its place in MPI. */
#ifndef MT_LOADER_NAMES_H
#define MT_LOADER_NAMES_H

#include <stdbool.h>
#include <stddef.h>

enum { MT_MPI_NAME_SIZE = 96 };

/* MPI_x or MPIX_x in any case, with or without the P of the profiling interface. */
bool mt_name_is_mpi(const char *name);

/* The rest take such a name. */
bool mt_name_is_profiling(const char *name);

/* C names mix cases; Fortran compilers use one. */
bool mt_name_is_c(const char *name);

/* MPI_Send for MPI_Send and for PMPI_Send, and the other way round. */
const char *mt_name_plain(const char *name);
const char *mt_name_profiling(const char *name, char buffer[MT_MPI_NAME_SIZE]);

/* The C function's name in lower case: mpi_send_c for MPI_Send_c and mpi_send_f08ts_large_. */
const char *mt_name_stem(const char *name, char buffer[MT_MPI_NAME_SIZE]);

/* MPI_Init, MPI_Init_thread and MPI_Session_init, in any language; those that end their work. */
bool mt_name_opens_mpi(const char *name);
bool mt_name_closes_mpi(const char *name);

#endif
