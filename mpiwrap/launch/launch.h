/* What the wrapper does about the process that it finds itself in, when MPI starts. */
#ifndef MT_LAUNCH_LAUNCH_H
#define MT_LAUNCH_LAUNCH_H

/* The first thing in MPI_Init, MPI_Init_thread and MPI_Session_init, with __func__ and the return
 * address. It gives NULL unless the caller was built for another MPI, which only shows now if that
 * was loaded late (by Python, say). Then the wrapper has stepped aside for good, and the result is
 * the other library's `function`: call it with the same arguments and do nothing else. */
void *mt_launch_starting(const char *function, const void *caller);

#endif
