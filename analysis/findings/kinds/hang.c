/* A deadlock, or ranks that had long been waiting when the job was killed or read. */
#include "findings/context.h"

enum { MOST_SENTENCES = 4 };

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
    mt_finding_add(
        context,
        (mt_finding){
            .headline = mt_finding_sentences(context, lines, 0, in_headline),
            .evidence = mt_finding_sentences(context, lines, in_headline, MOST_SENTENCES),
            .place = mt_finding_print(context, "%s", has_crashed ? "" : diagnosis->place),
            .advice = is_deadlock ? "Make the ranks agree on the order of these calls, or start "
                                    "them without blocking. 'mpitally status' lists each rank's."
                      : diagnosis->culprit >= 0
                          ? "Find out why that rank does not reach the call that the others wait "
                            "for. 'mpitally status' lists each rank's call."
                          : "Give 'mpitally status' the run's directory.",
            .gain_ns = MT_ABSENT,
            .rank = has_crashed ? MT_ABSENT : diagnosis->culprit});
}

const mt_finding_kind mt_hang_finding = {
    .name = "hang", .find = find, .precedence = MT_FINDING_OF_ENDING};
