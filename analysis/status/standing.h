/* Where in its own code a rank that is outside MPI stands, by its latest samples. */
#ifndef MT_STATUS_STANDING_H
#define MT_STATUS_STANDING_H

#include "model/place.h"

typedef struct {
    char place[2 * MT_PLACE_TEXT_SIZE]; /* "in solve (app.c:12), called from main (app.c:40)" */
    const char *doing;                  /* "asleep"; "" if it ran */
    int64_t time_ns;                    /* of the sample, on the node's clock */
} mt_standing;

/* Of the thread, or of another that works while it is idle. The place is "" if no sample was taken
 * after `since_ns`. It is not defused. */
mt_status mt_standing_find(const mt_profile *profile, int32_t thread, int64_t since_ns,
                           mt_places **places, mt_standing *standing);

#endif
