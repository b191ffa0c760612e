/* Where a chain of waits began. */
#ifndef MT_TIMELINE_BLAME_ORIGIN_H
#define MT_TIMELINE_BLAME_ORIGIN_H

#include <stdint.h>

/* A compute stretch, by the rank's own rows of sites and regions. */
typedef struct {
    int32_t rank, site_before, site_after, region;
} mt_origin;

static inline mt_origin mt_origin_somewhere_on(int32_t rank)
{
    return (mt_origin){rank, -1, -1, -1};
}

#endif
