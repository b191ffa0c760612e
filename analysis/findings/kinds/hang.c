/* A deadlock, or ranks that had long been waiting when the job was killed or read. */
#include <signal.h>

#include "findings/context.h"

enum { MOST_SENTENCES = 4 };

static const char *advice_for(const mt_diagnosis *diagnosis)
{
    if (*diagnosis->deadlocks)
        return "Make the ranks agree on the order of these calls, or start them without blocking. "
               "'mpitally status' lists each rank's.";
    if (diagnosis->culprit < 0)
        return "Give 'mpitally status' the run's directory.";
    if (*diagnosis->ending && !diagnosis->signal && !diagnosis->all_exited)
        return "That rank hung, or crashed just before the rest were killed: see the job's output.";
    if (diagnosis->signal == SIGKILL)
        return "That rank hung, or was killed just before the rest, most often for lack of memory: "
               "see the batch system's log, or dmesg on its node.";
    return "Find out why that rank does not reach the call that the others wait for. 'mpitally "
           "status' lists each rank's call.";
}

static void find(mt_finding_context *context)
{
    const mt_diagnosis *diagnosis = context->diagnosis;
    bool is_deadlock = *diagnosis->deadlocks, has_crashed = diagnosis->how != MT_END_NONE;
    /* Waiting for a rank that crashed is part of the crash. */
    if (!diagnosis->is_stuck || (has_crashed && !is_deadlock))
        return;
    const char *killed = has_crashed ? "" : diagnosis->ending;
    const char *lines = mt_finding_print(context, "%s%s%s", killed, diagnosis->deadlocks,
                                         has_crashed ? "" : diagnosis->waiting);
    size_t in_headline = *killed ? 2 : 1;
    mt_finding finding =
        mt_finding_of(mt_finding_sentences(context, lines, 0, in_headline),
                      mt_finding_sentences(context, lines, in_headline, MOST_SENTENCES),
                      mt_finding_print(context, "%s", has_crashed ? "" : diagnosis->place),
                      advice_for(diagnosis));
    finding.rank = has_crashed ? MT_ABSENT : diagnosis->culprit;
    mt_finding_add(context, finding);
}

const mt_finding_kind mt_hang_finding = {
    .name = "hang", .find = find, .precedence = MT_FINDING_OF_ENDING};
