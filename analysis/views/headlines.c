#include "views/headlines.h"

#include <stdio.h>

#include "views/program_lines.h"

#define NOTABLE_PREEMPTION 0.1

enum { COMMAND_BYTES = 60, PATH_RANKS = 3 };

mt_phrase mt_headline_title(const mt_report *report)
{
    const mt_job *job = report->job;
    const char *command = job->info.command, *program = command;
    for (const char *at = command; *at && *at != ' '; at++)
        if (*at == '/')
            program = at + 1;
    int64_t ranks = job->window.is_set ? (int64_t)job->ranks.count : job->info.ranks;
    mt_phrase title;
    snprintf(title.text, sizeof title.text, "%.*s%s: %s rank%s on %s node%s, %s%s%s%.200s",
             COMMAND_BYTES, *program ? program : "job",
             strlen(program) > COMMAND_BYTES ? "..." : "", mt_words_count((double)ranks).text,
             mt_words_plural(ranks), mt_words_count(report->nodes).text,
             mt_words_plural(report->nodes), mt_words_ns((double)job->info.wall_ns).text,
             job->info.running ? " so far" : "", job->window.is_set ? "; only " : "",
             job->window.is_set ? job->window.text : "");
    return title;
}

const char *mt_headline_no_findings(const mt_report *report)
{
    const mt_job_info *info = &report->job->info;
    if (!info->complete)
        return "No findings in what was recorded.";
    if (!(info->parallel_efficiency >= 0.8 && info->load_balance >= 0.9) ||
        (double)report->findings.lost_ns > 0.25 * (double)report->findings.core_ns)
        return "No findings: no single cause of lost time stands out.";
    return report->metrics.count > 1 ? "No findings: the ranks are balanced and mostly compute."
                                     : "No findings: the program mostly computes.";
}

mt_phrase mt_headline_gain(const mt_report *report, const mt_finding *finding)
{
    mt_phrase gain = {""};
    double gain_ns = (double)finding->gain_ns;
    double wall_ns = (double)report->job->info.wall_ns;
    if (finding->gain_ns == MT_ABSENT)
        return gain;
    int used = snprintf(gain.text, sizeof gain.text, "%s %s", finding->is_bound ? "up to" : "about",
                        mt_words_ns(gain_ns).text);
    if (gain_ns <= wall_ns) /* the time before MPI_Init is not in it */
        snprintf(gain.text + used, sizeof gain.text - (size_t)used, ", %s of the %s",
                 mt_words_percent(gain_ns / wall_ns).text,
                 report->job->window.is_cut ? "window" : "run");
    return gain;
}

void mt_headlines_of_efficiency(const mt_report *report, mt_lines *lines)
{
    const mt_job_info *info = &report->job->info;
    if (isnan(info->parallel_efficiency))
        return;
    const char *mark = report->is_estimated ? "~" : "";
    mt_phrase parts = {""};
    if (!isnan(info->transfer_efficiency) && !report->findings.shares_cores_in_mpi)
        snprintf(parts.text, sizeof parts.text, " (serialisation %s%s x transfer %s%s)", mark,
                 mt_words_percent(info->serialisation_efficiency).text, mark,
                 mt_words_percent(info->transfer_efficiency).text);
    mt_lines_add(lines, "Efficiency", "%s = load balance %s x communication %s%s",
                 mt_words_percent(info->parallel_efficiency).text,
                 mt_words_percent(info->load_balance).text,
                 mt_words_percent(info->communication_efficiency).text, parts.text);
}

static void tell_hybrid_efficiency(const mt_report *report, mt_lines *lines)
{
    const mt_job_info *info = &report->job->info;
    const mt_thread_use *hybrid = &report->threads;
    if (hybrid->most_threads < 2 ||
        !(hybrid->parallel_efficiency > 0 && info->parallel_efficiency > 0))
        return;
    mt_lines_add(
        lines, "With threads",
        "%s efficient = MPI %s x threads %s (load balance %s x synchronisation %s)",
        mt_words_percent(hybrid->parallel_efficiency).text,
        mt_words_percent(info->parallel_efficiency).text,
        mt_words_percent(hybrid->parallel_efficiency / info->parallel_efficiency).text,
        mt_words_percent(hybrid->load_balance / info->load_balance).text,
        mt_words_percent(hybrid->communication_efficiency / info->communication_efficiency).text);
}

static mt_short_text share_of_wall(const mt_report *report, int64_t sum_ns)
{
    mt_cell share = mt_report_share(report, sum_ns);
    return mt_words_percent(mt_cell_number(&share));
}

static void tell_time(const mt_report *report, mt_lines *lines)
{
    const __typeof__(report->sums) *sums = &report->sums;
    mt_phrase waiting = {""}, paused = {""};
    if (sums->wait_ns > 0 && report->findings.timeline_scale > 1.02)
        snprintf(waiting.text, sizeof waiting.text, " (waiting %s, while the timeline lasts)",
                 mt_words_percent(report->findings.timeline_scale * (double)sums->wait_ns /
                                  (double)sums->wall_ns)
                     .text);
    else if (sums->wait_ns > 0)
        snprintf(waiting.text, sizeof waiting.text, " (waiting %s%s)",
                 share_of_wall(report, sums->wait_ns).text,
                 sums->wait_ns > sums->mpi_ns ? ", between polls too" : "");
    if (sums->paused_ns > 0)
        snprintf(paused.text, sizeof paused.text, ", paused %s",
                 share_of_wall(report, sums->paused_ns).text);
    mt_short_text overhead = share_of_wall(report, sums->overhead_ns);
    mt_lines_add(lines, "Time", "compute %s, MPI %s%s%s; mpitally's overhead %s%s",
                 share_of_wall(report, sums->compute_ns).text,
                 share_of_wall(report, sums->mpi_ns).text, waiting.text, paused.text,
                 *overhead.text == '<' ? "" : "about ", overhead.text);
}

/* Times from a busy machine say little about the program. */
static void tell_preemption(const mt_report *report, mt_lines *lines)
{
    double stolen_ns = 0, wall_ns = (double)report->sums.wall_ns;
    MT_EACH (metrics, &report->metrics)
        stolen_ns += mt_rank_metrics_stolen_ns(metrics);
    if (report->threads.life_ns == 0 && stolen_ns > NOTABLE_PREEMPTION * wall_ns)
        mt_lines_add(lines, "Preemption",
                     "ranks with work to do were off their CPUs for up to %s of the time",
                     mt_words_percent(stolen_ns / wall_ns).text);
    if (report->findings.is_preempted_in_mpi)
        mt_lines_add(lines, "Preemption",
                     "ranks waited for a core inside MPI, so the time there says nothing about "
                     "the network");
}

/* The first of the ranks that are longest on the path, leaving out those before `after`. */
static const mt_rank_metrics *next_on_path(const mt_report *report, const mt_rank_metrics *after)
{
    const mt_rank_metrics *next = NULL;
    MT_EACH (each, &report->metrics) {
        bool follows = !after || each->path_ns < after->path_ns ||
                       (each->path_ns == after->path_ns && each > after);
        if (follows && (!next || each->path_ns > next->path_ns))
            next = each;
    }
    return next;
}

static void tell_critical_path(const mt_report *report, mt_lines *lines)
{
    if (report->path_ns <= 0 || report->metrics.count < 2)
        return;
    mt_phrase ranks = {""};
    size_t used = 0;
    const mt_rank_metrics *next = NULL;
    for (int i = 0; i < PATH_RANKS && (next = next_on_path(report, next)); i++) {
        double share = (double)next->path_ns / report->path_ns;
        if (i == 0 || share >= 0.01)
            used += (size_t)snprintf(ranks.text + used, sizeof ranks.text - used, "%s%s on rank %d",
                                     i ? ", " : "", mt_words_percent(share).text, next->rank->rank);
    }
    mt_lines_add(lines, "Critical path", "%s", ranks.text);
}

static void tell_messages(const mt_job *job, mt_lines *lines)
{
    const mt_timeline_totals *totals = &job->timeline.totals;
    if (job->info.messages == 0)
        return;
    mt_phrase odd = {""};
    if (totals->unmatched_sends > 0 || totals->unmatched_receives > 0 || totals->ambiguous > 0)
        snprintf(odd.text, sizeof odd.text, "; %s never received, %s never sent, %s ambiguous",
                 mt_words_count((double)totals->unmatched_sends).text,
                 mt_words_count((double)totals->unmatched_receives).text,
                 mt_words_count((double)totals->ambiguous).text);
    mt_lines_add(lines, "Messages", "%s point-to-point, %s in all, %s on average%s",
                 mt_words_count((double)job->info.messages).text,
                 mt_words_bytes((double)job->info.message_bytes).text,
                 mt_words_bytes((double)job->info.message_bytes / (double)job->info.messages).text,
                 odd.text);
}

static void tell_one_sided(const mt_job *job, mt_lines *lines)
{
    int64_t messages = 0, bytes = 0;
    MT_EACH (pair, &job->matrix) {
        mt_add(&messages, pair->rma_messages);
        mt_add(&bytes, pair->rma_bytes);
    }
    if (messages > 0)
        mt_lines_add(lines, "One-sided", "%s transfer%s, %s in all, %s on average",
                     mt_words_count((double)messages).text, mt_words_plural(messages),
                     mt_words_bytes((double)bytes).text,
                     mt_words_bytes((double)bytes / (double)messages).text);
}

static void tell_clocks(const mt_job *job, mt_lines *lines)
{
    const mt_timeline_totals *totals = &job->timeline.totals;
    if (job->nodes.count < 2 || totals->traced_ranks == 0)
        return;
    if (totals->clock_uncertainty_ns >= 0)
        mt_lines_add(lines, "Clocks", "aligned between nodes to within %s",
                     mt_words_ns((double)totals->clock_uncertainty_ns).text);
    else
        mt_lines_add(lines, "Clocks",
                     "too few messages to align them; waits between nodes are uncertain");
}

void mt_headlines(const mt_report *report, mt_lines *lines)
{
    tell_hybrid_efficiency(report, lines);
    mt_tell_losses(report, lines);
    tell_time(report, lines);
    mt_tell_states(report, lines);
    tell_preemption(report, lines);
    mt_tell_groups(report, lines);
    mt_tell_loop(report, lines);
    tell_critical_path(report, lines);
    tell_messages(report->job, lines);
    tell_one_sided(report->job, lines);
    mt_tell_files(report, lines);
    mt_tell_memory(report, lines);
    mt_tell_startup(report, lines);
    mt_tell_energy(report, lines);
    tell_clocks(report->job, lines);
}
