/* Folds records into totals. The running rank does it past the timeline's end, and the packer for
 * the rest, so both modes count by the same rules. The order of blocks does not matter. */
#ifndef MT_TRACE_SPOOL_TOTALS_H
#define MT_TRACE_SPOOL_TOTALS_H

#include "base/hash_map.h"
#include "trace/spool/cursor.h"

/* With what `owner` is. */
typedef enum {
    MT_TALLY_SITE = 1,
    MT_TALLY_PEER,
    MT_TALLY_SIZE,       /* the bits that a message's size takes */
    MT_TALLY_COUNTER,    /* thread */
    MT_TALLY_SITE_COUNT, /* site */
    MT_TALLY_REGION,
    MT_TALLY_REGION_COUNT, /* region */
    MT_TALLY_PROGRESS,     /* communicator */
    MT_TALLY_THREAD,
    MT_TALLY_SLOT,
    MT_TALLY_ONE_SIDED,    /* target */
    MT_TALLY_STACK,        /* thread times 16, plus state; the event is the frame plus one */
    MT_TALLY_PATH,         /* site; the event is the frame plus one */
    MT_TALLY_FRAME_COUNTS, /* frame; the event counts in steps of MT_COUNTS_PER_TALLY */
    MT_TALLY_TIMES,        /* thread */
    MT_TALLY_LAST_STACK,   /* thread */
    MT_TALLY_UNRECORDED,   /* thread */
    MT_TALLY_REPEATS,      /* site */
    MT_TALLY_KIND_COUNT,
} mt_tally_kind;

enum { MT_TALLY_STATE_BITS = 4, MT_COUNTS_PER_TALLY = 8 };

/* Part of the spool's format. Unsigned, so that a damaged file cannot make a sum undefined. */
typedef struct {
    uint64_t key;
    union {
        struct {
            uint64_t calls, ticks, polls, poll_ticks;
            uint64_t bytes_sent, bytes_received, messages, message_bytes;
        } site;
        struct {
            uint64_t messages_sent, bytes_sent, messages_received, bytes_received;
        } traffic; /* of a peer, a size or a target */
        struct {
            int64_t time, value, in_mpi, highest;
            uint64_t flags;
        } counter;
        uint64_t count;
        struct {
            uint64_t calls, ticks, mpi_ticks;
        } region;
        struct {
            uint64_t posted, site; /* one more than the latest sequence number */
        } progress;
        struct {
            uint64_t site, start, end;   /* of its last call */
            uint64_t polls, polls_start; /* of the unbroken polling that it ended with */
            uint64_t late_mpi_ticks;     /* in calls that began in the window */
            uint64_t mpi_ticks;
        } thread;
        struct {
            uint64_t block; /* the number of the last one folded */
        } slot;
        uint64_t stack_ticks[MT_TIME_KIND_COUNT];
        struct {
            uint64_t sampled_ticks, exact_ticks;
        } path;
        uint64_t counts[MT_COUNTS_PER_TALLY];
        struct {
            uint64_t until; /* twice the time, plus one if the thread's life ends there */
            mt_thread_times ticks;
        } times;
        struct {
            uint64_t time, frame, state, kind; /* the frame plus one */
        } last_stack;
        struct {
            uint64_t time, since, site, frame; /* the last two plus one; 0 if not known */
        } unrecorded;                          /* the latest sample in a call that has no record */
    };
} mt_tally;

enum { MT_RECENT_TALLIES = 32 };

typedef struct {
    uint64_t key;
} mt_tally_name;
typedef MT_HASH_MAP(mt_tally_name) mt_tally_keys;

/* Zero is empty. */
typedef struct {
    MT_HASH_MAP(mt_tally) tallies;
    uint64_t window_start,
        window_end; /* where neither the timeline nor the header gives MPI time */
    bool incomplete;
    mt_tally_keys *changed; /* unless NULL, gets the key of each tally that is not among `recent` */
    mt_tally *recent[MT_TALLY_KIND_COUNT][MT_RECENT_TALLIES]; /* by kind and owner */
    mt_tally spare; /* takes the sums that found no room */
} mt_totals;

static inline uint64_t mt_tally_key(mt_tally_kind kind, int32_t owner, int32_t event)
{
    return (uint64_t)kind << 56 | (uint64_t)(uint32_t)owner << 16 | (uint16_t)event;
}

static inline mt_tally_kind mt_tally_kind_of(const mt_tally *tally)
{
    return (mt_tally_kind)(tally->key >> 56);
}

static inline int32_t mt_tally_owner(const mt_tally *tally)
{
    return (int32_t)(uint32_t)(tally->key >> 16);
}

static inline int32_t mt_tally_event(const mt_tally *tally)
{
    return (uint16_t)tally->key;
}

mt_tally *mt_totals_look_up(mt_totals *totals, uint64_t key, mt_tally **recent);

/* Never NULL. */
static inline mt_tally *mt_totals_at(mt_totals *totals, mt_tally_kind kind, int32_t owner,
                                     int32_t event)
{
    uint64_t key = mt_tally_key(kind, owner, event);
    mt_tally **recent = &totals->recent[kind][(uint32_t)owner % MT_RECENT_TALLIES];
    return *recent && (*recent)->key == key ? *recent : mt_totals_look_up(totals, key, recent);
}

/* All zeros if there is none. */
const mt_tally *mt_totals_find(const mt_totals *totals, mt_tally_kind kind, int32_t owner);

void mt_totals_add_one_sided(mt_totals *totals, mt_op_kind kind, int32_t target, int64_t bytes_sent,
                             int64_t bytes_received);

void mt_totals_set_window(mt_totals *totals, const mt_spool_header *header);

/* Calls and operations are in adding.h. */
void mt_totals_add_rare(mt_totals *totals, mt_record_type type, const mt_rare_record *record);

#endif
