/* Reads what is laid out differently in a spool of format 1 as the present format has it. */
#ifndef MT_TRACE_SPOOL_FORMAT1_H
#define MT_TRACE_SPOOL_FORMAT1_H

#include "trace/spool/spool.h"

/* `header` holds the file's first bytes. False if they are damaged. */
bool mt_format1_convert_header(mt_spool_header *header);

/* Replaces an allocated block of `*words` words by its conversion. False if memory is short. */
bool mt_format1_convert_block(mt_block_head **block, size_t *words);

/* An allocated, checked copy of the slot at `offset`, and its used words; NULL if it is damaged.
 * One that the rank was still making has the block number 0. */
mt_slot *mt_format1_read_slot(const mt_spool *spool, uint64_t offset, size_t *used);

#endif
