#include "timeline/loop/symbols.h"

#include <stdlib.h>

#include "timeline/ranks/moment.h"

enum { CONTEXT_CALLS = 4, CONTEXT_BITS = 15 }; /* of each, in a symbol */

mt_status mt_symbol_reader_open(mt_symbol_reader *reader, mt_shuffle *spans, int32_t rank,
                                size_t site_count)
{
    *reader = (mt_symbol_reader){mt_shuffle_reader_open(spans, rank),
                                 calloc(site_count + 1, sizeof *reader->sites), site_count,
                                 .mark.call = -1};
    return reader->sites ? MT_OK : mt_fail_memory();
}

void mt_symbol_reader_close(mt_symbol_reader *reader)
{
    mt_shuffle_reader_close(&reader->spans);
    free(reader->sites);
}

/* Small sizes say what a call is for. Large ones drift with the data. */
static uint64_t site_and_size(const mt_span *span)
{
    uint64_t size = span->bytes < 256 ? (uint64_t)span->bytes
                                      : 256 + (uint64_t)__builtin_clzll((uint64_t)span->bytes) / 2;
    return ((uint64_t)span->site * 512 + size + 1) * UINT64_C(0x9e3779b97f4a7c15) >>
           (64 - CONTEXT_BITS);
}

bool mt_symbol_reader_next(mt_symbol_reader *reader)
{
    const mt_span *span;
    while ((span = mt_shuffle_next(&reader->spans, mt_span)) &&
           (span->flags & MT_SPAN_POLLS || (size_t)span->site >= reader->site_count))
        reader->mark.gaps += (span->flags & MT_SPAN_LEFT_OUT) != 0;
    if (!span)
        return false;
    reader->mark = (mt_mark){reader->mark.call + 1, mt_moment_ns(span->end), span->compute_ns,
                             reader->mark.gaps, span->frame};
    reader->site = span->site;
    mt_site_rhythm *rhythm = &reader->sites[span->site];
    int64_t distance = reader->mark.call + 1 - rhythm->last_call;
    bool begins_burst = 2 * distance > 3 * rhythm->last_distance;
    *rhythm = (mt_site_rhythm){reader->mark.call + 1, distance};
    reader->context = (reader->context << CONTEXT_BITS | site_and_size(span)) %
                      (UINT64_C(1) << CONTEXT_CALLS * CONTEXT_BITS);
    reader->symbols[MT_SYMBOL_SITE] = mt_symbol_of((uint64_t)span->site, MT_SYMBOL_SITE);
    reader->symbols[MT_SYMBOL_BURST] =
        begins_burst ? mt_symbol_of((uint64_t)span->site, MT_SYMBOL_BURST) : 0;
    reader->symbols[MT_SYMBOL_CONTEXT] = mt_symbol_of(reader->context, MT_SYMBOL_CONTEXT);
    return true;
}
