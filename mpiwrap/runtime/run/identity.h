/* What a rank says of itself and of its job. */
#ifndef MT_RUNTIME_IDENTITY_H
#define MT_RUNTIME_IDENTITY_H

#include "runtime/run/world.h"

enum { MT_JOB_ID_SIZE = 192 };

/* From the launcher, before MPI changes the environment: equal on all ranks, or "". */
void mt_identity_job(char id[MT_JOB_ID_SIZE]);

/* Defines host, command line, affinity and the allowed part of the environment in the spool. */
void mt_identity_define(const mt_world *world, const char *job_id);

#endif
