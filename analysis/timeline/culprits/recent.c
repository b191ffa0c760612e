#include "timeline/culprits/recent.h"

#include "base/rows.h"
#include "timeline/ranks/moment.h"

static void read_next(mt_recent_samples *recent)
{
    do
        recent->next = mt_shuffle_next(&recent->reader, mt_thread_sample);
    while (recent->next && recent->next->is_in_call);
    recent->next_ns = recent->next ? recent->next->time_ns : INT64_MAX;
}

void mt_recent_open(mt_recent_samples *recent, mt_shuffle *samples, int32_t rank)
{
    recent->reader = mt_shuffle_reader_open(samples, rank);
    recent->last_ns = INT64_MIN;
    read_next(recent);
}

void mt_recent_close(mt_recent_samples *recent)
{
    mt_shuffle_reader_close(&recent->reader);
    free(recent->kept.rows);
}

/* One of the two stands for both. It is drawn by its weight, so that no code is favoured. */
static void join(mt_recent_sample *earlier, const mt_recent_sample *later)
{
    int64_t both_ns = MIN(earlier->sample.duration_ns + later->sample.duration_ns, MT_MAX_NODE_NS);
    uint64_t chance = (uint64_t)later->sample.time_ns * UINT64_C(0x9e3779b97f4a7c15);
    if ((int64_t)((unsigned __int128)chance * (uint64_t)both_ns >> 64) < later->sample.duration_ns)
        *earlier = *later;
    earlier->sample.looks = 1;
    earlier->sample.duration_ns = both_ns;
}

/* Joins neighbours that together are shorter than that part of their age. */
static void thin(mt_recent_samples *recent, double part)
{
    mt_recent_sample *rows = recent->kept.rows;
    size_t count = 1;
    for (size_t i = 1; i < recent->kept.count; i++) {
        int64_t both_ns = rows[count - 1].sample.duration_ns + rows[i].sample.duration_ns;
        if ((double)both_ns < part * (double)(recent->last_ns - rows[i].sample.time_ns + 1))
            join(&rows[count - 1], &rows[i]);
        else
            rows[count++] = rows[i];
    }
    recent->kept.count = count;
}

mt_status mt_recent_reach(mt_recent_samples *recent, int64_t time_ns, size_t most)
{
    for (; recent->next_ns <= time_ns; read_next(recent)) {
        if (recent->kept.count >= most)
            for (int doublings = 2; recent->kept.count > most * 3 / 4; doublings++)
                thin(recent, __builtin_ldexp(1 / (double)most, doublings));
        MT_TRY(MT_APPEND(&recent->kept, *recent->next, 0));
        recent->last_ns = recent->next_ns;
    }
    return MT_OK;
}
