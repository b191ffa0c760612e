#include "timeline/scan/regions.h"

#include <stdlib.h>
#include <sys/param.h>

#include "timeline/engine/shuffle_reader.h"
#include "timeline/engine/shuffle_writer.h"
#include "timeline/ranks/moment.h"
#include "trace/rank_file.h"

enum { BATCH_ROWS = 256 };

/* Visits are stored as they end. A shuffle puts them in the order of their starts. */
typedef struct {
    int64_t start_ns, end_ns;
    int32_t region, thread;
    int64_t depth;
} visit;

typedef struct {
    int64_t question; /* the one that total_ns belongs to */
    int64_t total_ns;
} region_total;

typedef MT_ARRAY(visit) open_visits;

struct mt_region_finder {
    mt_shuffle visits;
    mt_shuffle_reader reader;
    const visit *next;
    MT_ARRAY(open_visits) threads;
    int64_t question;
    region_total totals[];
};

static mt_status add_visits(mt_reader *reader, mt_shuffle_writer *writer)
{
    mt_visit_row rows[BATCH_ROWS];
    for (size_t count = BATCH_ROWS; count == BATCH_ROWS;) {
        MT_TRY(mt_reader_read(reader, rows, BATCH_ROWS, &count));
        for (const mt_visit_row *row = rows; row < rows + count; row++)
            if (mt_is_node_time(row->start_ns) && mt_is_node_time(row->duration_ns))
                *mt_shuffle_add(writer, 0, visit) =
                    (visit){row->start_ns, row->start_ns + row->duration_ns, row->region,
                            row->thread, row->depth};
    }
    mt_shuffle_writer_flush(writer);
    return MT_OK;
}

mt_status mt_region_finder_open(mt_file *file, size_t region_count, mt_scratch *scratch,
                                mt_region_finder **finder)
{
    *finder = NULL;
    if (region_count == 0)
        return MT_OK;
    mt_region_finder *made = *finder =
        calloc(1, sizeof *made + region_count * sizeof(region_total));
    if (!made)
        return mt_fail_memory();
    mt_shuffle_open(&made->visits, sizeof(visit), 1, scratch);
    mt_reader *reader;
    MT_TRY(mt_reader_open(file, &mt_rank_streams[MT_STREAM_VISITS], NULL, &reader));
    mt_shuffle_writer writer;
    mt_status status = mt_shuffle_writer_open(&writer, &made->visits);
    if (status == MT_OK)
        status = add_visits(reader, &writer);
    mt_shuffle_writer_close(&writer);
    mt_reader_close(reader);
    mt_shuffle_sort(&made->visits);
    made->reader = mt_shuffle_reader_open(&made->visits, 0);
    made->next = mt_shuffle_next(&made->reader, visit);
    return status;
}

typedef struct {
    int64_t start_ns, end_ns;
    int32_t thread, region;
    int64_t depth; /* of `region`, the answer so far */
} question;

static void weigh(mt_region_finder *finder, question *asked, const visit *seen)
{
    int64_t overlap_ns = MIN(seen->end_ns, asked->end_ns) - MAX(seen->start_ns, asked->start_ns);
    if (seen->thread != asked->thread || overlap_ns <= 0)
        return;
    region_total *total = &finder->totals[seen->region];
    if (total->question != finder->question)
        *total = (region_total){finder->question, 0};
    total->total_ns = MIN(total->total_ns + overlap_ns, asked->end_ns - asked->start_ns);
    if (2 * total->total_ns > asked->end_ns - asked->start_ns && seen->depth >= asked->depth) {
        asked->region = seen->region;
        asked->depth = seen->depth;
    }
}

static void drop_ended(open_visits *open, int64_t time_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < open->count; i++)
        if (open->rows[i].end_ns > time_ns)
            open->rows[kept++] = open->rows[i];
    open->count = kept;
}

static void keep_open(mt_region_finder *finder, const visit *seen)
{
    open_visits *open = mt_array_at(&finder->threads, (size_t)seen->thread);
    if (open && open->count == open->capacity)
        drop_ended(open, seen->start_ns);
    if (open && mt_array_reserve(open, open->count))
        open->rows[open->count++] = *seen;
    else
        mt_shuffle_fail(&finder->visits, mt_fail_memory());
}

int32_t mt_region_finder_find(mt_region_finder *finder, int32_t thread, int64_t start_ns,
                              int64_t end_ns)
{
    question asked = {start_ns, end_ns, thread, -1, 0};
    finder->question++;
    if ((size_t)thread < finder->threads.count) {
        open_visits *open = &finder->threads.rows[thread];
        for (size_t i = 0; i < open->count; i++)
            weigh(finder, &asked, &open->rows[i]);
        drop_ended(open, end_ns);
    }
    for (; finder->next && finder->next->start_ns < end_ns;
         finder->next = mt_shuffle_next(&finder->reader, visit)) {
        weigh(finder, &asked, finder->next);
        if (finder->next->end_ns > end_ns)
            keep_open(finder, finder->next);
    }
    return asked.region;
}

mt_status mt_region_finder_free(mt_region_finder *finder)
{
    if (!finder)
        return MT_OK;
    mt_status status = mt_shuffle_status(&finder->visits);
    mt_shuffle_reader_close(&finder->reader);
    mt_shuffle_close(&finder->visits);
    for (size_t i = 0; i < finder->threads.count; i++)
        free(finder->threads.rows[i].rows);
    free(finder->threads.rows);
    free(finder);
    return status;
}
