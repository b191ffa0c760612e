/* What one cause cost, on which ranks and where: all that its finding needs but the words. */
#ifndef MT_FINDINGS_STAKE_H
#define MT_FINDINGS_STAKE_H

#include "findings/spot.h"

typedef struct {
    mt_cause cause;
    double ns, form_ns[MT_LOSS_FORM_COUNT];
    double state_ns[MT_DOING_COUNT + 1]; /* the last is before wall time */
    double alone_ns;                     /* of the waits: for code that the others do not run */
    int32_t rank;       /* that caused most; MT_ABSENT if all are alike, or it is not known */
    mt_rank_list ranks; /* that caused at least half as much as that; empty if not known */
    mt_spot spot;
    int32_t site; /* with most of it */
    double gain_ns;
    bool is_bound;
} mt_stake;

/* False if it is too small for a finding. The gain is the lost time per core. */
bool mt_stake_of(mt_finding_context *context, mt_cause cause, mt_stake *stake);

/* Takes that share of the gain from the replay, if there is one. False if the
 * gain is then too small: the time was lost where it held nobody up. */
bool mt_stake_replay(const mt_finding_context *context, mt_stake *stake, mt_remedy remedy,
                     double share);

/* The same for a kind of imbalance, which is one of several that the remedy removes. */
bool mt_stake_replay_balance(const mt_finding_context *context, mt_stake *stake, mt_remedy remedy);

/* For time that ranks spend themselves: removing it gains all of one rank's part, up to `most_ns`,
 * even where the waits for it have another cause. */
void mt_stake_gain_own_time(const mt_finding_context *context, mt_stake *stake, int64_t most_ns);

/* "rank 3", "ranks 0-2" or "all ranks", and the ending of a verb that follows. */
const char *mt_stake_ranks(mt_finding_context *context, const mt_stake *stake);
const char *mt_stake_s(const mt_stake *stake);

/* " in solve", with `before` in place of " in ", or "". */
const char *mt_stake_in(mt_finding_context *context, const mt_stake *stake, const char *before);

/* "That takes 2 s, and other ranks wait 6 s for it: 40% of the core time." */
const char *mt_stake_cost(mt_finding_context *context, const mt_stake *stake);

/* With the stake's figures and place. */
mt_finding mt_stake_finding(mt_finding_context *context, const mt_stake *stake,
                            const char *headline, const char *evidence, const char *advice);

/* Adds that. */
void mt_stake_add(mt_finding_context *context, const mt_stake *stake, const char *headline,
                  const char *evidence, const char *advice);

#endif
