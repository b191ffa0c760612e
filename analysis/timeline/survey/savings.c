#include "timeline/survey/savings.h"

#include "base/rows.h"

enum { LONG_PERIODS = 40, FEWEST_PERIODS = 3 };

/* Two for each doubling. */
static int32_t magnitude_of(int64_t work_ns)
{
    int bits = 63 - __builtin_clzll((uint64_t)work_ns | 2);
    return 2 * bits + (int32_t)(work_ns >> (bits - 1) & 1);
}

void mt_savings_take_sample(mt_savings *savings, const mt_thread_sample *sample)
{
    mt_make_up *sums = &savings->samples;
    double ns = (double)sample->duration_ns;
    sums->all_ns += ns;
    sums->ns[MT_SAVING_IO] += sample->state == MT_DOING_IO ? ns : 0;
    sums->ns[MT_SAVING_SLEEP] += sample->state == MT_DOING_SLEEP ? ns : 0;
    sums->ns[MT_SAVING_PREEMPTION] += sample->state == MT_DOING_PREEMPTED ? ns : 0;
    if (savings->frame_speeds && sample->frame != MT_NO_FRAME)
        sums->ns[MT_SAVING_SPEED] += ns - ns / savings->frame_speeds[sample->frame];
}

static mt_status add_to_like(mt_savings *savings, int32_t stretch, int32_t magnitude)
{
    mt_like_stretches *like = mt_hash_at(&savings->likes, {stretch, magnitude});
    if (!like)
        return mt_fail_memory();
    like->samples.all_ns += savings->samples.all_ns;
    for (int kind = 0; kind < MT_SAVING_COUNT; kind++) {
        like->samples.ns[kind] += savings->samples.ns[kind];
        savings->has_shared |= savings->samples.ns[kind] != 0;
    }
    return MT_OK;
}

static inline double weight_of(const mt_savings *savings, const mt_span *span)
{
    if (!savings->kept->is_thinned)
        return 1;
    int64_t end_ns = mt_job_time_ns(savings->clock, mt_moment_ns(span->end));
    return span->flags & MT_SPAN_LEFT_OUT ? 0 : mt_kept_weight(savings->kept, end_ns, end_ns);
}

/* Writes that much time, made up like the samples. */
static void write_saving(mt_savings *savings, const mt_span *span, const mt_make_up *samples,
                         int64_t work_ns)
{
    mt_saving row = {.end = span->end};
    double scale = (double)work_ns / samples->all_ns;
    bool saves = false;
    for (int kind = 0; kind < MT_SAVING_COUNT; kind++) {
        row.ns[kind] = (int64_t)MAX(samples->ns[kind] * scale, -0x1p56);
        saves |= row.ns[kind] != 0;
    }
    if (!saves)
        return;
    *mt_shuffle_add(savings->out, savings->rank, mt_saving) = row;
    mt_stretch_total *total = &savings->totals.rows[span->stretch];
    total->sped_ns += weight_of(savings, span) * (double)row.ns[MT_SAVING_SPEED];
}

static bool is_long(const mt_savings *savings, int64_t work_ns)
{
    return work_ns / LONG_PERIODS >= savings->period_ns;
}

mt_status mt_savings_take_span(mt_savings *savings, const mt_span *span, int32_t site_before,
                               int64_t work_ns)
{
    size_t index = (size_t)span->stretch;
    mt_stretch_total *total = index < savings->totals.count ? &savings->totals.rows[index]
                                                            : mt_array_at(&savings->totals, index);
    if (!total)
        return mt_fail_memory();
    if (total->stretch == 0)
        *total = (mt_stretch_total){span->stretch, site_before, .site_after = span->site};
    double weight = weight_of(savings, span);
    total->count += weight;
    total->work_ns += weight * (double)work_ns;
    total->call_ns += weight * (double)(span->span_ns - span->gap_ns);
    if (savings->samples.all_ns == 0)
        return MT_OK;
    if (is_long(savings, work_ns)) {
        write_saving(savings, span, &savings->samples, work_ns);
    } else {
        MT_TRY(add_to_like(savings, span->stretch, magnitude_of(work_ns)));
        MT_TRY(add_to_like(savings, span->stretch, -1));
    }
    savings->samples = (mt_make_up){0};
    return MT_OK;
}

static const mt_make_up *make_up_of(const mt_savings *savings, int32_t stretch, int64_t work_ns)
{
    const mt_like_stretches *any = mt_hash_find(&savings->likes, {stretch, -1});
    if (!any)
        return NULL;
    const mt_like_stretches *like = mt_hash_find(&savings->likes, {stretch, magnitude_of(work_ns)});
    return like && like->samples.all_ns >= FEWEST_PERIODS * (double)savings->period_ns
               ? &like->samples
               : &any->samples;
}

void mt_savings_share_out(mt_savings *savings, mt_shuffle *spans)
{
    if (!savings->has_shared)
        return;
    mt_shuffle_reader reader = mt_shuffle_reader_open(spans, savings->rank);
    int64_t computed_ns = 0;
    for (const mt_span *span; (span = mt_shuffle_next(&reader, mt_span));) {
        int64_t work_ns = mt_span_take_work_ns(span, &computed_ns);
        const mt_make_up *samples = work_ns > 0 && !is_long(savings, work_ns)
                                        ? make_up_of(savings, span->stretch, work_ns)
                                        : NULL;
        if (samples)
            write_saving(savings, span, samples, work_ns);
    }
    mt_shuffle_reader_close(&reader);
}

void mt_savings_free(mt_savings *savings)
{
    mt_hash_free(&savings->likes);
    free(savings->totals.rows);
}
