#include <stdlib.h>

#include "timeline/sweep.h"

enum { MOST_OPEN_COLLECTIVES = 1 << 18 };

/* The latest among some members' entries, in the real run and in the ideal one. */
typedef struct {
    mt_cause cause;
    int64_t ideal_ns;
} arrival;

static const arrival nobody = {{-1, INT64_MIN, 0}, INT64_MIN};

typedef struct {
    int64_t serial;
    int32_t members, entered, left;
    bool is_inter;
    arrival sides[2], root;
    int32_t prefix_count;
    arrival prefixes[]; /* of a scan: a Fenwick tree by the members' own ranks */
} collective;

static void include(arrival *latest, const arrival *other)
{
    if (other->cause.time_ns > latest->cause.time_ns)
        latest->cause = other->cause;
    latest->ideal_ns = MAX(latest->ideal_ns, other->ideal_ns);
}

static mt_ledger_key key_of(const mt_link *link)
{
    return (mt_ledger_key){link->collective.comm, link->collective.sequence, link->op_kind, 0};
}

/* Members that are not in the trace never leave. So when too many collectives are open, the older
 * ones that nobody is in are forgotten. */
static mt_status forget_old(mt_sweep *sweep)
{
    mt_ledger kept = {0};
    mt_status status = MT_OK;
    MT_LEDGER_EACH (entry, &sweep->collectives) {
        collective *open = entry->items[0];
        mt_ledger_entry *moved = NULL;
        if (open->left >= open->entered &&
            open->serial < sweep->collective_serial - MOST_OPEN_COLLECTIVES / 2)
            sweep->ideal_is_estimated |= !open->is_inter;
        else if (!(moved = mt_ledger_at(&kept, entry->key)))
            status = mt_fail_memory();
        if (moved)
            moved->items[0] = open;
        else
            free(open);
    }
    free(sweep->collectives.slots);
    sweep->collectives = kept;
    sweep->collective_limit = 2 * kept.count;
    return status;
}

static collective *begin(mt_sweep *sweep, const mt_link *link)
{
    int32_t members = link->collective.members;
    int32_t prefixes = link->op_kind == MT_OP_SCAN ? MIN(members, sweep->merge->rank_count) : 0;
    collective *made = malloc(sizeof *made + (size_t)prefixes * sizeof(arrival));
    if (!made)
        return NULL;
    *made = (collective){.serial = sweep->collective_serial++,
                         .members = members,
                         .is_inter = link->is_inter,
                         .sides = {nobody, nobody},
                         .root = nobody,
                         .prefix_count = prefixes};
    for (int32_t i = 0; i < prefixes; i++)
        made->prefixes[i] = nobody;
    return made;
}

mt_status mt_collective_enter(mt_sweep *sweep, const mt_link *link, const mt_cause *entry,
                              int64_t ideal_ns)
{
    if (sweep->collectives.count > MAX(sweep->collective_limit, MOST_OPEN_COLLECTIVES))
        MT_TRY(forget_old(sweep));
    mt_ledger_entry *slot = mt_ledger_at(&sweep->collectives, key_of(link));
    if (!slot)
        return mt_fail_memory();
    if (!slot->items[0] && !(slot->items[0] = begin(sweep, link))) {
        mt_ledger_remove(&sweep->collectives, slot);
        return mt_fail_memory();
    }
    collective *open = slot->items[0];
    arrival own = {{entry->rank, entry->time_ns, entry->moment}, ideal_ns};
    open->entered++;
    include(&open->sides[link->side], &own);
    if (link->peer == entry->rank)
        open->root = own;
    for (int32_t i = link->collective.own_rank; i >= 0 && i < open->prefix_count; i |= i + 1)
        include(&open->prefixes[i], &own);
    return MT_OK;
}

static arrival latest_before(const collective *open, int32_t own_rank)
{
    arrival latest = nobody;
    for (int32_t end = MIN(own_rank, open->prefix_count); end > 0; end &= end - 1)
        include(&latest, &open->prefixes[end - 1]);
    return latest;
}

/* Returns whether all whom the member needs have entered. */
static bool find_need(const collective *open, const mt_link *link, int32_t rank, mt_need *need)
{
    arrival latest = open->sides[link->side ^ link->is_inter];
    bool is_root = link->peer == rank, is_ready = open->entered >= open->members;
    switch (link->op_kind) {
    case MT_OP_ONE_TO_ALL:
    case MT_OP_ALL_TO_ONE:
        need->is_optional = is_root == (link->op_kind == MT_OP_ONE_TO_ALL);
        if (!is_root) {
            latest = link->peer >= 0 ? open->root : nobody;
            is_ready = latest.cause.rank >= 0;
        }
        is_ready |= need->is_optional;
        break;
    case MT_OP_SCAN:
        latest = latest_before(open, link->collective.own_rank);
        break;
    case MT_OP_MANAGE: /* some synchronise and some do not */
        latest = open->sides[0];
        include(&latest, &open->sides[1]);
        latest = is_ready ? latest : nobody;
        need->meets_all = is_ready;
        break;
    default:
        need->meets_all = true;
    }
    need->cause = latest.cause;
    need->ideal_ns = latest.ideal_ns;
    return is_ready;
}

bool mt_collective_leave(mt_sweep *sweep, const mt_link *link, int32_t rank, bool may_defer,
                         mt_need *need)
{
    *need = (mt_need){.cause = nobody.cause};
    mt_ledger_entry *slot = mt_ledger_find(&sweep->collectives, key_of(link));
    if (!slot)
        return true;
    collective *open = slot->items[0];
    if (!find_need(open, link, rank, need) && may_defer)
        return false;
    if (++open->left >= open->members) {
        free(open);
        mt_ledger_remove(&sweep->collectives, slot);
    }
    return true;
}

void mt_collectives_free(mt_sweep *sweep)
{
    MT_LEDGER_EACH (entry, &sweep->collectives)
        free(entry->items[0]);
    free(sweep->collectives.slots);
}
