/* DIR/rank-NNNNNN.h5: the rows of rank.h in a file. docs/trace-format.md describes it.
 *
 * Whatever is read has been checked: each site, thread, event, region, call and range index names a
 * row (or is MT_NO_CALL, MT_WHOLE_NODE or a post_site of -1 where rank.h allows it), each peer is a
 * world rank or an MT_PEER_ value, each enum is known, a frame's parent comes before it, and a
 * communicator's ranges hold exactly its members. Communicator ids alone may name no row: look them
 * up with mt_profile_comm. */
#ifndef MT_TRACE_RANK_FILE_H
#define MT_TRACE_RANK_FILE_H

#include "trace/rank_schema.h"
#include "trace/stream.h"

/* Append to the streams with mt_writer_append. Give up with mt_file_close(file). */
typedef struct {
    mt_file *file;
    mt_writer *streams[MT_STREAM_COUNT];
} mt_rank_writer;

mt_status mt_rank_create(const char *path, mt_rank_writer *writer);

/* The same for the trace of a spool, whose owner and readers it gets. MT_ERR_PERMISSION if this
 * user cannot make a file that the spool's owner could read. */
mt_status mt_rank_create_from(const char *spool_path, const char *path, mt_rank_writer *writer);

/* Stores the profile and renames the file to its path. Ends the writer, also on failure. */
mt_status mt_rank_commit(mt_rank_writer *writer, const mt_profile *profile);

/* Opens a trace and loads profile->info alone. Then stream with
 *     mt_reader_open(file, &mt_rank_streams[MT_STREAM_CALLS], NULL, &reader)
 * and end with mt_file_close and mt_profile_free. A failure leaves nothing to free. */
mt_status mt_rank_open(const char *path, mt_file **file, mt_profile *profile);

/* Adds the short tables to the profile that mt_rank_open began. */
mt_status mt_rank_read_tables(mt_file *file, mt_profile *profile);

/* Adds only those that give the calls their meaning, which is quicker: sites, threads, members,
 * comms, neighbors, regions, pending, progress and gaps. */
mt_status mt_rank_read_call_tables(mt_file *file, mt_profile *profile);

/* Opens, reads the whole profile and closes. A failure leaves nothing to free. */
mt_status mt_rank_load(const char *path, mt_profile *profile);

/* Whether or not it returned from that call. */
bool mt_profile_reached_finalize(const mt_profile *profile);

/* NULL if the profile has no communicator of that id. */
const mt_comm_row *mt_profile_comm(const mt_profile *profile, uint32_t id);

#endif
