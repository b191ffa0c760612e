/* What the tables of counters share. */
#ifndef MT_VIEWS_EVENT_CELLS_H
#define MT_VIEWS_EVENT_CELLS_H

#include "views/report.h"
#include "views/rows.h"
#include "words/words.h"

#define MT_EVENT_COLUMN MT_VIEW_COLUMN("event", CODE, "the event's name")
#define MT_EVENT_UNIT_COLUMN MT_VIEW_COLUMN("unit", TEXT, "what the event counts")
#define MT_EVENT_CLASS_COLUMN                                                                      \
    MT_VIEW_COLUMN("class", TEXT,                                                                  \
                   "sent or received (bytes on the wire), error, congestion or level")

#define MT_LOWER_BOUND_COLUMNS                                                                     \
    MT_VIEW_COLUMN("saturated", FLAG, "it stuck at its maximum: a lower bound"),                   \
        MT_VIEW_COLUMN("reset", FLAG, "someone reset it: a lower bound"),                          \
        MT_VIEW_COLUMN("dropped", FLAG, "some of the time was not counted: a lower bound")
#define MT_LOWER_BOUND_CELLS(flags)                                                                \
    mt_cell_flag((flags)&MT_COUNT_SATURATED), mt_cell_flag((flags)&MT_COUNT_RESET),                \
        mt_cell_flag((flags)&MT_COUNT_DROPPED)

/* Of what an event counted in a function, site or region. */
#define MT_EVENT_TOTAL_COLUMNS                                                                     \
    MT_EVENT_COLUMN, MT_VIEW_COLUMN("total", VARIES, "summed over ranks"), MT_EVENT_UNIT_COLUMN
#define MT_EVENT_TOTAL_CELLS(job, share)                                                           \
    mt_cell_text((job)->events.rows[(share)->event].name),                                         \
        mt_event_amount(&(job)->events.rows[(share)->event], (share)->total),                      \
        mt_cell_text((job)->events.rows[(share)->event].unit)

/* Of a node's file systems, GPUs or meters, and not of its interconnect. */
bool mt_event_is_of_device(const mt_job_event *event);

mt_short_text mt_event_joules(double joules); /* "12.5 kJ" */

mt_cell mt_event_amount(const mt_job_event *event, int64_t amount);
mt_cell mt_event_class(const mt_job_event *event);

/* What a reader must know of a total with these MT_COUNT_* flags, or "". */
const char *mt_event_remark(const mt_job_event *event, uint32_t flags, int64_t total);

/* An event's statistics over the ranks or nodes that have it. */
extern const mt_view_column mt_event_columns[];
mt_status mt_event_add(const mt_report *report, const mt_job_event *event, mt_rows *rows);

/* Those statistics as the terminal has them, under a title. */
#define MT_EVENT_FIELDS(title)                                                                     \
    MT_FIELD(title, "event"), MT_FIELD("total", "total"), MT_FIELD("mean", "mean"),                \
        MT_FIELD("least", "min", "min_at"), MT_FIELD("most", "max", "max_at"),                     \
        MT_FIELD("in MPI", "mpi_share"), MT_FIELD("", "remark")

#endif
