/* Communicators and windows. In OTF2 a peer is a rank in a communicator's group, whose members are
 * places in the list of all ranks' locations. */
#ifndef MT_EXPORT_OTF2_COMMS_H
#define MT_EXPORT_OTF2_COMMS_H

#include "export/otf2_archive.h"

/* A communicator of the rank in hand, with only the chosen ranks as members. */
typedef struct {
    OTF2_CommRef comm;
    uint64_t key;
    bool is_inter;
    int32_t peer; /* the rank in its group, or -1 */
} mt_otf2_route;

/* MT_ERR_NOT_FOUND, without a text, if the trace does not list the communicator. */
mt_status mt_otf2_find_route(mt_otf2 *otf2, const mt_op_row *row, mt_otf2_route *route);

/* The window that a route leads through. */
OTF2_RmaWinRef mt_otf2_window(mt_otf2 *otf2, const mt_otf2_route *route);

/* After the locations. */
mt_status mt_otf2_define_comms(mt_otf2 *otf2);
void mt_otf2_free_comms(mt_otf2 *otf2);

#endif
