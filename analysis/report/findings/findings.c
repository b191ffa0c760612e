#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "report/findings/inquiry.h"

/* Less than this is within one time slice of the scheduler. */
#define NOISE_NS 5e6

const char *mt_inquiry_print(mt_inquiry *inquiry, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *kept = mt_pool_copy(&inquiry->findings->texts, text, sizeof text);
    inquiry->short_of_memory |= !kept;
    return kept ? kept : "";
}

const char *mt_inquiry_ranks(mt_inquiry *inquiry, const mt_rank_list *ranks)
{
    if (ranks->cut)
        return mt_inquiry_print(inquiry, "%s ranks (%s)", mt_words_count((double)ranks->count).text,
                                ranks->text);
    return mt_inquiry_print(inquiry, "%s %s", mt_rank_list_noun(ranks), ranks->text);
}

bool mt_inquiry_matters(const mt_inquiry *inquiry, double stake_ns, double share)
{
    return stake_ns >= NOISE_NS && stake_ns >= share * inquiry->run_ns;
}

void mt_inquiry_add(mt_inquiry *inquiry, mt_finding finding)
{
    if (*finding.headline)
        finding.headline = mt_inquiry_print(
            inquiry, "%c%s", toupper((unsigned char)*finding.headline), finding.headline + 1);
    mt_findings *findings = inquiry->findings;
    size_t place = findings->count;
    for (; place > 0 && findings->rows[place - 1].gain_ns < finding.gain_ns; place--)
        if (place < MT_MAX_FINDINGS)
            findings->rows[place] = findings->rows[place - 1];
    if (place < MT_MAX_FINDINGS)
        findings->rows[place] = finding;
    findings->count = MIN(findings->count + 1, MT_MAX_FINDINGS);
}

/* A rank that waits for longer than it is in MPI waits between polls too. That is no work. */
static mt_job_rank without_spinning(const mt_load *load)
{
    mt_job_rank rank = *load->rank;
    if (rank.polls > 0 && load->wait_ns > rank.mpi_ns)
        rank.compute_ns = MAX(MIN(rank.compute_ns, rank.wall_ns - load->wait_ns), 0);
    return rank;
}

/* `ranks` has room for a copy of each. */
static void survey(mt_inquiry *inquiry, mt_job_rank *ranks)
{
    size_t kept = 0;
    MT_EACH (load, &inquiry->loads)
        if (load->rank->wall_ns != MT_ABSENT) {
            ranks[kept] = without_spinning(load);
            load->rank = &ranks[kept];
            inquiry->loads.rows[kept++] = *load;
        }
    inquiry->loads.count = kept;
    MT_EACH (load, &inquiry->loads) {
        const mt_job_rank *rank = load->rank;
        inquiry->mean_compute_ns += (double)rank->compute_ns / (double)kept;
        inquiry->run_ns = fmax(inquiry->run_ns, (double)rank->wall_ns - (double)rank->paused_ns);
        if (!inquiry->busiest || rank->compute_ns > inquiry->busiest->rank->compute_ns)
            inquiry->busiest = load;
    }
}

mt_status mt_findings_make(const mt_job *job, mt_findings *findings)
{
    *findings = (mt_findings){0};
    mt_inquiry inquiry = {.job = job, .findings = findings};
    MT_TRY(mt_loads_make(job, &inquiry.loads));
    mt_job_rank *ranks = calloc(inquiry.loads.count + 1, sizeof *ranks);
    inquiry.short_of_memory = !ranks;
    if (ranks)
        survey(&inquiry, ranks);
    if (inquiry.busiest) {
        mt_find_slow_node(&inquiry);
        mt_find_imbalance(&inquiry);
        mt_find_shared_core(&inquiry);
        mt_find_serial_chain(&inquiry);
        mt_find_tiny_messages(&inquiry);
        mt_find_busy_polling(&inquiry);
        mt_find_interconnect_errors(&inquiry);
    }
    free(ranks);
    free(inquiry.loads.rows);
    if (!inquiry.short_of_memory)
        return MT_OK;
    mt_findings_free(findings);
    return mt_fail_memory();
}

void mt_findings_free(mt_findings *findings)
{
    mt_pool_free(&findings->texts);
    findings->count = 0;
}
