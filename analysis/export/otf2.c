/* The archive's files, and a location for each thread and for each node's counters. */
#include "export/otf2.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "export/names.h"
#include "export/otf2_comms.h"
#include "export/otf2_definitions.h"
#include "export/otf2_locations.h"
#include "export/otf2_messages.h"
#include "export/otf2_stacks.h"
#include "model/output.h"

static OTF2_AttributeList *start_attributes(const mt_otf2 *otf2)
{
    if (otf2->thread >= MT_OWN_LANES)
        OTF2_AttributeList_AddInt64(otf2->attributes, MT_OTF2_THREAD, otf2->thread);
    return otf2->attributes;
}

static mt_status enter(void *context, uint64_t time_ns, const mt_slice *slice)
{
    mt_otf2 *otf2 = context;
    OTF2_AttributeList *list = start_attributes(otf2);
    if (!*slice->memo) {
        OTF2_RegionRef region;
        MT_TRY(mt_otf2_region(otf2, slice, &region));
        *slice->memo = (uint64_t)region + 1;
    }
    if (slice->site != MT_ABSENT)
        OTF2_AttributeList_AddSourceCodeLocationRef(list, MT_OTF2_PLACE, slice->site);
    if (slice->polls) {
        OTF2_AttributeList_AddInt64(list, MT_OTF2_POLLS, slice->polls);
        OTF2_AttributeList_AddInt64(list, MT_OTF2_INSIDE, slice->inside_ns);
    }
    if (slice->unfinished)
        OTF2_AttributeList_AddInt64(list, MT_OTF2_UNFINISHED, 1);
    return mt_otf2_check(otf2, OTF2_EvtWriter_Enter(otf2->events, list, mt_otf2_seen(otf2, time_ns),
                                                    *slice->memo - 1));
}

static mt_status leave(void *context, uint64_t time_ns, const mt_slice *slice)
{
    mt_otf2 *otf2 = context;
    return mt_otf2_check(otf2, OTF2_EvtWriter_Leave(otf2->events, NULL, mt_otf2_seen(otf2, time_ns),
                                                    *slice->memo - 1));
}

static mt_status sample(void *context, uint64_t time_ns, const mt_event_row *event, int64_t value,
                        uint64_t *memo)
{
    mt_otf2 *otf2 = context;
    if (!*memo) {
        OTF2_MetricRef metric;
        MT_TRY(mt_otf2_metric(otf2, event, &metric));
        *memo = (uint64_t)metric + 1;
    }
    return mt_otf2_check(otf2, OTF2_EvtWriter_Metric(otf2->events, start_attributes(otf2),
                                                     mt_otf2_seen(otf2, time_ns), *memo - 1, 1,
                                                     &(OTF2_Type){OTF2_TYPE_INT64},
                                                     &(OTF2_MetricValue){.signed_int = value}));
}

static mt_status gap_edge(void *context, uint64_t time_ns, bool stops)
{
    mt_otf2 *otf2 = context;
    return mt_otf2_check(
        otf2, OTF2_EvtWriter_MeasurementOnOff(otf2->events, NULL, mt_otf2_seen(otf2, time_ns),
                                              stops ? OTF2_MEASUREMENT_OFF : OTF2_MEASUREMENT_ON));
}

static mt_status node_sample(void *context, const mt_sample_row *reading)
{
    mt_otf2 *otf2 = context;
    const mt_job_event *event = &otf2->job->events.rows[reading->event];
    uint64_t *memo = mt_array_at(&otf2->event_memos, reading->event);
    if (!memo)
        return mt_fail_memory();
    return sample(otf2, reading->time_ns + MT_EXPORT_SHIFT_NS,
                  &(mt_event_row){event->name, event->unit, "", event->flags}, reading->value,
                  memo);
}

static mt_status end_lane(mt_otf2 *otf2)
{
    char text[MT_EXPORT_TEXT_SIZE];
    mt_export_text(text, "thread %d%s", otf2->lane,
                   otf2->thread == otf2->lane ? "" : " and later ones");
    otf2->thread = 0;
    return mt_otf2_end_location(otf2, otf2->source->rank->rank, otf2->lane, text);
}

static mt_status begin_thread(void *context, int32_t thread)
{
    mt_otf2 *otf2 = context;
    if (otf2->lanes.first[thread] != otf2->lane) {
        MT_TRY(end_lane(otf2));
        otf2->lane = thread;
        MT_TRY(mt_otf2_begin_location(otf2, otf2->source->rank->rank, thread));
    }
    otf2->thread = thread;
    return MT_OK;
}

/* Communicators name a rank by its first location, so even one without threads has that. */
static mt_status write_rank(void *context, const mt_export_rank *source)
{
    static const mt_sink sink = {begin_thread,     enter,   leave, sample, mt_otf2_post,
                                 mt_otf2_complete, gap_edge};
    mt_otf2 *otf2 = context;
    otf2->source = source;
    otf2->lane = 0;
    mt_hash_free(&otf2->cut_sends);
    free(otf2->lanes.order);
    MT_TRY(mt_lanes_assign(source, &otf2->lanes));
    MT_TRY(mt_otf2_begin_location(otf2, source->rank->rank, 0));
    MT_TRY(mt_export_walk(source, otf2->lanes.order, &sink, otf2));
    MT_TRY(end_lane(otf2));
    return mt_otf2_write_stacks(otf2);
}

static mt_status write_nodes(mt_otf2 *otf2)
{
    const mt_job *job = otf2->job;
    char text[MT_EXPORT_TEXT_SIZE];
    for (size_t node = 0; job->network.count > 0 && node < job->nodes.count; node++) {
        const mt_job_rank *first = mt_selection_first_on_node(otf2->selection, job, node);
        if (!first)
            continue;
        MT_TRY(mt_otf2_begin_location(otf2, first->rank, MT_OTF2_NODE_COUNTERS));
        MT_TRY(mt_export_each_node_sample(job, otf2->selection, node, node_sample, otf2));
        MT_TRY(mt_otf2_end_location(
            otf2, first->rank, MT_OTF2_NODE_COUNTERS,
            mt_export_text(text, "interconnect of %s", job->nodes.rows[node].name)));
    }
    return MT_OK;
}

static mt_status write_archive(mt_otf2 *otf2, const char *directory, const char *name)
{
    MT_TRY(mt_otf2_find_cuts(otf2));
    MT_TRY(mt_stack_reader_open(&otf2->stacks, otf2->job));
    MT_TRY(mt_otf2_open_archive(otf2, directory, name));
    MT_TRY(mt_otf2_define_job(otf2));
    MT_TRY(mt_export_each_rank(otf2->job, otf2->selection, write_rank, otf2));
    MT_TRY(write_nodes(otf2));
    MT_TRY(mt_otf2_define_comms(otf2));
    otf2->first_ns = MIN(otf2->first_ns, otf2->last_ns);
    MT_OTF2_TRY(otf2, OTF2_GlobalDefWriter_WriteClockProperties(
                          otf2->definitions, 1000000000, otf2->first_ns,
                          otf2->last_ns - otf2->first_ns, OTF2_UNDEFINED_TIMESTAMP));
    MT_OTF2_TRY(otf2, OTF2_Archive_CloseEvtFiles(otf2->archive));
    MT_OTF2_TRY(otf2, OTF2_Archive_CloseDefFiles(otf2->archive));
    return mt_otf2_check(otf2, OTF2_Archive_Close(otf2->archive));
}

/* An archive is NAME.otf2, NAME.def and the folder NAME. */
static const char *const suffixes[] = {".otf2", ".def", ""};

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *walk)
{
    (void)about, (void)type, (void)walk;
    return remove(path);
}

static mt_status check_free(const mt_job *job, const char *path)
{
    struct stat about;
    MT_TRY(mt_output_check(job, path));
    if (lstat(path, &about) != 0)
        return MT_OK;
    mt_run run;
    bool is_run = mt_run_open(path, &run) == MT_OK && run.files.count > 0;
    mt_run_close(&run);
    return mt_fail(MT_ERR_CONFLICT,
                   is_run ? "%s is there already, and holds a run; choose another -o"
                          : "%s is there already; remove it or choose another -o",
                   path);
}

/* The library makes those that are missing. */
static mt_status check_folders(const mt_job *job, const char *directory)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", directory);
    for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
        *end = '\0';
        mt_status status = mt_output_check(job, path);
        if (status != MT_OK)
            return mt_fail(status, "cannot write %s: the name %s is for a file of a run", directory,
                           path);
    }
    return MT_OK;
}

static mt_status write_new(mt_otf2 *otf2, const char *directory, const char *name)
{
    char parts[MT_COUNT(suffixes)][PATH_MAX];
    MT_TRY(check_folders(otf2->job, directory));
    for (size_t i = 0; i < MT_COUNT(suffixes); i++) {
        if (snprintf(parts[i], PATH_MAX, "%s/%s%s", directory, name, suffixes[i]) >= PATH_MAX)
            return mt_fail(MT_ERR_LIMIT, "the path after -o is too long");
        MT_TRY(check_free(otf2->job, parts[i]));
    }
    /* After a failure the archive stays open, since closing it would write again. */
    mt_status status = write_archive(otf2, directory, name);
    OTF2_Error_RegisterCallback(NULL, NULL);
    for (size_t i = 0; status != MT_OK && i < MT_COUNT(suffixes); i++)
        nftw(parts[i], remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return status;
}

mt_status mt_export_otf2(const mt_job *job, const mt_selection *selection, const char *path)
{
    if (strcmp(path, "-") == 0)
        return mt_fail(MT_ERR_INVALID,
                       "an OTF2 archive is several files, so it cannot go to standard output");
    char *copy = strdup(path);
    if (!copy)
        return mt_fail_memory();
    const char *directory = copy, *name = "traces";
    char *slash = strrchr(copy, '/'), *last = slash ? slash + 1 : copy, *dot = strrchr(last, '.');
    if (dot && dot > last && strcmp(dot, suffixes[0]) == 0) {
        *dot = '\0';
        name = last;
        directory = !slash ? "." : slash == copy ? "/" : copy;
        if (slash)
            *slash = '\0';
    }
    mt_otf2 otf2 = {job, selection, path, .first_ns = UINT64_MAX};
    mt_status status = write_new(&otf2, directory, name);
    if (otf2.attributes)
        OTF2_AttributeList_Delete(otf2.attributes);
    mt_index_free(&otf2.strings.index);
    mt_index_free(&otf2.regions.index);
    mt_index_free(&otf2.metrics.index);
    mt_otf2_free_comms(&otf2);
    free(otf2.cuts.rows);
    free(otf2.cut_uses);
    free(otf2.lanes.order);
    mt_hash_free(&otf2.cut_sends);
    free(otf2.event_memos.rows);
    free(otf2.routine_memos.rows);
    mt_stack_reader_close(&otf2.stacks);
    free(copy);
    return status;
}
