#include "trace/encoder.h"

#include <stdlib.h>
#include <string.h>

#include "trace/stream.h"

enum { MAX_DEFLATED_BYTES = MT_DEFLATED_BYTES(8 * MT_CHUNK_ROWS) };

mt_encoder *mt_encoder_new(const mt_schema *schema)
{
    mt_encoder *encoder =
        malloc(sizeof *encoder + schema->column_count * sizeof(mt_constant_chunk) +
               MAX_DEFLATED_BYTES + MT_CHUNK_ROWS * schema->row_size);
    if (!encoder)
        return NULL;
    encoder->constants = (mt_constant_chunk *)(encoder + 1);
    encoder->deflated = (uint8_t *)(encoder->constants + schema->column_count);
    uint8_t *planes = encoder->deflated + MAX_DEFLATED_BYTES;
    for (size_t c = 0; c < schema->column_count; c++) {
        const mt_column *column = &schema->columns[c];
        size_t width = mt_type_size(column->type);
        encoder->chunks[c] = (mt_chunk){H5I_INVALID_HID, column, width, MT_CHUNK_ROWS, planes, 0};
        encoder->constants[c].size = 0;
        planes += width * MT_CHUNK_ROWS;
    }
    return encoder;
}

mt_deflated mt_encoder_deflate(mt_encoder *encoder, size_t column, size_t rows)
{
    mt_chunk *chunk = &encoder->chunks[column];
    mt_constant_chunk *constant = &encoder->constants[column];
    uint64_t value = 0;
    for (size_t byte = 0; byte < chunk->width; byte++)
        value = value << 8 | chunk->planes[byte * chunk->length];
    if (!chunk->varying && constant->size > 0 && constant->value == value)
        return (mt_deflated){constant->deflated, constant->size};
    mt_chunk_pad(chunk, rows);
    size_t size = mt_chunk_deflate(chunk->planes, chunk->width * chunk->length, encoder->deflated);
    if (!chunk->varying && size <= sizeof constant->deflated) {
        memcpy(constant->deflated, encoder->deflated, size);
        constant->size = size;
        constant->value = value;
    }
    return (mt_deflated){encoder->deflated, size};
}

/* The encoded form is, for each column, a uint32_t size and that many bytes. */
mt_status mt_chunk_encode(const mt_schema *schema, const void *rows, void **bytes, size_t *size)
{
    mt_encoder *encoder = mt_encoder_new(schema);
    *bytes = NULL;
    *size = 0;
    if (!encoder)
        return mt_fail_memory();
    for (size_t first = 0; first < MT_CHUNK_ROWS; first += MT_APPEND_ROWS)
        mt_chunks_gather(encoder->chunks, schema, (const char *)rows + first * schema->row_size,
                         first);
    for (size_t c = 0; c < schema->column_count; c++) {
        mt_deflated deflated = mt_encoder_deflate(encoder, c, MT_CHUNK_ROWS);
        uint32_t length = deflated.size;
        char *grown = realloc(*bytes, *size + sizeof length + length);
        if (!grown) {
            free(*bytes);
            *bytes = NULL;
            break;
        }
        memcpy(mempcpy(grown + *size, &length, sizeof length), deflated.bytes, length);
        *bytes = grown;
        *size += sizeof length + length;
    }
    free(encoder);
    return *bytes ? MT_OK : mt_fail_memory();
}

bool mt_encoded_split(const mt_schema *schema, const void *bytes, size_t size, mt_deflated *columns)
{
    size_t at = 0;
    for (size_t c = 0; c < schema->column_count; c++) {
        uint32_t length;
        if (at + sizeof length > size)
            return false;
        memcpy(&length, (const char *)bytes + at, sizeof length);
        columns[c] = (mt_deflated){(const char *)bytes + at + sizeof length, length};
        at += sizeof length + length;
    }
    return at == size;
}
