#include "model/rank_summary.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/rows.h"
#include "trace/spool/pack.h"

static bool is_lasting(mt_status status)
{
    return status == MT_OK || status == MT_ERR_CORRUPT || status == MT_ERR_LIMIT;
}

/* A running rank's trace must not go beside its spool: it might replace the final one. */
static mt_status pack(const mt_run *run, mt_rank_summary *summary)
{
    char spool[PATH_MAX], trace[PATH_MAX];
    mt_run_file_path(run, &summary->file, "spool", spool);
    mt_run_path(run->directory, summary->file.rank, "h5", trace);
    mt_status status = MT_ERR_RUNNING;
    if (!*summary->file.node && !mt_spool_is_running(spool) && access(run->directory, W_OK) == 0)
        status = mt_spool_pack(spool, trace);
    if (!is_lasting(status) && status != MT_ERR_NOT_FOUND) {
        summary->provisional = true;
        mt_run_path(run->scratch.path, summary->file.rank, "h5", trace);
        status = mt_spool_pack(spool, trace);
    }
    if (*summary->file.node ? status != MT_ERR_NOT_FOUND : access(spool, F_OK) == 0)
        return status;
    summary->file.has_spool = false;
    summary->file.has_trace = true;
    summary->stamp = mt_run_file_stamp(run, &summary->file);
    return MT_OK;
}

static void complain(mt_rank_summary *summary, mt_text_pool **texts, const char *consequence)
{
    const char *text = mt_pool_print(texts, "%s%s", mt_error_text(), consequence);
    summary->trouble = text ? text : "out of memory";
}

static mt_status read_rank(const mt_run *run, mt_rank_summary *summary, mt_text_pool **texts)
{
    mt_status status = summary->file.has_spool ? pack(run, summary) : MT_OK;
    if (status != MT_OK && !summary->file.has_trace)
        return status;
    if (status != MT_OK)
        complain(summary, texts, "; an earlier trace of that rank was used");

    char path[PATH_MAX];
    mt_file *file;
    mt_run_trace_path(run, summary->file.rank, path);
    MT_TRY(mt_rank_open(path, &file, &summary->profile));
    status = mt_rank_read_tables(file, &summary->profile);
    if (status == MT_OK && mt_rates_read(file, &summary->profile, &summary->readings) != MT_OK)
        complain(summary, texts, "; interconnect rates lack its readings");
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

static mt_status encode(const mt_rank_summary *summary, mt_bytes *bytes)
{
    char *data;
    FILE *stream = open_memstream(&data, &bytes->size);
    if (!stream)
        return mt_fail_memory();
    fwrite(summary, sizeof *summary, 1, stream);
    fwrite(summary->trouble, strlen(summary->trouble) + 1, 1, stream);
    const char *profile = (const char *)&summary->profile;
    if (summary->status == MT_OK) {
        put_rows(stream, &mt_rank_info_schema, (const char *)&summary->profile.info, 1);
        for (const mt_member_table *table = mt_profile_tables; table->schema.name; table++)
            put_rows(stream, &table->schema, *(char *const *)(profile + table->rows),
                     *(const size_t *)(profile + table->count));
        put_rows(stream, &mt_rank_streams[MT_STREAM_NODE_SAMPLES],
                 (const char *)summary->readings.rows, summary->readings.count);
    }
    bool failed = ferror(stream);
    failed |= fclose(stream) != 0;
    bytes->data = data;
    return failed ? mt_fail_memory() : MT_OK;
}

mt_status mt_rank_summary_make(const mt_run *run, const mt_run_file *file, mt_bytes *bytes)
{
    mt_text_pool *texts = NULL;
    mt_rank_summary summary = {.trouble = "", .file = *file, .stamp = mt_run_file_stamp(run, file)};
    summary.status = read_rank(run, &summary, &texts);
    if (summary.status != MT_OK)
        complain(&summary, &texts, "");
    summary.provisional |= !is_lasting(summary.status);
    mt_status status = encode(&summary, bytes);
    mt_rank_summary_free(&summary);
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

mt_status mt_rank_summary_decode(mt_bytes bytes, mt_rank_summary *summary)
{
    mt_rank_summary sent; /* its pointers are the sender's */
    memcpy(&sent, bytes.data, sizeof sent);
    const char *at = (const char *)bytes.data + sizeof sent;
    *summary = (mt_rank_summary){.status = sent.status,
                                 .trouble = at,
                                 .file = sent.file,
                                 .stamp = sent.stamp,
                                 .provisional = sent.provisional};
    if (sent.status != MT_OK)
        return MT_OK;
    at += strlen(at) + 1;
    char *profile = (char *)&summary->profile;
    get_rows(&at, &mt_rank_info_schema, (char *)&summary->profile.info, 1);
    for (const mt_member_table *table = mt_profile_tables; table->schema.name; table++) {
        if (!*(void *const *)((const char *)&sent.profile + table->rows))
            continue;
        size_t count = *(const size_t *)((const char *)&sent.profile + table->count);
        MT_TRY(get_array(&at, &table->schema, profile + table->rows, count));
        *(size_t *)(profile + table->count) = count;
    }
    summary->readings.count = sent.readings.count;
    return get_array(&at, &mt_rank_streams[MT_STREAM_NODE_SAMPLES], &summary->readings.rows,
                     sent.readings.count);
}

void mt_rank_summary_free(mt_rank_summary *summary)
{
    mt_profile_free(&summary->profile);
    free(summary->readings.rows);
}
