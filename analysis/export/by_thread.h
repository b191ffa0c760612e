/* A rank's rows, thread by thread, in a time that does not grow with the number of threads.
 *
 * Thread 0, which mostly has nearly all, is read straight from the trace. One more pass deals out
 * the other threads' rows; what does not fit in memory goes to a nameless file in $TMPDIR. */
#ifndef MT_EXPORT_BY_THREAD_H
#define MT_EXPORT_BY_THREAD_H

#include "export/input.h"

/* Gives the rows of all threads. `next` sets *row to NULL after the last. */
typedef struct {
    size_t row_size, thread_offset; /* of an int32_t */
    mt_status (*open)(const mt_export_rank *rank, void **state);
    mt_status (*next)(void *state, const void **row);
    void (*close)(void *state); /* also after a failure to open */
} mt_row_supply;

extern const mt_row_supply mt_sample_supply, mt_visit_supply, mt_stack_supply;

/* Begin with the first two members, and end with mt_by_thread_free. */
typedef struct {
    const mt_row_supply *supply;
    const mt_export_rank *rank;
    struct mt_thread_share *shares; /* NULL until the rows are dealt out */
    size_t held_bytes;
    int64_t spilled_bytes; /* the file is open if there are any */
    int file;
} mt_by_thread;

void mt_by_thread_free(mt_by_thread *rows);

/* Zero is a closed one. */
typedef struct {
    const void *row; /* the current one, or NULL after the last */
    const mt_by_thread *rows;
    void *state;                         /* the supply's, for thread 0 */
    const struct mt_thread_share *share; /* for the others */
    size_t extent;                       /* the next to be read */
    const char *next, *end;
    char *buffer;
} mt_thread_cursor;

/* Starts at the thread's first row. Close it after a failure too. */
mt_status mt_thread_cursor_open(mt_thread_cursor *cursor, mt_by_thread *rows, int32_t thread);
mt_status mt_thread_cursor_advance(mt_thread_cursor *cursor);
void mt_thread_cursor_close(mt_thread_cursor *cursor);

#endif
