/* Where the merge keeps what it will read later: pages in memory up to a budget, and then in one
 * nameless file. Pages are written whole and reused once they are spent, since a fresh page of a
 * file costs the kernel several times as much as one that it already has. */
#ifndef MT_TIMELINE_ENGINE_SCRATCH_H
#define MT_TIMELINE_ENGINE_SCRATCH_H

#include <pthread.h>
#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

enum { MT_PAGE_BYTES = 256 << 10 };

typedef struct {
    const char *directory; /* for the file; NULL or unwritable: TMPDIR */
    pthread_mutex_t lock;  /* for what follows */
    size_t spare_pages;    /* of memory */
    int file;              /* or -1 */
    int64_t file_bytes;
    MT_ARRAY(int64_t) spent_offsets;
} mt_scratch;

void mt_scratch_open(mt_scratch *scratch, const char *directory, size_t memory_bytes);
void mt_scratch_close(mt_scratch *scratch); /* after its tapes */

typedef struct {
    uint8_t *memory; /* NULL if it is in the file */
    int64_t offset;
    _Atomic size_t spent_bytes;
} mt_page;

/* A run of bytes that grows at its end. Several threads may read and spend at once, but not while
 * one appends. Zero, with `scratch` set, is the empty one. */
typedef struct {
    mt_scratch *scratch;
    MT_ARRAY(mt_page) pages; /* a last one that is not full is in memory, outside the budget */
    int64_t size;
} mt_tape;

/* After a failure the tape can only be closed. */
mt_status mt_tape_append(mt_tape *tape, const void *bytes, size_t size);
mt_status mt_tape_read(const mt_tape *tape, int64_t offset, void *bytes, size_t size);

/* Says, at most once for each byte, that these will not be read again. */
void mt_tape_spend(mt_tape *tape, int64_t offset, size_t size);
void mt_tape_close(mt_tape *tape);

#endif
