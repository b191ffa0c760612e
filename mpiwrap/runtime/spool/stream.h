/* Recorders and their slots: lending them to threads, and emptying full blocks into the spool or
 * into totals. A slot goes from one thread to the next as it is, so short threads cost no write. */
#ifndef MT_RUNTIME_STREAM_H
#define MT_RUNTIME_STREAM_H

#include "base/error.h"
#include "runtime/call.h"

/* Makes the first slot, and room for totals. The spool is locked. */
mt_status mt_streams_start(void);

/* A recorder for the thread of that id, or NULL after a warning. */
mt_call *mt_stream_borrow(int32_t thread_id);
void mt_stream_return(mt_call *call);

/* Says that the records which follow come after all that any thread has recorded so far. */
void mt_stream_mark_time(mt_call *call);

/* Makes sure that `words` more will fit. */
void mt_stream_reserve(mt_call *call, size_t words);
void mt_stream_commit(mt_call *call);

/* Once no thread records any more: protects the last blocks by checksums. */
void mt_streams_finish(void);

#endif
