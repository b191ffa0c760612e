/* What a rank says of itself and of its job. */
#ifndef MT_RUNTIME_IDENTITY_H
#define MT_RUNTIME_IDENTITY_H

#include "base/launcher.h"
#include "runtime/run/world.h"

/* Calls `take` with the texts of a spool's info chunk and then NULL: host, command line, MPI
 * library, our release, job id, the allowed part of the environment, affinity. None has a secret.
 */
void mt_identity_describe(const mt_world *world, void (*take)(const char *const *texts));

#endif
