#include "model/parcel.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "model/rows.h"
#include "trace/rank_schema.h"
#include "trace/spool/pack.h"

static bool is_lasting(mt_status status)
{
    return status == MT_OK || status == MT_ERR_CORRUPT || status == MT_ERR_LIMIT;
}

/* A running rank's trace must not go beside its spool: it might replace the final one. */
static mt_status pack(const mt_run *run, mt_parcel *parcel)
{
    char spool[PATH_MAX], trace[PATH_MAX];
    mt_run_path(run->directory, parcel->file.rank, "spool", spool);
    mt_run_path(run->directory, parcel->file.rank, "h5", trace);
    mt_status status = MT_ERR_RUNNING;
    if (!mt_spool_is_running(spool) && access(run->directory, W_OK) == 0)
        status = mt_spool_pack(spool, trace);
    if (!is_lasting(status) && status != MT_ERR_NOT_FOUND) {
        parcel->provisional = true;
        mt_run_path(run->scratch, parcel->file.rank, "h5", trace);
        status = mt_spool_pack(spool, trace);
    }
    if (access(spool, F_OK) == 0)
        return status;
    parcel->file = (mt_run_file){.rank = parcel->file.rank, .has_trace = true};
    parcel->stamp = mt_run_file_stamp(run, &parcel->file);
    return MT_OK;
}

static void complain(mt_parcel *parcel, mt_text_pool **texts, const char *consequence)
{
    const char *text = mt_pool_print(texts, "%s%s", mt_error_text(), consequence);
    parcel->trouble = text ? text : "out of memory";
}

static mt_status read_rank(const mt_run *run, mt_parcel *parcel, mt_text_pool **texts)
{
    mt_status status = parcel->file.has_spool ? pack(run, parcel) : MT_OK;
    if (status != MT_OK && !parcel->file.has_trace)
        return status;
    if (status != MT_OK)
        complain(parcel, texts, "; an earlier trace of that rank was used");

    char path[PATH_MAX];
    mt_file *file;
    mt_run_trace_path(run, parcel->file.rank, path);
    MT_TRY(mt_rank_open(path, &file, &parcel->profile));
    status = mt_rank_read_tables(file, &parcel->profile);
    if (status == MT_OK && mt_rates_read(file, &parcel->profile, &parcel->readings) != MT_OK)
        complain(parcel, texts, "; interconnect rates lack its readings");
    mt_file_close(file);
    return status;
}

/* Rows as they are in memory, then the texts that they point to. */
static void put_rows(FILE *stream, const mt_schema *schema, const char *rows, size_t count)
{
    if (count == 0)
        return;
    fwrite(rows, schema->row_size, count, stream);
    for (const mt_column *column = schema->columns; column < schema->columns + schema->column_count;
         column++)
        for (size_t i = 0; column->type == MT_TYPE_TEXT && i < count; i++) {
            const char *text = mt_column_text(column, rows + i * schema->row_size);
            fwrite(text, strlen(text) + 1, 1, stream);
        }
}

static void get_rows(const char **at, const mt_schema *schema, char *rows, size_t count)
{
    if (count == 0)
        return;
    memcpy(rows, *at, count * schema->row_size);
    *at += count * schema->row_size;
    for (const mt_column *column = schema->columns; column < schema->columns + schema->column_count;
         column++)
        for (size_t i = 0; column->type == MT_TYPE_TEXT && i < count; i++) {
            memcpy(rows + i * schema->row_size + column->offset, at, sizeof *at);
            *at += strlen(*at) + 1;
        }
}

static mt_status wrap(const mt_parcel *parcel, mt_bytes *bytes)
{
    char *data;
    FILE *stream = open_memstream(&data, &bytes->size);
    if (!stream)
        return mt_fail_memory();
    fwrite(parcel, sizeof *parcel, 1, stream);
    fwrite(parcel->trouble, strlen(parcel->trouble) + 1, 1, stream);
    const char *profile = (const char *)&parcel->profile;
    if (parcel->status == MT_OK) {
        put_rows(stream, &mt_rank_info_schema, (const char *)&parcel->profile.info, 1);
        for (const mt_profile_table *table = mt_profile_tables;
             table < mt_profile_tables + mt_profile_table_count; table++)
            put_rows(stream, &table->schema, *(char *const *)(profile + table->rows),
                     *(const size_t *)(profile + table->count));
        put_rows(stream, &mt_rank_streams[MT_STREAM_NODE_SAMPLES],
                 (const char *)parcel->readings.rows, parcel->readings.count);
    }
    bool failed = ferror(stream);
    failed |= fclose(stream) != 0;
    bytes->data = data;
    return failed ? mt_fail_memory() : MT_OK;
}

mt_status mt_parcel_make(const mt_run *run, const mt_run_file *file, mt_bytes *bytes)
{
    mt_text_pool *texts = NULL;
    mt_parcel parcel = {.trouble = "", .file = *file, .stamp = mt_run_file_stamp(run, file)};
    parcel.status = read_rank(run, &parcel, &texts);
    if (parcel.status != MT_OK)
        complain(&parcel, &texts, "");
    parcel.provisional |= !is_lasting(parcel.status);
    mt_status status = wrap(&parcel, bytes);
    mt_parcel_free(&parcel);
    mt_pool_free(&texts);
    return status;
}

static mt_status get_array(const char **at, const mt_schema *schema, void *rows_pointer,
                           size_t count)
{
    char *rows = malloc(count * schema->row_size + 1);
    if (!rows)
        return mt_fail_memory();
    get_rows(at, schema, rows, count);
    memcpy(rows_pointer, &rows, sizeof rows);
    return MT_OK;
}

mt_status mt_parcel_unwrap(mt_bytes bytes, mt_parcel *parcel)
{
    mt_parcel sent; /* its pointers are the sender's */
    memcpy(&sent, bytes.data, sizeof sent);
    const char *at = (const char *)bytes.data + sizeof sent;
    *parcel = (mt_parcel){.status = sent.status,
                          .trouble = at,
                          .file = sent.file,
                          .stamp = sent.stamp,
                          .provisional = sent.provisional};
    if (sent.status != MT_OK)
        return MT_OK;
    at += strlen(at) + 1;
    char *profile = (char *)&parcel->profile;
    get_rows(&at, &mt_rank_info_schema, (char *)&parcel->profile.info, 1);
    for (const mt_profile_table *table = mt_profile_tables;
         table < mt_profile_tables + mt_profile_table_count; table++) {
        size_t count = *(const size_t *)((const char *)&sent.profile + table->count);
        MT_TRY(get_array(&at, &table->schema, profile + table->rows, count));
        *(size_t *)(profile + table->count) = count;
    }
    parcel->readings.count = sent.readings.count;
    return get_array(&at, &mt_rank_streams[MT_STREAM_NODE_SAMPLES], &parcel->readings.rows,
                     sent.readings.count);
}

void mt_parcel_free(mt_parcel *parcel)
{
    mt_profile_free(&parcel->profile);
    free(parcel->readings.rows);
}
