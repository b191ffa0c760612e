/* What a site's function is, beyond what its operations say. */
#ifndef MT_TIMELINE_SCAN_SITES_H
#define MT_TIMELINE_SCAN_SITES_H

#include <stdint.h>

enum {
    MT_SITE_AWAITS = 1 << 0,  /* Wait, Test or a probe: it can end a loop of polls */
    MT_SITE_MATCHES = 1 << 1, /* a matched probe, which waits for the message that it posts for */
    MT_SITE_ORDERS = 1 << 2,  /* a collective whose data certainly flows, if it has any */
    MT_SITE_ASKS = 1 << 3,    /* a local call, such as for the time: part of the compute stretch */
    MT_SITE_LOCKS = 1 << 4,   /* it opens, flushes or closes a passive-target epoch */
    MT_SITE_EXPOSES = 1 << 5, /* it is one of post, start, complete and wait */
    MT_SITE_FILE = 1 << 6,    /* MPI-IO */
};

uint8_t mt_site_traits(const char *function);

#endif
