#include "timeline/scan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint8_t traits_of(const char *function)
{
    static const struct {
        const char *name;
        uint8_t traits;
    } known[] = {
        {"MPI_Wtime", MT_SITE_ASKS},
        {"MPI_Wtick", MT_SITE_ASKS},
        {"MPI_Comm_rank", MT_SITE_ASKS},
        {"MPI_Comm_size", MT_SITE_ASKS},
        {"MPI_Type_size", MT_SITE_ASKS},
        {"MPI_Get_count", MT_SITE_ASKS},
        {"MPI_Probe", MT_SITE_AWAITS},
        {"MPI_Iprobe", MT_SITE_AWAITS},
        {"MPI_Mprobe", MT_SITE_AWAITS | MT_SITE_MATCHES},
        {"MPI_Improbe", MT_SITE_AWAITS | MT_SITE_MATCHES},
        {"MPI_Barrier", MT_SITE_ORDERS},
        {"MPI_Allreduce", MT_SITE_ORDERS},
        {"MPI_Allgather", MT_SITE_ORDERS},
        {"MPI_Alltoall", MT_SITE_ORDERS},
        {"MPI_Bcast", MT_SITE_ORDERS},
        {"MPI_Scatter", MT_SITE_ORDERS},
        {"MPI_Reduce", MT_SITE_ORDERS},
        {"MPI_Gather", MT_SITE_ORDERS},
    };
    for (size_t i = 0; i < MT_COUNT(known); i++)
        if (strcmp(function, known[i].name) == 0)
            return known[i].traits;
    bool awaits = strncmp(function, "MPI_Wait", strlen("MPI_Wait")) == 0 ||
                  strncmp(function, "MPI_Test", strlen("MPI_Test")) == 0;
    return awaits ? MT_SITE_AWAITS : 0;
}

static mt_status prepare(mt_scan *scan)
{
    const mt_profile *profile = &scan->profile;
    scan->site_traits = malloc(profile->sites.count + 1);
    scan->threads = calloc(profile->threads.count + 1, sizeof *scan->threads);
    scan->window = malloc(MT_SCAN_WINDOW_ROWS * sizeof *scan->window);
    if (!scan->site_traits || !scan->threads || !scan->window)
        return mt_fail_memory();
    for (size_t i = 0; i < profile->sites.count; i++)
        scan->site_traits[i] = traits_of(profile->sites.rows[i].function);
    for (size_t i = 1; i < profile->threads.count; i++)
        scan->is_threaded |= profile->threads.rows[i].role == MT_THREAD_CALLER;
    MT_TRY(mt_region_finder_open(scan->file, profile->regions.count, &scan->merge->scratch,
                                 &scan->regions));
    return mt_reader_open(scan->file, &mt_rank_streams[MT_STREAM_CALLS], NULL, &scan->calls);
}

static mt_status learn_facts(mt_scan *scan)
{
    const mt_rank_info *info = &scan->profile.info;
    mt_rank_facts *facts = scan->facts;
    if (info->rank != scan->rank || info->world_size != scan->merge->rank_count)
        return mt_fail(MT_ERR_CONFLICT, "%s holds rank %d of %d", mt_file_path(scan->file),
                       info->rank, info->world_size);
    if (info->start_ns < 0) /* it ended inside MPI_Init */
        return MT_OK;
    if (!mt_is_node_time(info->start_ns) || info->end_ns >= MT_MAX_NODE_NS)
        return mt_fail(MT_ERR_CORRUPT, "%s is damaged: its start or end is an impossible time",
                       mt_file_path(scan->file));
    facts->has_clock = true;
    facts->has_timeline = !info->profile_mode;
    facts->epoch_offset_ns = info->epoch_offset_ns;
    facts->start_ns = scan->busy_until_ns = info->start_ns;
    facts->end_ns = MAX(info->end_ns, info->start_ns);
    facts->finalized = info->ending == MT_ENDING_FINALIZED;
    facts->is_cut = info->profile_mode || info->timeline_end_ns >= 0 || info->damaged ||
                    info->ending == MT_ENDING_RUNNING;
    facts->has_gaps = facts->is_cut || info->paused_ns > 0;
    return MT_OK;
}

static mt_status scan_file(mt_scan *scan)
{
    MT_TRY(mt_rank_open(scan->merge->paths[scan->rank], &scan->file, &scan->profile));
    MT_TRY(learn_facts(scan));
    if (!scan->facts->has_timeline)
        return MT_OK;
    mt_status status = mt_rank_read_tables(scan->file, &scan->profile);
    if (status == MT_OK)
        status = prepare(scan);
    if (status != MT_OK) {
        scan->facts->has_timeline = false;
        return status;
    }
    status = mt_scan_operations(scan);
    mt_scan_close_operations(scan);
    mt_scan_close_calls(scan);
    return status;
}

static void post_note(mt_scan *scan)
{
    char text[MT_NOTE_SIZE];
    snprintf(text, sizeof text, "Waits and messages leave out %s of rank %d's timeline: %s",
             scan->call_count ? "the rest" : "all", scan->rank, mt_error_text());
    mt_packet packet = {.from = scan->rank, .size = strlen(text) + 1};
    mt_mail_post(&scan->merge->mail[MT_MAIL_NOTES], &packet, 1, (mt_bytes){text, packet.size});
}

mt_status mt_merge_scan(mt_merge *merge, mt_desk *desk, int32_t rank)
{
    mt_scan scan = {merge, desk, rank, &merge->ranks[rank], .last_moment = MT_NO_MOMENT};
    scan.facts->is_cut = scan.facts->has_gaps = true;
    if (!merge->paths[rank])
        return MT_OK;
    mt_status status = scan_file(&scan);
    if (status != MT_OK && status != MT_ERR_NO_MEMORY) {
        scan.facts->is_cut = scan.facts->has_gaps = true;
        post_note(&scan);
        status = MT_OK;
    }
    mt_status regions_status = mt_region_finder_free(scan.regions);
    mt_file_close(scan.file);
    mt_profile_free(&scan.profile);
    free(scan.site_traits);
    free(scan.threads);
    free(scan.window);
    return status != MT_OK ? status : regions_status;
}
