/* Reads a rank's calls as symbols, some of which come once in each pass of a loop. A call is up to
 * three: its site; the same where it begins a burst of calls from there; and its site and size with
 * those of the calls before it, which tells places apart where all calls go through one wrapper. */
#ifndef MT_TIMELINE_LOOP_SYMBOLS_H
#define MT_TIMELINE_LOOP_SYMBOLS_H

#include "timeline/engine/shuffle_reader.h"
#include "timeline/ranks/span.h"

typedef enum { MT_SYMBOL_SITE, MT_SYMBOL_BURST, MT_SYMBOL_CONTEXT, MT_SYMBOL_KINDS } mt_symbol_kind;

/* Never 0. */
typedef uint64_t mt_symbol;

static inline mt_symbol mt_symbol_of(uint64_t value, mt_symbol_kind kind)
{
    return 4 * value + kind + 1;
}

static inline mt_symbol_kind mt_symbol_kind_of(mt_symbol symbol)
{
    return (mt_symbol_kind)(symbol % 4 - 1);
}

/* Where a rank stood at the end of a call. */
typedef struct {
    int64_t call; /* how many came before it, without polls */
    int64_t end_ns, compute_ns;
    int64_t gaps;  /* that the timeline has left out so far */
    int32_t frame; /* the job's, of its path, if that was recorded */
} mt_mark;
typedef MT_ARRAY(mt_mark) mt_marks;

typedef struct {
    int64_t last_call, last_distance;
} mt_site_rhythm;

typedef struct {
    mt_shuffle_reader spans;
    mt_site_rhythm *sites;
    size_t site_count;
    uint64_t context;
    /* Of the call that was read last: */
    mt_mark mark;
    int32_t site;
    mt_symbol symbols[MT_SYMBOL_KINDS]; /* 0 where it is none */
} mt_symbol_reader;

/* Close it also on failure. */
mt_status mt_symbol_reader_open(mt_symbol_reader *reader, mt_shuffle *spans, int32_t rank,
                                size_t site_count);
bool mt_symbol_reader_next(mt_symbol_reader *reader);
void mt_symbol_reader_close(mt_symbol_reader *reader);

static inline bool mt_symbol_reader_is_at(const mt_symbol_reader *reader, mt_symbol symbol)
{
    return reader->symbols[mt_symbol_kind_of(symbol)] == symbol;
}

#endif
