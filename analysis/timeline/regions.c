#include "timeline/regions.h"

#include <stdlib.h>

#include "timeline/merge.h"
#include "trace/rank_file.h"

enum { BATCH_ROWS = 256 };

/* Visits are stored as they end. Mail puts them in the order of their starts. */
typedef struct {
    int64_t start_ns, end_ns;
    int32_t region, thread;
    int64_t depth;
} visit;

typedef struct {
    int64_t question; /* the one that total_ns belongs to */
    int64_t total_ns;
} region_total;

struct mt_region_finder {
    mt_mail mail;
    mt_inbox inbox;
    const visit *next;
    MT_ARRAY(visit) open;
    int64_t question;
    region_total totals[];
};

static mt_status post_visits(mt_reader *reader, mt_outbox *outbox)
{
    mt_visit_row rows[BATCH_ROWS];
    for (size_t count = BATCH_ROWS; count == BATCH_ROWS;) {
        MT_TRY(mt_reader_read(reader, rows, BATCH_ROWS, &count));
        for (const mt_visit_row *row = rows; row < rows + count; row++)
            if (mt_is_node_time(row->start_ns) && mt_is_node_time(row->duration_ns))
                *(visit *)mt_outbox_add(outbox, 0) =
                    (visit){row->start_ns, row->start_ns + row->duration_ns, row->region,
                            row->thread, row->depth};
    }
    mt_outbox_flush(outbox);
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
    mt_mail_open(&made->mail, sizeof(visit), 1, scratch);
    mt_reader *reader;
    MT_TRY(mt_reader_open(file, &mt_rank_streams[MT_STREAM_VISITS], NULL, &reader));
    mt_outbox outbox;
    mt_status status = mt_outbox_open(&outbox, &made->mail);
    if (status == MT_OK)
        status = post_visits(reader, &outbox);
    mt_outbox_close(&outbox);
    mt_reader_close(reader);
    mt_mail_sort(&made->mail);
    made->inbox = mt_inbox_open(&made->mail, 0);
    made->next = mt_inbox_next(&made->inbox);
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

int32_t mt_region_finder_find(mt_region_finder *finder, int32_t thread, int64_t start_ns,
                              int64_t end_ns)
{
    question asked = {start_ns, end_ns, thread, -1, 0};
    size_t kept = 0;
    finder->question++;
    for (size_t i = 0; i < finder->open.count; i++) {
        weigh(finder, &asked, &finder->open.rows[i]);
        if (finder->open.rows[i].end_ns > end_ns)
            finder->open.rows[kept++] = finder->open.rows[i];
    }
    finder->open.count = kept;
    for (; finder->next && finder->next->start_ns < end_ns;
         finder->next = mt_inbox_next(&finder->inbox)) {
        weigh(finder, &asked, finder->next);
        if (finder->next->end_ns <= end_ns)
            continue;
        visit *open = mt_array_push(&finder->open);
        if (open)
            *open = *finder->next;
        else
            mt_mail_fail(&finder->mail, mt_fail_memory());
    }
    return asked.region;
}

mt_status mt_region_finder_free(mt_region_finder *finder)
{
    if (!finder)
        return MT_OK;
    mt_status status = mt_mail_status(&finder->mail);
    mt_inbox_close(&finder->inbox);
    mt_mail_close(&finder->mail);
    free(finder->open.rows);
    free(finder);
    return status;
}
