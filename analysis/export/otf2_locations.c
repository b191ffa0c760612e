#include "export/otf2_locations.h"

#include "export/otf2_definitions.h"

uint64_t mt_otf2_seen(mt_otf2 *otf2, uint64_t time_ns)
{
    otf2->first_ns = MIN(otf2->first_ns, time_ns);
    otf2->last_ns = MAX(otf2->last_ns, time_ns);
    return time_ns;
}

static OTF2_LocationRef location_of(int32_t rank, int32_t thread)
{
    return (uint64_t)thread << 32 | (uint32_t)rank;
}

mt_status mt_otf2_begin_location(mt_otf2 *otf2, int32_t rank, int32_t thread)
{
    otf2->events = OTF2_Archive_GetEvtWriter(otf2->archive, location_of(rank, thread));
    return mt_otf2_check_handle(otf2, otf2->events);
}

/* Readers expect a file of local definitions, though it has none. */
mt_status mt_otf2_end_location(mt_otf2 *otf2, int32_t rank, int32_t thread, const char *text)
{
    OTF2_LocationRef location = location_of(rank, thread);
    OTF2_StringRef name;
    uint64_t count;
    MT_OTF2_TRY(otf2, OTF2_EvtWriter_GetNumberOfEvents(otf2->events, &count));
    MT_OTF2_TRY(otf2, OTF2_Archive_CloseEvtWriter(otf2->archive, otf2->events));
    OTF2_DefWriter *local = OTF2_Archive_GetDefWriter(otf2->archive, location);
    MT_TRY(mt_otf2_check_handle(otf2, local));
    MT_OTF2_TRY(otf2, OTF2_Archive_CloseDefWriter(otf2->archive, local));
    MT_TRY(mt_otf2_string(otf2, text, &name));
    OTF2_LocationType type =
        thread == MT_OTF2_NODE_COUNTERS ? OTF2_LOCATION_TYPE_METRIC : OTF2_LOCATION_TYPE_CPU_THREAD;
    return mt_otf2_check(
        otf2, OTF2_GlobalDefWriter_WriteLocation(otf2->definitions, location, name, type, count,
                                                 mt_selection_place(otf2->selection, rank)));
}
