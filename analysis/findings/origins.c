#include "findings/origins.h"

const mt_origin_row *mt_origin_worst(const mt_job *job, int32_t rank)
{
    MT_EACH (origin, &job->timeline.origins)
        if (origin->kind != MT_WAIT_UNFINISHED &&
            (rank == MT_ABSENT ? origin->cause_rank >= 0 : origin->cause_rank == rank))
            return origin;
    return NULL;
}

const char *mt_origin_describe(mt_finding_context *context, const mt_origin_row *origin)
{
    if (!origin)
        return "";
    const mt_job *job = context->job;
    const char *region = origin->region < 0
                             ? ""
                             : mt_finding_print(context, " in region '%.200s'",
                                                job->regions.rows[origin->region].name);
    const char *calls = "";
    mt_phrase before = mt_words_site(job, origin->site_before);
    mt_phrase after = mt_words_site(job, origin->site_after);
    if (*after.text && origin->site_before == origin->site_after)
        calls = mt_finding_print(context, " between its calls of %s", after.text);
    else if (*before.text && *after.text)
        calls = mt_finding_print(context, " between %s and %s", before.text, after.text);
    else if (*before.text || *after.text)
        calls = mt_finding_print(context, " %s %s%s", *after.text ? "before" : "after", before.text,
                                 after.text);
    const char *meanwhile = origin->kind == MT_WAIT_LOCK ? ", while it holds a window's lock"
                            : origin->kind == MT_WAIT_LATE_TARGET
                                ? ", while one-sided calls to it make no progress"
                                : "";
    return mt_finding_print(context, "rank %d's work%s%s%s", origin->cause_rank, region, calls,
                            meanwhile);
}

const char *mt_origin_advice(const mt_origin_row *origin, const char *otherwise)
{
    if (origin && origin->kind == MT_WAIT_LOCK)
        return "Compute outside the lock, or take it as MPI_LOCK_SHARED and update with atomic "
               "calls such as MPI_Accumulate.";
    if (origin && origin->kind == MT_WAIT_LATE_TARGET)
        return "Let the target call MPI now and then (MPI_Iprobe will do), turn on the library's "
               "asynchronous progress, or make the window with MPI_Win_allocate.";
    return otherwise;
}
