#include "export/otf2_comms.h"

#include <stdlib.h>

#include "export/otf2_definitions.h"

typedef struct {
    int32_t place, rank; /* among the chosen, and in its group */
} member;

typedef struct mt_otf2_comm {
    OTF2_StringRef name;
    bool is_inter;
    uint32_t window; /* one more than its number; 0 if it is none */
    size_t local_count;
    MT_ARRAY(uint64_t) places; /* the local group, then the remote */
    MT_ARRAY(member) by_place;
} mt_otf2_comm;

static int by_place(const void *first, const void *second)
{
    const member *a = first, *b = second;
    return MT_ORDER(a->place, b->place);
}

static mt_status add_member(mt_otf2_comm *comm, int32_t place, bool is_local)
{
    uint64_t *in_order = mt_array_push(&comm->places);
    member *sorted = mt_array_push(&comm->by_place);
    if (!in_order || !sorted)
        return mt_fail_memory();
    *in_order = place;
    *sorted = (member){place, comm->places.count - 1 - (is_local ? 0 : comm->local_count)};
    comm->local_count += is_local;
    return MT_OK;
}

static mt_status describe(mt_otf2 *otf2, const mt_comm_row *row, mt_otf2_comm *comm)
{
    const mt_range_row *range = otf2->source->profile.members.rows + row->first_range;
    for (int64_t i = 0, seen = 0; i < row->ranges; i++, range++)
        for (int32_t step = 0; step < range->count; step++, seen++) {
            int32_t place =
                mt_selection_place(otf2->selection, range->first + step * range->stride);
            if (place >= 0)
                MT_TRY(add_member(comm, place, seen < row->size));
        }
    MT_SORT(&comm->by_place, by_place);
    comm->is_inter = row->remote_size > 0;
    return mt_otf2_string(otf2, row->name, &comm->name);
}

static mt_status find_comm(mt_otf2 *otf2, const mt_comm_row *listed, size_t *row)
{
    mt_otf2_comm_row *found = mt_hash_find(&otf2->comm_rows, listed->key);
    if (found) {
        *row = found->row;
        return MT_OK;
    }
    mt_otf2_comm *comm = mt_array_push(&otf2->comms);
    if (!comm || !(found = mt_hash_at(&otf2->comm_rows, listed->key)))
        return mt_fail_memory();
    *row = found->row = otf2->comms.count - 1;
    return describe(otf2, listed, comm);
}

mt_status mt_otf2_find_route(mt_otf2 *otf2, const mt_op_row *row, mt_otf2_route *route)
{
    const mt_comm_row *listed = mt_profile_comm(&otf2->source->profile, row->comm);
    if (!listed)
        return MT_ERR_NOT_FOUND;
    size_t self;
    MT_TRY(find_comm(otf2, listed, &self));
    const mt_otf2_comm *comm = &otf2->comms.rows[self];
    member wanted = {.place = mt_selection_place(otf2->selection, row->peer)};
    const member *peer =
        comm->by_place.count == 0
            ? NULL
            : bsearch(&wanted, comm->by_place.rows, comm->by_place.count, sizeof wanted, by_place);
    *route =
        (mt_otf2_route){(OTF2_CommRef)self, listed->key, comm->is_inter, peer ? peer->rank : -1};
    return MT_OK;
}

OTF2_RmaWinRef mt_otf2_window(mt_otf2 *otf2, const mt_otf2_route *route)
{
    mt_otf2_comm *comm = &otf2->comms.rows[route->comm];
    if (!comm->window)
        comm->window = ++otf2->window_count;
    return comm->window - 1;
}

static mt_status define_group(mt_otf2 *otf2, OTF2_GroupRef self, const uint64_t *members,
                              size_t count)
{
    OTF2_StringRef name;
    MT_TRY(mt_otf2_string(otf2, "", &name));
    OTF2_GroupType type = self == 0 ? OTF2_GROUP_TYPE_COMM_LOCATIONS : OTF2_GROUP_TYPE_COMM_GROUP;
    return mt_otf2_check(otf2, OTF2_GlobalDefWriter_WriteGroup(
                                   otf2->definitions, self, name, type, OTF2_PARADIGM_MPI,
                                   OTF2_GROUP_FLAG_NONE, count, members));
}

/* The location of a rank's first thread is its world rank. */
static mt_status define_rank_locations(mt_otf2 *otf2)
{
    const mt_selection *selection = otf2->selection;
    uint64_t *locations = calloc(selection->count, sizeof *locations);
    if (!locations)
        return mt_fail_memory();
    for (int32_t rank = 0; rank < selection->world_size; rank++)
        if (selection->places[rank] >= 0)
            locations[selection->places[rank]] = rank;
    mt_status status = define_group(otf2, 0, locations, selection->count);
    free(locations);
    return status;
}

/* Readers want definitions in the order of their numbers. */
static mt_status define_windows(mt_otf2 *otf2)
{
    OTF2_CommRef *comms = calloc(otf2->window_count + 1, sizeof *comms);
    if (!comms)
        return mt_fail_memory();
    MT_EACH (comm, &otf2->comms)
        comms[comm->window] = (OTF2_CommRef)(comm - otf2->comms.rows);
    mt_status status = MT_OK;
    for (uint32_t i = 1; i <= otf2->window_count && status == MT_OK; i++)
        status = mt_otf2_check(otf2, OTF2_GlobalDefWriter_WriteRmaWin(
                                         otf2->definitions, i - 1, otf2->comms.rows[comms[i]].name,
                                         comms[i], OTF2_RMA_WIN_FLAG_NONE));
    free(comms);
    return status;
}

mt_status mt_otf2_define_comms(mt_otf2 *otf2)
{
    OTF2_GroupRef group = 0;
    MT_TRY(define_rank_locations(otf2));
    MT_EACH (comm, &otf2->comms) {
        OTF2_CommRef self = (OTF2_CommRef)(comm - otf2->comms.rows);
        MT_TRY(define_group(otf2, ++group, comm->places.rows, comm->local_count));
        if (!comm->is_inter) {
            MT_OTF2_TRY(otf2,
                        OTF2_GlobalDefWriter_WriteComm(otf2->definitions, self, comm->name, group,
                                                       OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
            continue;
        }
        MT_TRY(define_group(otf2, ++group, comm->places.rows + comm->local_count,
                            comm->places.count - comm->local_count));
        MT_OTF2_TRY(otf2, OTF2_GlobalDefWriter_WriteInterComm(otf2->definitions, self, comm->name,
                                                              group - 1, group, OTF2_UNDEFINED_COMM,
                                                              OTF2_COMM_FLAG_NONE));
    }
    return define_windows(otf2);
}

void mt_otf2_free_comms(mt_otf2 *otf2)
{
    MT_EACH (comm, &otf2->comms) {
        free(comm->places.rows);
        free(comm->by_place.rows);
    }
    free(otf2->comms.rows);
    mt_hash_free(&otf2->comm_rows);
}
