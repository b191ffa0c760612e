/* The time before the main loop: loading, MPI_Init, and the program's own set-up. */
#include "findings/losses/steps.h"
#include "findings/stake.h"

static void add_launch(mt_finding_context *context, mt_stake *stake)
{
    mt_launch launch = mt_launch_of(&context->ledger);
    bool is_before = launch.before_ns > launch.inside_ns;
    stake->rank = is_before ? launch.rank : MT_ABSENT;
    mt_finding finding = mt_stake_finding(
        context, stake,
        mt_finding_print(context, "%s pass before MPI_Init returns, against a run of %s.",
                         mt_words_ns(launch.before_ns + launch.inside_ns).text,
                         mt_words_ns(context->ledger.run_ns).text),
        mt_finding_print(context, "Rank %d calls it %s after its process starts, and it takes %s.",
                         launch.rank, mt_words_ns(launch.before_ns).text,
                         mt_words_ns(launch.inside_ns).text),
        is_before ? "Do less before MPI_Init, load fewer libraries or modules, or copy them to the "
                    "nodes first. Code that runs after MPI_Init would be named here."
                  : "Try the launcher that your centre recommends, or do more in each job.");
    finding.place = is_before ? "before MPI_Init" : "MPI_Init";
    mt_finding_add(context, finding);
}

static const char *advice(const mt_stake *stake)
{
    if (stake->state_ns[MT_DOING_IO] > stake->ns / 2)
        return "Read the input in parallel or in a binary format, or run more steps in each job.";
    if (stake->state_ns[MT_DOING_SLEEP] > stake->ns / 2)
        return "Most of it is sleep: take that out.";
    if (stake->form_ns[MT_LOSS_WAIT] > stake->ns / 4)
        return "Share the set-up out over the ranks, or save its result for the next run.";
    return "Save the set-up's result for the next run, or run more steps in each job. If this was "
           "a short test, judge the loop alone with --from.";
}

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_STARTUP, &stake))
        return;
    if (stake.state_ns[MT_DOING_COUNT] > stake.ns / 2) {
        add_launch(context, &stake);
        return;
    }
    const mt_loop *loop = &context->job->timeline.loop;
    mt_stake_gain_own_time(context, &stake, mt_finding_ns(mt_set_up_ns(context->job)));
    mt_finding finding = mt_stake_finding(
        context, &stake,
        mt_finding_print(context, "Set-up%s takes %s before the main loop%s.",
                         stake.rank < 0
                             ? ""
                             : mt_finding_print(context, " on %s", mt_stake_ranks(context, &stake)),
                         mt_words_ns(mt_set_up_ns(context->job)).text,
                         mt_stake_in(context, &stake, ", mostly in ")),
        mt_finding_print(context, "The loop's %s steps then take %s.",
                         mt_words_count((double)loop->steps).text,
                         mt_words_ns((double)loop->end_ns - (double)loop->start_ns).text),
        advice(&stake));
    finding.from_ns = MAX(context->job->window.from_ns, 0);
    finding.to_ns = loop->start_ns;
    mt_finding_add(context, finding);
}

const mt_finding_kind mt_startup_finding = {.name = "startup", .find = find};
