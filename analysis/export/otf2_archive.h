/* An OTF2 archive that is being written, and the failures of the library. */
#ifndef MT_EXPORT_OTF2_ARCHIVE_H
#define MT_EXPORT_OTF2_ARCHIVE_H

#include <otf2/otf2.h>

#include "base/hash_map.h"
#include "export/lanes.h"
#include "export/stacks.h"
#include "model/index.h"

/* Definitions are numbered as they are first needed, and written at once. */
typedef struct {
    mt_index *index;
    size_t count;
} mt_otf2_numbering;

typedef struct {
    uint64_t key;
    size_t row;
} mt_otf2_comm_row;

typedef struct {
    int64_t key;
} mt_otf2_request;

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
    MT_OTF2_THREAD,
};

typedef struct {
    const mt_job *job;
    const mt_selection *selection;
    const char *path;
    OTF2_Archive *archive;
    OTF2_GlobalDefWriter *definitions;
    OTF2_AttributeList *attributes;
    mt_otf2_numbering strings, regions, metrics;
    MT_ARRAY(struct mt_otf2_comm) comms;
    MT_HASH_MAP(mt_otf2_comm_row) comm_rows;
    uint32_t window_count;
    MT_ARRAY(mt_otf2_cut) cuts; /* sorted */
    size_t *cut_uses;
    MT_HASH_MAP(mt_otf2_request) cut_sends; /* of the rank in hand */
    uint64_t first_ns, last_ns;
    const mt_export_rank *source; /* the rank in hand */
    OTF2_EvtWriter *events;       /* of the location in hand */
    mt_lanes lanes;               /* of that rank */
    int32_t lane, thread;         /* in hand */
    MT_ARRAY(uint64_t) event_memos, routine_memos;
    mt_stack_reader stacks;
    /* The first complaint of the library, which it does not always pass on as a result. */
    char complaint[256];
} mt_otf2;

/* Turns the result of a call to the library into a status. */
mt_status mt_otf2_check(mt_otf2 *otf2, OTF2_ErrorCode code);
#define MT_OTF2_TRY(otf2, call) MT_TRY(mt_otf2_check(otf2, call))

/* The same for a call that gives NULL if it fails. */
mt_status mt_otf2_check_handle(mt_otf2 *otf2, const void *handle);

/* Until OTF2_Error_RegisterCallback(NULL, NULL), the library's complaints go to `otf2`. */
mt_status mt_otf2_open_archive(mt_otf2 *otf2, const char *directory, const char *name);

#endif
