#include "export/visits.h"

#include <stdlib.h>

enum { BATCH_VISITS = 4096 };

static int by_entry(const void *first, const void *second)
{
    const mt_visit_row *a = first, *b = second;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return MT_ORDER(a->depth, b->depth);
}

/* Adds the next batch's enclosing visits to their queue, or else the others to theirs. */
static mt_status read_batch(mt_visits *visits, bool wants_enclosing)
{
    mt_visit_queue *queue = wants_enclosing ? &visits->enclosing : &visits->batch;
    int64_t earlier_end_ns = visits->batch_end_ns;
    for (size_t count = 0; count < BATCH_VISITS && visits->cursor.row; count++) {
        const mt_visit_row *visit = visits->cursor.row;
        visits->batch_end_ns = visit->start_ns + visit->duration_ns;
        if ((visit->start_ns < earlier_end_ns) == wants_enclosing) {
            mt_visit_row *slot = mt_array_push(&queue->sorted);
            if (!slot)
                return mt_fail_memory();
            *slot = *visit;
        }
        MT_TRY(mt_thread_cursor_advance(&visits->cursor));
    }
    return MT_OK;
}

static mt_status start_pass(mt_visits *visits, mt_by_thread *rows, int32_t thread)
{
    mt_thread_cursor_close(&visits->cursor);
    visits->batch_end_ns = INT64_MIN;
    return mt_thread_cursor_open(&visits->cursor, rows, thread);
}

mt_status mt_visits_open(mt_visits *visits, mt_by_thread *rows, int32_t thread)
{
    MT_TRY(start_pass(visits, rows, thread));
    while (visits->cursor.row)
        MT_TRY(read_batch(visits, true));
    MT_SORT(&visits->enclosing.sorted, by_entry);
    MT_TRY(start_pass(visits, rows, thread));
    return mt_visits_advance(visits);
}

static const mt_visit_row *head(const mt_visit_queue *queue)
{
    return queue->next < queue->sorted.count ? &queue->sorted.rows[queue->next] : NULL;
}

mt_status mt_visits_advance(mt_visits *visits)
{
    while (!head(&visits->batch) && visits->cursor.row) {
        visits->batch.sorted.count = visits->batch.next = 0;
        MT_TRY(read_batch(visits, false));
        MT_SORT(&visits->batch.sorted, by_entry);
    }
    const mt_visit_row *inner = head(&visits->batch), *outer = head(&visits->enclosing);
    mt_visit_queue *first =
        outer && (!inner || by_entry(outer, inner) <= 0) ? &visits->enclosing : &visits->batch;
    visits->row = head(first);
    first->next += visits->row != NULL;
    return MT_OK;
}

void mt_visits_close(mt_visits *visits)
{
    mt_thread_cursor_close(&visits->cursor);
    free(visits->batch.sorted.rows);
    free(visits->enclosing.sorted.rows);
    *visits = (mt_visits){0};
}
