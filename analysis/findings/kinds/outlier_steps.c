/* A few steps of the main loop that take far longer than the rest. */
#include "findings/stake.h"

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_OUTLIER_STEPS, &stake))
        return;
    const mt_timeline *timeline = &context->job->timeline;
    const mt_loop *loop = &timeline->loop;
    mt_stake_gain_own_time(context, &stake, loop->outlier_excess_ns);
    const mt_iteration_row *longest = NULL;
    MT_EACH (step, &timeline->iterations)
        if (step->is_outlier && (!longest || step->duration_ns > longest->duration_ns))
            longest = step;
    double each_ns = (double)loop->outlier_excess_ns / (double)MAX(loop->outliers, 1);
    const char *when =
        loop->outlier_period > 0
            ? mt_finding_print(context, "They come every %ld steps", (long)loop->outlier_period)
            : mt_finding_print(context, "The longest is step %ld",
                               longest ? (long)longest->iteration : 0);
    mt_finding finding = mt_stake_finding(
        context, &stake,
        mt_finding_print(context, "%s of %s steps take%s about %s instead of %s%s.",
                         mt_words_count((double)loop->outliers).text,
                         mt_words_count((double)loop->steps).text, loop->outliers == 1 ? "s" : "",
                         mt_words_ns((double)loop->median_ns + each_ns).text,
                         mt_words_ns((double)loop->median_ns).text,
                         mt_stake_in(context, &stake, ", because of ")),
        mt_finding_print(context, "%s, and the extra time is %s%s.", when,
                         stake.rank < 0 ? "not one rank's" : "on ",
                         stake.rank < 0 ? "" : mt_stake_ranks(context, &stake)),
        stake.form_ns[MT_LOSS_WAIT] > stake.ns / 4
            ? "Do that less often, or share it out over the ranks. The other steps need no change."
            : "Do that less often, or make it cheaper. The other steps need no change.");
    if (longest) {
        finding.from_ns = longest->start_ns;
        finding.to_ns = mt_plus(longest->start_ns, longest->duration_ns);
    }
    mt_finding_add(context, finding);
}

const mt_finding_kind mt_outlier_steps_finding = {.name = "outlier_steps", .find = find};
