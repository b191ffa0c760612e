#include "trace/spool/gaps.h"

#include "base/rows.h"

static mt_status hold(mt_gap_filter *filter, const mt_channel_key *key, int64_t places)
{
    mt_op op = {.comm = key->comm,
                .peer = key->peer,
                .tag = key->tag,
                .kind = (uint8_t)key->kind,
                .flags = (key->flags & MT_OP_PARTITIONED) | MT_OP_PAUSED,
                .sequence = places};
    bool is_sound = (op.kind == MT_OP_SEND || op.kind == MT_OP_RECEIVE) && op.peer >= 0 &&
                    op.peer < filter->walk->spool->bounds.ranks;
    return places && is_sound && op.comm != MT_COMM_UNLISTED
               ? mt_operations_add(filter->operations, MT_RECORD_DONE, &op, MT_NO_CALL)
               : MT_OK;
}

static mt_status list_gap(const mt_gap_filter *filter, uint64_t end)
{
    mt_spool *spool = filter->walk->spool;
    return MT_APPEND(&spool->profile.gaps, mt_spool_time_ns(spool, MIN(filter->start, end)),
                     mt_spool_time_ns(spool, end));
}

static mt_status open_gap(mt_gap_filter *filter, mt_gap_lane *lane)
{
    if (lane->is_in_gap)
        return MT_OK;
    lane->is_in_gap = true;
    if (filter->lanes_in_gap++)
        return MT_OK;
    filter->start = lane->end;
    MT_EACH (each, &filter->lanes)
        filter->start = MAX(filter->start, each->end);
    return mt_operations_abandon(filter->operations);
}

static mt_status close_gap(mt_gap_filter *filter, mt_gap_lane *lane, uint64_t end)
{
    lane->is_in_gap = false;
    if (--filter->lanes_in_gap)
        return MT_OK;
    MT_EACH (each, &filter->lanes)
        MT_HASH_EACH (channel, &each->channels) {
            MT_TRY(hold(filter, &channel->key, channel->owed));
            channel->owed = 0;
        }
    return list_gap(filter, end);
}

/* After a gap the excerpt's counts hold, and no others. */
static mt_status take_channels(const mt_spool *spool, mt_gap_lane *lane,
                               const mt_excerpt_head *excerpt)
{
    const mt_channel *listed = excerpt ? (const mt_channel *)(excerpt + 1) : NULL;
    lane->is_partial = !excerpt || excerpt->channels >= spool->most_channels;
    if (!excerpt)
        mt_hash_free(&lane->channels);
    for (size_t i = 0; excerpt && i < excerpt->channels; i++) {
        mt_gap_channel *channel = mt_hash_at(&lane->channels, listed[i].key);
        if (!channel)
            return mt_fail_memory();
        channel->owed = mt_plus(channel->owed, mt_minus(listed[i].places, channel->seen));
        channel->seen = listed[i].places;
    }
    return MT_OK;
}

static mt_status take_op(mt_gap_filter *filter, const mt_walker *at, mt_gap_lane *lane,
                         mt_record *record)
{
    mt_op *op = &record->op;
    int64_t places = mt_channel_places(record->type, op);
    mt_channel_key key = mt_channel_of(op);
    bool is_dropped = filter->lanes_in_gap;
    if (op->comm == MT_COMM_UNLISTED)
        op->flags |= MT_OP_AMBIGUOUS;
    if (!places)
        return MT_OK;
    mt_gap_channel *channel = mt_hash_find(&lane->channels, key);
    if (!channel && lane->is_partial)
        op->flags |= MT_OP_AMBIGUOUS;
    else if (!channel && (at->is_unwritten || is_dropped) &&
             lane->channels.count < filter->walk->spool->most_channels &&
             !(channel = mt_hash_at(&lane->channels, key)))
        return mt_fail_memory();
    if (channel && at->is_unwritten)
        channel->seen = mt_plus(channel->seen, places);
    if (channel && is_dropped) {
        channel->owed = mt_plus(channel->owed, places);
        return MT_OK;
    }
    bool has_row = !is_dropped && (record->type != MT_RECORD_COMPLETE ||
                                   mt_operations_is_open(filter->operations, op->request));
    return has_row ? MT_OK : hold(filter, &key, places);
}

mt_status mt_gap_filter_take(mt_gap_filter *filter, mt_record_type type, mt_record *record,
                             bool *is_kept)
{
    mt_walker *at = filter->walk->first;
    mt_gap_lane *lane = mt_array_at(&filter->lanes, (size_t)(at - filter->walk->walkers));
    *is_kept = false;
    if (!lane)
        return mt_fail_memory();
    if (at->follows_gap) {
        at->follows_gap = false;
        MT_TRY(open_gap(filter, lane));
        MT_TRY(take_channels(filter->walk->spool, lane, at->excerpt));
    }
    if (!mt_walk_take(filter->walk, type, record))
        return MT_OK;
    if (mt_record_is_op(type))
        MT_TRY(take_op(filter, at, lane, record));
    if (mt_record_is_call(type) || type == MT_RECORD_THREAD) {
        if (lane->is_in_gap)
            MT_TRY(close_gap(filter, lane, record->start));
        if (!filter->lanes_in_gap)
            lane->end = type == MT_RECORD_THREAD ? record->start : record->end;
    }
    *is_kept = !filter->lanes_in_gap;
    return MT_OK;
}

mt_status mt_gap_filter_end(mt_gap_filter *filter, mt_status status)
{
    if (status == MT_OK && filter->lanes_in_gap)
        status = list_gap(filter, mt_spool_wall_end(filter->walk->spool));
    MT_EACH (lane, &filter->lanes)
        mt_hash_free(&lane->channels);
    free(filter->lanes.rows);
    return status;
}
