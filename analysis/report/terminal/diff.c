#include "report/terminal/diff.h"

#include <math.h>

#include "model/rows.h"
#include "report/terminal/changes.h"
#include "report/terminal/page.h"
#include "report/words.h"

/* A change of time below this share of the run is left out. */
#define LEAST_SHARE 0.001

double mt_diff_slowdown(const mt_job *before, const mt_job *after)
{
    if (before->info.wall_ns <= 0 || after->info.wall_ns < 0)
        return NAN;
    return (double)(after->info.wall_ns - before->info.wall_ns) / (double)before->info.wall_ns;
}

static const char *sign_of(double change)
{
    return change > 0 ? "+" : change < 0 ? "-" : "";
}

static void print_ratio(mt_page *page, double before, double after)
{
    double ratio = after / before - 1;
    if (before == 0 && after > 0)
        MT_GRID_CELLS(page, "new");
    else if (!(fabs(ratio) >= 0.0005))
        MT_GRID_CELLS(page, isnan(before) || isnan(after) ? "-" : "0%");
    else
        mt_grid_cell(page, "%s%s", sign_of(ratio), mt_words_percent(fabs(ratio)).text);
}

typedef struct {
    double compute_ns, mpi_ns;
} mean_times;

static mean_times mean_of(const mt_job *job)
{
    mean_times mean = {0};
    MT_EACH (rank, &job->ranks) {
        mean.compute_ns += (double)MAX(rank->compute_ns, 0) / (double)job->ranks.count;
        mean.mpi_ns += (double)MAX(rank->mpi_ns, 0) / (double)job->ranks.count;
    }
    return mean;
}

static void print_verdict(mt_page *page, const mt_diff_run *before, const mt_diff_run *after)
{
    double slowdown = mt_diff_slowdown(&before->job, &after->job);
    if (isnan(slowdown)) {
        mt_page_headline(page, "", "%s cannot be compared with %s: a wall time is not known.",
                         after->name, before->name);
        return;
    }
    mt_word times[] = {mt_words_ns((double)after->job.info.wall_ns),
                       mt_words_ns((double)before->job.info.wall_ns)};
    if (fabs(slowdown) < 0.005)
        mt_page_headline(page, "", "%s takes as long as %s: %s.", after->name, before->name,
                         times[0].text);
    else
        mt_page_headline(page, "", "%s takes %s %s time than %s: %s against %s.", after->name,
                         mt_words_percent(fabs(slowdown)).text, slowdown > 0 ? "more" : "less",
                         before->name, times[0].text, times[1].text);
}

static void print_runs(mt_page *page, const mt_diff_run *runs, size_t count)
{
    mt_grid_begin(page, "lrrrrrrrr");
    MT_GRID_CELLS(page, "Run", "ranks", "wall", "change", "compute", "MPI", "efficiency",
                  "load balance", "communication");
    for (const mt_diff_run *run = runs; run < runs + count; run++) {
        const mt_job_info *info = &run->job.info;
        mean_times mean = mean_of(&run->job);
        MT_GRID_CELLS(page, run->name, mt_words_count(info->ranks).text,
                      mt_words_ns((double)info->wall_ns).text);
        print_ratio(page, 1, run == runs ? NAN : 1 + mt_diff_slowdown(&runs->job, &run->job));
        MT_GRID_CELLS(page, mt_words_ns(mean.compute_ns).text, mt_words_ns(mean.mpi_ns).text,
                      mt_words_percent(info->parallel_efficiency).text,
                      mt_words_percent(info->load_balance).text,
                      mt_words_percent(info->communication_efficiency).text);
    }
    mt_grid_end(page);
}

static void print_scaling(mt_page *page, const mt_diff_run *runs, size_t count)
{
    bool scales = false;
    for (size_t i = 1; i < count; i++)
        scales |= runs[i].job.info.ranks != runs->job.info.ranks;
    if (!scales)
        return;
    mt_grid_begin(page, "lrrrrrr");
    MT_GRID_CELLS(page, "Scaling", "ranks", "speed-up", "ideal", "strong efficiency",
                  "weak efficiency", "total compute");
    for (const mt_diff_run *run = runs; run < runs + count; run++) {
        double speedup = 1 / (1 + mt_diff_slowdown(&runs->job, &run->job));
        double ideal = (double)run->job.info.ranks / runs->job.info.ranks;
        MT_GRID_CELLS(page, run->name, mt_words_count(run->job.info.ranks).text);
        if (isfinite(speedup))
            mt_grid_cell(page, "%.2f", speedup);
        else
            MT_GRID_CELLS(page, "-");
        mt_grid_cell(page, "%.2f", ideal);
        MT_GRID_CELLS(
            page, mt_words_percent(speedup / ideal).text, mt_words_percent(speedup).text,
            mt_words_ns(mean_of(&run->job).compute_ns * (double)run->job.ranks.count).text);
    }
    mt_grid_end(page);
}

static int by_weight(const void *a, const void *b)
{
    return MT_ORDER(((const mt_change *)b)->weight, ((const mt_change *)a)->weight);
}

/* What rose most comes first, and what fell most last. */
static int by_rise(const void *first, const void *second)
{
    const mt_change *a = first, *b = second;
    return MT_ORDER(b->amounts[1] > b->amounts[0] ? b->weight : -b->weight,
                    a->amounts[1] > a->amounts[0] ? a->weight : -a->weight);
}

static void print_change(mt_page *page, const mt_change *change)
{
    double difference = change->amounts[1] - change->amounts[0];
    MT_GRID_CELLS(page, change->name, mt_words_amount(change->amounts[0], change->unit).text,
                  mt_words_amount(change->amounts[1], change->unit).text);
    mt_grid_cell(page, "%s%s", sign_of(difference),
                 mt_words_amount(fabs(difference), change->unit).text);
    print_ratio(page, change->amounts[0], change->amounts[1]);
    if (isnan(change->calls[0]) || change->calls[0] == change->calls[1])
        MT_GRID_CELLS(page, "");
    else
        mt_grid_cell(page, "%s to %s", mt_words_count(change->calls[0]).text,
                     mt_words_count(change->calls[1]).text);
}

static mt_status print_changes(mt_page *page, const mt_job *const jobs[2], const char *title,
                               mt_changes_find *find, size_t top)
{
    mt_changes changes = {0};
    mt_status status = find(jobs, &changes);
    double least = find == mt_changes_of_counters ? 0 : LEAST_SHARE * (double)jobs[0]->info.wall_ns;
    MT_SORT(&changes.list, by_weight);
    size_t kept = 0;
    MT_EACH (change, &changes.list)
        if (status == MT_OK && kept < top && change->weight >= least &&
            (change->amounts[0] > 0 || change->amounts[1] > 0))
            changes.list.rows[kept++] = *change;
    changes.list.count = kept;
    MT_SORT(&changes.list, by_rise);
    mt_grid_begin(page, "lrrrrr");
    MT_GRID_CELLS(page, title, "before", "after", "change", "", "calls");
    MT_EACH (change, &changes.list)
        print_change(page, change);
    mt_grid_end(page);
    mt_changes_free(&changes);
    return status;
}

static mt_status print_all(mt_page *page, const mt_diff_run *runs, size_t count, size_t top)
{
    for (size_t i = 1; i < count; i++)
        print_verdict(page, runs, &runs[i]);
    for (size_t i = 0; i < count; i++)
        MT_EACH (note, &runs[i].job.notes)
            if (note->kind == MT_NOTE_GAP)
                mt_page_text(page, "Partial: ", "%s: %s", runs[i].name, note->text);
    print_runs(page, runs, count);
    print_scaling(page, runs, count);
    for (size_t i = 1; i < count; i++) {
        const mt_job *const jobs[] = {&runs->job, &runs[i].job};
        if (count > 2) {
            mt_page_gap(page);
            mt_page_headline(page, "", "From %s to %s:", runs->name, runs[i].name);
        }
        MT_TRY(print_changes(page, jobs, "Function (per rank)", mt_changes_of_functions, top));
        MT_TRY(print_changes(page, jobs, "Call site (per rank)", mt_changes_of_sites, top));
        MT_TRY(print_changes(page, jobs, "Region (per rank)", mt_changes_of_regions, top));
        MT_TRY(print_changes(page, jobs, "Counter (total)", mt_changes_of_counters, top));
    }
    return MT_OK;
}

mt_status mt_diff_print(FILE *stream, const mt_diff_run *runs, size_t count, size_t top)
{
    mt_page page = mt_page_begin(stream);
    mt_status status = print_all(&page, runs, count, top);
    mt_status ended = mt_page_end(&page);
    return status == MT_OK ? ended : status;
}
