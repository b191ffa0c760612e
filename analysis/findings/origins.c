#include "findings/origins.h"

const mt_origin_row *mt_origin_worst(const mt_job *job, int32_t rank, int32_t kind)
{
    MT_EACH (origin, &job->timeline.origins)
        if ((kind == MT_ABSENT ? origin->kind <= MT_WAIT_FINALIZE : origin->kind == kind) &&
            (rank == MT_ABSENT ? origin->cause_rank >= 0 : origin->cause_rank == rank))
            return origin;
    return NULL;
}

static const char *describe(mt_finding_context *context, const mt_origin_row *origin)
{
    const mt_job *job = context->job;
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
    return calls;
}

void mt_origin_add(mt_finding_context *context, const mt_stake *stake, const mt_origin_row *origin,
                   const char *headline, const char *evidence, const char *advice)
{
    mt_finding finding = mt_stake_finding(context, stake, headline, evidence, advice);
    if (origin && origin->waiting_site >= 0)
        finding.evidence =
            mt_finding_print(context, "%s The longest waits are at %s.", finding.evidence,
                             mt_spot_of_site(context, origin->waiting_site));
    const char *region = !origin || origin->region < 0
                             ? ""
                             : mt_finding_print(context, " in region '%.200s'",
                                                context->job->regions.rows[origin->region].name);
    if (*finding.place && *region)
        finding.place = mt_finding_print(context, "%s,%s", finding.place, region);
    else if (!*finding.place && origin)
        finding.place = mt_finding_print(context, "rank %d's work%s%s", origin->cause_rank, region,
                                         describe(context, origin));
    mt_finding_add(context, finding);
}

mt_rank_list mt_origin_waiters(const mt_job *job, mt_wait_kind kind)
{
    mt_rank_list ranks = {0};
    MT_EACH (wait, &job->timeline.waits)
        if (wait->kind == (int32_t)kind && (ranks.count == 0 || ranks.last != wait->rank))
            mt_rank_list_add(&ranks, wait->rank);
    return ranks;
}
