/* The trace directory, on which the ranks agree without a message: each tries the same names in
 * the same order, and takes the first that is free or its own job's. */
#ifndef MT_RUNTIME_DIRECTORY_H
#define MT_RUNTIME_DIRECTORY_H

#include <limits.h>
#include <stdint.h>

#include "base/error.h"
#include "runtime/run/world.h"

/* Before MPI starts and changes the environment: reads the launcher's job id, and passes over the
 * names that other runs have. An empty `output` asks for the default. */
void mt_directory_prepare(const char *output);

/* After it: makes the directory, or joins the ranks that have. If this rank's file then turns out
 * to be there, a job with the same id was quicker, and another call moves on. */
mt_status mt_directory_open(const mt_world *world);

/* NULL unless the run is a centre's log, which has no directory. Then, once that is "open": the
 * MT_LOG_ARGUMENTS texts for the node's helper. */
const char *const *mt_directory_log_job(void);

/* Equal on all ranks; "" under an unknown launcher. */
const char *mt_directory_job_id(void);

/* Absolute; also if it could not be opened. "" for a log. */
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
