/* A node's trace: an HDF5 file with a group for each rank, laid out as a rank's own file is.
 * mt_rank_open takes the path of a group, as in DIR/node-a.h5/rank-000003.h5. */
#ifndef MT_TRACE_NODE_FILE_H
#define MT_TRACE_NODE_FILE_H

#include "trace/file.h"
#include "trace/spool/member.h"

/* Finish it with mt_file_commit or mt_file_close. */
mt_status mt_node_file_create(const char *path, const mt_access *access, mt_file **file);

/* Copies a rank's own file into it. */
mt_status mt_node_file_add(mt_file *file, int32_t rank, const char *rank_path);

mt_status mt_node_file_list(const char *path, mt_member_ranks *ranks);

#endif
