#include "model/job.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/rows.h"

mt_status mt_job_keep(mt_job *job, const char *text, const char **kept)
{
    *kept = text && *text ? mt_pool_copy(&job->texts, text, MT_MAX_TEXT_BYTES) : "";
    return *kept ? MT_OK : mt_fail_memory();
}

mt_status mt_job_note_add(mt_job *job, mt_note_kind kind, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *kept;
    MT_TRY(mt_job_keep(job, text, &kept));
    return MT_APPEND(&job->notes, kind, kept);
}

bool mt_job_is_finished(const mt_job *job)
{
    MT_EACH (rank, &job->ranks)
        if (rank->ending != MT_ENDING_FINALIZED)
            return false;
    return true;
}

static int compare_rank(const void *rank, const void *row)
{
    return MT_ORDER(*(const int32_t *)rank, ((const mt_job_rank *)row)->rank);
}

const mt_job_rank *mt_job_find_rank(const mt_job *job, int32_t rank)
{
    if (rank < 0 || job->ranks.count == 0)
        return NULL;
    if ((size_t)rank < job->ranks.count && job->ranks.rows[rank].rank == rank)
        return &job->ranks.rows[rank];
    return bsearch(&rank, job->ranks.rows, job->ranks.count, sizeof(mt_job_rank), compare_rank);
}

int32_t mt_job_site_of(const mt_job *job, int32_t rank, int32_t rank_site)
{
    const mt_job_rank *row = mt_job_find_rank(job, rank);
    if (!row || rank_site < 0 || rank_site >= row->sites ||
        (uint64_t)(row->first_site + rank_site) >= job->rank_sites.count)
        return MT_ABSENT;
    return job->rank_sites.rows[row->first_site + rank_site].site;
}
