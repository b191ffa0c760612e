/* Tells the user's own code from general libraries and from the system's. */
#ifndef MT_MODEL_ORIGIN_H
#define MT_MODEL_ORIGIN_H

#include "model/code.h"

/* By the routine's name, module and file. */
mt_code_origin mt_origin_of(const mt_job_routine *routine);

/* Whether it is known to do no more than pass an application's calls on to MPI. */
bool mt_origin_is_mpi_layer(const mt_job_routine *routine);

#endif
