#include "timeline/waits/topologies.h"

#include "base/rows.h"
#include "timeline/waits/outcome.h"

mt_status mt_topologies_add(mt_topologies *topologies, int32_t rank, const mt_dependency *edge)
{
    mt_neighborhood *own = mt_hash_at(topologies, {edge->collective.comm, rank});
    if (!own)
        return mt_fail_memory();
    if (edge->type == MT_DEPENDENCY_DESTINATION)
        return MT_APPEND(&own->destinations, edge->peer);
    own->source_slots |= UINT32_C(1) << mt_meeting_slot(edge->peer);
    return MT_APPEND(&own->sources, edge->peer);
}

const mt_neighborhood *mt_neighborhood_of(const mt_topologies *topologies, int64_t comm,
                                          int32_t rank)
{
    static const mt_neighborhood empty;
    const mt_neighborhood *found = mt_hash_find(topologies, {comm, rank});
    return found ? found : &empty;
}

void mt_topologies_free(mt_topologies *topologies)
{
    MT_HASH_EACH (neighborhood, topologies) {
        free(neighborhood->sources.rows);
        free(neighborhood->destinations.rows);
    }
    mt_hash_free(topologies);
}
