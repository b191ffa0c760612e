#include "jobs/summary.h"

#include <math.h>
#include <string.h>

#include "trace/rank_schema.h"

enum { BILLION = 1000000000, LONGEST_TEXT = 8192 };
enum {
    NUMBERS = sizeof((mt_summary *)0)->numbers / sizeof(int64_t),
    TEXTS = sizeof((mt_summary *)0)->texts / sizeof(char *),
};

typedef struct {
    uint32_t numbers, nodes, texts;
} counts;

static void put_text(FILE *out, const char *text)
{
    fprintf(out, "%.*s%c", LONGEST_TEXT, text, '\0');
}

void mt_summary_write(FILE *out, const mt_summary *summary)
{
    const char *texts[TEXTS], *name = summary->node_names;
    memcpy(texts, &summary->texts, sizeof texts);
    fwrite(&(counts){NUMBERS, summary->nodes, TEXTS}, sizeof(counts), 1, out);
    fwrite(&summary->numbers, sizeof summary->numbers, 1, out);
    fwrite(summary->paces, sizeof(mt_node_pace), summary->nodes, out);
    for (size_t i = 0; i < TEXTS; i++)
        put_text(out, texts[i]);
    for (uint32_t i = 0; i < summary->nodes; i++, name += strlen(name) + 1)
        put_text(out, name);
}

static bool take_texts(const char *at, const char *end, counts given, mt_summary *summary)
{
    const char *texts[TEXTS];
    for (uint64_t i = 0; i < (uint64_t)given.texts + given.nodes; i++) {
        const char *stop = memchr(at, '\0', (size_t)(end - at));
        if (!stop || stop - at > LONGEST_TEXT)
            return false;
        if (i < TEXTS)
            texts[i] = at;
        if (i == given.texts)
            summary->node_names = at;
        at = stop + 1;
    }
    memcpy(&summary->texts, texts, sizeof texts);
    return true;
}

static bool makes_sense(const mt_summary *summary)
{
    for (uint32_t i = 0; i < summary->nodes; i++)
        if (!isfinite(mt_summary_pace(summary, i).ratio))
            return false;
    const __typeof__(summary->numbers) *numbers = &summary->numbers;
    return numbers->ranks >= summary->nodes && numbers->ranks <= MT_MAX_RANKS &&
           numbers->start_epoch_ns >= 0 && numbers->efficiency_ppb <= BILLION &&
           numbers->lost_ns <= numbers->core_ns;
}

mt_status mt_summary_read(const char *bytes, size_t count, mt_summary *summary)
{
    counts given = {0};
    if (count >= sizeof given)
        memcpy(&given, bytes, sizeof given);
    uint64_t paces = sizeof given + (uint64_t)given.numbers * sizeof(int64_t);
    uint64_t texts = paces + (uint64_t)given.nodes * sizeof(mt_node_pace);
    bool is_sound =
        given.numbers >= NUMBERS && given.texts >= TEXTS && given.nodes && texts <= count;
    if (is_sound) {
        *summary = (mt_summary){.nodes = given.nodes, .paces = bytes + paces};
        memcpy(&summary->numbers, bytes + sizeof given, sizeof summary->numbers);
        is_sound = take_texts(bytes + texts, bytes + count, given, summary) && makes_sense(summary);
    }
    return is_sound ? MT_OK : mt_fail(MT_ERR_CORRUPT, "is damaged: its summary makes no sense");
}

mt_node_pace mt_summary_pace(const mt_summary *summary, uint32_t node)
{
    mt_node_pace pace;
    memcpy(&pace, summary->paces + node * sizeof pace, sizeof pace);
    return pace;
}
