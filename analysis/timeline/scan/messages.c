#include "timeline/scan/messages.h"

#include <stdlib.h>
#include <sys/param.h>

#include "timeline/scan/sites.h"

enum { FEWEST_HELD = 1024, SEND_VARIETY = 1 << 16 };

/* An end on its way to the shuffle. It is written when it has completed and is no longer held. */
typedef struct mt_kept_end {
    mt_open_operation open;
    mt_message_scan *scan;
    mt_message_end end;
    bool is_send;
    int holders;
    int64_t posting_end; /* a moment */
    int32_t posting_thread, posting_site;
} kept_end;

static inline void write_end(mt_message_scan *scan, const mt_message_end *end, bool is_send)
{
    if (is_send)
        *mt_shuffle_add(scan->sends, end->peer, mt_message_end) = *end;
    else
        *mt_shuffle_add(scan->receives, scan->calls->rank, mt_message_end) = *end;
}

static inline void complete(mt_message_end *end, bool is_send, const mt_timed_call *call)
{
    if (!call) {
        end->flags |= MT_OP_UNFINISHED;
        return;
    }
    end->completed = call->end;
    end->blocked_ns = call->blocked_ns;
    end->overlap_ns = mt_call_compute_ns(call) - end->compute_ns;
    end->thread = is_send ? end->thread : call->thread;
}

static inline void complete_posted(const mt_calls *calls, mt_message_end *end, bool is_send,
                                   int32_t posting_site, const mt_timed_call *call)
{
    mt_timed_call joined;
    if (call && !(end->flags & MT_END_PROBE))
        mt_call_count_message(call, end->bytes);
    if (call && mt_call_resumes(call, posting_site, end->posted))
        call = mt_calls_join(calls, end->posted, end->compute_ns, call, &joined);
    complete(end, is_send, call);
}

static void release(kept_end *kept)
{
    if (--kept->holders > 0)
        return;
    write_end(kept->scan, &kept->end, kept->is_send);
    free(kept);
}

static void complete_kept(mt_open_operation *operation, const mt_timed_call *call)
{
    kept_end *kept = (kept_end *)operation;
    complete_posted(kept->scan->calls, &kept->end, kept->is_send, kept->posting_site, call);
    release(kept);
}

/* A copy that the caller holds, and that waits for end_call if that is still to be read. */
static kept_end *keep(mt_message_scan *scan, const mt_message_end *end, bool is_send,
                      int64_t end_call)
{
    kept_end *kept = malloc(sizeof *kept);
    bool ends_later = end_call >= scan->calls->count;
    if (!kept)
        return NULL;
    *kept = (kept_end){{complete_kept}, scan, *end, is_send, .holders = 1 + ends_later};
    if (!ends_later || mt_calls_await(scan->calls, end_call, &kept->open))
        return kept;
    free(kept);
    return NULL;
}

static mt_channel channel_of(const mt_message_end *end, bool is_send)
{
    int32_t variety = end->flags & (MT_OP_PAUSED | MT_OP_PARTITIONED);
    return (mt_channel){end->comm, end->peer, end->tag, variety | (is_send ? SEND_VARIETY : 0)};
}

/* Lets go of ends whose posting calls had ended by `moment`: nothing can race them now. */
static mt_status release_held(mt_message_scan *scan, int64_t moment)
{
    __typeof__(scan->held) still = {0};
    mt_status status = MT_OK;
    MT_HASH_EACH (held, &scan->held) {
        mt_held_end *moved = NULL;
        if (held->end->posting_end > moment && !(moved = mt_hash_at(&still, held->key)))
            status = mt_fail_memory();
        if (moved)
            moved->end = held->end;
        else
            release(held->end);
    }
    mt_hash_free(&scan->held);
    scan->held = still;
    scan->held_limit = 2 * still.count;
    return status;
}

/* MPI gives no order to the calls of two threads that overlap. So each channel holds the end whose
 * posting call ends last, and one that is posted before then races it. */
static mt_status hold(mt_message_scan *scan, kept_end *kept)
{
    mt_held_end *held = mt_hash_at(&scan->held, channel_of(&kept->end, kept->is_send));
    if (!held) {
        release(kept);
        return mt_fail_memory();
    }
    kept_end *other = held->end;
    int64_t posted = kept->end.posted;
    if (other && other->posting_thread != kept->posting_thread && other->posting_end > posted) {
        other->end.flags |= MT_OP_AMBIGUOUS;
        kept->end.flags |= MT_OP_AMBIGUOUS;
    }
    bool replaces = !other || kept->posting_end >= other->posting_end;
    held->end = replaces ? kept : other;
    if (other)
        release(replaces ? other : kept);
    if (posted != MT_NO_MOMENT && scan->held.count > scan->held_limit + FEWEST_HELD)
        return release_held(scan, posted);
    return MT_OK;
}

static mt_status list_returns(mt_message_scan *scan, mt_reader *reader)
{
    mt_op_row rows[MT_SCAN_BATCH_ROWS];
    int64_t order = 0;
    for (size_t count = MT_SCAN_BATCH_ROWS; count == MT_SCAN_BATCH_ROWS;) {
        /* Damage is reported when the scan itself gets there. */
        if (mt_reader_read(reader, rows, MT_SCAN_BATCH_ROWS, &count) != MT_OK)
            break;
        for (const mt_op_row *row = rows; row < rows + count; row++, order++) {
            const mt_comm_row *comm = row->flags & MT_OP_PAUSED && row->sequence < 0
                                          ? mt_profile_comm(scan->calls->profile, row->comm)
                                          : NULL;
            if (!comm)
                continue;
            mt_message_end end = {.comm = (int64_t)comm->key,
                                  .peer = row->peer,
                                  .tag = row->tag,
                                  .flags = row->flags};
            mt_returned_place *place =
                mt_hash_at(&scan->returns, channel_of(&end, row->kind == MT_OP_SEND));
            if (!place)
                return mt_fail_memory();
            place->last_row = order;
        }
    }
    return MT_OK;
}

/* A paused row is held while a place of it may be given back. Few ever are, so looking ahead for
 * them keeps memory from growing with the channels. */
static mt_status find_returns(mt_message_scan *scan)
{
    mt_reader *reader;
    scan->knows_returns = true;
    MT_TRY(mt_reader_open(scan->calls->file, &mt_rank_streams[MT_STREAM_OPERATIONS],
                          "sequence,comm,peer,tag,flags,kind", &reader));
    mt_status status = list_returns(scan, reader);
    mt_reader_close(reader);
    return status;
}

static mt_status hold_places(mt_message_scan *scan, const mt_message_end *end, bool is_send)
{
    const mt_returned_place *place = mt_hash_find(&scan->returns, channel_of(end, is_send));
    if (!place || place->last_row < end->order) {
        write_end(scan, end, is_send);
        return MT_OK;
    }
    kept_end *kept = keep(scan, end, is_send, MT_NO_CALL);
    if (!kept)
        return mt_fail_memory();
    kept->posting_end = INT64_MAX;
    return hold(scan, kept);
}

static mt_status take_paused(mt_message_scan *scan, mt_message_end end, bool is_send,
                             int64_t places)
{
    if (!scan->knows_returns)
        MT_TRY(find_returns(scan));
    end.posted = MT_NO_MOMENT;
    end.bytes = MIN(places, MT_MAX_NODE_NS);
    if (places > 0)
        return hold_places(scan, &end, is_send);
    const mt_held_end *held = mt_hash_find(&scan->held, channel_of(&end, is_send));
    if (held)
        held->end->end.bytes = MAX(held->end->end.bytes + places, 0);
    return MT_OK;
}

static mt_status take_posted(mt_message_scan *scan, mt_message_end end, bool is_send,
                             const mt_timed_call *call, int64_t end_call)
{
    bool ends_later = end_call >= scan->calls->count;
    bool may_race = scan->calls->is_threaded && !(end.flags & MT_END_PROBE);
    if (!ends_later && !(end.flags & MT_OP_FREED))
        complete_posted(scan->calls, &end, is_send, call->site,
                        mt_calls_find(scan->calls, end_call));
    if (!ends_later && !may_race) {
        write_end(scan, &end, is_send);
        return MT_OK;
    }
    mt_message_end copy = end; /* so that `end` can stay in registers */
    kept_end *kept = keep(scan, &copy, is_send, end_call);
    if (!kept)
        return mt_fail_memory();
    kept->posting_end = call->end;
    kept->posting_thread = call->thread;
    kept->posting_site = call->site;
    if (may_race)
        return hold(scan, kept);
    release(kept);
    return MT_OK;
}

static void count_unseen(mt_rank_facts *facts, const mt_op_row *row)
{
    if (!(row->flags & MT_OP_PAUSED) && row->kind != MT_OP_PROBE)
        ++*(row->kind == MT_OP_SEND ? &facts->unseen_sends : &facts->unseen_receives);
}

mt_status mt_message_scan_take(mt_message_scan *scan, const mt_op_row *row, int64_t order,
                               const mt_comm_row *comm, const mt_timed_call *call)
{
    bool is_send = row->kind == MT_OP_SEND, is_probe = row->kind == MT_OP_PROBE;
    if (!comm || (row->peer < 0 && (is_send || row->peer != MT_PEER_ANY))) {
        count_unseen(scan->calls->facts, row);
        return MT_OK;
    }
    mt_message_end end = {
        .order = order,
        .comm = (int64_t)comm->key,
        .tag = row->tag,
        .peer = row->peer,
        .flags = (row->flags & ~MT_END_PROBE) | (is_probe ? MT_END_PROBE : 0),
        .thread = call ? call->thread : 0,
        .posted = call ? call->start : MT_NO_MOMENT,
        .compute_ns = call ? call->compute_ns : 0,
        .completed = MT_NO_MOMENT,
        .bytes = is_send ? row->bytes_sent : row->bytes_received,
    };
    if (row->flags & MT_OP_PAUSED)
        return is_probe ? MT_OK : take_paused(scan, end, is_send, row->sequence);
    if (!call) {
        end.flags |= MT_OP_UNFINISHED;
        write_end(scan, &end, is_send);
        return MT_OK;
    }
    if (row->kind == MT_OP_RECEIVE && scan->calls->site_traits[call->site] & MT_SITE_MATCHES) {
        mt_message_end probe = end;
        probe.flags |= MT_END_PROBE;
        complete(&probe, false, call);
        write_end(scan, &probe, false);
    }
    return take_posted(scan, end, is_send, call,
                       row->flags & MT_OP_FREED ? MT_NO_CALL : row->end_call);
}

void mt_message_scan_close(mt_message_scan *scan)
{
    release_held(scan, INT64_MAX);
    mt_hash_free(&scan->returns);
}
