/* Messages, collectives and the locks of windows. A viewer pairs the k-th send of a channel with
 * its k-th receive, so a message with one end outside the selection is left out at both. */
#ifndef MT_EXPORT_OTF2_MESSAGES_H
#define MT_EXPORT_OTF2_MESSAGES_H

#include "export/otf2_archive.h"
#include "export/steps.h"

/* The slots of a sink, with an mt_otf2 as context. */
mt_status mt_otf2_post(void *context, uint64_t time_ns, const mt_operation *operation);
mt_status mt_otf2_complete(void *context, uint64_t time_ns, const mt_operation *operation);

/* Before the first event. */
mt_status mt_otf2_find_cuts(mt_otf2 *otf2);

#endif
