#include "trace/spool/definitions.h"

#include <string.h>

#include "base/pool.h"
#include "trace/spool/excerpt.h"

/* Ids come nearly in order, so one far ahead is damage, not a reason to allocate. */
enum { MOST_TEXTS = 7, FARTHEST_AHEAD = 1 << 12 };

typedef struct {
    mt_definition head;
    const char *ranges;
    const char *texts[MOST_TEXTS];
} definition;

#define ROW(table, id) ((id) < (table).count + FARTHEST_AHEAD ? mt_array_at(&(table), id) : NULL)

static bool parse(mt_profile *profile, const char *body, size_t bytes, definition *parsed)
{
    if (bytes < sizeof parsed->head)
        return false;
    memcpy(&parsed->head, body, sizeof parsed->head);
    size_t at = sizeof parsed->head + (size_t)parsed->head.ranges * sizeof(mt_range_row);
    if (at > bytes)
        return false;
    parsed->ranges = body + sizeof parsed->head;
    for (size_t i = 0; i < MOST_TEXTS; i++) {
        parsed->texts[i] =
            at < bytes && body[at] ? mt_pool_copy(&profile->texts, body + at, bytes - at) : "";
        if (!parsed->texts[i])
            return false;
        at += strlen(parsed->texts[i]) + 1;
    }
    return true;
}

static bool define_info(mt_rank_info *info, const definition *parsed)
{
    const char **fields[MOST_TEXTS] = {&info->host,         &info->command, &info->mpi_library,
                                       &info->tool_version, &info->job_id,  &info->environment,
                                       &info->cpus};
    for (size_t i = 0; i < MOST_TEXTS; i++)
        *fields[i] = parsed->texts[i];
    return true;
}

static bool define_comm(mt_profile *profile, const definition *parsed)
{
    mt_comm_row *comm = ROW(profile->comms, parsed->head.id - 1);
    if (!comm)
        return false;
    const int64_t *numbers = parsed->head.numbers;
    *comm = (mt_comm_row){.key = (uint64_t)numbers[0],
                          .size = (int32_t)numbers[1],
                          .remote_size = (int32_t)numbers[2],
                          .own_rank = (int32_t)numbers[3],
                          .first_range = (int64_t)profile->members.count,
                          .name = parsed->texts[0]};
    for (; comm->ranges < parsed->head.ranges; comm->ranges++) {
        mt_range_row *range = mt_array_push(&profile->members);
        if (!range)
            return false;
        memcpy(range, parsed->ranges + comm->ranges * sizeof *range, sizeof *range);
    }
    return true;
}

static mt_range_row range_at(const definition *parsed, size_t index)
{
    mt_range_row range;
    memcpy(&range, parsed->ranges + index * sizeof range, sizeof range);
    return range;
}

static bool define_thread(mt_profile *profile, uint32_t id, mt_thread_row thread)
{
    bool is_sound = id < MT_MAX_THREADS && (uint32_t)thread.role <= MT_THREAD_MPI;
    mt_thread_row *row = is_sound ? ROW(profile->threads, id) : NULL;
    if (row) {
        thread.cpus = row->cpus;
        *row = thread;
    }
    return row;
}

static bool define_threads(mt_profile *profile, const definition *parsed)
{
    for (size_t i = 0; i < parsed->head.ranges; i++) {
        mt_range_row each = range_at(parsed, i);
        if (!define_thread(profile, (uint32_t)each.first,
                           (mt_thread_row){
                               .os_id = each.count, .role = each.stride, .name = parsed->texts[0]}))
            return false;
    }
    return true;
}

static bool define_neighbors(mt_profile *profile, const definition *parsed)
{
    for (size_t i = 0; i < parsed->head.ranges; i++) {
        mt_neighbor_row *row = mt_array_push(&profile->neighbors);
        if (!row)
            return false;
        *row = (mt_neighbor_row){parsed->head.id, range_at(parsed, i).first};
    }
    return true;
}

static bool define(mt_profile *profile, mt_chunk_type type, const definition *parsed)
{
    uint32_t id = parsed->head.id;
    const int64_t *numbers = parsed->head.numbers;
    const char *const *texts = parsed->texts;
    void *row = NULL;
    switch (type) {
    case MT_CHUNK_INFO:
        return define_info(&profile->info, parsed);
    case MT_CHUNK_COMM:
        return define_comm(profile, parsed);
    case MT_CHUNK_NEIGHBORS:
        return define_neighbors(profile, parsed);
    case MT_CHUNK_COMM_NAME:
        if ((row = ROW(profile->comms, id - 1)))
            profile->comms.rows[id - 1].name = texts[0];
        break;
    case MT_CHUNK_SITE:
        if (id < MT_MAX_SITES && (row = ROW(profile->sites, id)))
            profile->sites.rows[id] = (mt_site_row){.function = texts[0],
                                                    .module = texts[1],
                                                    .build_id = texts[2],
                                                    .offset = (uint64_t)numbers[0]};
        break;
    case MT_CHUNK_THREAD:
        return define_thread(profile, id,
                             (mt_thread_row){.os_id = (int32_t)numbers[0],
                                             .role = (int32_t)numbers[1],
                                             .name = texts[0]});
    case MT_CHUNK_THREADS:
        return define_threads(profile, parsed);
    case MT_CHUNK_EVENT:
        if (id < MT_MAX_EVENTS && (row = ROW(profile->events, id)))
            profile->events.rows[id] =
                (mt_event_row){texts[0], texts[1], texts[2], (uint32_t)numbers[0]};
        break;
    case MT_CHUNK_REGION:
        if (id < MT_MAX_REGIONS && (row = ROW(profile->regions, id)))
            profile->regions.rows[id].name = texts[0];
        break;
    case MT_CHUNK_MODULE:
        if ((row = ROW(profile->modules, id)))
            profile->modules.rows[id] = (mt_module_row){texts[0], texts[1]};
        break;
    case MT_CHUNK_THREAD_CPUS:
        if (id < MT_MAX_THREADS && (row = ROW(profile->threads, id)))
            profile->threads.rows[id].cpus = texts[0];
        break;
    case MT_CHUNK_SAMPLING:
        profile->info.sample_period_ns = (uint64_t)numbers[0] >> 60 ? 0 : numbers[0];
        return mt_array_reserve(&profile->frames, 0) && mt_array_reserve(&profile->modules, 0);
    case MT_CHUNK_NOTE:
        if ((row = mt_array_push(&profile->notes)))
            profile->notes.rows[profile->notes.count - 1].text = texts[0];
        break;
    default:
        break;
    }
    return row;
}

static bool define_frame(mt_profile *profile, const mt_frame_definition *frame, const char *name)
{
    if (frame->id != (int64_t)profile->frames.count)
        return true; /* one that follows a lost one, which the records then lack too */
    bool is_sound = frame->id < MT_MAX_TREE_FRAMES && frame->parent >= MT_NO_FRAME &&
                    frame->parent < frame->id &&
                    (frame->module == -1 || ROW(profile->modules, (uint32_t)frame->module));
    name = frame->name_bytes ? mt_pool_copy(&profile->texts, name, frame->name_bytes) : "";
    mt_frame_row *row = is_sound && name ? mt_array_push(&profile->frames) : NULL;
    if (row)
        *row = (mt_frame_row){frame->parent,          frame->module, frame->offset,
                              frame->function_offset, name,          frame->flags};
    return row;
}

static bool define_frames(mt_profile *profile, const char *body, size_t bytes)
{
    mt_frame_definition frame;
    for (size_t at = 0; at + sizeof frame <= bytes; at += frame.name_bytes) {
        memcpy(&frame, body + at, sizeof frame);
        at += sizeof frame;
        if (frame.name_bytes > bytes - at || !define_frame(profile, &frame, body + at))
            return false;
    }
    return true;
}

mt_status mt_spool_define(mt_spool *spool, mt_chunk_type type, const char *body, size_t bytes)
{
    if (type < MT_CHUNK_INFO || type >= MT_CHUNK_DEFINITION_END)
        return MT_OK;
    if (type == MT_CHUNK_THINNING) {
        mt_definition head = {0};
        memcpy(&head, body, bytes < sizeof head ? bytes : sizeof head);
        spool->is_thinned = true;
        spool->most_channels = head.id < MT_MAX_CHANNELS ? head.id : MT_MAX_CHANNELS;
        return MT_OK;
    }
    if (type == MT_CHUNK_FRAMES)
        return define_frames(&spool->profile, body, bytes) ? MT_OK : MT_ERR_CORRUPT;
    definition parsed;
    bool defined =
        parse(&spool->profile, body, bytes, &parsed) && define(&spool->profile, type, &parsed);
    return defined ? MT_OK : MT_ERR_CORRUPT;
}
