/* A thread's visits to regions in the order of entering, though they are stored in that of leaving.
 *
 * They are sorted a batch at a time. That misplaces only a visit that encloses one of an earlier
 * batch, and a first pass collects those few. */
#ifndef MT_EXPORT_VISITS_H
#define MT_EXPORT_VISITS_H

#include "export/by_thread.h"

typedef struct {
    MT_ARRAY(mt_visit_row) sorted;
    size_t next;
} mt_visit_queue;

/* Zero is an empty one. */
typedef struct {
    const mt_visit_row *row; /* the current one, or NULL after the last */
    mt_thread_cursor cursor;
    int64_t batch_end_ns;
    mt_visit_queue batch, enclosing;
} mt_visits;

mt_status mt_visits_open(mt_visits *visits, mt_by_thread *rows, int32_t thread);
mt_status mt_visits_advance(mt_visits *visits);
void mt_visits_close(mt_visits *visits);

#endif
