#include "findings/stake.h"

#include <math.h>

#define LEAST_SHARE 0.10
#define LEAST_GAIN 0.04

/* Where other processes leave less of the core time, they decide who waits in a replay. */
#define LEAST_LEFT 0.6
#define DWARFED 0.005 /* a cause with less of the core time then comes after them */

/* Of a quiet run that loses this much, smaller parts are worded too. So is any I/O or sleep. */
#define MUCH_LOST 0.25
#define LEAST_PART 0.05

/* Every machine has some noise, and holds a process up for a few time slices now and then. */
#define LEAST_SURROUNDINGS 0.15
#define HICCUP_NS 80e6

/* Shared cores blur all else, so they come before any fault but a plain one. */
#define MOST_MACHINE_WEIGHT 0.2

static double share_of(const mt_finding_context *context, mt_cause cause, double ns)
{
    return ns / fmax(mt_cause_is_machine(cause) ? context->core_ns : context->net_ns, 1);
}

static double least_share(const mt_finding_context *context, mt_cause cause)
{
    bool is_quiet = context->net_ns > (1 - LEAST_SHARE) * context->core_ns;
    bool loses_much = context->ledger.useful_ns < (1 - MUCH_LOST) * context->net_ns;
    if (cause == MT_CAUSE_PREEMPTION || cause == MT_CAUSE_NOISE)
        return fmax(LEAST_SURROUNDINGS, HICCUP_NS / context->ledger.run_ns);
    if (cause == MT_CAUSE_SHARED_CORE || cause == MT_CAUSE_UNEXPLAINED)
        return LEAST_SHARE;
    if (cause == MT_CAUSE_IO || cause == MT_CAUSE_SLEEP || (is_quiet && loses_much))
        return LEAST_PART;
    return LEAST_SHARE;
}

static void find_ranks(const mt_ledger *ledger, const double *rank_ns, mt_stake *stake)
{
    size_t worst = 0;
    double known_ns = 0;
    for (size_t i = 0; i < ledger->ranks.count; i++) {
        known_ns += rank_ns[i];
        worst = rank_ns[i] > rank_ns[worst] ? i : worst;
    }
    if (known_ns < stake->ns / 3)
        return;
    for (size_t i = 0; i < ledger->ranks.count; i++)
        if (rank_ns[i] >= rank_ns[worst] / 2)
            mt_rank_list_add(&stake->ranks, ledger->ranks.rows[i].rank->rank);
    if (stake->ranks.count == 1 || (size_t)stake->ranks.count < ledger->ranks.count)
        stake->rank = ledger->ranks.rows[worst].rank->rank;
}

static void survey(mt_finding_context *context, double *rank_ns, double *site_ns, mt_stake *stake)
{
    const mt_ledger *ledger = &context->ledger;
    mt_weighted_frames frames = {0};
    double framed_ns = 0, sited_ns = 0;
    MT_EACH (loss, &ledger->losses) {
        if (loss->cause != stake->cause)
            continue;
        const mt_rank_account *account = mt_ledger_rank(ledger, loss->rank);
        stake->form_ns[loss->form] += loss->ns;
        stake->state_ns[MIN(loss->state, MT_DOING_COUNT)] += loss->ns;
        stake->alone_ns += loss->is_alone ? loss->ns : 0;
        if (account)
            rank_ns[account - ledger->ranks.rows] += loss->ns;
        if (loss->frame >= 0) {
            framed_ns += loss->ns;
            context->short_of_memory |= MT_APPEND(&frames, loss->frame, loss->ns) != MT_OK;
        } else if (loss->site >= 0) {
            sited_ns += loss->ns;
            site_ns[loss->site] += loss->ns;
            if (stake->site < 0 || site_ns[loss->site] > site_ns[stake->site])
                stake->site = loss->site;
        }
    }
    find_ranks(ledger, rank_ns, stake);
    if (framed_ns > sited_ns && framed_ns > stake->ns / 5) {
        stake->spot = mt_spot_of(context, &frames,
                                 stake->cause == MT_CAUSE_IO &&
                                     stake->form_ns[MT_LOSS_OWN] > 0.7 * stake->ns);
        stake->site = MT_ABSENT;
    }
    free(frames.rows);
}

bool mt_stake_of(mt_finding_context *context, mt_cause cause, mt_stake *stake)
{
    const mt_ledger *ledger = &context->ledger;
    *stake = (mt_stake){.cause = cause,
                        .ns = mt_ledger_sum(ledger, cause),
                        .rank = MT_ABSENT,
                        .spot = {MT_NO_FRAME, "", ""},
                        .site = MT_ABSENT,
                        .is_bound = true};
    stake->gain_ns = stake->ns / fmax(ledger->threads, 1);
    double period_ns = (double)MAX(ledger->ranks.rows->rank->sample_period_ns, 0);
    if (share_of(context, cause, stake->ns) < least_share(context, cause) ||
        !mt_finding_matters(context, stake->gain_ns - 2 * period_ns, 0))
        return false;
    double *sums_ns = calloc(ledger->ranks.count + context->job->sites.count, sizeof *sums_ns);
    context->short_of_memory |= !sums_ns;
    if (sums_ns)
        survey(context, sums_ns, sums_ns + ledger->ranks.count, stake);
    free(sums_ns);
    return true;
}

bool mt_stake_replay(const mt_finding_context *context, mt_stake *stake, mt_remedy remedy,
                     double share)
{
    double gain_ns = mt_ledger_gain_ns(&context->ledger, remedy);
    if (isnan(gain_ns))
        return true;
    stake->gain_ns = share * gain_ns;
    stake->is_bound = false;
    return mt_finding_matters(context, stake->gain_ns * context->core_ns / context->net_ns,
                              LEAST_GAIN);
}

bool mt_stake_replay_balance(const mt_finding_context *context, mt_stake *stake, mt_remedy remedy)
{
    double gain_ns = mt_ledger_gain_ns(&context->ledger, remedy);
    if (context->net_ns < LEAST_LEFT * context->core_ns)
        return true;
    return mt_stake_replay(context, stake, remedy, fmin(stake->gain_ns / gain_ns, 1));
}

void mt_stake_gain_own_time(const mt_finding_context *context, mt_stake *stake, int64_t most_ns)
{
    double ranks =
        (double)(stake->rank >= 0 ? (size_t)stake->ranks.count : context->ledger.ranks.count);
    stake->gain_ns =
        fmax(stake->gain_ns, fmin(stake->form_ns[MT_LOSS_OWN] / ranks, (double)most_ns));
}

const char *mt_stake_ranks(mt_finding_context *context, const mt_stake *stake)
{
    if (stake->rank >= 0)
        return mt_finding_ranks(context, &stake->ranks);
    return stake->ranks.count > 0 ? "all ranks" : "the ranks";
}

const char *mt_stake_s(const mt_stake *stake)
{
    return stake->ranks.count == 1 ? "s" : "";
}

const char *mt_stake_in(mt_finding_context *context, const mt_stake *stake, const char *before)
{
    return *stake->spot.name ? mt_finding_print(context, "%s%.200s", before, stake->spot.name) : "";
}

const char *mt_stake_cost(mt_finding_context *context, const mt_stake *stake)
{
    static const char *const clauses[MT_LOSS_FORM_COUNT][2] = {
        {"it takes", ""}, {"other ranks wait", " for it"}, {"threads are idle for", ""}};
    const char *text = "In all,", *joint = " ";
    for (int form = 0; form < MT_LOSS_FORM_COUNT; form++) {
        if (stake->form_ns[form] < 0.02 * stake->ns)
            continue;
        text = mt_finding_print(context, "%s%s%s %s%s", text, joint, clauses[form][0],
                                mt_words_ns(stake->form_ns[form]).text, clauses[form][1]);
        joint = ", and ";
    }
    return mt_finding_print(context, "%s: %s of the core time.", text,
                            mt_words_percent(stake->ns / context->core_ns).text);
}

mt_finding mt_stake_finding(mt_finding_context *context, const mt_stake *stake,
                            const char *headline, const char *evidence, const char *advice)
{
    const char *place =
        *stake->spot.place ? stake->spot.place : mt_spot_of_site(context, stake->site);
    const char *both = mt_finding_print(context, "%s%s%s", evidence, *evidence ? " " : "",
                                        mt_stake_cost(context, stake));
    mt_finding finding = mt_finding_of(headline, both, place, advice);
    finding.gain_ns = mt_finding_ns(stake->gain_ns);
    finding.is_bound = stake->is_bound;
    finding.rank = stake->rank;
    finding.lost_ns = mt_finding_ns(stake->ns);
    finding.frame = stake->spot.frame;
    finding.site = stake->site;
    finding.weight = share_of(context, stake->cause,
                              fmin(stake->ns, stake->gain_ns * fmax(context->ledger.threads, 1)));
    if (mt_cause_is_machine(stake->cause))
        finding.weight = fmin(finding.weight, MOST_MACHINE_WEIGHT);
    if (context->net_ns < LEAST_LEFT * context->core_ns && stake->ns < DWARFED * context->core_ns) {
        finding.precedence = MT_FINDING_OF_SURROUNDINGS;
        finding.weight = stake->ns / context->core_ns;
    }
    return finding;
}

void mt_stake_add(mt_finding_context *context, const mt_stake *stake, const char *headline,
                  const char *evidence, const char *advice)
{
    mt_finding_add(context, mt_stake_finding(context, stake, headline, evidence, advice));
}
