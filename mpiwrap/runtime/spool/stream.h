/* Recorders and their slots: lending them to threads, and emptying full blocks into the spool or
 * into totals. A slot goes from one thread to the next as it is, so short threads cost no write. */
#ifndef MT_RUNTIME_STREAM_H
#define MT_RUNTIME_STREAM_H

#include "base/error.h"
#include "runtime/recorder.h"

/* Makes the first slot, and room for totals. The spool is locked. */
mt_status mt_streams_start(void);

/* A recorder for the thread of that id, or NULL after a warning. */
mt_call *mt_stream_borrow(int32_t thread_id);
void mt_stream_return(mt_call *call);

/* One that is no thread's, for good. NULL if there is none. */
mt_call *mt_stream_for_samples(void);

/* The id of the thread that has it; -1 if it is free. */
int32_t mt_stream_thread(const mt_call *call);

/* Says that the records which follow come after all that any thread has recorded so far. */
void mt_stream_mark_time(mt_call *call);

/* Makes sure that `words` more will fit. */
void mt_stream_reserve(mt_call *call, size_t words);

/* A rank that writes a block holds up all others at the next collective, so they had better write
 * at once. Call this in each blocking collective whose `sequence` is a multiple of the constant.
 * `words_before` is the communicator's, for this function alone. */
enum { MT_PACE_COLLECTIVES = 16 };
void mt_stream_keep_pace(mt_call *call, uint64_t sequence, uint64_t *words_before);

/* Moves the block out of the slot. */
__attribute__((visibility("hidden"))) void mt_call_make_room(mt_call *call);

/* Adds and commits a record that has a head, whose `words` it sets. `body` is what comes before its
 * readings, or NULL if nothing does. */
void mt_stream_append(mt_call *call, mt_record_head head, const void *body,
                      const mt_reading *readings, size_t count);

/* Once no thread records any more: saves the blocks of slots that have no place in the file. */
void mt_streams_finish(void);

#endif
