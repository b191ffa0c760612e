/* The report's opening: what ran, what is missing, the findings and the efficiencies. */
#include "report/terminal/report.h"

#include <math.h>
#include <string.h>

#include "report/ranking.h"
#include "report/words.h"

#define NOTABLE_PREEMPTION 0.1

enum { COMMAND_BYTES = 60, PATH_RANKS = 3 };

static void print_title(const mt_report *report)
{
    const mt_job *job = report->job;
    const char *command = job->info.command, *program = command;
    for (const char *at = command; *at && *at != ' '; at++)
        if (*at == '/')
            program = at + 1;
    mt_page_headline(
        report->page, "", "%.*s%s: %s rank%s on %s node%s, %s%s", COMMAND_BYTES,
        *program ? program : "job", strlen(program) > COMMAND_BYTES ? "..." : "",
        mt_words_count(job->info.ranks).text, mt_words_plural(job->info.ranks),
        mt_words_count((double)job->nodes.count).text, mt_words_plural((int64_t)job->nodes.count),
        mt_words_ns((double)job->info.wall_ns).text, job->info.running ? " so far" : "");
}

static void print_notes(const mt_report *report, bool remarks)
{
    const char *label = remarks ? "Note: " : "Partial: ";
    size_t shown = 0, most = 2 * report->top;
    MT_EACH (note, &report->job->notes) {
        if ((note->kind == MT_NOTE_REMARK) != remarks)
            continue;
        if (remarks && shown == 0)
            mt_page_gap(report->page);
        if (shown++ < most)
            mt_page_text(report->page, label, "%s", note->text);
    }
    if (shown > most)
        mt_page_text(report->page, label, "and %zu more; see the table 'notes' of 'mpitally query'",
                     shown - most);
}

static void print_findings(const mt_report *report, const mt_findings *findings)
{
    mt_page *page = report->page;
    const mt_job_info *info = &report->job->info;
    if (findings->count == 0) {
        mt_page_gap(page);
        mt_page_text(page, "", "No findings%s.",
                     !info->complete ? " in what was recorded"
                     : info->parallel_efficiency >= 0.8 && info->load_balance >= 0.9
                         ? ": the ranks are balanced and mostly compute"
                         : ": no single cause stands out; the tables "
                           "show where the time in MPI goes");
    }
    for (size_t i = 0; i < findings->count; i++) {
        const mt_finding *finding = &findings->rows[i];
        const char number[] = {(char)('1' + i), '.', ' ', '\0'};
        mt_page_gap(page);
        mt_page_headline(page, number, "%s", finding->headline);
        mt_page_text(page, "   ", "%s", finding->evidence);
        if (*finding->place)
            mt_page_text(page, "   Where: ", "%s", finding->place);
        if (finding->gain_ns != MT_ABSENT)
            mt_page_text(page, "   Gain:  ", "up to %s, %s of the run",
                         mt_words_ns((double)finding->gain_ns).text,
                         mt_words_percent((double)finding->gain_ns / (double)info->wall_ns).text);
        mt_page_text(page, "   Try:   ", "%s", finding->advice);
    }
}

static void print_efficiency(const mt_report *report)
{
    const mt_job_info *info = &report->job->info;
    if (isnan(info->parallel_efficiency))
        return;
    mt_phrase parts = {""};
    if (!isnan(info->transfer_efficiency))
        snprintf(parts.text, sizeof parts.text, " (serialisation %s x transfer %s)",
                 mt_words_percent(info->serialisation_efficiency).text,
                 mt_words_percent(info->transfer_efficiency).text);
    mt_page_text(report->page, "Efficiency     ", "%s = load balance %s x communication %s%s",
                 mt_words_percent(info->parallel_efficiency).text,
                 mt_words_percent(info->load_balance).text,
                 mt_words_percent(info->communication_efficiency).text, parts.text);
}

static mt_word share_of_wall(const mt_report *report, int64_t sum_ns)
{
    return mt_words_percent((double)sum_ns / report->wall_sum_ns);
}

static void print_time(const mt_report *report)
{
    int64_t compute_ns = 0, mpi_ns = 0, overhead_ns = 0, paused_ns = 0, wait_ns = MT_ABSENT;
    MT_EACH (load, &report->loads) {
        mt_add(&compute_ns, load->rank->compute_ns);
        mt_add(&mpi_ns, load->rank->mpi_ns);
        mt_add(&overhead_ns, load->rank->overhead_ns);
        mt_add(&paused_ns, load->rank->paused_ns);
        mt_add(&wait_ns, load->wait_ns);
    }
    mt_phrase waiting = {""}, paused = {""};
    if (wait_ns > 0)
        snprintf(waiting.text, sizeof waiting.text, " (waiting %s%s)",
                 share_of_wall(report, wait_ns).text,
                 wait_ns > mpi_ns ? ", between polls too" : "");
    if (paused_ns > 0)
        snprintf(paused.text, sizeof paused.text, ", paused %s",
                 share_of_wall(report, paused_ns).text);
    mt_word overhead = share_of_wall(report, overhead_ns);
    mt_page_text(report->page, "Time           ",
                 "compute %s, MPI %s%s%s; mpitally's overhead %s%s",
                 share_of_wall(report, compute_ns).text, share_of_wall(report, mpi_ns).text,
                 waiting.text, paused.text, *overhead.text == '<' ? "" : "about ", overhead.text);
}

/* Times from a busy machine say little about the program. */
static void print_preemption(const mt_report *report)
{
    double stolen_ns = 0;
    MT_EACH (load, &report->loads)
        stolen_ns += mt_load_stolen_ns(load);
    if (stolen_ns > NOTABLE_PREEMPTION * report->wall_sum_ns)
        mt_page_text(report->page, "Preemption     ",
                     "ranks with work to do were off their CPUs for up to %s of the time",
                     mt_words_percent(stolen_ns / report->wall_sum_ns).text);
}

static mt_status print_critical_path(const mt_report *report)
{
    mt_ranking order;
    MT_TRY(MT_RANK_BY(&report->loads, path_ns, &order));
    double length_ns = 0;
    MT_EACH (next, &order)
        length_ns += (double)MAX(next->key, 0);
    mt_phrase ranks = {""};
    size_t used = 0;
    for (size_t i = 0; i < MIN(order.count, PATH_RANKS) && length_ns > 0; i++)
        if (i == 0 || (double)order.rows[i].key >= 0.01 * length_ns)
            used += (size_t)snprintf(ranks.text + used, sizeof ranks.text - used, "%s%s on rank %d",
                                     i ? ", " : "",
                                     mt_words_percent((double)order.rows[i].key / length_ns).text,
                                     report->loads.rows[order.rows[i].row].rank->rank);
    free(order.rows);
    if (used > 0 && report->loads.count > 1)
        mt_page_text(report->page, "Critical path  ", "%s", ranks.text);
    return MT_OK;
}

static void print_messages(const mt_report *report)
{
    const mt_job *job = report->job;
    const mt_timeline_totals *totals = &job->timeline.totals;
    if (job->info.messages == 0)
        return;
    mt_phrase odd = {""};
    if (totals->unmatched_sends > 0 || totals->unmatched_receives > 0 || totals->ambiguous > 0)
        snprintf(odd.text, sizeof odd.text, "; %s never received, %s never sent, %s ambiguous",
                 mt_words_count((double)totals->unmatched_sends).text,
                 mt_words_count((double)totals->unmatched_receives).text,
                 mt_words_count((double)totals->ambiguous).text);
    mt_page_text(report->page, "Messages       ", "%s point-to-point, %s in all, %s on average%s",
                 mt_words_count((double)job->info.messages).text,
                 mt_words_bytes((double)job->info.message_bytes).text,
                 mt_words_bytes((double)job->info.message_bytes / (double)job->info.messages).text,
                 odd.text);
}

static void print_clocks(const mt_report *report)
{
    const mt_timeline_totals *totals = &report->job->timeline.totals;
    if (report->job->nodes.count < 2 || totals->traced_ranks == 0)
        return;
    if (totals->clock_uncertainty_ns >= 0)
        mt_page_text(report->page, "Clocks         ", "aligned between nodes to within %s",
                     mt_words_ns((double)totals->clock_uncertainty_ns).text);
    else
        mt_page_text(report->page, "Clocks         ",
                     "too few messages to align them; waits between nodes are uncertain");
}

static mt_status print_all(const mt_report *report, const mt_findings *findings)
{
    print_title(report);
    print_notes(report, false);
    MT_TRY(mt_report_endings(report));
    print_findings(report, findings);
    mt_page_gap(report->page);
    print_efficiency(report);
    print_time(report);
    print_preemption(report);
    MT_TRY(print_critical_path(report));
    print_messages(report);
    print_clocks(report);
    MT_TRY(mt_report_ranks(report));
    MT_TRY(mt_report_functions(report));
    MT_TRY(mt_report_sites(report));
    MT_TRY(mt_report_regions(report));
    MT_TRY(mt_report_counters(report));
    MT_TRY(mt_report_network(report));
    print_notes(report, true);
    return MT_OK;
}

mt_status mt_report_print(FILE *stream, const mt_job *job, const mt_findings *findings,
                          const char *standstill, size_t top)
{
    mt_page page = mt_page_begin(stream);
    mt_report report = {.page = &page, .job = job, .standstill = standstill, .top = top};
    MT_EACH (rank, &job->ranks)
        report.wall_sum_ns += (double)MAX(rank->wall_ns, 0);
    mt_status status = mt_loads_make(job, &report.loads);
    if (status == MT_OK)
        status = print_all(&report, findings);
    free(report.loads.rows);
    mt_status ended = mt_page_end(&page);
    return status == MT_OK ? ended : status;
}
