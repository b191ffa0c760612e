/* Stepping aside for a program that uses another MPI library than the wrapper was built for.
 * Their handles differ, so even a wrapper that only passed calls on would crash it. */
#ifndef MT_LAUNCH_OTHER_MPI_H
#define MT_LAUNCH_OTHER_MPI_H

/* From a constructor. If a preloaded wrapper has to go, the program starts again without it. */
void mt_other_mpi_check_at_load(char **argv);

/* NULL if the code at `caller` uses the wrapper's MPI. If it uses another, steps aside and returns
 * what `symbol` would have meant to that code without the wrapper. */
void *mt_other_mpi_entry(const char *symbol, const void *caller);

#endif
