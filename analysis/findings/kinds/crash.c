/* A rank that ended before the others, or a job that was killed while it got on. */
#include <signal.h>

#include "findings/context.h"

enum { MOST_SENTENCES = 4 };

static const char *advice_for_rank(const mt_diagnosis *diagnosis)
{
    switch (diagnosis->how) {
    case MT_END_FAULT:
        return diagnosis->signal == SIGXFSZ
                   ? "Raise the limit on the size of files (ulimit -f)."
                   : "Look at what that rank runs there, with a core file, a debugger or "
                     "-fsanitize=address.";
    case MT_END_KILLED:
        return diagnosis->signal == SIGKILL
                   ? "The signal came from outside, most often because memory ran out: see the "
                     "batch system's log, or dmesg on that node."
                   : "The signal came from outside: see the batch system's log.";
    case MT_END_SILENT:
        return "How it died was not recorded: see the job's output and the batch system's log.";
    default:
        return "See what that rank printed before it ended.";
    }
}

static void add_rank(mt_finding_context *context, const mt_diagnosis *diagnosis)
{
    const char *lines = mt_finding_print(context, "%s%s", diagnosis->ending, diagnosis->waiting);
    mt_finding finding = mt_finding_of(mt_finding_sentences(context, lines, 0, 1),
                                       mt_finding_sentences(context, lines, 1, MOST_SENTENCES),
                                       mt_finding_print(context, "%s", diagnosis->place),
                                       advice_for_rank(diagnosis));
    finding.rank = diagnosis->culprit;
    mt_finding_add(context, finding);
}

static const char *evidence_for_job(const mt_diagnosis *diagnosis)
{
    if (diagnosis->all_exited)
        return "No rank ended before the others. A program does that on an error that all ranks "
               "see, and MPI does when its launcher is killed.";
    if (diagnosis->signal == SIGKILL)
        return "No rank ended before the others. That happens at a time limit or a cancellation, "
               "and when a launcher kills all at once because one ran out of memory.";
    if (diagnosis->signal)
        return "No rank ended before the others, as at a time limit or a cancellation.";
    return "That is how a time limit looks, but also a crash just before the rest were killed.";
}

static void add_whole_job(mt_finding_context *context, const mt_diagnosis *diagnosis)
{
    mt_finding_add(context,
                   mt_finding_of(mt_finding_sentences(context, diagnosis->ending, 0, 1),
                                 evidence_for_job(diagnosis), "",
                                 "The job's output or the batch system's log says why. At a time "
                                 "limit, ask for more time or write checkpoints."));
}

static void find(mt_finding_context *context)
{
    const mt_diagnosis *diagnosis = context->diagnosis;
    if (diagnosis->how != MT_END_NONE)
        add_rank(context, diagnosis);
    else if (*diagnosis->ending && !diagnosis->is_stuck)
        add_whole_job(context, diagnosis);
}

const mt_finding_kind mt_crash_finding = {
    .name = "crash", .find = find, .precedence = MT_FINDING_OF_ENDING};
