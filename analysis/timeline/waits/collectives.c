#include "timeline/waits/collectives.h"

#include "base/rows.h"

enum { MOST_OPEN_COLLECTIVES = 1 << 18 };
enum { SOURCES, DESTINATIONS }; /* the sides of a neighbourhood collective */

static const mt_arrival nobody = MT_NO_ARRIVAL;

typedef struct mt_collective {
    int64_t serial;
    int32_t members, entered, inside;
    bool is_inter;
    mt_arrival sides[2], root;
    int32_t prefix_count;
    mt_arrival prefixes[]; /* of a scan: a Fenwick tree by the members' own ranks */
} collective;

static mt_collective_key key_of(const mt_dependency *row, int32_t rank)
{
    return (mt_collective_key){row->collective.comm, row->collective.sequence, row->op_kind,
                               row->op_kind == MT_OP_NEIGHBOR ? rank : -1};
}

/* Members that are not in the trace never come. So when too many collectives are open, the older
 * ones that nobody is in are forgotten. */
static mt_status forget_old(mt_collectives *all)
{
    __typeof__(all->open) kept = {0};
    mt_status status = MT_OK;
    MT_HASH_EACH (entry, &all->open) {
        collective *open = entry->collective;
        mt_open_collective *moved = NULL;
        if (open->inside <= 0 && open->serial < all->serial - MOST_OPEN_COLLECTIVES / 2)
            all->has_forgotten |= !open->is_inter;
        else if (!(moved = mt_hash_at(&kept, entry->key)))
            status = mt_fail_memory();
        if (moved)
            moved->collective = open;
        else
            free(open);
    }
    mt_hash_free(&all->open);
    all->open = kept;
    all->limit = 2 * kept.count;
    return status;
}

static mt_open_collective *begin(mt_collectives *all, const mt_dependency *row, int32_t rank)
{
    int32_t members = row->collective.members;
    if (row->op_kind == MT_OP_NEIGHBOR)
        members = 1 + (int32_t)mt_neighborhood_of(&all->topologies, row->collective.comm, rank)
                          ->sources.count;
    int32_t prefixes = row->op_kind == MT_OP_SCAN ? MIN(members, all->rank_count) : 0;
    collective *made = malloc(sizeof *made + (size_t)prefixes * sizeof(mt_arrival));
    mt_open_collective *entry = made ? mt_hash_at(&all->open, key_of(row, rank)) : NULL;
    if (!entry) {
        free(made);
        return NULL;
    }
    *made = (collective){.serial = all->serial++,
                         .members = members,
                         .is_inter = row->is_inter,
                         .sides = {nobody, nobody},
                         .root = nobody,
                         .prefix_count = prefixes};
    for (int32_t i = 0; i < prefixes; i++)
        made->prefixes[i] = nobody;
    entry->collective = made;
    return entry;
}

/* NULL if memory is short. */
static inline mt_open_collective *find_or_begin(mt_collectives *all, const mt_dependency *row,
                                                int32_t rank)
{
    mt_open_collective *entry = mt_hash_find(&all->open, key_of(row, rank));
    return entry ? entry : begin(all, row, rank);
}

static bool is_over(const collective *open)
{
    return open->inside <= 0 && open->entered >= open->members;
}

static void end(mt_collectives *all, mt_open_collective *entry)
{
    free(entry->collective);
    mt_hash_remove(&all->open, entry);
}

static mt_status enter_neighbors(mt_collectives *all, const mt_dependency *row,
                                 const mt_arrival *own)
{
    const mt_neighborhood *near =
        mt_neighborhood_of(&all->topologies, row->collective.comm, own->cause.rank);
    MT_EACH (destination, &near->destinations) {
        mt_open_collective *entry = find_or_begin(all, row, *destination);
        if (!entry)
            return mt_fail_memory();
        collective *theirs = entry->collective;
        theirs->entered++;
        mt_arrival_include(&theirs->sides[SOURCES], own);
        if (is_over(theirs))
            end(all, entry);
    }
    MT_EACH (source, &near->sources) {
        const mt_open_collective *theirs = mt_hash_find(&all->open, key_of(row, *source));
        if (theirs)
            mt_arrival_include(&theirs->collective->sides[DESTINATIONS], own);
    }
    return MT_OK;
}

mt_status mt_collective_enter(mt_collectives *all, const mt_dependency *row, const mt_arrival *own)
{
    if (all->open.count > MAX(all->limit, MOST_OPEN_COLLECTIVES))
        MT_TRY(forget_old(all));
    const mt_open_collective *entry = find_or_begin(all, row, own->cause.rank);
    if (!entry)
        return mt_fail_memory();
    collective *open = entry->collective;
    open->entered++;
    open->inside++;
    if (row->op_kind == MT_OP_NEIGHBOR)
        return enter_neighbors(all, row, own);
    mt_arrival_include(&open->sides[row->side], own);
    if (row->peer == own->cause.rank)
        open->root = *own;
    for (int32_t i = row->collective.own_rank; i >= 0 && i < open->prefix_count; i |= i + 1)
        mt_arrival_include(&open->prefixes[i], own);
    return MT_OK;
}

static mt_arrival latest_before(const collective *open, int32_t own_rank)
{
    mt_arrival latest = nobody;
    for (int32_t end = MIN(own_rank, open->prefix_count); end > 0; end &= end - 1)
        mt_arrival_include(&latest, &open->prefixes[end - 1]);
    return latest;
}

/* Returns whether all whom the member needs have entered. */
static bool find_need(const mt_collectives *all, const collective *open, const mt_dependency *row,
                      int32_t rank, mt_need *need)
{
    bool is_root = row->peer == rank, is_ready = open->entered >= open->members;
    need->latest = open->sides[row->side ^ row->is_inter];
    need->is_optional = need->is_guess = need->meets_all = false;
    need->met_slots = 0;
    switch (row->op_kind) {
    case MT_OP_ONE_TO_ALL:
    case MT_OP_ALL_TO_ONE:
        need->is_optional = is_root == (row->op_kind == MT_OP_ONE_TO_ALL);
        if (!is_root) {
            need->latest = row->peer >= 0 ? open->root : nobody;
            is_ready = need->latest.cause.rank >= 0;
        }
        return is_ready || need->is_optional;
    case MT_OP_SCAN:
        need->latest = latest_before(open, row->collective.own_rank);
        return is_ready;
    case MT_OP_NEIGHBOR:
        need->met_slots =
            mt_neighborhood_of(&all->topologies, row->collective.comm, rank)->source_slots;
        return is_ready;
    case MT_OP_UNKNOWN_NEIGHBORS:
        need->is_optional = need->is_guess = true;
        return true;
    case MT_OP_MANAGE: /* some synchronise and some do not */
        need->latest = is_ready ? open->sides[0] : nobody;
        if (is_ready)
            mt_arrival_include(&need->latest, &open->sides[1]);
        need->meets_all = is_ready;
        return is_ready;
    default:
        need->meets_all = true;
        return is_ready;
    }
}

bool mt_collective_leave(mt_collectives *all, const mt_dependency *row, int32_t rank,
                         bool may_defer, mt_need *need, mt_arrival *destinations)
{
    mt_open_collective *entry = mt_hash_find(&all->open, key_of(row, rank));
    destinations->cause.rank = -1;
    if (!entry) {
        *need = (mt_need){.latest = nobody};
        return true;
    }
    collective *open = entry->collective;
    if (!find_need(all, open, row, rank, need) && may_defer)
        return false;
    if (row->op_kind == MT_OP_NEIGHBOR)
        *destinations = open->sides[DESTINATIONS];
    open->inside--;
    if (is_over(open))
        end(all, entry);
    return true;
}

void mt_collectives_free(mt_collectives *all)
{
    MT_HASH_EACH (entry, &all->open)
        free(entry->collective);
    mt_hash_free(&all->open);
    mt_topologies_free(&all->topologies);
}
