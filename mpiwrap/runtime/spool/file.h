/* This rank's spool file. No failure here reaches the application. */
#ifndef MT_RUNTIME_SPOOL_H
#define MT_RUNTIME_SPOOL_H

#include "base/error.h"
#include "trace/spool/slot.h"

/* NULL until the spool exists. */
extern mt_spool_header *mt_header;

/* Takes the header's fixed part from `header`. MT_ERR_CONFLICT if the file exists. */
mt_status mt_spool_create(const char *path, const mt_spool_header *header);
/* Takes back a spool that could not be given its first slot. */
void mt_spool_discard(void);

/* Held around the functions below. */
void mt_spool_lock(void);
void mt_spool_unlock(void);

/* Sets mt_header. The helper, if there is to be one, is attached by now. */
mt_status mt_spool_map_header(void);

mt_status mt_spool_append(mt_chunk_type type, const void *body, size_t bytes);

/* A zeroed slot that is in the file, or at least has its place there. */
mt_status mt_spool_add_slot(mt_slot **slot);

/* Room for chunks that no full disk can take away. */
typedef struct {
    uint64_t offset, bytes;
} mt_area;

mt_status mt_spool_add_area(uint64_t bytes, mt_area *area);
mt_status mt_spool_put(uint64_t offset, mt_chunk_type type, const void *body, size_t bytes);

/* A sign of life, which also ties ticks to the clocks. */
void mt_spool_beat(void);

/* Only MT_ENDING_FINALIZED closes the spool to later writes. */
void mt_spool_seal(mt_ending ending);

/* Whether the file was found to have lost its name. */
bool mt_spool_is_gone(void);

#endif
