#include "report/status/screen.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "model/rank_list.h"
#include "report/status/cause.h"
#include "report/status/groups.h"
#include "report/words.h"

enum { COMMAND_BYTES = 60, STALE_SECONDS = 3 };

static void print_census(FILE *out, const mt_scene *scene)
{
    static const char *const names[] = {
        [MT_FATE_UNSEEN] = "without a trace", [MT_FATE_ALIVE] = "running",
        [MT_FATE_SILENT] = "dead or silent",  [MT_FATE_FINALIZED] = "finalized",
        [MT_FATE_ABORTED] = "aborted",        [MT_FATE_EXITED] = "exited",
    };
    char command[COMMAND_BYTES + 1];
    const char *slash = memrchr(scene->command, '/', strcspn(scene->command, " "));
    const char *program = slash ? slash + 1 : scene->command;
    snprintf(command, sizeof command, "%s", program);
    mt_text_mend(command);
    fprintf(out, "%s%s: %zu rank%s", command, strlen(program) > COMMAND_BYTES ? "..." : "",
            scene->ranks.count, mt_words_plural((int64_t)scene->ranks.count));
    for (mt_fate fate = 0; fate < MT_COUNT(names); fate++) {
        size_t count = mt_scene_count(scene, fate);
        if (count)
            fprintf(out, ", %zu %s", count, names[fate]);
    }
    fputc('\n', out);
}

/* Ranks that ended in good order are as old as they say; the others may have gone on unseen. */
static void print_age(FILE *out, const mt_scene *scene, int64_t now_epoch_ns)
{
    int64_t least_ns = INT64_MAX, most_ns = -1;
    ptrdiff_t oldest = 0;
    MT_EACH (rank, &scene->ranks) {
        if (rank->fate != MT_FATE_ALIVE && rank->fate != MT_FATE_SILENT)
            continue;
        int64_t age_ns = MAX(mt_minus(now_epoch_ns, rank->seen_epoch_ns), 0);
        least_ns = MIN(least_ns, age_ns);
        oldest = age_ns > most_ns ? rank - scene->ranks.rows : oldest;
        most_ns = MAX(most_ns, age_ns);
    }
    if (most_ns < 0)
        return;
    mt_word least = mt_words_ns(least_ns), most = mt_words_ns(most_ns);
    if (most_ns - least_ns < STALE_SECONDS * MT_NS_PER_SECOND)
        fprintf(out, "The last signs of life are at most %s old.\n", most.text);
    else
        fprintf(out, "The last signs of life are %s to %s old; the oldest is rank %td's.\n",
                least.text, most.text, oldest);
}

static void print_gaps(FILE *out, const mt_scene *scene)
{
    mt_rank_list unseen = {0};
    MT_EACH (rank, &scene->ranks)
        if (rank->fate == MT_FATE_UNSEEN)
            mt_rank_list_add(&unseen, (int32_t)(rank - scene->ranks.rows));
    if (unseen.count)
        fprintf(out, "\nNothing is known of %s %s.\n", mt_rank_list_noun(&unseen), unseen.text);
    if (scene->trouble)
        fprintf(out, "%" PRId64 " file%s cannot be read: %s\n", scene->unreadable,
                mt_words_plural(scene->unreadable), scene->trouble);
}

mt_status mt_screen_draw(const mt_scene *scene, int64_t now_epoch_ns, bool show_all, char **text)
{
    char *cause;
    size_t size;
    *text = NULL;
    MT_TRY(mt_cause_tell(scene, &cause));
    FILE *out = open_memstream(text, &size);
    if (!out) {
        free(cause);
        return mt_fail_memory();
    }
    print_census(out, scene);
    print_age(out, scene, now_epoch_ns);
    fprintf(out, "\n%s\n", cause);
    free(cause);
    mt_status status = mt_groups_print(out, scene, show_all);
    print_gaps(out, scene);
    return fclose(out) == 0 ? status : mt_fail_memory();
}
