/* Tells the user when a recorded command ends and neither it nor any descendant has started MPI.
 * Only the process that `mpitally record` became speaks; those that inherit the preload do not. */
#ifndef MT_LAUNCH_WITNESS_H
#define MT_LAUNCH_WITNESS_H

/* From a constructor. */
void mt_witness_watch(void);

/* This process starts MPI, or has said why it is not recorded: the witness has nothing to add. */
void mt_witness_release(void);

#endif
