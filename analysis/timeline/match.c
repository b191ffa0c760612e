/* Pairs a receiver's receives with their sends: within a channel (communicator, sender, tag), the
 * k-th with the k-th. The receives and each sender's sends are read in step, and whichever end
 * comes first is parked in its channel. So memory grows only with how far messages overtake each
 * other. */
#include <stdlib.h>

#include "timeline/merge.h"

enum { SENDS_READ_PER_RECEIVE = 8 }; /* at most; then the receive is parked instead */

typedef struct parked_end {
    mt_message_end end;
    bool is_send;
    struct parked_end *next;
} parked_end;

typedef struct {
    int32_t rank;
    bool ended;
    mt_inbox sends;
} sender;

typedef struct {
    mt_merge *merge;
    mt_desk *desk;
    int32_t receiver;
    mt_message_counts *counts;
    MT_ARRAY(sender) senders; /* by rank */
    mt_ledger channels;       /* to the first and last parked end, all sends or all receives */
    mt_ledger
        wildcards; /* unresolved receives, by pattern: how many were recorded, and were paused */
} matcher;

static int64_t places_of(const mt_message_end *end)
{
    return end->flags & MT_OP_PAUSED ? end->bytes : 1;
}

static inline void post_link(matcher *state, int32_t rank, const mt_message_end *waiting,
                             mt_link_type type, int32_t peer, const mt_message_end *cause)
{
    *(mt_link *)mt_outbox_add(&state->desk->out[MT_MAIL_LINKS], rank) =
        (mt_link){.moment = waiting->completed,
                  .peer = peer,
                  .type = type,
                  .compute_ns = waiting->compute_ns + waiting->overlap_ns,
                  .length_ns = waiting->blocked_ns,
                  .message = {cause->posted, cause->compute_ns}};
}

static mt_status link_receive(matcher *state, int32_t from, const mt_message_end *send,
                              const mt_message_end *receive)
{
    int32_t from_node = state->merge->ranks[from].node;
    int32_t to_node = state->merge->ranks[state->receiver].node;
    if (receive->completed == MT_NO_MOMENT || from == state->receiver)
        return MT_OK;
    post_link(state, state->receiver, receive, MT_LINK_SENDER, from, send);
    if (from_node == to_node)
        return MT_OK;
    return mt_bounds_add(&state->desk->bounds, from_node, to_node, mt_moment_ns(send->posted),
                         mt_moment_ns(receive->completed), receive->blocked_ns);
}

/* A standard send needed its receiver only if the receive was posted during the call that ended it.
 * Between nodes, that cannot be told until the clocks are fitted. */
static void link_send(matcher *state, int32_t from, const mt_message_end *send,
                      const mt_message_end *receive)
{
    if (send->completed == MT_NO_MOMENT || send->flags & MT_OP_BUFFERED || from == state->receiver)
        return;
    int64_t early_ns = mt_moment_ns(send->completed) - mt_moment_ns(receive->posted);
    if (send->flags & MT_OP_SYNCHRONOUS)
        post_link(state, from, send, MT_LINK_SYNCHRONOUS_RECEIVER, state->receiver, receive);
    else if ((early_ns >= 0 && early_ns < send->blocked_ns) ||
             state->merge->ranks[from].node != state->merge->ranks[state->receiver].node)
        post_link(state, from, send, MT_LINK_RECEIVER, state->receiver, receive);
}

static void post_pair(matcher *state, int32_t from, const mt_message_end *send,
                      const mt_message_end *receive, bool is_ambiguous)
{
    bool has_end = receive->completed != MT_NO_MOMENT;
    state->counts->pairs++;
    ++*(is_ambiguous ? &state->counts->ambiguous : &state->counts->matched);
    *(mt_message_pair *)mt_outbox_add(&state->desk->out[MT_MAIL_PAIRS], state->receiver) =
        (mt_message_pair){
            .order = receive->order,
            .comm = send->comm,
            .sender = from,
            .tag = send->tag,
            .send_thread = (uint32_t)send->thread | (is_ambiguous ? MT_PAIR_AMBIGUOUS : 0),
            .receive_thread = (uint32_t)receive->thread,
            .bytes = has_end ? receive->bytes : send->bytes,
            .send_ns = mt_moment_ns(send->posted),
            .receive_ns = mt_moment_ns(has_end ? receive->completed : receive->posted),
        };
}

/* Uses up the places that the two have in common. A probe takes none. */
static mt_status meet(matcher *state, int32_t from, mt_message_end *send, mt_message_end *receive,
                      bool *send_spent, bool *receive_spent)
{
    bool is_ambiguous = (send->flags | receive->flags) & MT_OP_AMBIGUOUS;
    bool has_send = send->posted != MT_NO_MOMENT;
    if (receive->flags & MT_END_PROBE) {
        *send_spent = false;
        *receive_spent = true;
        return has_send && !is_ambiguous ? link_receive(state, from, send, receive) : MT_OK;
    }
    int64_t places = MIN(places_of(send), places_of(receive));
    *send_spent = !(send->flags & MT_OP_PAUSED) || (send->bytes -= places) == 0;
    *receive_spent = !(receive->flags & MT_OP_PAUSED) || (receive->bytes -= places) == 0;
    if (!has_send || receive->flags & (MT_OP_PAUSED | MT_OP_UNFINISHED)) {
        state->counts->unseen_sends += !(send->flags & MT_OP_PAUSED);
        state->counts->unseen_receives += !(receive->flags & MT_OP_PAUSED);
        return MT_OK;
    }
    post_pair(state, from, send, receive, is_ambiguous);
    if (is_ambiguous)
        return MT_OK;
    link_send(state, from, send, receive);
    return link_receive(state, from, send, receive);
}

/* The unresolved receives that could have taken a message of this channel. */
static mt_ledger_entry *find_wildcard(const matcher *state, int32_t from, const mt_message_end *end,
                                      bool unspent)
{
    const int64_t patterns[] = {mt_pair(from, MT_TAG_ANY), mt_pair(MT_PEER_ANY, end->tag),
                                mt_pair(MT_PEER_ANY, MT_TAG_ANY)};
    if (state->wildcards.count == 0 || end->flags & MT_OP_PARTITIONED)
        return NULL;
    for (size_t i = 0; i < MT_COUNT(patterns); i++) {
        mt_ledger_entry *entry =
            mt_ledger_find(&state->wildcards, (mt_ledger_key){.a = end->comm, .b = patterns[i]});
        if (entry && (!unspent || entry->sums[0] || entry->sums[1]))
            return entry;
    }
    return NULL;
}

static void count_lone_send(matcher *state, int32_t from, const mt_message_end *send)
{
    mt_ledger_entry *wildcard = find_wildcard(state, from, send, true);
    bool taker_was_recorded = wildcard && wildcard->sums[0];
    if (wildcard)
        wildcard->sums[!taker_was_recorded]--;
    if (send->flags & MT_OP_PAUSED)
        return;
    if (taker_was_recorded || (!wildcard && send->flags & MT_OP_AMBIGUOUS))
        state->counts->ambiguous++;
    else if (wildcard || state->merge->ranks[state->receiver].is_cut)
        state->counts->unseen_sends++;
    else
        state->counts->unmatched_sends++;
}

/* A receive that ended had a send, even if the sender was stopped before it could record it. */
static void count_lone_receive(matcher *state, const mt_message_end *receive)
{
    const mt_rank_facts *from = &state->merge->ranks[receive->peer];
    if (receive->flags & (MT_OP_PAUSED | MT_END_PROBE))
        return;
    if (from->is_cut || receive->flags & MT_OP_AMBIGUOUS ||
        (!from->finalized && receive->completed != MT_NO_MOMENT))
        state->counts->unseen_receives++;
    else
        state->counts->unmatched_receives++;
}

static mt_ledger_key channel_of(int32_t from, const mt_message_end *end)
{
    return (mt_ledger_key){end->comm, mt_pair(from, end->tag), end->flags & MT_OP_PARTITIONED, 0};
}

static bool share_channel(const mt_message_end *a, const mt_message_end *b)
{
    return a->tag == b->tag && a->comm == b->comm && !((a->flags ^ b->flags) & MT_OP_PARTITIONED);
}

static mt_status park(matcher *state, int32_t from, const mt_message_end *end, bool is_send)
{
    parked_end *parked = malloc(sizeof *parked);
    mt_ledger_entry *channel =
        parked ? mt_ledger_at(&state->channels, channel_of(from, end)) : NULL;
    if (!channel) {
        free(parked);
        return mt_fail_memory();
    }
    *parked = (parked_end){*end, is_send, NULL};
    if (channel->items[0])
        ((parked_end *)channel->items[1])->next = parked;
    else
        channel->items[0] = parked;
    channel->items[1] = parked;
    return MT_OK;
}

/* Lets `end` meet the ends of the other kind that are parked in its channel. */
static mt_status meet_parked(matcher *state, int32_t from, mt_message_end *end, bool is_send,
                             bool *spent)
{
    mt_ledger_entry *channel =
        state->channels.count ? mt_ledger_find(&state->channels, channel_of(from, end)) : NULL;
    *spent = places_of(end) == 0;
    while (channel && !*spent && ((parked_end *)channel->items[0])->is_send != is_send) {
        parked_end *first = channel->items[0];
        bool first_spent;
        MT_TRY(is_send ? meet(state, from, end, &first->end, spent, &first_spent)
                       : meet(state, from, &first->end, end, &first_spent, spent));
        if (!first_spent)
            continue;
        if (!(channel->items[0] = first->next)) {
            mt_ledger_remove(&state->channels, channel);
            channel = NULL;
        }
        free(first);
    }
    return MT_OK;
}

static sender *find_sender(const matcher *state, int32_t rank)
{
    size_t low = 0, high = state->senders.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (state->senders.rows[middle].rank == rank)
            return &state->senders.rows[middle];
        if (state->senders.rows[middle].rank < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static bool next_send(sender *from, mt_message_end *send)
{
    const mt_message_end *next = from->ended ? NULL : mt_inbox_next(&from->sends);
    from->ended = !next;
    if (next)
        *send = *next;
    return next;
}

static mt_status take_receive(matcher *state, mt_message_end *receive)
{
    sender *from = find_sender(state, receive->peer);
    bool spent, send_spent;
    mt_message_end send;
    MT_TRY(meet_parked(state, receive->peer, receive, false, &spent));
    for (int read = 0; !spent && read < SENDS_READ_PER_RECEIVE && from && next_send(from, &send);
         read++) {
        MT_TRY(meet_parked(state, from->rank, &send, true, &send_spent));
        if (!send_spent && share_channel(&send, receive))
            MT_TRY(meet(state, from->rank, &send, receive, &send_spent, &spent));
        if (!send_spent)
            MT_TRY(park(state, from->rank, &send, true));
    }
    if (spent)
        return MT_OK;
    if (from && !from->ended)
        return park(state, from->rank, receive, false);
    count_lone_receive(state, receive);
    return MT_OK;
}

static mt_status take_receives(matcher *state, mt_inbox *receives)
{
    for (const mt_message_end *next; (next = mt_inbox_next(receives));) {
        mt_message_end receive = *next;
        if (receive.peer != MT_PEER_ANY && receive.tag != MT_TAG_ANY) {
            if (find_wildcard(state, receive.peer, &receive, false))
                receive.flags |= MT_OP_AMBIGUOUS;
            MT_TRY(take_receive(state, &receive));
        } else if (!(receive.flags & MT_END_PROBE) && places_of(&receive) > 0) {
            mt_ledger_key pattern = {.a = receive.comm, .b = mt_pair(receive.peer, receive.tag)};
            mt_ledger_entry *entry = mt_ledger_at(&state->wildcards, pattern);
            if (!entry)
                return mt_fail_memory();
            int64_t *sum = &entry->sums[(receive.flags & MT_OP_PAUSED) != 0];
            *sum = MIN(*sum + places_of(&receive), MT_MAX_NODE_NS);
        }
    }
    return MT_OK;
}

static mt_status take_last_sends(matcher *state, sender *from)
{
    for (mt_message_end send; next_send(from, &send);) {
        bool spent;
        MT_TRY(meet_parked(state, from->rank, &send, true, &spent));
        if (!spent)
            count_lone_send(state, from->rank, &send);
    }
    return MT_OK;
}

static void count_and_free_parked(matcher *state)
{
    MT_LEDGER_EACH (channel, &state->channels) {
        for (parked_end *parked = channel->items[0], *next; parked; parked = next) {
            if (parked->is_send)
                count_lone_send(state, mt_pair_high(channel->key.b), &parked->end);
            else
                count_lone_receive(state, &parked->end);
            next = parked->next;
            free(parked);
        }
    }
    bool sees_all = state->merge->result->totals.whole;
    MT_LEDGER_EACH (pattern, &state->wildcards)
        *(sees_all ? &state->counts->unmatched_receives : &state->counts->unseen_receives) +=
            pattern->sums[0];
}

static mt_status find_senders(matcher *state)
{
    mt_mail *sends = &state->merge->mail[MT_MAIL_SENDS];
    size_t count;
    const mt_packet *packets = mt_mail_packets(sends, state->receiver, &count);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first; end < count && packets[end].from == packets[first].from;)
            end++;
        sender *added = mt_array_push(&state->senders);
        if (!added)
            return mt_fail_memory();
        added->rank = packets[first].from;
        added->sends = (mt_inbox){.mail = sends, .next = packets + first, .end = packets + end};
    }
    return MT_OK;
}

mt_status mt_merge_match(mt_merge *merge, mt_desk *desk, int32_t receiver)
{
    matcher state = {merge, desk, receiver, .counts = &merge->ranks[receiver].counts};
    mt_inbox receives = mt_inbox_open(&merge->mail[MT_MAIL_RECEIVES], receiver);
    mt_status status = find_senders(&state);
    if (status == MT_OK)
        status = take_receives(&state, &receives);
    for (size_t i = 0; i < state.senders.count; i++) {
        if (status == MT_OK)
            status = take_last_sends(&state, &state.senders.rows[i]);
        mt_inbox_close(&state.senders.rows[i].sends);
    }
    count_and_free_parked(&state);
    mt_inbox_close(&receives);
    free(state.senders.rows);
    free(state.channels.slots);
    free(state.wildcards.slots);
    return status;
}
