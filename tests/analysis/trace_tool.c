/* trace_tool write FILE STEPS   write rank 1 of 4 of a halo exchange, with jittering times
 * trace_tool read FILE...       print a line for each: its totals, or why it cannot be read
 *
 * A step is two receives and two sends of 800 bytes, a wait for all four, and an allreduce. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "trace/rank_file.h"

enum { CALLS_IN_STEP = 6, WAIT = 4, ALLREDUCE = 5, MESSAGE_BYTES = 800, JITTER_NS = 64 };

static mt_site_row sites[] = {
    {.function = "MPI_Irecv"}, {.function = "MPI_Irecv"},   {.function = "MPI_Isend"},
    {.function = "MPI_Isend"}, {.function = "MPI_Waitall"}, {.function = "MPI_Allreduce"},
};

static mt_op_row operation(int64_t step, int site)
{
    int64_t first = step * CALLS_IN_STEP;
    if (site == ALLREDUCE)
        return (mt_op_row){first + site,
                           first + site,
                           8,
                           8,
                           step,
                           1,
                           MT_PEER_NONE,
                           MT_TAG_NONE,
                           .kind = MT_OP_ALL_TO_ALL};
    bool sends = site >= 2;
    return (mt_op_row){first + site,
                       first + WAIT,
                       sends * MESSAGE_BYTES,
                       !sends * MESSAGE_BYTES,
                       .comm = 1,
                       .peer = site % 2 * 2,
                       .tag = 7,
                       .kind = sends ? MT_OP_SEND : MT_OP_RECEIVE};
}

static mt_status write_steps(const mt_rank_writer *writer, int64_t steps, int64_t *now_ns)
{
    static const int64_t typical_ns[] = {90, 70, 180, 150, 700, 900};
    unsigned seed = 1;
    for (int64_t step = 0; step < steps; step++)
        for (int site = 0; site < CALLS_IN_STEP; site++) {
            int jitter = rand_r(&seed);
            mt_call_row call = {*now_ns, typical_ns[site] + jitter % JITTER_NS, .site = site};
            mt_op_row op = operation(step, site);
            *now_ns += call.duration_ns + 40 + jitter / JITTER_NS % JITTER_NS;
            sites[site].calls++;
            sites[site].duration_ns += call.duration_ns;
            MT_TRY(mt_writer_append(writer->streams[MT_STREAM_CALLS], &call, 1));
            MT_TRY(mt_writer_append(writer->streams[MT_STREAM_OPERATIONS], &op, site != WAIT));
        }
    return MT_OK;
}

static mt_status write_trace(const char *path, int64_t steps)
{
    mt_profile profile = {
        .info = {.rank = 1, .world_size = 4, .host = "knöten", .start_ns = 86400000000000},
        .sites = {sites, MT_COUNT(sites), 0},
        .threads = {&(mt_thread_row){.os_id = 100, .role = MT_THREAD_CALLER, .name = "halo"}, 1, 0},
        .comms = {&(mt_comm_row){1, 99, 4, 0, 1, 0, 1, "MPI_COMM_WORLD"}, 1, 0},
        .members = {&(mt_range_row){0, 4, 1}, 1, 0},
    };
    profile.neighbors.rows = &(mt_neighbor_row){1, 2};
    profile.neighbors.count = 1;
    mt_rank_writer writer;
    MT_TRY(mt_rank_create(path, &writer));
    profile.info.end_ns = profile.info.start_ns;
    mt_status status = write_steps(&writer, steps, &profile.info.end_ns);
    if (status == MT_OK)
        return mt_rank_commit(&writer, &profile);
    mt_file_close(writer.file);
    return status;
}

static uint64_t add_rows(const mt_schema *schema, const char *rows, size_t count, uint64_t sum)
{
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < schema->column_count; c++) {
            const mt_column *column = &schema->columns[c];
            const char *text = mt_column_text(column, rows + i * schema->row_size);
            sum += mt_column_integer(column, rows + i * schema->row_size);
            while (column->type == MT_TYPE_TEXT && *text)
                sum += (unsigned char)*text++;
        }
    return sum;
}

/* The sum of every number and every byte of text, modulo 2^64. */
static mt_status add_all(mt_file *file, mt_profile *profile, uint64_t *sum)
{
    MT_TRY(mt_rank_read_tables(file, profile));
    *sum = add_rows(&mt_rank_info_schema, (char *)&profile->info, 1, 0);
    for (const mt_member_table *table = mt_profile_tables; table->schema.name; table++) {
        *sum = add_rows(&table->schema, *(char **)((char *)profile + table->rows),
                        *(size_t *)((char *)profile + table->count), *sum);
    }
    for (int i = 0; i < MT_STREAM_COUNT; i++) {
        mt_largest_long_row rows[256];
        mt_reader *reader;
        MT_TRY(mt_reader_open(file, &mt_rank_streams[i], NULL, &reader));
        for (size_t count = 1; count > 0;) {
            MT_TRY(mt_reader_read(reader, rows, MT_COUNT(rows), &count));
            *sum = add_rows(&mt_rank_streams[i], (char *)rows, count, *sum);
        }
    }
    return MT_OK;
}

static void read_trace(const char *path)
{
    mt_file *file;
    mt_profile profile;
    uint64_t sum = 0;
    mt_status status = mt_rank_open(path, &file, &profile);
    if (status == MT_OK) {
        status = add_all(file, &profile, &sum);
        mt_file_close(file);
        mt_profile_free(&profile);
    }
    const char *kind = status == MT_ERR_CORRUPT ? "corrupt" : "failed";
    if (status == MT_OK)
        printf("sum %" PRIu64 "\n", sum);
    else
        printf("%s %s\n", status == MT_ERR_VERSION ? "version" : kind, mt_error_text());
}

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN);
    if (argc == 4 && strcmp(argv[1], "write") == 0) {
        if (write_trace(argv[2], strtoll(argv[3], NULL, 10)) == MT_OK)
            return 0;
        mt_say("%s", mt_error_text());
        return 1;
    }
    for (int i = 2; i < argc; i++)
        read_trace(argv[i]);
    return 0;
}
