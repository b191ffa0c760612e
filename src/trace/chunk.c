#include "trace/chunk.h"

#include <inttypes.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/inline.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "traces are little-endian, and so must the machine be"
#endif

/* Loops over a whole block have a fixed length, which lets -O2 vectorise them. */
enum { BLOCK = 64 };

typedef uint8_t row_piece __attribute__((vector_size(16)));

size_t mt_chunk_deflate(const void *bytes, size_t size, void *deflated)
{
    /* ISA-L passes over the long runs of a plane 7 times as fast as libdeflate. Without a buffer
     * of ours, level 1 works in the stream's own. */
    struct isal_zstream stream;
    isal_deflate_stateless_init(&stream);
    stream.level = 1;
    stream.gzip_flag = IGZIP_ZLIB;
    stream.end_of_stream = 1;
    stream.next_in = (uint8_t *)bytes;
    stream.avail_in = size;
    stream.next_out = deflated;
    stream.avail_out = MT_DEFLATED_BYTES(size);
    return isal_deflate_stateless(&stream) == COMP_OK ? stream.total_out : 0;
}

static void find_varying(mt_chunk *chunk)
{
    chunk->varying = 0;
    for (size_t byte = 0; byte < chunk->width; byte++) {
        const uint8_t *plane = chunk->planes + byte * chunk->length;
        chunk->varying |= (memcmp(plane, plane + 1, chunk->length - 1) != 0) << byte;
    }
}

/* A stretch of the row, with 0 for each byte that is the same in all rows. */
typedef struct {
    size_t first, end;
    row_piece changes;
} row_survey;

static bool may_change(row_survey *survey, const uint8_t *rows, size_t row_size, size_t byte)
{
    if (row_size < sizeof(row_piece))
        return true;
    if (byte < survey->first || byte >= survey->end) {
        size_t offset = MIN(byte, row_size - sizeof(row_piece));
        row_piece first, changes = {0};
        memcpy(&first, rows + offset, sizeof first);
#pragma GCC unroll 8
        for (size_t i = 0; i < MT_APPEND_ROWS; i++) {
            row_piece piece;
            memcpy(&piece, rows + offset + i * row_size, sizeof piece);
            changes |= piece ^ first;
        }
        *survey = (row_survey){offset, offset + sizeof changes, changes};
    }
    return survey->changes[byte - survey->first];
}

/* Volatile, or GCC first joins the bytes into words, by shifts. */
MT_INLINE void gather_bytes(uint8_t *restrict plane, const uint8_t *restrict field, size_t row_size)
{
#pragma GCC unroll 16
    for (size_t i = 0; i < MT_APPEND_ROWS; i++)
        ((volatile uint8_t *)plane)[i] = field[i * row_size];
}

/* Rows of the usual sizes get a loop of their own, in which the offsets are constants. */
static void gather_plane(uint8_t *plane, const uint8_t *field, size_t row_size)
{
    if (row_size == 32)
        gather_bytes(plane, field, 32);
    else if (row_size == 40)
        gather_bytes(plane, field, 40);
    else if (row_size == 56)
        gather_bytes(plane, field, 56);
    else
        gather_bytes(plane, field, row_size);
}

/* Writes out the rows that a constant plane has so far. */
static void let_vary(mt_chunk *chunk, size_t byte, size_t rows)
{
    uint8_t *plane = chunk->planes + byte * chunk->length;
    if (!(chunk->varying >> byte & 1))
        memset(plane, *plane, rows);
    chunk->varying |= 1U << byte;
}

void mt_chunks_gather(mt_chunk *chunks, const mt_schema *schema, const void *rows, size_t first)
{
    row_survey survey = {0};
    for (mt_chunk *chunk = chunks; chunk < chunks + schema->column_count; chunk++) {
        if (first == 0)
            chunk->varying = 0;
        for (size_t byte = 0, at = chunk->column->offset; byte < chunk->width; byte++, at++) {
            uint8_t *plane = chunk->planes + byte * chunk->length;
            const uint8_t *field = (const uint8_t *)rows + at;
            bool changes = may_change(&survey, rows, schema->row_size, at);
            if (first == 0)
                *plane = *field;
            if (changes || *field != *plane)
                let_vary(chunk, byte, first);
            if (changes)
                gather_plane(plane + first, field, schema->row_size);
            else if (chunk->varying >> byte & 1)
                memset(plane + first, *field, MT_APPEND_ROWS);
        }
    }
}

void mt_chunk_cut(mt_chunk *chunk, size_t length)
{
    for (size_t byte = 1; byte < chunk->width; byte++)
        memmove(chunk->planes + byte * length, chunk->planes + byte * chunk->length, length);
    chunk->length = length;
}

void mt_chunk_pad(mt_chunk *chunk, size_t count)
{
    for (size_t byte = 0; byte < chunk->width; byte++) {
        uint8_t *plane = chunk->planes + byte * chunk->length;
        size_t filled = chunk->varying >> byte & 1 ? count : 1;
        memset(plane + filled, plane[filled - 1], chunk->length - filled);
    }
}

MT_INLINE void interleave(uint8_t *restrict values, const uint8_t *restrict planes, size_t length,
                          size_t count, size_t width)
{
    for (size_t i = 0; i < count; i++)
#pragma GCC unroll 8
        for (size_t byte = 0; byte < width; byte++)
            values[i * width + byte] = planes[byte * length + i];
}

MT_INLINE int64_t value_at(const uint8_t *bytes, size_t width, bool is_signed)
{
    uint64_t value = 0;
    memcpy(&value, bytes, width);
    return width == 4 && is_signed ? (int32_t)value : (int64_t)value;
}

MT_INLINE void scatter_block(const mt_chunk *chunk, size_t first, size_t count, char *field,
                             size_t row_size, size_t width, mt_value_range *seen)
{
    uint8_t values[BLOCK * 8];
    interleave(values, chunk->planes + first, chunk->length, count, width);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        memcpy(field + i * row_size, values + i * width, width);
    if (!seen)
        return;
    bool is_signed = chunk->column->type == MT_TYPE_I32;
    mt_value_range found = *seen;
    for (size_t i = 0; i < count; i++) {
        int64_t value = value_at(values + i * width, width, is_signed);
        found = (mt_value_range){MIN(found.min, value), MAX(found.max, value)};
    }
    *seen = found;
}

MT_INLINE void scatter(const mt_chunk *chunk, size_t first, size_t count, char *field,
                       size_t row_size, size_t width, mt_value_range *seen)
{
    if (!chunk->varying) {
        uint8_t value[8];
        scatter_block(chunk, 0, 1, (char *)value, 0, width, seen);
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            memcpy(field + i * row_size, value, width);
        return;
    }
    size_t done = 0;
    for (; done + BLOCK <= count; done += BLOCK)
        scatter_block(chunk, first + done, BLOCK, field + done * row_size, row_size, width, seen);
    scatter_block(chunk, first + done, count - done, field + done * row_size, row_size, width,
                  seen);
}

void mt_chunk_scatter(const mt_chunk *chunk, size_t first, size_t count, void *rows,
                      size_t row_size, mt_value_range *seen)
{
    char *field = (char *)rows + chunk->column->offset;
    if (chunk->width == 8)
        scatter(chunk, first, count, field, row_size, 8, seen);
    else if (chunk->width == 4)
        scatter(chunk, first, count, field, row_size, 4, seen);
    else if (chunk->width == 2)
        scatter(chunk, first, count, field, row_size, 2, seen);
    else
        scatter(chunk, first, count, field, row_size, 1, seen);
}

bool mt_chunk_set(mt_chunk *chunk, size_t index, const void *row)
{
    const uint8_t *field = (const uint8_t *)row + chunk->column->offset;
    bool changed = false;
    for (size_t byte = 0; byte < chunk->width; byte++) {
        uint8_t *plane = chunk->planes + byte * chunk->length;
        if (plane[chunk->varying >> byte & 1 ? index : 0] == field[byte])
            continue;
        let_vary(chunk, byte, chunk->length);
        plane[index] = field[byte];
        changed = true;
    }
    return changed;
}

/* HDF5 2 wants to know how much room there is. */
static herr_t read_chunk(hid_t dataset, hsize_t first_row, uint32_t *skipped_filters, void *bytes,
                         size_t size)
{
#if H5_VERSION_GE(2, 0, 0)
    return H5Dread_chunk2(dataset, H5P_DEFAULT, &first_row, skipped_filters, bytes, &size);
#else
    (void)size;
    return H5Dread_chunk(dataset, H5P_DEFAULT, &first_row, skipped_filters, bytes);
#endif
}

/* The size of the stored chunk, or 0. */
static size_t fetch(const mt_chunk *chunk, hsize_t first_row, void *deflated)
{
    MT_STORE_LOCKED;
    hsize_t size;
    uint32_t skipped_filters;
    if (H5Dget_chunk_storage_size(chunk->dataset, &first_row, &size) < 0 || size == 0 ||
        size > MT_DEFLATED_BYTES(chunk->width * chunk->length) ||
        read_chunk(chunk->dataset, first_row, &skipped_filters, deflated, size) < 0)
        return 0;
    return skipped_filters ? 0 : size;
}

static bool inflate_planes(mt_chunk *chunk, struct libdeflate_decompressor *inflater,
                           const void *deflated, size_t size, mt_chunk_source *source)
{
    if (source->size == size && memcmp(source->deflated, deflated, size) == 0)
        return true;
    source->size = 0;
    if (libdeflate_zlib_decompress(inflater, deflated, size, chunk->planes,
                                   chunk->width * chunk->length, NULL) != LIBDEFLATE_SUCCESS)
        return false;
    find_varying(chunk);
    if (size <= sizeof source->deflated)
        memcpy(source->deflated, deflated, source->size = size);
    return true;
}

mt_status mt_chunk_load(mt_chunk *chunk, const mt_file *file, const mt_schema *schema,
                        int64_t first_row, mt_chunk_source *source)
{
    void *deflated = malloc(MT_DEFLATED_BYTES(chunk->width * chunk->length));
    struct libdeflate_decompressor *inflater = deflated ? libdeflate_alloc_decompressor() : NULL;
    if (!inflater) {
        free(deflated);
        return mt_fail_memory();
    }
    size_t size = fetch(chunk, first_row, deflated);
    bool sound = size > 0 && inflate_planes(chunk, inflater, deflated, size, source);
    libdeflate_free_decompressor(inflater);
    free(deflated);
    return sound ? MT_OK
                 : mt_store_damaged(file, "cannot read %s/%s from row %" PRId64, schema->name,
                                    chunk->column->name, first_row);
}
