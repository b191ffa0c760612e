/* What the searches for each kind of finding share. kinds/NAME.c defines
 * `const mt_finding_kind mt_NAME_finding`, and its line in local.mk registers it. docs/findings.md
 * gives their rules. */
#ifndef MT_FINDINGS_CONTEXT_H
#define MT_FINDINGS_CONTEXT_H

#include "findings/finding.h"
#include "findings/losses/ledger.h"
#include "model/rank_list.h"
#include "status/diagnosis.h"
#include "words/words.h"

typedef struct mt_finding_kind mt_finding_kind;

typedef struct {
    const mt_job *job;
    const mt_diagnosis *diagnosis; /* NULL if the job finished */
    mt_ledger ledger;              /* only findings of the ending get one without ranks */
    double core_ns, net_ns;        /* see mt_ledger_core_ns */
    const mt_finding_kind *kind;
    mt_findings *findings;
    bool short_of_memory;
} mt_finding_context;

struct mt_finding_kind {
    const char *name;
    void (*find)(mt_finding_context *context);
    mt_finding_precedence precedence;
};

/* Made from local.mk, in its order. It ends with NULL. */
extern const mt_finding_kind *const mt_finding_kinds[];

/* A text that lasts as long as the findings. Never NULL. */
const char *mt_finding_print(mt_finding_context *context, const char *format, ...) MT_PRINTF(2);

/* "rank 3" or "ranks 0-2". */
const char *mt_finding_ranks(mt_finding_context *context, const mt_rank_list *ranks);

/* "MPI_Send in main (app.c:3), with 20 of them"; "" for NULL. */
const char *mt_finding_site(mt_finding_context *context, const mt_job_site *site, int64_t count);

/* Joins sentences that have a line each: `count` of them, from number `first` on. */
const char *mt_finding_sentences(mt_finding_context *context, const char *lines, size_t first,
                                 size_t count);

/* Whether that much time is at least that share of the run, and more than noise. */
bool mt_finding_matters(const mt_finding_context *context, double stake_ns, double share);

/* Rounded, and held to the range of a time. */
int64_t mt_finding_ns(double ns);

/* A finding with no gain, no rank and nowhere to look. */
mt_finding mt_finding_of(const char *headline, const char *evidence, const char *place,
                         const char *advice);

/* Keeps it if it is among the first. It gets its kind here, and its headline a capital. */
void mt_finding_add(mt_finding_context *context, mt_finding finding);

#endif
