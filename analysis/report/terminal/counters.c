/* The report's tables of the ranks' counters and of the interconnect. */
#include <math.h>
#include <string.h>

#include "model/rows.h"
#include "report/terminal/report.h"
#include "report/words.h"

/* Less than this on a node is the chatter of its daemons. */
enum { CHATTER_BYTES = 100000 };

static void print_extreme(const mt_report *report, const mt_job_event *event, int64_t amount,
                          int32_t holder)
{
    mt_word word = mt_words_amount((double)amount, event->unit);
    if (event->holders < 2)
        MT_GRID_CELLS(report->page, "");
    else if (event->flags & MT_EVENT_NODE)
        mt_grid_cell(report->page, "%s (%.20s)", word.text, report->job->nodes.rows[holder].name);
    else
        mt_grid_cell(report->page, "%s (rank %d)", word.text, holder);
}

static const char *remark_on(const mt_job_event *event)
{
    return event->quality & MT_COUNT_SATURATED  ? "saturated: a lower bound"
           : event->quality & MT_COUNT_RESET    ? "was reset: a lower bound"
           : event->quality & MT_COUNT_DROPPED  ? "failed: a lower bound"
           : event->quality & MT_COUNT_SCALED   ? "multiplexed: an estimate"
           : event->flags & MT_EVENT_GAUGE      ? "peak level"
           : event->sum <= 0                    ? ""
           : event->flags & MT_EVENT_ERROR      ? "errors"
           : event->flags & MT_EVENT_CONGESTION ? "congestion"
                                                : "";
}

static void print_event(const mt_report *report, const mt_job_event *event)
{
    double sum = (double)event->sum;
    bool is_level = event->flags & MT_EVENT_GAUGE;
    size_t all = event->flags & MT_EVENT_NODE ? report->job->nodes.count : report->job->ranks.count;
    MT_GRID_CELLS(report->page, event->name,
                  mt_words_amount(is_level ? (double)event->max : sum, event->unit).text,
                  event->holders > 1 ? mt_words_amount(sum / event->holders, event->unit).text
                                     : "");
    print_extreme(report, event, event->min, event->min_holder);
    print_extreme(report, event, event->max, event->max_holder);
    mt_word in_mpi = mt_words_percent(event->in_mpi < 0 ? NAN : (double)event->in_mpi / sum);
    bool is_guess =
        event->quality & MT_COUNT_ESTIMATED && *in_mpi.text != '-' && *in_mpi.text != '<';
    mt_grid_cell(report->page, "%s%s", is_guess ? "~" : "", in_mpi.text);
    if (!*remark_on(event) && (size_t)event->holders < all)
        mt_grid_cell(report->page, "on %d of %zu", event->holders, all);
    else
        MT_GRID_CELLS(report->page, remark_on(event));
}

static void begin_events(const mt_report *report, const char *title)
{
    mt_grid_begin(report->page, "lrrrrrl");
    MT_GRID_CELLS(report->page, title, "total", "mean", "least", "most", "in MPI", "");
}

/* Neighbours that are absent for one reason share a line. */
static void print_absent(const mt_report *report)
{
    const mt_job *job = report->job;
    mt_phrase names = {""};
    size_t used = 0;
    MT_EACH (event, &job->events) {
        if (!*event->absent)
            continue;
        used += (size_t)snprintf(names.text + used, sizeof names.text - used, "%s%.130s",
                                 used ? ", " : "", event->name);
        const mt_job_event *next = event + 1;
        if (next < job->events.rows + job->events.count && used < sizeof names.text / 2 &&
            strcmp(next->absent, event->absent) == 0 && !next->holders == !event->holders)
            continue;
        mt_page_text(report->page, "Not counted: ", "%s%s: %s", names.text,
                     event->holders ? " on some ranks" : "", event->absent);
        used = 0;
    }
}

mt_status mt_report_counters(const mt_report *report)
{
    begin_events(report, "Counter");
    MT_EACH (event, &report->job->events)
        if (event->holders > 0 && !(event->flags & MT_EVENT_NODE))
            print_event(report, event);
    mt_grid_end(report->page);
    double per_cycle = mt_loads_instructions_per_cycle(report->loads.rows, report->loads.count);
    if (!isnan(per_cycle))
        mt_page_text(report->page, "", "%.2f instructions per cycle", per_cycle);
    print_absent(report);
    return MT_OK;
}

static void print_traffic(const mt_report *report)
{
    const mt_job *job = report->job;
    int64_t sent = MT_ABSENT, received = MT_ABSENT, by_mpi = 0;
    MT_EACH (node, &job->nodes) {
        mt_add(&sent, node->wire_sent);
        mt_add(&received, node->wire_received);
        mt_add(&by_mpi, node->mpi_sent);
    }
    const mt_job_rate *peak = NULL;
    MT_EACH (rate, &job->rates)
        if (rate->node == MT_WHOLE_JOB && rate->bytes_sent > (peak ? peak->bytes_sent : 0))
            peak = rate;
    mt_phrase rates = {""};
    if (peak && sent > CHATTER_BYTES && job->info.wall_ns > 0)
        snprintf(
            rates.text, sizeof rates.text, " (%s/s on average, %s/s at %s)",
            mt_words_bytes((double)sent * 1e9 / (double)job->info.wall_ns).text,
            mt_words_bytes((double)peak->bytes_sent * 1e9 / (double)job->rates.rows->duration_ns)
                .text,
            peak->start_ns ? mt_words_ns((double)peak->start_ns).text : "the start");
    if (sent != MT_ABSENT || received != MT_ABSENT)
        mt_page_text(
            report->page, "On the wire: ", "%s sent%s, %s received, by all jobs on the node%s",
            mt_words_bytes((double)sent).text, rates.text, mt_words_bytes((double)received).text,
            mt_words_plural((int64_t)job->nodes.count));
    if (job->nodes.count > 1)
        mt_page_text(report->page, "Between nodes: ", "%s in MPI's point-to-point messages",
                     mt_words_bytes((double)by_mpi).text);
}

static bool is_notable(const mt_job_event *event)
{
    return event->flags & MT_EVENT_REQUESTED || event->quality & ~MT_COUNT_ESTIMATED ||
           (event->sum > 0 && event->flags & (MT_EVENT_ERROR | MT_EVENT_CONGESTION));
}

mt_status mt_report_network(const mt_report *report)
{
    size_t shown = 0;
    begin_events(report, "Interconnect (whole node)");
    MT_EACH (event, &report->job->events) {
        if (!(event->flags & MT_EVENT_NODE) || (event->holders == 0 && !event->quality))
            continue;
        bool is_traffic =
            event->max > CHATTER_BYTES && event->flags & (MT_EVENT_SENT | MT_EVENT_RECEIVED);
        if (is_notable(event) || (is_traffic && shown < report->top)) {
            print_event(report, event);
            shown++;
        }
    }
    mt_grid_end(report->page);
    if (shown == 0 && report->job->counters.count == 0 && report->job->nodes.count > 1)
        mt_page_gap(report->page);
    print_traffic(report);
    return MT_OK;
}
