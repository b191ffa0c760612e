#include "timeline/match/channels.h"

#include "base/hash_map.h"
#include "base/rows.h"
#include "timeline/engine/shuffle_reader.h"

enum { SENDS_READ_PER_RECEIVE = 8 }; /* at most; then the receive is parked instead */

typedef struct parked_end {
    mt_message_end end;
    bool is_send;
    struct parked_end *next;
} parked_end;

/* All sends or all receives, and never empty. */
typedef struct {
    mt_channel key;
    parked_end *first, *last;
} queue;

/* Receives whose source or tag was never resolved, and that no send has been counted against. */
typedef struct {
    mt_channel key;
    int64_t recorded, paused;
} wildcard;

typedef struct {
    mt_pairing pairing;
    mt_shuffle_senders senders;
    MT_HASH_MAP(queue) queues;
    MT_HASH_MAP(wildcard) wildcards;
} matcher;

static int64_t places_of(const mt_message_end *end)
{
    return end->flags & MT_OP_PAUSED ? end->bytes : 1;
}

/* Uses up the places that the two have in common. A probe takes none. */
static mt_status meet(matcher *state, int32_t from, mt_message_end *send, mt_message_end *receive,
                      bool *send_spent, bool *receive_spent)
{
    bool has_send = send->posted != MT_NO_MOMENT;
    if (receive->flags & MT_END_PROBE) {
        *send_spent = false;
        *receive_spent = true;
        return has_send ? mt_pair_probe(&state->pairing, from, send, receive) : MT_OK;
    }
    int64_t places = MIN(places_of(send), places_of(receive));
    *send_spent = !(send->flags & MT_OP_PAUSED) || (send->bytes -= places) == 0;
    *receive_spent = !(receive->flags & MT_OP_PAUSED) || (receive->bytes -= places) == 0;
    if (has_send && !(receive->flags & (MT_OP_PAUSED | MT_OP_UNFINISHED)))
        return mt_pair_message(&state->pairing, from, send, receive);
    state->pairing.counts->unseen_sends += !(send->flags & MT_OP_PAUSED);
    state->pairing.counts->unseen_receives += !(receive->flags & MT_OP_PAUSED);
    return MT_OK;
}

/* The unresolved receives that could have taken a message of this channel. */
static wildcard *find_wildcard(const matcher *state, int32_t from, const mt_message_end *end,
                               bool unspent)
{
    const mt_channel patterns[] = {{end->comm, from, MT_TAG_ANY, 0},
                                   {end->comm, MT_PEER_ANY, end->tag, 0},
                                   {end->comm, MT_PEER_ANY, MT_TAG_ANY, 0}};
    for (size_t i = 0; i < MT_COUNT(patterns) && !(end->flags & MT_OP_PARTITIONED); i++) {
        wildcard *found = mt_hash_find(&state->wildcards, patterns[i]);
        if (found && (!unspent || found->recorded || found->paused))
            return found;
    }
    return NULL;
}

static void count_lone_send(matcher *state, int32_t from, const mt_message_end *send)
{
    mt_message_counts *counts = state->pairing.counts;
    wildcard *taker = find_wildcard(state, from, send, true);
    bool taker_was_recorded = taker && taker->recorded;
    if (taker)
        --*(taker_was_recorded ? &taker->recorded : &taker->paused);
    if (send->flags & MT_OP_PAUSED)
        return;
    if (taker_was_recorded || (!taker && send->flags & MT_OP_AMBIGUOUS))
        counts->ambiguous++;
    else if (taker || state->pairing.facts[state->pairing.receiver].is_cut)
        counts->unseen_sends++;
    else
        counts->unmatched_sends++;
}

/* A receive that ended had a send, even if the sender was stopped before it could record it. */
static void count_lone_receive(matcher *state, const mt_message_end *receive)
{
    const mt_rank_facts *from = &state->pairing.facts[receive->peer];
    if (receive->flags & (MT_OP_PAUSED | MT_END_PROBE))
        return;
    if (from->is_cut || receive->flags & MT_OP_AMBIGUOUS ||
        (!from->finalized && receive->completed != MT_NO_MOMENT))
        state->pairing.counts->unseen_receives++;
    else
        state->pairing.counts->unmatched_receives++;
}

static mt_channel channel_of(int32_t from, const mt_message_end *end)
{
    return (mt_channel){end->comm, from, end->tag, end->flags & MT_OP_PARTITIONED};
}

static bool share_channel(const mt_message_end *a, const mt_message_end *b)
{
    return a->tag == b->tag && a->comm == b->comm && !((a->flags ^ b->flags) & MT_OP_PARTITIONED);
}

static mt_status park(matcher *state, int32_t from, const mt_message_end *end, bool is_send)
{
    parked_end *parked = malloc(sizeof *parked);
    queue *channel = parked ? mt_hash_at(&state->queues, channel_of(from, end)) : NULL;
    if (!channel) {
        free(parked);
        return mt_fail_memory();
    }
    *parked = (parked_end){*end, is_send, NULL};
    *(channel->first ? &channel->last->next : &channel->first) = parked;
    channel->last = parked;
    return MT_OK;
}

static mt_status meet_queue(matcher *state, int32_t from, mt_message_end *end, bool is_send,
                            bool *spent)
{
    queue *channel = mt_hash_find(&state->queues, channel_of(from, end));
    while (channel && !*spent && channel->first->is_send != is_send) {
        parked_end *first = channel->first;
        bool first_spent;
        MT_TRY(is_send ? meet(state, from, end, &first->end, spent, &first_spent)
                       : meet(state, from, &first->end, end, &first_spent, spent));
        if (!first_spent)
            continue;
        if (!(channel->first = first->next)) {
            mt_hash_remove(&state->queues, channel);
            channel = NULL;
        }
        free(first);
    }
    return MT_OK;
}

/* Lets `end` meet the ends of the other kind that are parked in its channel. */
static inline mt_status meet_parked(matcher *state, int32_t from, mt_message_end *end, bool is_send,
                                    bool *spent)
{
    *spent = places_of(end) == 0;
    return state->queues.count ? meet_queue(state, from, end, is_send, spent) : MT_OK;
}

static mt_shuffle_sender *find_sender(const matcher *state, int32_t rank)
{
    size_t low = 0, high = state->senders.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (state->senders.rows[middle].sender == rank)
            return &state->senders.rows[middle];
        if (state->senders.rows[middle].sender < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static inline bool next_send(mt_shuffle_sender *from, mt_message_end *send)
{
    const mt_message_end *next = mt_shuffle_next(&from->reader, mt_message_end);
    if (next)
        *send = *next;
    return next;
}

static mt_status take_receive(matcher *state, mt_message_end *receive)
{
    mt_shuffle_sender *from = find_sender(state, receive->peer);
    bool spent, send_spent;
    MT_TRY(meet_parked(state, receive->peer, receive, false, &spent));
    for (int read = 0; !spent && read < SENDS_READ_PER_RECEIVE; read++) {
        mt_message_end send;
        if (!from || !next_send(from, &send)) {
            count_lone_receive(state, receive);
            return MT_OK;
        }
        MT_TRY(meet_parked(state, from->sender, &send, true, &send_spent));
        if (!send_spent && share_channel(&send, receive))
            MT_TRY(meet(state, from->sender, &send, receive, &send_spent, &spent));
        if (!send_spent)
            MT_TRY(park(state, from->sender, &send, true));
    }
    return spent ? MT_OK : park(state, receive->peer, receive, false);
}

static mt_status take_unresolved(matcher *state, const mt_message_end *receive)
{
    if (receive->flags & MT_END_PROBE || places_of(receive) <= 0)
        return MT_OK;
    wildcard *pattern =
        mt_hash_at(&state->wildcards, {receive->comm, receive->peer, receive->tag, 0});
    if (!pattern)
        return mt_fail_memory();
    int64_t *places = receive->flags & MT_OP_PAUSED ? &pattern->paused : &pattern->recorded;
    *places = MIN(*places + places_of(receive), MT_MAX_NODE_NS);
    return MT_OK;
}

static mt_status take_receives(matcher *state, mt_shuffle_reader *receives)
{
    for (const mt_message_end *next; (next = mt_shuffle_next(receives, mt_message_end));) {
        mt_message_end receive = *next;
        if (receive.peer == MT_PEER_ANY || receive.tag == MT_TAG_ANY) {
            MT_TRY(take_unresolved(state, &receive));
            continue;
        }
        if (state->wildcards.count && find_wildcard(state, receive.peer, &receive, false))
            receive.flags |= MT_OP_AMBIGUOUS;
        MT_TRY(take_receive(state, &receive));
    }
    return MT_OK;
}

static mt_status take_last_sends(matcher *state)
{
    MT_EACH (from, &state->senders) {
        for (mt_message_end send; next_send(from, &send);) {
            bool spent;
            MT_TRY(meet_parked(state, from->sender, &send, true, &spent));
            if (!spent)
                count_lone_send(state, from->sender, &send);
        }
    }
    return MT_OK;
}

static void count_and_free_parked(matcher *state, bool is_whole)
{
    mt_message_counts *counts = state->pairing.counts;
    MT_HASH_EACH (channel, &state->queues) {
        for (parked_end *parked = channel->first, *next; parked; parked = next) {
            if (parked->is_send)
                count_lone_send(state, channel->key.peer, &parked->end);
            else
                count_lone_receive(state, &parked->end);
            next = parked->next;
            free(parked);
        }
    }
    MT_HASH_EACH (pattern, &state->wildcards)
        *(is_whole ? &counts->unmatched_receives : &counts->unseen_receives) += pattern->recorded;
    mt_hash_free(&state->queues);
    mt_hash_free(&state->wildcards);
}

mt_status mt_match_receiver(const mt_pairing *pairing, bool is_whole, mt_shuffle *sends,
                            mt_shuffle *receives)
{
    matcher state = {.pairing = *pairing};
    mt_shuffle_reader reader = mt_shuffle_reader_open(receives, pairing->receiver);
    mt_status status = mt_shuffle_senders_open(&state.senders, sends, pairing->receiver);
    if (status == MT_OK)
        status = take_receives(&state, &reader);
    if (status == MT_OK)
        status = take_last_sends(&state);
    count_and_free_parked(&state, is_whole);
    mt_shuffle_senders_close(&state.senders);
    mt_shuffle_reader_close(&reader);
    return status;
}
