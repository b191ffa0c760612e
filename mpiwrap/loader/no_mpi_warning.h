/* Tells the user when a recorded command ends and neither it nor any descendant has started MPI.
 * Only the process that `mpitally record` became speaks, and only when it is sure. */
#ifndef MT_LOADER_NO_MPI_WARNING_H
#define MT_LOADER_NO_MPI_WARNING_H

/* From a constructor. */
void mt_no_mpi_warning_arm(void);

/* This process starts MPI. */
void mt_no_mpi_warning_cancel(void);

#endif
