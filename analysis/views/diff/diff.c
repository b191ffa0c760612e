#include "views/diff/diff.h"

#include <stdio.h>

#include "views/diff/call_tree.h"
#include "views/program_lines.h"
#include "words/words.h"

#define NOTABLE_SLOWDOWN 0.02

double mt_diff_slowdown(const mt_job *before, const mt_job *after)
{
    if (before->info.wall_ns <= 0 || after->info.wall_ns < 0)
        return NAN;
    return (double)(after->info.wall_ns - before->info.wall_ns) / (double)before->info.wall_ns;
}

void mt_diff_verdict(const mt_diff_run *before, const mt_diff_run *after, mt_lines *lines)
{
    double slowdown = mt_diff_slowdown(&before->job, &after->job);
    mt_short_text now = mt_words_ns((double)after->job.info.wall_ns);
    mt_short_text then = mt_words_ns((double)before->job.info.wall_ns);
    if (isnan(slowdown))
        mt_lines_add(lines, "", "%s cannot be compared with %s: a wall time is not known.",
                     after->name, before->name);
    else if (fabs(slowdown) < 0.005)
        mt_lines_add(lines, "", "%s takes as long as %s: %s.", after->name, before->name, now.text);
    else
        mt_lines_add(lines, "", "%s takes %s %s time than %s: %s against %s.", after->name,
                     mt_words_percent(fabs(slowdown)).text, slowdown > 0 ? "more" : "less",
                     before->name, now.text, then.text);
}

/* The row that moved most the way the wall time did, if that is by `least_ns` or more. */
static const mt_change *find_largest(const mt_changes *changes, double wall_ns, double least_ns)
{
    const mt_change *largest = NULL;
    MT_EACH (change, &changes->list)
        if ((change->amounts[1] - change->amounts[0]) * wall_ns > 0 &&
            change->weight >= (largest ? largest->weight : least_ns))
            largest = change;
    return largest;
}

static void tell_largest(const mt_changes *code, const mt_changes *states,
                         const mt_changes *culprits, double wall_ns, mt_lines *lines)
{
    const mt_change *place = find_largest(code, wall_ns, fabs(wall_ns) / 3);
    if (!place)
        return;
    const mt_change *cause = find_largest(states, wall_ns, place->weight / 2);
    bool waits = place->is_mpi || (cause && strcmp(cause->name, mt_state_words[MT_DOING_MPI]) == 0);
    if (waits)
        cause = find_largest(culprits, wall_ns, place->weight / 2);
    const char *sign = wall_ns > 0 ? "+" : "-";
    mt_phrase more = {""};
    if (cause && strcmp(cause->name, mt_state_words[MT_DOING_USER]) != 0)
        snprintf(more.text, sizeof more.text, "; %s%.300s%s changes by %s%s",
                 waits ? "waiting for " : "the state '", cause->name, waits ? "" : "'", sign,
                 mt_words_ns(cause->weight).text);
    mt_lines_add(lines, "", "The largest change is in %s, %s%s a rank%s.", place->name, sign,
                 mt_words_ns(place->weight).text, more.text);
}

mt_status mt_diff_explain(const mt_job *const jobs[2], mt_lines *lines)
{
    if (!(fabs(mt_diff_slowdown(jobs[0], jobs[1])) >= NOTABLE_SLOWDOWN))
        return MT_OK;
    mt_changes_find *finds[] = {mt_changes_of_call_tree, mt_changes_of_states,
                                mt_changes_of_culprits};
    mt_changes changes[MT_COUNT(finds)] = {0};
    mt_status status = MT_OK;
    for (size_t i = 0; i < MT_COUNT(finds) && status == MT_OK; i++)
        status = finds[i](jobs, &changes[i]);
    if (status == MT_OK)
        tell_largest(&changes[0], &changes[1], &changes[2],
                     (double)(jobs[1]->info.wall_ns - jobs[0]->info.wall_ns), lines);
    for (size_t i = 0; i < MT_COUNT(finds); i++)
        mt_changes_free(&changes[i]);
    return status;
}

static mt_cell change_of(double difference)
{
    mt_cell cell = mt_cell_real(difference);
    cell.is_change = true;
    return cell;
}

static mt_cell relative_change(double before, double after)
{
    double ratio = after / before - 1;
    if (isnan(before) || isnan(after))
        return mt_cell_absent();
    if (after > 0 && before <= after / 100)
        return mt_cell_text("new");
    return change_of(fabs(ratio) >= 0.0005 ? ratio : 0);
}

const mt_view_column mt_diff_run_columns[] = {
    MT_VIEW_COLUMN("run", TEXT, "as it was named"),
    MT_VIEW_COLUMN("ranks", COUNT, "the size of the job"),
    MT_VIEW_COLUMN("wall", SECONDS, "its wall time"),
    MT_VIEW_COLUMN("change", SHARE, "of that, against the first run"),
    MT_VIEW_COLUMN("compute", SECONDS, "of the mean rank"),
    MT_VIEW_COLUMN("mpi", SECONDS, "of the mean rank"),
    MT_VIEW_COLUMN("efficiency", SHARE, "parallel efficiency"),
    MT_VIEW_COLUMN("load_balance", SHARE, "mean compute time / the longest"),
    MT_VIEW_COLUMN("communication", SHARE, "longest compute time / run time"),
    MT_VIEW_COLUMN("speedup", NUMBER, "the first run's wall time / this run's"),
    MT_VIEW_COLUMN("ideal", NUMBER, "this run's ranks / the first run's"),
    MT_VIEW_COLUMN("strong", SHARE, "speedup / ideal"),
    MT_VIEW_COLUMN("weak", SHARE, "the speedup itself"),
    MT_VIEW_COLUMN("total_compute", SECONDS, "of all ranks"),
    {0},
};

const mt_field mt_diff_run_fields[] = {
    MT_FIELD("Run", "run"),
    MT_FIELD("ranks", "ranks"),
    MT_FIELD("wall", "wall"),
    MT_FIELD("change", "change"),
    MT_FIELD("compute", "compute"),
    MT_FIELD("MPI", "mpi"),
    MT_FIELD("efficiency", "efficiency"),
    MT_FIELD("load balance", "load_balance"),
    MT_FIELD("communication", "communication"),
    {0},
};

const mt_field mt_diff_scaling_fields[] = {
    MT_FIELD("Scaling", "run"),
    MT_FIELD("ranks", "ranks"),
    MT_FIELD("speed-up", "speedup"),
    MT_FIELD("ideal", "ideal"),
    MT_FIELD("strong efficiency", "strong"),
    MT_FIELD("weak efficiency", "weak"),
    MT_FIELD("total compute", "total_compute"),
    {0},
};

mt_status mt_diff_runs_fill(const mt_diff_run *runs, size_t count, mt_rows *rows)
{
    for (const mt_diff_run *run = runs; run < runs + count; run++) {
        const mt_job_info *info = &run->job.info;
        const mt_report *report = &run->report;
        double ratio = 1 + mt_diff_slowdown(&runs->job, &run->job);
        double ideal = (double)info->ranks / runs->job.info.ranks;
        MT_TRY(MT_ROW(rows, mt_cell_text(run->name), mt_cell_count(info->ranks),
                      mt_cell_ns(info->wall_ns), relative_change(1, run == runs ? NAN : ratio),
                      mt_report_per_rank(report, report->sums.compute_ns),
                      mt_report_per_rank(report, report->sums.mpi_ns),
                      mt_cell_real(info->parallel_efficiency), mt_cell_real(info->load_balance),
                      mt_cell_real(info->communication_efficiency), mt_cell_real(1 / ratio),
                      mt_cell_real(ideal), mt_cell_real(1 / ratio / ideal), mt_cell_real(1 / ratio),
                      mt_cell_ns(report->sums.compute_ns)));
    }
    return MT_OK;
}

bool mt_diff_scales(const mt_diff_run *runs, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (runs[i].job.info.ranks != runs->job.info.ranks)
            return true;
    return false;
}

const mt_view_column mt_diff_change_columns[] = {
    MT_VIEW_COLUMN("name", CODE, "what changed"),
    MT_VIEW_COLUMN("before", VARIES, "in the first run"),
    MT_VIEW_COLUMN("after", VARIES, "in the other"),
    MT_VIEW_COLUMN("change", VARIES, "after - before"),
    MT_VIEW_COLUMN("ratio", SHARE, "change / before"),
    MT_VIEW_COLUMN("calls", COUNT, "before and after, if they differ"),
    {0},
};

#define CHANGE_FIELDS(title)                                                                       \
    (const mt_field[])                                                                             \
    {                                                                                              \
        MT_FIELD(title, "name"), MT_FIELD("before", "before"), MT_FIELD("after", "after"),         \
            MT_FIELD("change", "change"), MT_FIELD("", "ratio"), MT_FIELD("calls", "calls"),       \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

#define LEAST_SHARE 0.001

const mt_diff_table mt_diff_tables[] = {
    {CHANGE_FIELDS("With all that it calls (per rank)"), mt_changes_of_call_tree, LEAST_SHARE},
    {CHANGE_FIELDS("State (per rank)"), mt_changes_of_states, LEAST_SHARE},
    {CHANGE_FIELDS("Code itself (per rank)"), mt_changes_of_code, LEAST_SHARE},
    {CHANGE_FIELDS("Waiting for (per rank)"), mt_changes_of_culprits, 20 * LEAST_SHARE},
    {CHANGE_FIELDS("Function (per rank)"), mt_changes_of_functions, LEAST_SHARE},
    {CHANGE_FIELDS("Call site (per rank)"), mt_changes_of_sites, LEAST_SHARE},
    {CHANGE_FIELDS("Region (per rank)"), mt_changes_of_regions, LEAST_SHARE},
    {CHANGE_FIELDS("Counter (total)"), mt_changes_of_counters, 0},
    {0},
};

static int by_weight(const void *a, const void *b)
{
    return MT_ORDER(((const mt_change *)b)->weight, ((const mt_change *)a)->weight);
}

static int by_rise(const void *first, const void *second)
{
    const mt_change *a = first, *b = second;
    return MT_ORDER(b->amounts[1] > b->amounts[0] ? b->weight : -b->weight,
                    a->amounts[1] > a->amounts[0] ? a->weight : -a->weight);
}

static mt_status add_change(const mt_change *change, mt_rows *rows)
{
    double before = change->amounts[0], after = change->amounts[1];
    mt_phrase calls = {""};
    if (!isnan(change->calls[0]) && change->calls[0] != change->calls[1])
        snprintf(calls.text, sizeof calls.text, "%s to %s", mt_words_count(change->calls[0]).text,
                 mt_words_count(change->calls[1]).text);
    return MT_ROW(rows, mt_cell_text(change->name),
                  mt_cell_amount(change->unit, mt_cell_real(before)),
                  mt_cell_amount(change->unit, mt_cell_real(after)),
                  mt_cell_amount(change->unit, change_of(after - before)),
                  relative_change(before, after), mt_cell_text(calls.text));
}

/* What the listed rows leave of the whole. */
static mt_status add_rest(const mt_changes *changes, double least, mt_rows *rows)
{
    mt_change rest = {"(all else)", "ns", {changes->whole[0], changes->whole[1]}, {0, 0}, 0, false};
    if (changes->list.count == 0 || rest.amounts[0] + rest.amounts[1] == 0)
        return MT_OK;
    MT_EACH (change, &changes->list)
        for (int side = 0; side < 2; side++)
            rest.amounts[side] = fmax(rest.amounts[side] - change->amounts[side], 0);
    return fmax(rest.amounts[0], rest.amounts[1]) < least ? MT_OK : add_change(&rest, rows);
}

mt_status mt_diff_changes_fill(const mt_diff_table *table, const mt_job *const jobs[2], size_t top,
                               mt_rows *rows)
{
    mt_changes changes = {0};
    mt_status status = table->find(jobs, &changes);
    double least = table->least_share * (double)jobs[0]->info.wall_ns;
    MT_SORT(&changes.list, by_weight);
    size_t kept = 0;
    MT_EACH (change, &changes.list)
        if (kept < top && change->weight >= least &&
            (change->amounts[0] > 0 || change->amounts[1] > 0))
            changes.list.rows[kept++] = *change;
    changes.list.count = kept;
    MT_SORT(&changes.list, by_rise);
    for (size_t i = 0; i < kept && status == MT_OK; i++)
        status = add_change(&changes.list.rows[i], rows);
    if (status == MT_OK)
        status = add_rest(&changes, least, rows);
    mt_changes_free(&changes);
    return status;
}
