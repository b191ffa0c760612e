/* Definitions that records refer to, and notes. Each is one write to the spool, from any thread,
 * and does nothing if the rank is not being recorded. */
#ifndef MT_RUNTIME_DEFINE_H
#define MT_RUNTIME_DEFINE_H

#include "base/error.h"
#include "trace/spool/format.h"

/* Takes key, sizes, own_rank, name and `ranges`, the length of `members`. Returns the id for
 * mt_op.comm, which is never MT_COMM_NONE. */
uint32_t mt_define_comm(const mt_comm_row *comm, const mt_range_row *members);
void mt_define_comm_name(uint32_t id, const char *name);

/* The world ranks that this one receives from in the communicator's neighbourhood collectives. */
void mt_define_neighbors(uint32_t comm, const int32_t *sources, size_t count);

/* Returns the event's id. */
int32_t mt_define_event(const mt_event_row *event);

/* Keeps a sentence for the report. The same sentence is kept once. */
void mt_note(const char *format, ...) MT_PRINTF(1);

/* A note that also goes to standard error, once for the whole job where the ranks can agree on
 * that through the trace directory. */
void mt_warn(const char *format, ...) MT_PRINTF(1);

/* ---- For the runtime itself. ---- */

/* Sets room aside, so that definitions outlast a full disk. */
mt_status mt_define_start(void);

/* Threads of one name are written together, at the latest by the flush. One thread at a time. */
void mt_define_thread(int32_t id, const mt_thread_row *thread);
void mt_define_flush_threads(void);

/* The body of a MT_CHUNK_FRAMES. False if it found no room. */
bool mt_define_frames(const void *frames, size_t bytes);

/* `texts` ends with NULL. */
void mt_define(mt_chunk_type type, const mt_definition *head, const char *const *texts);

#endif
