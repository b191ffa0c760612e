#include "runtime/spool/readings.h"

#include "runtime/spool/stream.h"

void mt_record_sample(mt_call *call, int32_t thread, int64_t time, mt_boundary boundary,
                      const mt_reading *readings, size_t count)
{
    mt_record_head head = {MT_RECORD_SAMPLE, boundary, 0, thread, time};
    mt_stream_append(call, head, NULL, readings, count);
}

void mt_record_site_counts(mt_call *call, const mt_reading *readings, size_t count)
{
    mt_record_head head = {.type = MT_RECORD_SITE_COUNTS, .thread = mt_stream_thread(call)};
    mt_stream_append(call, head, &(mt_record_span){.owner = (int32_t)call->site.id}, readings,
                     count);
}
