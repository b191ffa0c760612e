#include "timeline/match/match.h"

#include <stdlib.h>

#include "timeline/engine/partition.h"
#include "timeline/engine/step.h"
#include "timeline/match/channels.h"

enum { DEPENDENCIES, PAIRS };

typedef struct {
    const mt_ranks *ranks;
    bool is_whole;
    mt_shuffle *sends, *receives;
    mt_constraints *constraints;
    mt_message_counts *counts;
} matching;

static mt_status match_receiver(void *context, int32_t receiver, int32_t thread,
                                mt_shuffle_writer *out)
{
    const matching *job = context;
    const mt_rank_facts *facts = job->ranks->facts;
    mt_message_counts counts = {.unseen_sends = facts[receiver].unseen_sends,
                                .unseen_receives = facts[receiver].unseen_receives};
    mt_pairing pairing = {
        facts, receiver, &counts, &out[DEPENDENCIES], &out[PAIRS], &job->constraints[thread]};
    MT_TRY(mt_match_receiver(&pairing, job->is_whole, job->sends, job->receives));
    job->counts[receiver] = counts;
    return MT_OK;
}

static void add_counts(mt_timeline_totals *totals, const mt_message_counts *counts)
{
    totals->matched += counts->matched;
    totals->ambiguous += counts->ambiguous;
    totals->unmatched_sends += counts->unmatched_sends;
    totals->unmatched_receives += counts->unmatched_receives;
    totals->unseen_sends += counts->unseen_sends;
    totals->unseen_receives += counts->unseen_receives;
}

mt_status mt_match_messages(const mt_team *team, const mt_ranks *ranks, mt_shuffle *sends,
                            mt_shuffle *receives, mt_shuffle *dependencies,
                            mt_constraints *constraints, mt_timeline_totals *totals,
                            mt_matched *matched)
{
    mt_shuffle_open(&matched->pairs, sizeof(mt_message_pair), ranks->count, sends->tape.scratch);
    mt_message_counts *counts = matched->counts = calloc((size_t)ranks->count, sizeof *counts);
    MT_TRY(mt_team_agree(team, counts ? MT_OK : mt_fail_memory()));
    MT_TRY(mt_shuffle_deliver(sends, team, ranks->firsts));
    mt_shuffle_sort(receives);
    mt_step step = {"matching messages",
                    ranks->firsts,
                    match_receiver,
                    &(matching){ranks, totals->whole, sends, receives, constraints, counts},
                    {[DEPENDENCIES] = dependencies, [PAIRS] = &matched->pairs},
                    {sends, receives}};
    MT_TRY(mt_step_run(team, &step));
    mt_shuffle_close(sends);
    mt_shuffle_close(receives);
    MT_TRY(mt_partition_share(team, ranks->firsts, counts, sizeof *counts));
    for (int32_t rank = 0; counts && rank < ranks->count; rank++)
        add_counts(totals, &counts[rank]);
    return MT_OK;
}

void mt_matched_close(mt_matched *matched)
{
    mt_shuffle_close(&matched->pairs);
    free(matched->counts);
}
