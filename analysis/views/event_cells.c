#include "views/event_cells.h"

#include <stdio.h>

bool mt_event_is_of_device(const mt_job_event *event)
{
    static const char *const components[] = {"powercap", "pm_counters", "lustre", "nvml"};
    for (size_t i = 0; i < MT_COUNT(components); i++)
        if (strncmp(event->name, components[i], strlen(components[i])) == 0)
            return event->flags & MT_EVENT_NODE;
    return false;
}

mt_short_text mt_event_joules(double joules)
{
    static const char *const units[] = {"J", "kJ", "MJ", "GJ"};
    size_t unit = 0;
    for (; joules >= 999.5 && unit + 1 < MT_COUNT(units); unit++)
        joules /= 1000;
    mt_short_text word;
    snprintf(word.text, sizeof word.text, "%.3g %s", joules, units[unit]);
    return word;
}

mt_cell mt_event_amount(const mt_job_event *event, int64_t amount)
{
    return mt_cell_amount(event->unit, mt_cell_count(amount));
}

mt_cell mt_event_class(const mt_job_event *event)
{
    return mt_cell_text(event->flags & MT_EVENT_ERROR        ? "error"
                        : event->flags & MT_EVENT_CONGESTION ? "congestion"
                        : event->flags & MT_EVENT_SENT       ? "sent"
                        : event->flags & MT_EVENT_RECEIVED   ? "received"
                        : event->flags & MT_EVENT_GAUGE      ? "level"
                                                             : "");
}

const char *mt_event_remark(const mt_job_event *event, uint32_t flags, int64_t total)
{
    return flags & MT_COUNT_SATURATED           ? "saturated: a lower bound"
           : flags & MT_COUNT_RESET             ? "was reset: a lower bound"
           : flags & MT_COUNT_DROPPED           ? "not all counted: a lower bound"
           : flags & MT_COUNT_SCALED            ? "scaled up: an estimate"
           : event->flags & MT_EVENT_GAUGE      ? "peak level"
           : total <= 0                         ? ""
           : event->flags & MT_EVENT_ERROR      ? "errors"
           : event->flags & MT_EVENT_CONGESTION ? "congestion"
                                                : "";
}

const mt_view_column mt_event_columns[] = {
    MT_EVENT_COLUMN,
    MT_VIEW_COLUMN("scope", TEXT, "rank or node"),
    MT_VIEW_COLUMN("counted_by", COUNT, "how many of those counted it"),
    MT_VIEW_COLUMN("sum", VARIES, "over them; a level has none"),
    MT_VIEW_COLUMN("min", VARIES, "the least among them"),
    MT_VIEW_COLUMN("mean", VARIES, "their mean"),
    MT_VIEW_COLUMN("max", VARIES, "the most among them"),
    MT_VIEW_COLUMN("min_at", RANK, "the rank or node with the least"),
    MT_VIEW_COLUMN("max_at", RANK, "the rank or node with the most"),
    MT_VIEW_COLUMN("in_mpi", VARIES, "the part of the sum that was counted inside MPI"),
    MT_EVENT_UNIT_COLUMN,
    MT_EVENT_CLASS_COLUMN,
    MT_VIEW_COLUMN("multiplexed", FLAG, "it was scaled up from a part of the time: an estimate"),
    MT_LOWER_BOUND_COLUMNS,
    MT_VIEW_COLUMN("absent", TEXT, "why some rank did not count it"),
    MT_READERS_COLUMN("total", VARIES, "the sum, or a level's peak"),
    MT_READERS_COLUMN("mpi_share", SHARE, "in_mpi / sum; an estimate where it was split by time"),
    MT_READERS_COLUMN("remark", TEXT, "what limits these figures"),
    {0},
};

static mt_cell holder(const mt_job *job, const mt_job_event *event, int32_t row)
{
    if (event->holders > 0 && event->flags & MT_EVENT_NODE)
        return mt_cell_text(job->nodes.rows[row].name);
    return mt_cell_count(row);
}

static mt_short_text remark_on(const mt_job *job, const mt_job_event *event)
{
    size_t all = event->flags & MT_EVENT_NODE ? job->nodes.count : job->ranks.count;
    const char *limit = mt_event_remark(event, event->quality, event->sum);
    mt_short_text remark;
    if (!*limit && (size_t)event->holders < all)
        snprintf(remark.text, sizeof remark.text, "on %d of %zu", event->holders, all);
    else
        snprintf(remark.text, sizeof remark.text, "%s", limit);
    return remark;
}

/* The spread over one rank or node tells a reader nothing. */
static mt_cell spread(const mt_rows *rows, const mt_job_event *event, mt_cell cell)
{
    return rows->for_readers && event->holders < 2 ? mt_cell_text("") : cell;
}

/* Readers get energy in joules. The text lasts as long as the buffer. */
static mt_cell amount(const mt_rows *rows, const mt_job_event *event, mt_cell cell,
                      mt_short_text *buffer)
{
    if (!rows->for_readers || cell.form == MT_CELL_ABSENT || strcmp(event->unit, "uJ") != 0)
        return mt_cell_amount(event->unit, cell);
    *buffer = mt_event_joules(mt_cell_number(&cell) * 1e-6);
    return mt_cell_text(buffer->text);
}

mt_status mt_event_add(const mt_report *report, const mt_job_event *event, mt_rows *rows)
{
    const mt_job *job = report->job;
    bool is_level = event->flags & MT_EVENT_GAUGE;
    double mean = event->holders ? (double)event->sum / event->holders : NAN;
    mt_short_text texts[4];
    return MT_ROW(rows, mt_cell_text(event->name),
                  mt_cell_text(event->flags & MT_EVENT_NODE ? "node" : "rank"),
                  mt_cell_count(event->holders),
                  mt_event_amount(event, is_level ? MT_ABSENT : event->sum),
                  spread(rows, event, amount(rows, event, mt_cell_count(event->min), &texts[0])),
                  spread(rows, event, amount(rows, event, mt_cell_real(mean), &texts[1])),
                  spread(rows, event, amount(rows, event, mt_cell_count(event->max), &texts[2])),
                  spread(rows, event, holder(job, event, event->min_holder)),
                  spread(rows, event, holder(job, event, event->max_holder)),
                  mt_event_amount(event, event->in_mpi), mt_cell_text(event->unit),
                  mt_event_class(event), mt_cell_flag(event->quality & MT_COUNT_SCALED),
                  MT_LOWER_BOUND_CELLS(event->quality), mt_cell_text(event->absent),
                  amount(rows, event, mt_cell_count(is_level ? event->max : event->sum), &texts[3]),
                  mt_cell_estimated(event->quality & MT_COUNT_ESTIMATED,
                                    mt_cell_ratio(event->in_mpi, (double)event->sum)),
                  mt_cell_text(remark_on(job, event).text));
}
