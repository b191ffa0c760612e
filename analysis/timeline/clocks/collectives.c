#include "timeline/clocks/collectives.h"

#include <stdlib.h>
#include <sys/param.h>

#include "timeline/engine/shuffle_reader.h"

enum {
    SAMPLED_INTERVALS = 65536
}; /* of a communicator, each time that its sequence numbers double */

bool mt_collective_is_sampled(int64_t sequence, int32_t members)
{
    int64_t each_doubling = MAX(SAMPLED_INTERVALS / MAX(members, 128), 8);
    int64_t stride = (INT64_C(1) << (63 - __builtin_clzll(sequence | 1))) / each_doubling;
    return stride < 2 || sequence % (stride | 1) == 0;
}

typedef MT_ARRAY(mt_collective_interval) member_list;

static mt_status add_pair(mt_constraints *constraints, const mt_collective_interval *cause,
                          const mt_collective_interval *effect)
{
    if (cause->node == effect->node || !cause->gives || !effect->takes)
        return MT_OK;
    return mt_constraints_add(constraints, cause->node, effect->node, cause->enter_ns,
                              effect->leave_ns, effect->blocked_ns);
}

/* Pairs every member with one of them: the root, or else the one that was there for the shortest
 * time. That one came last, so its entry is the tightest bound on the others' leaving. */
static mt_status take_instance(mt_constraints *constraints, const member_list *members)
{
    const mt_collective_interval *hub = NULL;
    size_t givers = 0, takers = 0;
    for (size_t i = 0; i < members->count; i++) {
        givers += members->rows[i].gives;
        takers += members->rows[i].takes;
    }
    for (size_t i = 0; i < members->count; i++) {
        const mt_collective_interval *member = &members->rows[i];
        if ((givers < takers ? member->gives : member->takes) &&
            (!hub || member->blocked_ns < hub->blocked_ns))
            hub = member;
    }
    for (size_t i = 0; hub && i < members->count; i++) {
        MT_TRY(add_pair(constraints, hub, &members->rows[i]));
        MT_TRY(add_pair(constraints, &members->rows[i], hub));
    }
    return MT_OK;
}

static mt_status take_instances(mt_constraints *constraints, mt_shuffle_reader *reader,
                                member_list *members)
{
    for (const mt_collective_interval *member;
         (member = mt_shuffle_next(reader, mt_collective_interval));) {
        if (members->count && members->rows[0].instance != member->instance) {
            MT_TRY(take_instance(constraints, members));
            members->count = 0;
        }
        if (!mt_array_reserve(members, members->count))
            return mt_fail_memory();
        members->rows[members->count++] = *member;
    }
    return take_instance(constraints, members);
}

mt_status mt_constrain_by_collectives(mt_constraints *constraints, mt_shuffle *intervals,
                                      int32_t bucket)
{
    mt_shuffle_reader reader = mt_shuffle_reader_open(intervals, bucket);
    member_list members = {0};
    mt_status status = take_instances(constraints, &reader, &members);
    free(members.rows);
    mt_shuffle_reader_close(&reader);
    return status;
}
