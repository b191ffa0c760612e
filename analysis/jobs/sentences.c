#include "jobs/sentences.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "base/clock.h"
#include "base/rows.h"

/* Local time. For scripts it is ISO 8601, with its offset. */
mt_short_text mt_jobs_date(const mt_listed_job *job, bool for_readers)
{
    mt_short_text date = {""};
    struct tm parts;
    time_t start = job->summary.numbers.start_epoch_ns / MT_NS_PER_SECOND;
    if (start && localtime_r(&start, &parts))
        strftime(date.text, sizeof date.text, for_readers ? "%F %R" : "%FT%T%z", &parts);
    return date;
}

/* A small amount keeps two digits. */
mt_short_text mt_jobs_core_hours(double ns)
{
    double hours = ns / MT_NS_PER_HOUR;
    mt_short_text amount = mt_words_count(hours);
    int decimals = hours > 0 ? (int)fmin(fmax(1 - floor(log10(hours)), 1), 7) : 0;
    if (hours < 100)
        snprintf(amount.text, sizeof amount.text, "%.*f", decimals, hours);
    return amount;
}

mt_phrase mt_jobs_name(const mt_listed_job *job)
{
    mt_phrase name;
    const char *step = job->summary.texts.step;
    snprintf(name.text, sizeof name.text, "%.64s%s%.16s", job->summary.texts.job_id,
             *step ? "." : "", step);
    return name;
}

void mt_jobs_headline(const mt_listing *listing, mt_lines *lines)
{
    const mt_job_total *all = &listing->all;
    int64_t users = (int64_t)listing->users.count;
    if (!all->jobs)
        mt_lines_add(lines, "", "No jobs.");
    else
        mt_lines_add(lines, "", "%s job%s of %s user%s lost %s of %s core-hours (%s).",
                     mt_words_count((double)all->jobs).text, mt_words_plural(all->jobs),
                     mt_words_count((double)users).text, mt_words_plural(users),
                     mt_jobs_core_hours(all->lost_ns).text, mt_jobs_core_hours(all->core_ns).text,
                     mt_words_percent(all->lost_ns / all->core_ns).text);
}

static void tell_of_node(const mt_slow_node *node, mt_lines *lines)
{
    mt_phrase doubt = {""};
    if (node->has_one_program)
        snprintf(doubt.text, sizeof doubt.text,
                 " All are runs of %.128s, so its own imbalance may be the cause.",
                 node->example->summary.texts.program);
    mt_lines_add(lines, "Slow node",
                 "%.64s: %" PRId64 " of %" PRId64
                 " jobs take %.2f times as long on it as on other nodes.%s",
                 node->name, node->slow_jobs, node->jobs, node->ratio, doubt.text);
}

static void tell_of_program(const mt_slower_program *row, mt_lines *lines)
{
    const mt_summary *latest = &row->latest->summary;
    mt_lines_add(
        lines, "Slower",
        "%s's %.200s on %" PRId64 " rank%s takes %.2f times as long since %s: %s in %" PRId64
        " run%s, after %s in %" PRId64 ".",
        row->latest->user, latest->texts.command, latest->numbers.ranks,
        mt_words_plural(latest->numbers.ranks), row->since_ns / row->before_ns,
        mt_jobs_date(row->first_slow, true).text, mt_words_ns(row->since_ns).text, row->runs_since,
        mt_words_plural(row->runs_since), mt_words_ns(row->before_ns).text, row->runs_before);
}

void mt_jobs_alerts(const mt_listing *listing, size_t most, mt_lines *lines)
{
    for (size_t i = 0; i < MIN(listing->slow_nodes.count, most); i++)
        tell_of_node(&listing->slow_nodes.rows[i], lines);
    if (listing->slow_nodes.count > most)
        mt_lines_add(lines, "Slow node", "%zu more.", listing->slow_nodes.count - most);
    for (size_t i = 0; i < MIN(listing->slower.count, most); i++)
        tell_of_program(&listing->slower.rows[i], lines);
    if (listing->slower.count > most)
        mt_lines_add(lines, "Slower", "%zu more.", listing->slower.count - most);
}

void mt_jobs_omissions(const mt_listing *listing, mt_lines *lines)
{
    if (listing->running)
        mt_lines_add(lines, "Not listed", "%" PRId64 " job%s still running.", listing->running,
                     listing->running == 1 ? " is" : "s are");
    if (listing->skipped)
        mt_lines_add(lines, "Not listed", "%" PRId64 " log%s that cannot be used.",
                     listing->skipped, mt_words_plural(listing->skipped));
    if (listing->closed)
        mt_lines_add(lines, "Not listed", "%" PRId64 " %s that you may not read.", listing->closed,
                     listing->closed == 1 ? "folder or log" : "folders or logs");
}
