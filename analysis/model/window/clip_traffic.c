#include "model/window/clip_traffic.h"

#include "base/hash_map.h"

typedef struct {
    int32_t key;
    mt_peer_row row;
} peer_entry;

typedef struct {
    MT_HASH_MAP(peer_entry) peers;
    mt_size_row sizes[64]; /* by the bits that a size takes */
} traffic;

static void add_one_sided(mt_peer_row *peer, const mt_op_row *op)
{
    bool fetches = op->kind == MT_OP_GET || op->bytes_received > 0;
    peer->rma_messages_sent += !fetches || op->bytes_sent > 0;
    peer->rma_messages_received += fetches;
    mt_add(&peer->rma_bytes_sent, op->bytes_sent);
    mt_add(&peer->rma_bytes_received, op->bytes_received);
}

static void add_send(traffic *self, mt_site_row *site, mt_peer_row *peer, int64_t bytes)
{
    mt_size_row *size = &self->sizes[bytes ? 64 - __builtin_clzll((uint64_t)bytes) : 0];
    site->messages_sent++;
    peer->messages_sent++;
    size->messages++;
    mt_add(&site->message_bytes, bytes);
    mt_add(&peer->bytes_sent, bytes);
    mt_add(&size->bytes, bytes);
}

static mt_status add_op(traffic *self, mt_site_row *site, const mt_op_row *op)
{
    bool is_one_sided = op->kind >= MT_OP_PUT && op->kind <= MT_OP_ACCUMULATE;
    bool has_received = op->kind != MT_OP_PROBE && !(op->flags & MT_OP_UNFINISHED) &&
                        !(op->kind == MT_OP_RECEIVE && op->flags & MT_OP_FREED);
    mt_add(&site->bytes_sent, op->bytes_sent);
    mt_add(&site->bytes_received, has_received ? op->bytes_received : 0);
    if (op->kind != MT_OP_SEND && !is_one_sided)
        return MT_OK;
    peer_entry *peer = mt_hash_at(&self->peers, op->peer);
    if (!peer)
        return mt_fail_memory();
    if (is_one_sided)
        add_one_sided(&peer->row, op);
    else
        add_send(self, site, &peer->row, MAX(op->bytes_sent, 0));
    return MT_OK;
}

/* The job counts a message at its sender, so receives add to no peer. */
static mt_status list(traffic *self, mt_profile *profile)
{
    profile->peers.count = profile->sizes.count = 0;
    MT_HASH_EACH (peer, &self->peers) {
        mt_peer_row *row = mt_array_push(&profile->peers);
        if (!row)
            return mt_fail_memory();
        *row = peer->row;
        row->peer = peer->key;
    }
    for (size_t bits = 0; bits < MT_COUNT(self->sizes); bits++)
        if (self->sizes[bits].messages > 0)
            MT_TRY(MT_APPEND(&profile->sizes, (int64_t)(UINT64_C(1) << bits >> 1),
                             self->sizes[bits].messages, self->sizes[bits].bytes));
    return MT_OK;
}

static mt_status count(traffic *self, mt_window_part *part, const mt_call_sites *sites)
{
    mt_long_rows ops;
    mt_long_rows_open(&ops, part->file, MT_STREAM_OPERATIONS,
                      "call,bytes_sent,bytes_received,peer,flags,kind");
    mt_long_rows_seek(&ops, part->ops.first);
    for (const mt_op_row *op; ops.index + 1 < part->ops.end && (op = mt_long_rows_next(&ops));) {
        size_t call = (size_t)(op->call - part->calls.first);
        if (call < sites->count && sites->rows[call] >= 0 &&
            !(op->flags & (MT_OP_PAUSED | MT_OP_CANCELLED)))
            MT_TRY(add_op(self, &part->profile.sites.rows[sites->rows[call]], op));
    }
    MT_TRY(mt_long_rows_close(&ops));
    return list(self, &part->profile);
}

mt_status mt_clip_traffic(mt_window_part *part, const mt_call_sites *sites)
{
    traffic self = {0};
    mt_status status = count(&self, part, sites);
    mt_hash_free(&self.peers);
    return status;
}
