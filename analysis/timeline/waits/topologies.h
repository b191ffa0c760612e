/* Each rank's neighbours in the communicators that it has used for neighbourhood collectives. */
#ifndef MT_TIMELINE_WAITS_TOPOLOGIES_H
#define MT_TIMELINE_WAITS_TOPOLOGIES_H

#include "base/array.h"
#include "base/error.h"
#include "base/hash_map.h"
#include "timeline/waits/dependency.h"

/* A neighbour is listed once for each edge. */
typedef struct {
    struct {
        int64_t comm, rank;
    } key;
    MT_ARRAY(int32_t) sources, destinations;
    uint32_t source_slots; /* their meeting slots */
} mt_neighborhood;

/* Zero is the empty one. */
typedef MT_HASH_MAP(mt_neighborhood) mt_topologies;

/* Takes a row of type MT_DEPENDENCY_SOURCE or MT_DEPENDENCY_DESTINATION. */
mt_status mt_topologies_add(mt_topologies *topologies, int32_t rank, const mt_dependency *edge);

/* Never NULL. */
const mt_neighborhood *mt_neighborhood_of(const mt_topologies *topologies, int64_t comm,
                                          int32_t rank);
void mt_topologies_free(mt_topologies *topologies);

#endif
