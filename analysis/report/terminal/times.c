/* The report's tables of ranks, functions, call sites and regions. */
#include <math.h>
#include <string.h>

#include "report/ranking.h"
#include "report/terminal/report.h"
#include "report/words.h"

enum { BAR_WIDTH = 24 };

/* Rows below this share of all ranks' time are left out, after the first few. */
#define LEAST_SHARE 0.001
enum { ALWAYS_SHOWN = 3 };

static mt_word bar(const mt_job_rank *rank, int64_t longest_ns)
{
    mt_word word = {""};
    if (rank->wall_ns <= 0 || longest_ns <= 0)
        return word;
    double scale = BAR_WIDTH / (double)longest_ns, compute_ns = (double)rank->compute_ns;
    size_t compute = (size_t)fmin(round(compute_ns * scale), BAR_WIDTH);
    size_t both = (size_t)fmin(round((compute_ns + (double)rank->mpi_ns) * scale), BAR_WIDTH);
    memset(word.text, '.', both);
    memset(word.text, '#', compute);
    return word;
}

static void print_rank(const mt_report *report, const mt_load *load, const char *role)
{
    const mt_job *job = report->job;
    const mt_job_rank *rank = load->rank;
    mt_grid_cell(report->page, "%d%s", rank->rank, role);
    MT_GRID_CELLS(report->page, mt_words_ns((double)rank->compute_ns).text,
                  mt_words_ns((double)rank->mpi_ns).text, mt_words_ns((double)load->wait_ns).text,
                  mt_words_ns((double)load->caused_ns).text, bar(rank, job->info.wall_ns).text,
                  job->nodes.count > 1 ? job->nodes.rows[rank->node].name : "");
}

mt_status mt_report_ranks(const mt_report *report)
{
    mt_ranking order;
    MT_TRY(MT_RANK_BY(&report->job->ranks, compute_ns, &order));
    size_t count = order.count, ends = MAX((report->top - 1) / 2, 1);
    while (count > 1 && order.rows[count - 1].key == MT_ABSENT)
        count--;
    bool all = count <= report->top + 3;
    mt_grid_begin(report->page, "lrrrrll");
    MT_GRID_CELLS(report->page, "Rank", "compute", "MPI", "waits", "makes wait", "# compute  . MPI",
                  "node");
    for (size_t i = 0; i < count; i++) {
        const char *role = count == 1               ? ""
                           : i == 0                 ? " (most loaded)"
                           : i == count - 1         ? " (least loaded)"
                           : !all && i == count / 2 ? " (median)"
                                                    : "";
        if (all || *role || i < ends || i >= count - ends)
            print_rank(report, &report->loads.rows[order.rows[i].row], role);
    }
    mt_grid_end(report->page);
    free(order.rows);
    return MT_OK;
}

static bool has_room(const mt_report *report, size_t shown, int64_t duration_ns)
{
    return shown < report->top && (shown < ALWAYS_SHOWN || report->top > MT_REPORT_TOP ||
                                   (double)duration_ns >= LEAST_SHARE * report->wall_sum_ns);
}

/* Two cells: the time of the mean rank, and its share of wall time. */
static void print_time(const mt_report *report, int64_t sum_ns)
{
    MT_GRID_CELLS(report->page, mt_words_ns((double)sum_ns / (double)report->job->ranks.count).text,
                  mt_words_percent((double)sum_ns / report->wall_sum_ns).text);
}

static mt_word bytes_if_any(int64_t bytes)
{
    return mt_words_bytes(bytes > 0 ? (double)bytes : MT_ABSENT);
}

/* A call has a row for each operation that it awaits. Polls have returned, and are counted. */
static void print_unfinished(const mt_report *report)
{
    int64_t calls = 0, duration_ns = 0;
    MT_EACH (call, &report->job->pending)
        if (call->polls == 0 && (call == report->job->pending.rows || call->rank != call[-1].rank ||
                                 call->thread != call[-1].thread)) {
            calls++;
            mt_add(&duration_ns, call->duration_ns);
        }
    if (calls == 0)
        return;
    MT_GRID_CELLS(report->page, "(unfinished)");
    print_time(report, duration_ns);
    MT_GRID_CELLS(report->page, mt_words_count((double)calls).text, "", "");
}

mt_status mt_report_functions(const mt_report *report)
{
    mt_ranking order;
    MT_TRY(MT_RANK_BY(&report->job->functions, duration_ns, &order));
    mt_grid_begin(report->page, "lrrrrr");
    MT_GRID_CELLS(report->page, "Function", "per rank", "share", "calls", "sent", "received");
    print_unfinished(report);
    size_t shown = 0;
    MT_EACH (next, &order) {
        const mt_job_function *function = &report->job->functions.rows[next->row];
        if (function->outside_wall || function->calls == 0 || !has_room(report, shown++, next->key))
            continue;
        MT_GRID_CELLS(report->page, function->name);
        print_time(report, function->duration_ns);
        MT_GRID_CELLS(report->page, mt_words_count((double)function->calls).text,
                      bytes_if_any(function->bytes_sent).text,
                      bytes_if_any(function->bytes_received).text);
    }
    mt_grid_end(report->page);
    free(order.rows);
    return MT_OK;
}

mt_status mt_report_sites(const mt_report *report)
{
    const mt_job *job = report->job;
    mt_ranking order;
    MT_TRY(MT_RANK_BY(&job->sites, duration_ns, &order));
    mt_grid_begin(report->page, "llrrrr");
    MT_GRID_CELLS(report->page, "Call site", "", "per rank", "share", "calls", "most on");
    size_t shown = 0;
    MT_EACH (next, &order) {
        const mt_job_site *site = &job->sites.rows[next->row];
        const mt_job_function *function = &job->functions.rows[site->function];
        if (function->outside_wall || site->calls == 0 || !has_room(report, shown++, next->key))
            continue;
        char place[MT_PLACE_TEXT_SIZE];
        MT_GRID_CELLS(report->page, function->name, mt_place_text(&site->place, place));
        print_time(report, site->duration_ns);
        MT_GRID_CELLS(report->page, mt_words_count((double)site->calls).text);
        if (job->ranks.count > 1)
            mt_grid_cell(report->page, "rank %d", site->max_rank);
        else
            MT_GRID_CELLS(report->page, "");
    }
    mt_grid_end(report->page);
    free(order.rows);
    return MT_OK;
}

typedef struct {
    int64_t calls, duration_ns, mpi_ns, max_ns;
    int32_t max_rank;
} region_total;

static void print_region(const mt_report *report, const char *name, const region_total *total)
{
    MT_GRID_CELLS(report->page, name);
    print_time(report, total->duration_ns);
    MT_GRID_CELLS(report->page, mt_words_count((double)total->calls).text,
                  mt_words_percent((double)total->mpi_ns / (double)total->duration_ns).text);
    mt_grid_cell(report->page, "%s (rank %d)", mt_words_ns((double)total->max_ns).text,
                 total->max_rank);
}

mt_status mt_report_regions(const mt_report *report)
{
    const mt_job *job = report->job;
    MT_ARRAY(region_total) totals = {0};
    if (job->regions.count == 0)
        return MT_OK;
    if (!mt_array_at(&totals, job->regions.count - 1))
        return mt_fail_memory();
    MT_EACH (region, &job->rank_regions) {
        region_total *total = &totals.rows[region->region];
        mt_add(&total->calls, region->calls);
        mt_add(&total->duration_ns, region->duration_ns);
        mt_add(&total->mpi_ns, region->mpi_ns);
        if (region->duration_ns > total->max_ns) {
            total->max_ns = region->duration_ns;
            total->max_rank = region->rank;
        }
    }
    mt_ranking order;
    mt_status status = MT_RANK_BY(&totals, duration_ns, &order);
    mt_grid_begin(report->page, "lrrrrr");
    MT_GRID_CELLS(report->page, "Region", "per rank", "share", "visits", "in MPI", "most");
    for (size_t i = 0; i < MIN(order.count, report->top); i++)
        print_region(report, job->regions.rows[order.rows[i].row].name,
                     &totals.rows[order.rows[i].row]);
    mt_grid_end(report->page);
    free(order.rows);
    free(totals.rows);
    return status;
}
