#include "runtime/spool/readings.h"

#include <string.h>

#include "runtime/spool/stream.h"

void mt_record_readings(mt_call *call, mt_record_head head, const mt_record_span *span,
                        const mt_reading *readings)
{
    size_t reading_bytes = head.readings * sizeof *readings;
    mt_stream_reserve(call, (sizeof head + sizeof *span + reading_bytes) / 8);
    void *end = mempcpy(call->cursor, &head, sizeof head);
    if (span)
        end = mempcpy(end, span, sizeof *span);
    if (readings)
        end = mempcpy(end, readings, reading_bytes);
    call->cursor = end;
    mt_stream_commit(call);
}

void mt_record_sample(mt_call *call, int32_t thread, int64_t time, mt_boundary boundary,
                      const mt_reading *readings, size_t count)
{
    mt_record_head head = {MT_RECORD_SAMPLE, boundary, (uint16_t)count, thread, time};
    mt_record_readings(call, head, NULL, readings);
}

void mt_record_site_counts(mt_call *call, const mt_reading *readings, size_t count)
{
    mt_record_head head = {MT_RECORD_SITE_COUNTS, 0, (uint16_t)count, call->slot->thread, 0};
    mt_record_readings(call, head, &(mt_record_span){.owner = (int32_t)call->site}, readings);
}
