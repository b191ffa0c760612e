#include "runtime/spool/excerpts.h"

#include "base/rows.h"
#include "runtime/spool/disk.h"
#include "runtime/spool/file.h"
#include "runtime/spool/shares.h"
#include "runtime/state.h"

enum { AREAS_PER_STRETCH = 8, FEWEST_STRETCHES = 4, MOST_STRETCHES = 64 };

typedef struct {
    mt_area area;
    int64_t start_ns, end_ns; /* on the real-time clock */
    bool is_newest;           /* of its slot, whose next block needs its channels */
} excerpt;

/* What excerpts are judged by. */
typedef struct {
    int64_t spacing_ns; /* a power of two, so that a wider grid is part of a closer one */
    int64_t stretches, now_ns;
} grid;

static MT_ARRAY(excerpt) excerpts;
static char *body; /* NULL unless the timeline is being thinned */
static int64_t started_ns, last_calls_ns;

static size_t body_bytes(size_t channels, size_t words)
{
    return sizeof(mt_excerpt_head) + channels * sizeof(mt_channel) + sizeof(mt_block_head) +
           words * 8;
}

void mt_excerpts_start(void)
{
    if (!(body = malloc(body_bytes(mt_share_channels(), mt_share_block_words()))))
        return;
    started_ns = mt_clock_ns(CLOCK_REALTIME);
    mt_definition thinning = {.id = mt_share_channels()};
    if (mt_spool_append(MT_CHUNK_THINNING, &thinning, sizeof thinning) != MT_OK) {
        free(body);
        body = NULL;
    }
}

bool mt_excerpts_are_on(void)
{
    return body;
}

static bool has_room(uint64_t bytes)
{
    uint64_t length = mt_checked_get(&mt_header->length) + bytes;
    return length + mt_share_spare_bytes() <= (uint64_t)mt_settings.max_bytes &&
           mt_disk_check_limit(length) == MT_OK;
}

bool mt_excerpts_have_room(void)
{
    return body && has_room(0);
}

static grid grid_at(int64_t now_ns)
{
    int64_t stretches = (int64_t)excerpts.count / AREAS_PER_STRETCH;
    grid at = {1, MIN(MAX(stretches, FEWEST_STRETCHES), MOST_STRETCHES), now_ns};
    double wall_ns = (double)(mt_now() - mt_checked_get(&mt_header->start)) / mt_ticks_per_ns;
    while (at.spacing_ns < (int64_t)wall_ns / at.stretches)
        at.spacing_ns *= 2;
    return at;
}

/* How far it lies after a moment of the grid, or before the end. The end is as long as half the
 * stretches together. A hung rank fills blocks only with samples, so its last calls are an end too.
 */
static int64_t remoteness(const excerpt *kept, const grid *at)
{
    int64_t after_ns = kept->start_ns % at->spacing_ns;
    if (kept->start_ns - after_ns + at->spacing_ns <= kept->end_ns)
        return 0;
    int64_t end_ns = kept->start_ns <= last_calls_ns ? last_calls_ns : at->now_ns;
    return MIN(after_ns, MAX(end_ns - kept->end_ns, 0) / (at->stretches / 2));
}

static excerpt *most_remote(int64_t now_ns)
{
    grid at = grid_at(now_ns);
    excerpt *found = NULL;
    int64_t most = -1;
    MT_EACH (each, &excerpts) {
        int64_t far = each->is_newest ? -1 : remoteness(each, &at);
        if (far > most || (far == most && found && each->start_ns < found->start_ns)) {
            found = each;
            most = far;
        }
    }
    return found;
}

static excerpt *find_room(int64_t now_ns)
{
    mt_area area;
    size_t bytes = sizeof(mt_chunk_head) + body_bytes(mt_share_channels(), mt_share_block_words());
    if (has_room(bytes) && mt_array_reserve(&excerpts, excerpts.count) &&
        mt_spool_add_area(bytes, &area) == MT_OK) {
        excerpts.rows[excerpts.count] = (excerpt){.area = area};
        return &excerpts.rows[excerpts.count++];
    }
    return most_remote(now_ns);
}

static size_t fill_body(const mt_excerpt_source *source, const mt_block_head *block, size_t words)
{
    mt_excerpt_head head = {block->number, block->slot, (uint32_t)source->channels.count};
    char *end = mempcpy(body, &head, sizeof head);
    MT_HASH_EACH (channel, &source->channels)
        end = mempcpy(end, channel, sizeof *channel);
    end = mempcpy(end, block, sizeof *block + words * 8);
    return (size_t)(end - body);
}

void mt_excerpts_offer(mt_excerpt_source *source, const mt_block_head *block, size_t words)
{
    int64_t now_ns = mt_clock_ns(CLOCK_REALTIME), start_ns = MAX(source->end_epoch_ns, started_ns);
    source->end_epoch_ns = now_ns;
    if (!source->holds_samples)
        last_calls_ns = now_ns;
    if (source->newest)
        excerpts.rows[source->newest - 1].is_newest = false;
    source->newest = 0;
    excerpt *kept = words <= mt_share_block_words() ? find_room(now_ns) : NULL;
    if (!kept)
        return;
    mt_spool_put(kept->area.offset, MT_CHUNK_EXCERPT, body, fill_body(source, block, words));
    *kept = (excerpt){kept->area, start_ns, now_ns, true};
    source->newest = (size_t)(kept - excerpts.rows) + 1;
}
