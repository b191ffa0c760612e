/* From a chunk of rows to the deflated bytes of each column. It makes no call to HDF5. */
#ifndef MT_TRACE_ENCODER_H
#define MT_TRACE_ENCODER_H

#include "trace/chunk.h"

typedef struct {
    const void *bytes;
    size_t size;
} mt_deflated;

/* Many columns hold one value for chunks on end, so the last such chunk is kept deflated. */
typedef struct {
    uint64_t value;
    size_t size; /* 0: none yet */
    uint8_t deflated[1024];
} mt_constant_chunk;

typedef struct {
    mt_chunk chunks[MT_MAX_COLUMNS];
    mt_constant_chunk *constants;
    uint8_t *deflated;
} mt_encoder;

/* For chunks of MT_CHUNK_ROWS. End it with free(). NULL if memory is short. */
mt_encoder *mt_encoder_new(const mt_schema *schema);

/* A column's planes, of which `rows` are filled, deflated. The bytes last until the next call. */
mt_deflated mt_encoder_deflate(mt_encoder *encoder, size_t column, size_t rows);

/* Finds the columns in what mt_chunk_encode made. */
bool mt_encoded_split(const mt_schema *schema, const void *bytes, size_t size,
                      mt_deflated *columns);

#endif
