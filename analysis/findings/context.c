#include "findings/context.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/pool.h"

/* Less than this is within one time slice of the scheduler. */
#define NOISE_NS 5e6

const char *mt_finding_print(mt_finding_context *context, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *kept = mt_pool_copy(&context->findings->texts, text, sizeof text);
    context->short_of_memory |= !kept;
    return kept ? kept : "";
}

const char *mt_finding_ranks(mt_finding_context *context, const mt_rank_list *ranks)
{
    if (ranks->cut)
        return mt_finding_print(context, "%s ranks (%s)", mt_words_count((double)ranks->count).text,
                                ranks->text);
    return mt_finding_print(context, "%s %s", mt_rank_list_noun(ranks), ranks->text);
}

const char *mt_finding_site(mt_finding_context *context, const mt_job_site *site, int64_t count)
{
    const mt_job *job = context->job;
    if (!site)
        return "";
    return mt_finding_print(context, "%s, with %s of them",
                            mt_words_site(job, (int32_t)(site - job->sites.rows)).text,
                            mt_words_count((double)count).text);
}

const char *mt_finding_sentences(mt_finding_context *context, const char *lines, size_t first,
                                 size_t count)
{
    const char *joined = "";
    for (size_t number = 0; *lines && number < first + count; number++) {
        int length = (int)strcspn(lines, "\n");
        if (number >= first)
            joined =
                mt_finding_print(context, "%s%s%.*s", joined, *joined ? " " : "", length, lines);
        lines += length + (lines[length] == '\n');
    }
    return joined;
}

bool mt_finding_matters(const mt_finding_context *context, double stake_ns, double share)
{
    return stake_ns >= NOISE_NS && stake_ns >= share * context->ledger.run_ns;
}

int64_t mt_finding_ns(double ns)
{
    return llround(fmin(fmax(ns, 0), 0x1p62));
}

mt_finding mt_finding_of(const char *headline, const char *evidence, const char *place,
                         const char *advice)
{
    return (mt_finding){.headline = headline,
                        .evidence = evidence,
                        .place = place,
                        .advice = advice,
                        .gain_ns = MT_ABSENT,
                        .rank = MT_ABSENT,
                        .lost_ns = MT_ABSENT,
                        .frame = MT_ABSENT,
                        .site = MT_ABSENT,
                        .from_ns = MT_ABSENT,
                        .to_ns = MT_ABSENT};
}

static bool comes_before(const mt_finding *a, const mt_finding *b)
{
    return a->precedence != b->precedence ? a->precedence > b->precedence : a->weight > b->weight;
}

void mt_finding_add(mt_finding_context *context, mt_finding finding)
{
    finding.kind = context->kind->name;
    if (finding.precedence == MT_FINDING_OF_PROGRAM)
        finding.precedence = context->kind->precedence;
    if (*finding.headline)
        finding.headline = mt_finding_print(
            context, "%c%s", toupper((unsigned char)*finding.headline), finding.headline + 1);
    mt_findings *findings = context->findings;
    size_t place = findings->count;
    for (; place > 0 && comes_before(&finding, &findings->rows[place - 1]); place--)
        if (place < MT_MAX_FINDINGS)
            findings->rows[place] = findings->rows[place - 1];
    if (place < MT_MAX_FINDINGS)
        findings->rows[place] = finding;
    findings->count = MIN(findings->count + 1, MT_MAX_FINDINGS);
    findings->of_ending += finding.precedence == MT_FINDING_OF_ENDING;
}
