/* Gives every process the part of the root's input that names things: groups, sites and frames. */
#ifndef MT_TIMELINE_RANKS_MAPS_H
#define MT_TIMELINE_RANKS_MAPS_H

#include "timeline/engine/team.h"
#include "timeline/ranks/input.h"

typedef struct {
    mt_timeline_input input;
    mt_timeline_rank *ranks;
    mt_bytes numbers; /* what those point into */
} mt_maps;

/* The whole team calls it, with zeroed maps. Free them also on failure. */
mt_status mt_maps_share(mt_maps *maps, const mt_team *team, const mt_timeline_input *input);
void mt_maps_free(mt_maps *maps);

#endif
