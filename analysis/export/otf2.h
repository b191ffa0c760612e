/* What the sources of the OTF2 export share. */
#ifndef MT_EXPORT_OTF2_H
#define MT_EXPORT_OTF2_H

#include <otf2/otf2.h>

#include "export/formats.h"
#include "export/walk.h"
#include "model/index.h"

/* Definitions are numbered as they are first needed, and written at once. */
typedef struct {
    mt_index *index;
    size_t count;
} mt_otf2_numbering;

typedef struct mt_otf2_comm mt_otf2_comm;

/* The end of a message that lies in the selection's stretch, while its other end does not. */
typedef struct {
    uint64_t comm;
    int64_t time_ns;
    int32_t sender, receiver, tag, is_send;
} mt_otf2_cut;

enum {
    MT_OTF2_PLACE,
    MT_OTF2_POLLS,
    MT_OTF2_INSIDE,
    MT_OTF2_UNFINISHED,
};

typedef struct {
    const mt_job *job;
    const mt_selection *selection;
    const char *path;
    OTF2_Archive *archive;
    OTF2_GlobalDefWriter *definitions;
    OTF2_AttributeList *attributes;
    mt_otf2_numbering strings, regions, metrics;
    mt_otf2_comm *comms;
    MT_ARRAY(mt_otf2_cut) cuts; /* sorted */
    size_t *cut_uses;
    uint64_t first_ns, last_ns;
    const mt_source *source; /* the rank in hand */
    OTF2_EvtWriter *events;  /* of the location in hand */
    MT_ARRAY(uint64_t) event_memos;
    /* The first complaint of the library, which it does not always pass on as a result. */
    char complaint[256];
} mt_otf2;

/* Turns the result of a call to the library into a status. */
mt_status mt_otf2_check(mt_otf2 *otf2, OTF2_ErrorCode code);
#define MT_OTF2_TRY(otf2, call) MT_TRY(mt_otf2_check(otf2, call))

mt_status mt_otf2_string(mt_otf2 *otf2, const char *text, OTF2_StringRef *string);
mt_status mt_otf2_region(mt_otf2 *otf2, const mt_slice *slice, OTF2_RegionRef *region);
mt_status mt_otf2_metric(mt_otf2 *otf2, const mt_event_row *event, OTF2_MetricRef *metric);

/* The attributes, the places of call sites, the machine's nodes and the ranks on them. */
mt_status mt_otf2_define_job(mt_otf2 *otf2);

/* -1 for a function that is no collective that OTF2 names. */
int mt_otf2_collective(const char *function);

/* The slots of a sink, with an mt_otf2 as context. */
mt_status mt_otf2_post(void *context, uint64_t time_ns, mt_operation *operation);
mt_status mt_otf2_complete(void *context, uint64_t time_ns, const mt_operation *operation);
mt_status mt_otf2_find_cuts(mt_otf2 *otf2);

/* A communicator of the rank in hand, with only the chosen ranks as members. */
typedef struct {
    OTF2_CommRef comm;
    uint64_t key;
    bool is_inter;
    int32_t peer; /* the rank in its group, or -1 */
} mt_otf2_route;

/* MT_ERR_NOT_FOUND, without a text, if the trace does not list the communicator. */
mt_status mt_otf2_find_route(mt_otf2 *otf2, const mt_op_row *row, mt_otf2_route *route);

/* After the locations. */
mt_status mt_otf2_define_comms(mt_otf2 *otf2);
void mt_otf2_free_comms(mt_otf2 *otf2);

#endif
