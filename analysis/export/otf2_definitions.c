#include "export/otf2_definitions.h"

#include <string.h>
#include <strings.h>

#include "export/names.h"

static mt_status number(mt_otf2_numbering *numbering, const char *kind, const char *name,
                        uint32_t *found, bool *is_new)
{
    size_t row;
    MT_TRY(mt_index_find(&numbering->index, &row, "%s" MT_AND "%s", kind, name));
    *found = row;
    *is_new = row == numbering->count;
    numbering->count += *is_new;
    return MT_OK;
}

mt_status mt_otf2_string(mt_otf2 *otf2, const char *text, OTF2_StringRef *string)
{
    char clean[MT_EXPORT_TEXT_SIZE];
    bool is_new;
    MT_TRY(number(&otf2->strings, "", mt_export_text(clean, "%s", text), string, &is_new));
    if (is_new)
        MT_OTF2_TRY(otf2, OTF2_GlobalDefWriter_WriteString(otf2->definitions, *string, clean));
    return MT_OK;
}

#define COLLECTIVE(name, role)                                                                     \
    {                                                                                              \
#name, OTF2_COLLECTIVE_OP_##name, OTF2_REGION_ROLE_##role                                  \
    }
static const struct {
    const char *name;
    OTF2_CollectiveOp op;
    OTF2_RegionRole role;
} collectives[] = {
    COLLECTIVE(BARRIER, BARRIER),
    COLLECTIVE(BCAST, COLL_ONE2ALL),
    COLLECTIVE(SCATTER, COLL_ONE2ALL),
    COLLECTIVE(SCATTERV, COLL_ONE2ALL),
    COLLECTIVE(GATHER, COLL_ALL2ONE),
    COLLECTIVE(GATHERV, COLL_ALL2ONE),
    COLLECTIVE(REDUCE, COLL_ALL2ONE),
    COLLECTIVE(ALLGATHER, COLL_ALL2ALL),
    COLLECTIVE(ALLGATHERV, COLL_ALL2ALL),
    COLLECTIVE(ALLREDUCE, COLL_ALL2ALL),
    COLLECTIVE(ALLTOALL, COLL_ALL2ALL),
    COLLECTIVE(ALLTOALLV, COLL_ALL2ALL),
    COLLECTIVE(ALLTOALLW, COLL_ALL2ALL),
    COLLECTIVE(REDUCE_SCATTER, COLL_ALL2ALL),
    COLLECTIVE(REDUCE_SCATTER_BLOCK, COLL_ALL2ALL),
    COLLECTIVE(SCAN, COLL_OTHER),
    COLLECTIVE(EXSCAN, COLL_OTHER),
};

/* Also takes the nonblocking and the large-count forms: MPI_Ibcast, MPI_Bcast_c. */
static int collective_row(const char *function)
{
    if (strncmp(function, "MPI_", 4) != 0)
        return -1;
    const char *name = function + 4 + (function[4] == 'I');
    for (size_t i = 0; i < MT_COUNT(collectives); i++) {
        size_t length = strlen(collectives[i].name);
        if (strncasecmp(name, collectives[i].name, length) == 0 &&
            (name[length] == '\0' || strcmp(name + length, "_c") == 0))
            return i;
    }
    return -1;
}

int mt_otf2_collective(const char *function)
{
    int row = collective_row(function);
    return row < 0 ? -1 : collectives[row].op;
}

static OTF2_RegionRole role_of(const mt_slice *slice)
{
    int row = collective_row(slice->name);
    if (slice->is_region)
        return OTF2_REGION_ROLE_CODE;
    if (row >= 0)
        return collectives[row].role;
    if (strncmp(slice->name, "MPI_File_", 9) == 0)
        return OTF2_REGION_ROLE_FILE_IO;
    if (strncmp(slice->name, "MPI_Win_", 8) == 0)
        return OTF2_REGION_ROLE_RMA;
    bool is_message = strcasestr(slice->name, "send") || strcasestr(slice->name, "recv");
    return is_message ? OTF2_REGION_ROLE_POINT2POINT : OTF2_REGION_ROLE_FUNCTION;
}

mt_status mt_otf2_region(mt_otf2 *otf2, const mt_slice *slice, OTF2_RegionRef *region)
{
    char text[MT_EXPORT_TEXT_SIZE];
    OTF2_StringRef name, none;
    bool is_new;
    mt_export_text(text, "%s%s", slice->name, slice->polls ? " polling" : "");
    MT_TRY(number(&otf2->regions, slice->is_region ? "region" : "call", text, region, &is_new));
    if (!is_new)
        return MT_OK;
    MT_TRY(mt_otf2_string(otf2, text, &name));
    MT_TRY(mt_otf2_string(otf2, "", &none));
    return mt_otf2_check(otf2, OTF2_GlobalDefWriter_WriteRegion(
                                   otf2->definitions, *region, name, name, none, role_of(slice),
                                   slice->is_region ? OTF2_PARADIGM_USER : OTF2_PARADIGM_MPI,
                                   OTF2_REGION_FLAG_NONE, OTF2_UNDEFINED_STRING, 0, 0));
}

mt_status mt_otf2_sampled_region(mt_otf2 *otf2, int32_t entry, OTF2_RegionRef *region)
{
    char state[MT_STATE_NAME_SIZE], key[MT_EXPORT_TEXT_SIZE];
    OTF2_StringRef name, module, file = OTF2_UNDEFINED_STRING;
    bool is_new;
    uint64_t *memo = mt_array_at(&otf2->routine_memos, (size_t)entry);
    if (!memo)
        return mt_fail_memory();
    if (*memo) {
        *region = (OTF2_RegionRef)(*memo - 1);
        return MT_OK;
    }
    const mt_job_routine routine = mt_export_stack_entry(otf2->job, entry, state);
    MT_TRY(number(&otf2->regions, "sampled", mt_export_text(key, "%d", entry), region, &is_new));
    *memo = (uint64_t)*region + 1;
    MT_TRY(mt_otf2_string(otf2, routine.name, &name));
    MT_TRY(mt_otf2_string(otf2, routine.module, &module));
    if (*routine.file)
        MT_TRY(mt_otf2_string(otf2, routine.file, &file));
    return mt_otf2_check(
        otf2, OTF2_GlobalDefWriter_WriteRegion(otf2->definitions, *region, name, name, module,
                                               OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_SAMPLING,
                                               OTF2_REGION_FLAG_NONE, file, routine.line, 0));
}

mt_status mt_otf2_metric(mt_otf2 *otf2, const mt_event_row *event, OTF2_MetricRef *metric)
{
    OTF2_StringRef name, unit;
    bool is_new;
    MT_TRY(number(&otf2->metrics, "", event->name, metric, &is_new));
    if (!is_new)
        return MT_OK;
    MT_TRY(mt_otf2_string(otf2, event->name, &name));
    MT_TRY(mt_otf2_string(otf2, *event->unit ? event->unit : "#", &unit));
    OTF2_MetricMode mode =
        event->flags & MT_EVENT_GAUGE ? OTF2_METRIC_ABSOLUTE_POINT : OTF2_METRIC_ACCUMULATED_START;
    MT_OTF2_TRY(otf2, OTF2_GlobalDefWriter_WriteMetricMember(
                          otf2->definitions, *metric, name, name, OTF2_METRIC_TYPE_OTHER, mode,
                          OTF2_TYPE_INT64, OTF2_BASE_DECIMAL, 0, unit));
    OTF2_RecorderKind kind =
        event->flags & MT_EVENT_NODE ? OTF2_RECORDER_KIND_ABSTRACT : OTF2_RECORDER_KIND_CPU;
    return mt_otf2_check(
        otf2, OTF2_GlobalDefWriter_WriteMetricClass(otf2->definitions, *metric, 1, metric,
                                                    OTF2_METRIC_ASYNCHRONOUS, kind));
}

static mt_status define_attributes(mt_otf2 *otf2)
{
    static const char *const names[] = {[MT_OTF2_PLACE] = "called from",
                                        [MT_OTF2_POLLS] = "polls",
                                        [MT_OTF2_INSIDE] = "ns in MPI",
                                        [MT_OTF2_UNFINISHED] = "unfinished",
                                        [MT_OTF2_THREAD] = "thread"};
    for (size_t i = 0; i < MT_COUNT(names); i++) {
        OTF2_StringRef name;
        OTF2_Type type = i == MT_OTF2_PLACE ? OTF2_TYPE_SOURCE_CODE_LOCATION : OTF2_TYPE_INT64;
        MT_TRY(mt_otf2_string(otf2, names[i], &name));
        MT_OTF2_TRY(otf2,
                    OTF2_GlobalDefWriter_WriteAttribute(otf2->definitions, i, name, name, type));
    }
    for (size_t site = 0; site < otf2->job->sites.count; site++) {
        const mt_place *place = &otf2->job->sites.rows[site].place;
        OTF2_StringRef file;
        MT_TRY(mt_otf2_string(otf2, *place->file ? place->file : place->caller, &file));
        MT_OTF2_TRY(otf2, OTF2_GlobalDefWriter_WriteSourceCodeLocation(otf2->definitions, site,
                                                                       file, place->line));
    }
    return MT_OK;
}

static mt_status define_tree_node(mt_otf2 *otf2, OTF2_SystemTreeNodeRef self, const char *text)
{
    OTF2_StringRef name, class;
    MT_TRY(mt_otf2_string(otf2, text, &name));
    MT_TRY(mt_otf2_string(otf2, self == 0 ? "machine" : "node", &class));
    return mt_otf2_check(otf2, OTF2_GlobalDefWriter_WriteSystemTreeNode(
                                   otf2->definitions, self, name, class,
                                   self == 0 ? OTF2_UNDEFINED_SYSTEM_TREE_NODE : 0));
}

mt_status mt_otf2_define_job(mt_otf2 *otf2)
{
    const mt_job *job = otf2->job;
    char text[MT_EXPORT_TEXT_SIZE];
    OTF2_StringRef name;
    MT_TRY(mt_otf2_string(otf2, "MPI", &name));
    MT_OTF2_TRY(otf2, OTF2_GlobalDefWriter_WriteParadigm(otf2->definitions, OTF2_PARADIGM_MPI, name,
                                                         OTF2_PARADIGM_CLASS_PROCESS));
    MT_TRY(define_attributes(otf2));
    MT_TRY(define_tree_node(otf2, 0, "machine"));
    for (size_t node = 0; node < job->nodes.count; node++)
        MT_TRY(define_tree_node(otf2, node + 1, job->nodes.rows[node].name));
    MT_EACH (at, &job->ranks) {
        int32_t place = mt_selection_place(otf2->selection, at->rank);
        if (place < 0)
            continue;
        MT_TRY(mt_otf2_string(otf2, mt_export_text(text, "rank %d", at->rank), &name));
        MT_OTF2_TRY(otf2, OTF2_GlobalDefWriter_WriteLocationGroup(
                              otf2->definitions, place, name, OTF2_LOCATION_GROUP_TYPE_PROCESS,
                              at->node + 1, OTF2_UNDEFINED_LOCATION_GROUP));
    }
    return MT_OK;
}
