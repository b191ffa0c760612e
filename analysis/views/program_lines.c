#include "views/program_lines.h"

#include <stdarg.h>

#include "model/frames.h"
#include "model/rank_list.h"
#include "views/event_cells.h"
#include "words/words.h"

#define LEAST_SHARE 0.005

enum { MOST_LOSSES = 4, MOST_GROUPS = 4, NOTABLE_FILE_BYTES = 100000 };

/* Puts the separator first, unless the phrase is empty. */
MT_PRINTF(3) static void append(mt_phrase *phrase, const char *separator, const char *format, ...)
{
    mt_phrase more;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(more.text, sizeof more.text, format, arguments);
    va_end(arguments);
    if (*phrase->text)
        strncat(phrase->text, separator, sizeof phrase->text - strlen(phrase->text) - 1);
    size_t used = strlen(phrase->text), length = strnlen(more.text, sizeof phrase->text - used - 1);
    memcpy(phrase->text + used, more.text, length);
    phrase->text[used + length] = '\0';
}

void mt_tell_losses(const mt_report *report, mt_lines *lines)
{
    const mt_findings *findings = &report->findings;
    double core_ns = (double)findings->core_ns;
    if (findings->core_ns <= 0)
        return;
    mt_phrase parts = {""};
    for (size_t i = 0; i < MIN(findings->losses.count, MOST_LOSSES); i++) {
        double share = (double)findings->losses.rows[i].lost_ns / core_ns;
        if (share >= LEAST_SHARE)
            append(&parts, ", ", "%s %s", findings->losses.rows[i].words,
                   mt_words_percent(share).text);
    }
    mt_lines_add(lines, "Lost", "%s of the core time%s%s",
                 mt_words_percent((double)findings->lost_ns / core_ns).text,
                 *parts.text ? ": " : "", parts.text);
}

const char *const mt_state_words[] = {
    [MT_DOING_USER] = "user",
    [MT_DOING_KERNEL] = "kernel",
    [MT_DOING_IO] = "file I/O",
    [MT_DOING_SLEEP] = "asleep",
    [MT_DOING_LOCK] = "locks",
    [MT_DOING_IDLE] = "idle",
    [MT_DOING_GPU_WAIT] = "waiting for a GPU",
    [MT_DOING_PREEMPTED] = "preempted",
    [MT_DOING_MPI] = "MPI",
    [MT_DOING_PAUSED] = "paused",
    [MT_DOING_TOOL] = "mpitally",
};

/* With one thread a rank, the line on time has said all but what compute was. */
void mt_tell_states(const mt_report *report, mt_lines *lines)
{
    const mt_thread_use *use = &report->threads;
    bool is_threaded = use->most_threads > 1;
    mt_phrase parts = {""};
    for (int state = 0; state < (is_threaded ? MT_DOING_COUNT : MT_DOING_MPI); state++) {
        double share = (double)use->state_ns[state] / (double)use->life_ns;
        if (share >= LEAST_SHARE)
            append(&parts, ", ", "%s %s", mt_state_words[state], mt_words_percent(share).text);
    }
    bool are_equal = use->threads == use->most_threads * (int64_t)report->job->ranks.count;
    if (is_threaded)
        mt_lines_add(lines, "Threads", "%s%d a rank: %s", are_equal ? "" : "up to ",
                     use->most_threads, parts.text);
    else if (*parts.text)
        mt_lines_add(lines, "Outside MPI", "%s", parts.text);
}

void mt_tell_groups(const mt_report *report, mt_lines *lines)
{
    mt_rank_list members[MOST_GROUPS] = {{0}};
    int32_t last = 0, found = 0;
    MT_EACH (rank, &report->job->ranks) {
        last = MAX(last, rank->group);
        if (rank->group < MOST_GROUPS)
            mt_rank_list_add(&members[rank->group], rank->rank);
    }
    mt_phrase groups = {""};
    for (const mt_rank_list *list = members; list < members + MOST_GROUPS; list++)
        if (list->count > 0) {
            append(&groups, "; ", "%s %s", mt_rank_list_noun(list), list->text);
            found++;
        }
    if (found > 1)
        mt_lines_add(lines, "Groups", "with different jobs: %s%s", groups.text,
                     last >= MOST_GROUPS ? "; and more" : "");
}

void mt_tell_loop(const mt_report *report, mt_lines *lines)
{
    const mt_job *job = report->job;
    const mt_loop *loop = &job->timeline.loop;
    if (loop->steps <= 0)
        return;
    mt_phrase text = {""};
    append(&text, "", "%s steps of %s", mt_words_count((double)loop->steps).text,
           mt_words_ns((double)loop->median_ns).text);
    if (loop->frame >= 0)
        append(&text, " ", "in %s", mt_frame_routine(job, mt_frame_own(job, loop->frame))->name);
    if (report->has_partial_timeline)
        append(&text, ", ", "as far as the timeline shows");
    append(&text, ", ", "from %s to %s", mt_words_ns((double)MAX(loop->start_ns, 0)).text,
           mt_words_ns((double)loop->end_ns).text);
    if (loop->slowdown_ns > 0)
        append(&text, "; ", "they slow from %s to %s", mt_words_ns((double)loop->early_ns).text,
               mt_words_ns((double)loop->late_ns).text);
    if (loop->outliers > 0)
        append(&text, "; ", "%s slow one%s took %s more",
               mt_words_count((double)loop->outliers).text, mt_words_plural(loop->outliers),
               mt_words_ns((double)loop->outlier_excess_ns).text);
    mt_lines_add(lines, "Main loop", "%s", text.text);
}

void mt_tell_files(const mt_report *report, mt_lines *lines)
{
    mt_file_row all = {0};
    int64_t rank_ns = 0, most_ns = 0;
    int32_t most_rank = 0;
    MT_EACH (file, &report->job->files) {
        mt_file_add(&all, &file->row);
        if (file == report->job->files.rows || file->rank != file[-1].rank)
            rank_ns = 0;
        mt_add(&rank_ns, file->row.duration_ns);
        most_rank = rank_ns > most_ns ? file->rank : most_rank;
        most_ns = MAX(most_ns, rank_ns);
    }
    if (mt_plus(all.bytes_read, all.bytes_written) < NOTABLE_FILE_BYTES &&
        (double)most_ns < LEAST_SHARE * (double)report->job->info.wall_ns)
        return;
    mt_phrase calls = {""};
    if (most_ns > 0)
        append(&calls, "", "; calls take up to %s (rank %d)", mt_words_ns((double)most_ns).text,
               most_rank);
    mt_lines_add(lines, "Files", "%s read, %s written, %s open%s%s",
                 mt_words_bytes((double)all.bytes_read).text,
                 mt_words_bytes((double)all.bytes_written).text,
                 mt_words_count((double)all.opens).text, mt_words_plural(all.opens), calls.text);
}

void mt_tell_memory(const mt_report *report, mt_lines *lines)
{
    const mt_job_rank *most = NULL;
    int64_t sum = 0;
    MT_EACH (rank, &report->job->ranks) {
        mt_add(&sum, rank->peak_rss_bytes);
        if (rank->peak_rss_bytes > (most ? most->peak_rss_bytes : 0))
            most = rank;
    }
    if (!most)
        return;
    mt_phrase all = {""};
    if (report->job->ranks.count > 1)
        append(&all, "", ", on rank %d; the ranks' peaks add up to %s", most->rank,
               mt_words_bytes((double)sum).text);
    mt_lines_add(lines, "Memory", "at most %s%s", mt_words_bytes((double)most->peak_rss_bytes).text,
                 all.text);
}

void mt_tell_startup(const mt_report *report, mt_lines *lines)
{
    int64_t most_ns = MT_ABSENT;
    MT_EACH (rank, &report->job->ranks)
        most_ns = MAX(most_ns, rank->startup_ns);
    if (most_ns > 0)
        mt_lines_add(lines, "Start-up", "%s until MPI_Init returned, which is in no other figure",
                     mt_words_ns((double)most_ns).text);
}

static mt_phrase metered_parts(const mt_job *job)
{
    static const char *const parts[][2] = {
        {"pm_counters:", "whole nodes"}, {"powercap:", "CPUs and memory"}, {"nvml:", "GPUs"}};
    mt_phrase text = {""};
    for (size_t i = 0; i < MT_COUNT(parts); i++) {
        bool is_metered = false;
        MT_EACH (event, &job->events)
            is_metered |= event->flags & MT_EVENT_ENERGY && event->holders > 0 &&
                          strncmp(event->name, parts[i][0], strlen(parts[i][0])) == 0;
        if (is_metered)
            append(&text, ", and ", "%s", parts[i][1]);
    }
    return *text.text ? text : (mt_phrase){"the nodes"};
}

void mt_tell_energy(const mt_report *report, mt_lines *lines)
{
    const mt_job *job = report->job;
    if (report->sums.energy_uj < 0 || job->info.wall_ns <= 0)
        return;
    double joules = (double)report->sums.energy_uj * 1e-6;
    mt_phrase some = {""};
    if (report->metered_nodes < report->nodes)
        append(&some, "", "; only %d of %d nodes have a meter", report->metered_nodes,
               report->nodes);
    mt_lines_add(lines, "Energy", "%s, %.0f W on average, by %s, for all jobs there%s",
                 mt_event_joules(joules).text, joules * 1e9 / (double)job->info.wall_ns,
                 metered_parts(job).text, some.text);
}
