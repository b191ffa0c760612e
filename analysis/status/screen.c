#include "status/screen.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "model/rank_list.h"
#include "status/diagnosis.h"
#include "status/groups.h"
#include "words/words.h"

enum { COMMAND_BYTES = 60, STALE_SECONDS = 3 };

static void print_census(FILE *out, const mt_snapshot *snapshot)
{
    static const char *const names[] = {
        [MT_RANK_UNSEEN] = "without a trace", [MT_RANK_ALIVE] = "running",
        [MT_RANK_SILENT] = "dead or silent",  [MT_RANK_FINALIZED] = "finalized",
        [MT_RANK_ABORTED] = "aborted",        [MT_RANK_EXITED] = "exited",
    };
    char command[COMMAND_BYTES + 1];
    const char *slash = memrchr(snapshot->command, '/', strcspn(snapshot->command, " "));
    const char *program = slash ? slash + 1 : snapshot->command;
    snprintf(command, sizeof command, "%s", program);
    mt_text_mend(command);
    fprintf(out, "%s%s: %zu rank%s", command, strlen(program) > COMMAND_BYTES ? "..." : "",
            snapshot->ranks.count, mt_words_plural((int64_t)snapshot->ranks.count));
    for (mt_rank_state state = 0; state < MT_COUNT(names); state++) {
        size_t count = mt_snapshot_count(snapshot, state);
        if (count)
            fprintf(out, ", %zu %s", count, names[state]);
    }
    fputc('\n', out);
}

/* Ranks that ended in good order are as old as they say; the others may have gone on unseen. */
static void print_age(FILE *out, const mt_snapshot *snapshot, int64_t now_epoch_ns)
{
    int64_t least_ns = INT64_MAX, most_ns = -1;
    ptrdiff_t oldest = 0;
    MT_EACH (rank, &snapshot->ranks) {
        if (rank->state != MT_RANK_ALIVE && rank->state != MT_RANK_SILENT)
            continue;
        int64_t age_ns = MAX(mt_minus(now_epoch_ns, rank->seen_epoch_ns), 0);
        least_ns = MIN(least_ns, age_ns);
        oldest = age_ns > most_ns ? rank - snapshot->ranks.rows : oldest;
        most_ns = MAX(most_ns, age_ns);
    }
    if (most_ns < 0)
        return;
    mt_short_text least = mt_words_ns(least_ns), most = mt_words_ns(most_ns);
    if (most_ns - least_ns < STALE_SECONDS * MT_NS_PER_SECOND)
        fprintf(out, "The last signs of life are at most %s old.\n", most.text);
    else
        fprintf(out, "The last signs of life are %s to %s old; the oldest is rank %td's.\n",
                least.text, most.text, oldest);
}

static void print_gaps(FILE *out, const mt_snapshot *snapshot)
{
    mt_rank_list unseen = {0};
    MT_EACH (rank, &snapshot->ranks)
        if (rank->state == MT_RANK_UNSEEN)
            mt_rank_list_add(&unseen, (int32_t)(rank - snapshot->ranks.rows));
    if (unseen.count)
        fprintf(out, "\nNothing is known of %s %s.\n", mt_rank_list_noun(&unseen), unseen.text);
    if (snapshot->trouble)
        fprintf(out, "%" PRId64 " file%s cannot be read: %s\n", snapshot->unreadable,
                mt_words_plural(snapshot->unreadable), snapshot->trouble);
}

static mt_status draw(FILE *out, const mt_snapshot *snapshot, int64_t now_epoch_ns, bool show_all)
{
    mt_diagnosis said;
    mt_status status = mt_diagnose(snapshot, &said);
    if (status == MT_OK) {
        print_census(out, snapshot);
        print_age(out, snapshot, now_epoch_ns);
        fprintf(out, "\n%s%s%s%s\n", said.ending, said.deadlocks, said.waiting, said.calm);
        status = mt_groups_print(out, snapshot, show_all);
        print_gaps(out, snapshot);
    }
    mt_diagnosis_free(&said);
    return status;
}

mt_status mt_screen_draw(const mt_snapshot *snapshot, int64_t now_epoch_ns, bool show_all,
                         char **text)
{
    size_t size;
    *text = NULL;
    FILE *out = open_memstream(text, &size);
    if (!out)
        return mt_fail_memory();
    mt_status status = draw(out, snapshot, now_epoch_ns, show_all);
    return fclose(out) == 0 ? status : mt_fail_memory();
}
