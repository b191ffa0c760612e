/* The trace directory, on which the ranks agree without a message. */
#ifndef MT_RUNTIME_DIRECTORY_H
#define MT_RUNTIME_DIRECTORY_H

#include <limits.h>
#include <stdint.h>

#include "base/error.h"
#include "runtime/run/world.h"

/* Before PMPI_Init, from which no rank returns until all have entered: finds the first name that
 * holds no run, and creates nothing. */
void mt_directory_choose(const char *output);

/* After it: creates the directory and marks it as this job's. If another job that started at the
 * same time was quicker, all ranks of this one move on to the next name. */
mt_status mt_directory_claim(const mt_world *world, const char *job_id);

/* Absolute; also after a failed claim. */
const char *mt_directory_path(void);
/* As short as the directory that the program was started in allows. */
const char *mt_directory_short_path(void);

/* Whether this rank is the one that speaks for the job. */
bool mt_directory_is_ours_to_announce(void);

/* False once the directory has been removed or emptied. */
bool mt_directory_is_still_claimed(void);

/* Whether no other rank has had the message of that hash; without a directory, none on this node.
 */
bool mt_directory_is_first_with(uint64_t hash);

/* The real path of a file whose name may be relative to where the program was started. */
void mt_directory_resolve(const char *name, char resolved[PATH_MAX]);

#endif
