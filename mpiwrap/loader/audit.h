/* Finds references to MPI that have no stub, whatever the cause, so that the report can say so. */
#ifndef MT_LOADER_AUDIT_H
#define MT_LOADER_AUDIT_H

/* Remarks on each module that is bound straight to a function of the library that holds `mpi`. */
void mt_audit(const void *mpi);

#endif
