/* The archive's strings, regions, metrics and ranks. */
#ifndef MT_EXPORT_OTF2_DEFINITIONS_H
#define MT_EXPORT_OTF2_DEFINITIONS_H

#include "export/otf2_archive.h"
#include "export/walk.h"

mt_status mt_otf2_string(mt_otf2 *otf2, const char *text, OTF2_StringRef *string);
mt_status mt_otf2_region(mt_otf2 *otf2, const mt_slice *slice, OTF2_RegionRef *region);
/* Of an entry of a sampled stack. */
mt_status mt_otf2_sampled_region(mt_otf2 *otf2, int32_t entry, OTF2_RegionRef *region);
mt_status mt_otf2_metric(mt_otf2 *otf2, const mt_event_row *event, OTF2_MetricRef *metric);

/* The attributes, the places of call sites, the machine's nodes and the ranks on them. */
mt_status mt_otf2_define_job(mt_otf2 *otf2);

/* -1 for a function that is no collective that OTF2 names. */
int mt_otf2_collective(const char *function);

#endif
