/* Named regions: `mpitally query DIR regions` gives each one's time, MPI time and counters.
 *
 * Regions nest, on each thread apart, and may be used before MPI_Init: only the part between
 * MPI_Init and MPI_Finalize counts. Link with `pkg-config --libs mpitally`. */
#ifndef MPITALLY_H
#define MPITALLY_H

#ifdef __cplusplus
extern "C" {
#endif

/* The name is copied. */
void mpitally_region_begin(const char *name);

/* Ends the innermost open region of that name. */
void mpitally_region_end(const char *name);

#ifdef __cplusplus
}
#endif

#endif
