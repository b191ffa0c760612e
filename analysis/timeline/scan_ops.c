#include <stdlib.h>

#include "timeline/scan.h"

enum {
    FEWEST_HELD = 1024,
    SAMPLED_STAYS = 65536, /* of a communicator, each time that its sequence numbers double */
};

/* An operation on its way to the mail. It is posted when it has ended and is no longer held. */
typedef struct {
    mt_message_end end;
    bool is_send;
    int holders;
    int64_t posting_end; /* a moment */
    int32_t posting_thread;
    bool is_collective; /* then it uses only this: */
    mt_link enter;
} operation;

static const mt_timed_call *find_call(const mt_scan *scan, int64_t row)
{
    if (row < 0 || row >= scan->call_count || row < scan->call_count - MT_SCAN_WINDOW_ROWS)
        return NULL;
    return &scan->window[row & (MT_SCAN_WINDOW_ROWS - 1)];
}

static inline void post_end(mt_scan *scan, const mt_message_end *end, bool is_send)
{
    mt_outbox *outbox = &scan->desk->out[is_send ? MT_MAIL_SENDS : MT_MAIL_RECEIVES];
    *(mt_message_end *)mt_outbox_add(outbox, is_send ? end->peer : scan->rank) = *end;
}

static int64_t compute_for_link(const mt_timed_call *call)
{
    return call->has_span ? call->compute_ns : -1;
}

static void post_leave(mt_scan *scan, const mt_link *enter, const mt_timed_call *call)
{
    mt_link *link = mt_outbox_add(&scan->desk->out[MT_MAIL_LINKS], scan->rank);
    *link = *enter;
    link->type = MT_LINK_LEAVE;
    link->moment = call->end;
    link->compute_ns = compute_for_link(call);
    link->length_ns = call->blocked_ns;
}

static void complete(mt_message_end *end, bool is_send, const mt_timed_call *call)
{
    if (!call) {
        end->flags |= MT_OP_UNFINISHED;
        return;
    }
    end->completed = call->end;
    end->blocked_ns = call->blocked_ns;
    end->overlap_ns = compute_for_link(call) - end->compute_ns;
    end->thread = is_send ? end->thread : call->thread;
}

static void release(mt_scan *scan, operation *op)
{
    if (--op->holders > 0)
        return;
    if (!op->is_collective)
        post_end(scan, &op->end, op->is_send);
    free(op);
}

static void finish_first(mt_scan *scan)
{
    operation *op = scan->unfinished.rows[0].item;
    const mt_timed_call *call = find_call(scan, scan->unfinished.rows[0].key);
    mt_heap_pop(&scan->unfinished);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the one freed before has left the heap */
    if (!op->is_collective) {
        complete(&op->end, op->is_send, call);
    } else if (call) {
        post_leave(scan, &op->enter, call);
    }
    release(scan, op);
}

static mt_status read_calls_through(mt_scan *scan, int64_t row)
{
    while (scan->call_count <= row && !scan->calls_ended) {
        MT_TRY(mt_scan_calls(scan));
        while (scan->unfinished.count && scan->unfinished.rows[0].key < scan->call_count)
            finish_first(scan);
    }
    return MT_OK;
}

/* A copy that the caller holds, and that waits for end_call if that is still to be read. */
static operation *keep(mt_scan *scan, const operation *model, int64_t end_call)
{
    operation *op = malloc(sizeof *op);
    if (!op)
        return NULL;
    *op = *model;
    op->holders = 1 + (end_call >= scan->call_count);
    if (op->holders == 1 || mt_heap_push(&scan->unfinished, (mt_heap_entry){end_call, 0, op}))
        return op;
    free(op);
    return NULL;
}

static mt_ledger_key channel_of(const mt_message_end *end, bool is_send)
{
    int32_t variety = end->flags & (MT_OP_PAUSED | MT_OP_PARTITIONED);
    return (mt_ledger_key){end->comm, mt_pair(end->peer, end->tag), variety, is_send};
}

/* Lets go of operations whose posting calls had ended by `moment`: nothing can race them now. */
static mt_status release_held(mt_scan *scan, int64_t moment)
{
    mt_ledger kept = {0};
    mt_status status = MT_OK;
    MT_LEDGER_EACH (entry, &scan->held) {
        operation *op = entry->items[0];
        mt_ledger_entry *moved = NULL;
        if (op->posting_end > moment && !(moved = mt_ledger_at(&kept, entry->key)))
            status = mt_fail_memory();
        if (moved)
            moved->items[0] = op;
        else
            release(scan, op);
    }
    free(scan->held.slots);
    scan->held = kept;
    scan->held_limit = 2 * kept.count;
    return status;
}

/* MPI gives no order to the calls of two threads that overlap. So each channel holds the operation
 * whose posting call ends last, and one that is posted before then races it. A paused row is held
 * too, since a place may be given back. */
static mt_status hold(mt_scan *scan, operation *op)
{
    mt_ledger_entry *entry = mt_ledger_at(&scan->held, channel_of(&op->end, op->is_send));
    if (!entry) {
        release(scan, op);
        return mt_fail_memory();
    }
    operation *other = entry->items[0];
    int64_t posted = op->end.posted;
    if (other && other->posting_thread != op->posting_thread && other->posting_end > posted) {
        other->end.flags |= MT_OP_AMBIGUOUS;
        op->end.flags |= MT_OP_AMBIGUOUS;
    }
    bool replaces = !other || op->posting_end >= other->posting_end;
    entry->items[0] = replaces ? op : other;
    if (other)
        release(scan, replaces ? other : op);
    if (posted != MT_NO_MOMENT && scan->held.count > scan->held_limit + FEWEST_HELD)
        return release_held(scan, posted);
    return MT_OK;
}

static mt_status take_paused(mt_scan *scan, mt_message_end end, bool is_send, int64_t places)
{
    end.bytes = MIN(places, MT_MAX_NODE_NS);
    if (places > 0) {
        operation model = {.end = end, .is_send = is_send, .posting_end = INT64_MAX};
        operation *op = keep(scan, &model, MT_NO_CALL);
        return op ? hold(scan, op) : mt_fail_memory();
    }
    const mt_ledger_entry *entry = mt_ledger_find(&scan->held, channel_of(&end, is_send));
    if (entry && places < 0) {
        operation *op = entry->items[0];
        op->end.bytes = MAX(op->end.bytes + places, 0);
    }
    return MT_OK;
}

static mt_status take_posted(mt_scan *scan, mt_message_end *end, bool is_send,
                             const mt_timed_call *call, int64_t end_call)
{
    bool ends_later = end_call >= scan->call_count;
    bool may_race = scan->is_threaded && !(end->flags & MT_END_PROBE);
    if (!ends_later && !(end->flags & MT_OP_FREED))
        complete(end, is_send, find_call(scan, end_call));
    if (!ends_later && !may_race) {
        post_end(scan, end, is_send);
        return MT_OK;
    }
    operation model = {*end, is_send, .posting_end = call->end, .posting_thread = call->thread};
    operation *op = keep(scan, &model, end_call);
    if (!op)
        return mt_fail_memory();
    if (may_race)
        return hold(scan, op);
    release(scan, op);
    return MT_OK;
}

static void count_unseen(mt_scan *scan, const mt_op_row *row)
{
    if (row->flags & MT_OP_PAUSED || row->kind == MT_OP_PROBE)
        return;
    mt_message_counts *counts = &scan->facts->counts;
    ++*(row->kind == MT_OP_SEND ? &counts->unseen_sends : &counts->unseen_receives);
}

static mt_status take_message(mt_scan *scan, const mt_op_row *row, const mt_timed_call *call)
{
    bool is_send = row->kind == MT_OP_SEND, is_probe = row->kind == MT_OP_PROBE;
    if (!scan->comm || (row->peer < 0 && (is_send || row->peer != MT_PEER_ANY))) {
        count_unseen(scan, row);
        return MT_OK;
    }
    mt_message_end end = {
        .order = scan->op_count,
        .comm = (int64_t)scan->comm->key,
        .tag = row->tag,
        .peer = row->peer,
        .flags = (row->flags & ~MT_END_PROBE) | (is_probe ? MT_END_PROBE : 0),
        .thread = call ? call->thread : 0,
        .posted = call ? call->start : MT_NO_MOMENT,
        .compute_ns = call ? call->compute_ns : 0,
        .completed = MT_NO_MOMENT,
        .bytes = is_send ? row->bytes_sent : row->bytes_received,
    };
    if (row->flags & MT_OP_PAUSED) {
        end.posted = MT_NO_MOMENT;
        return is_probe ? MT_OK : take_paused(scan, end, is_send, row->sequence);
    }
    if (!call) {
        end.flags |= MT_OP_UNFINISHED;
        post_end(scan, &end, is_send);
        return MT_OK;
    }
    if (row->kind == MT_OP_RECEIVE && scan->site_traits[call->site] & MT_SITE_MATCHES) {
        mt_message_end probe = end;
        probe.flags |= MT_END_PROBE;
        complete(&probe, false, call);
        post_end(scan, &probe, false);
    }
    return take_posted(scan, &end, is_send, call,
                       row->flags & MT_OP_FREED ? MT_NO_CALL : row->end_call);
}

/* All members choose the same ones: all at first, then ever fewer. */
static bool is_sampled(int64_t sequence, int32_t members)
{
    int64_t each_doubling = MAX(SAMPLED_STAYS / MAX(members, 128), 8);
    int64_t stride = (INT64_C(1) << (63 - __builtin_clzll(sequence | 1))) / each_doubling;
    return stride < 2 || sequence % (stride | 1) == 0;
}

static void post_stay(mt_scan *scan, const mt_op_row *row, const mt_timed_call *call)
{
    if (!(scan->site_traits[call->site] & MT_SITE_ORDERS) || row->end_call != row->call ||
        scan->comm->remote_size || row->flags & MT_OP_FAILED ||
        (row->kind != MT_OP_BARRIER && row->bytes_sent <= 0 && row->bytes_received <= 0) ||
        row->sequence < 0 || !is_sampled(row->sequence, scan->comm->size))
        return;
    uint64_t instance = (scan->comm->key + (uint64_t)row->sequence * UINT64_C(0x9e3779b97f4a7c15));
    int32_t bucket = (int32_t)((scan->comm->key + (uint64_t)row->sequence / 64) % MT_STAY_BUCKETS);
    bool is_root = row->peer == scan->rank;
    *(mt_stay *)mt_outbox_add(&scan->desk->out[MT_MAIL_STAYS], bucket) = (mt_stay){
        (int64_t)instance,
        mt_moment_ns(call->start),
        mt_moment_ns(call->end),
        scan->facts->node,
        .gives = row->kind != MT_OP_ONE_TO_ALL || is_root,
        .takes = row->kind != MT_OP_ALL_TO_ONE || is_root,
    };
}

/* Whether the local group of an intercommunicator begins with a later rank than the remote one. */
static bool is_second_side(const mt_scan *scan)
{
    const mt_comm_row *comm = scan->comm;
    if (comm->remote_size == 0)
        return false;
    const mt_range_row *local = &scan->profile.members.rows[comm->first_range], *remote = local;
    for (int64_t passed = 0; passed < comm->size; remote++)
        passed += remote->count;
    return local->first > remote->first;
}

static void describe_entry(mt_link *link, const mt_scan *scan, const mt_op_row *row,
                           const mt_timed_call *call)
{
    const mt_comm_row *comm = scan->comm;
    int64_t members = MIN((int64_t)comm->size + comm->remote_size, MT_MAX_RANKS);
    *link = (mt_link){
        .moment = call->start,
        .peer = row->peer,
        .type = MT_LINK_ENTER,
        .op_kind = row->kind,
        .side = is_second_side(scan),
        .is_inter = comm->remote_size > 0,
        .compute_ns = call->compute_ns,
        .length_ns = 0,
        .collective = {(int64_t)comm->key, row->sequence, members, comm->own_rank},
    };
}

static mt_status take_collective(mt_scan *scan, const mt_op_row *row, const mt_timed_call *call)
{
    const mt_comm_row *comm = scan->comm;
    scan->facts->has_neighbor_collectives |= row->kind == MT_OP_NEIGHBOR;
    if (!call || !comm || row->kind == MT_OP_NEIGHBOR || row->flags & MT_OP_AMBIGUOUS)
        return MT_OK;
    if ((int64_t)comm->size + comm->remote_size < 2)
        return MT_OK;
    mt_link enter;
    describe_entry(&enter, scan, row, call);
    *(mt_link *)mt_outbox_add(&scan->desk->out[MT_MAIL_LINKS], scan->rank) = enter;
    if (scan->merge->node_count > 1)
        post_stay(scan, row, call);
    if (row->end_call >= scan->call_count) {
        operation *op =
            keep(scan, &(operation){.is_collective = true, .enter = enter}, row->end_call);
        if (!op)
            return mt_fail_memory();
        release(scan, op);
    } else if (row->end_call >= row->call) {
        post_leave(scan, &enter, find_call(scan, row->end_call));
    }
    return MT_OK;
}

static mt_status take_operation(mt_scan *scan, const mt_op_row *row)
{
    if (row->flags & MT_OP_CANCELLED || row->kind == MT_OP_NONE || row->kind > MT_OP_MANAGE)
        return MT_OK;
    if (row->call >= scan->call_count)
        MT_TRY(read_calls_through(scan, row->call));
    if (!scan->comm || scan->comm->id != row->comm)
        scan->comm = mt_profile_comm(&scan->profile, row->comm);
    const mt_timed_call *call = find_call(scan, row->call);
    return mt_op_is_collective(row->kind) ? take_collective(scan, row, call)
                                          : take_message(scan, row, call);
}

mt_status mt_scan_operations(mt_scan *scan)
{
    mt_reader *reader;
    mt_op_row rows[MT_SCAN_BATCH_ROWS];
    MT_TRY(mt_reader_open(scan->file, &mt_rank_streams[MT_STREAM_OPERATIONS], NULL, &reader));
    for (size_t count = MT_SCAN_BATCH_ROWS; count == MT_SCAN_BATCH_ROWS;) {
        MT_TRY(mt_reader_read(reader, rows, MT_SCAN_BATCH_ROWS, &count));
        for (size_t i = 0; i < count; i++, scan->op_count++)
            MT_TRY(take_operation(scan, &rows[i]));
    }
    return read_calls_through(scan, INT64_MAX);
}

void mt_scan_close_operations(mt_scan *scan)
{
    while (scan->unfinished.count)
        finish_first(scan);
    release_held(scan, INT64_MAX);
    free(scan->unfinished.rows);
}
