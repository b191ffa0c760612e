/* Sampled stacks, as regions that are entered and left on a location beside each thread's. OTF2 has
 * a record for samples, but allows it only in a trace without Enter and Leave. */
#ifndef MT_EXPORT_OTF2_STACKS_H
#define MT_EXPORT_OTF2_STACKS_H

#include "export/otf2_archive.h"

/* Of the rank in hand. */
mt_status mt_otf2_write_stacks(mt_otf2 *otf2);

#endif
