#include "trace/rank_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/rows.h"

static mt_status create(const char *path, const mt_access *access, mt_rank_writer *writer)
{
    *writer = (mt_rank_writer){0};
    mt_status status = mt_file_create(path, &mt_rank_format, access, &writer->file);
    for (int i = 0; i < MT_STREAM_COUNT && status == MT_OK; i++)
        status = mt_writer_open(writer->file, &mt_rank_streams[i], &writer->streams[i]);
    if (status != MT_OK) {
        mt_file_close(writer->file);
        *writer = (mt_rank_writer){0};
    }
    return status;
}

mt_status mt_rank_create(const char *path, mt_rank_writer *writer)
{
    return create(path, NULL, writer);
}

mt_status mt_rank_create_from(const char *spool_path, const char *path, mt_rank_writer *writer)
{
    mt_access access = {0};
    mt_access_add(&access, spool_path);
    /* Another packer has just removed it, so its trace is there. */
    if (!access.is_known)
        return mt_fail(MT_ERR_NOT_FOUND, "cannot read %s: %m", spool_path);
    return create(path, &access, writer);
}

mt_status mt_rank_commit(mt_rank_writer *writer, const mt_profile *profile)
{
    mt_file *file = writer->file;
    *writer = (mt_rank_writer){0};
    mt_status status = mt_record_write(file, &mt_rank_info_schema, &profile->info);
    if (status == MT_OK)
        status = mt_tables_write(file, mt_profile_tables, profile);
    if (status == MT_OK)
        return mt_file_commit(file);
    mt_file_close(file);
    return status;
}

static mt_status read_info(mt_file *file, mt_profile *profile)
{
    const mt_rank_info *info = &profile->info;
    MT_TRY(mt_record_read(file, &mt_rank_info_schema, &profile->texts, &profile->info));
    if (info->rank >= info->world_size)
        return mt_fail(MT_ERR_CORRUPT, "%s is damaged: it claims to be rank %d of %d",
                       mt_file_path(file), info->rank, info->world_size);
    return mt_file_declare(file, "ranks", info->world_size);
}

mt_status mt_rank_open(const char *path, mt_file **file, mt_profile *profile)
{
    *profile = (mt_profile){0};
    MT_TRY(mt_file_open(path, &mt_rank_format, file));
    mt_status status = read_info(*file, profile);
    if (status != MT_OK) {
        mt_file_close(*file);
        *file = NULL;
        mt_profile_free(profile);
    }
    return status;
}

static bool is_sound_range(const mt_range_row *range, int32_t world_size)
{
    if (range->first < 0)
        return range->first == MT_PEER_FOREIGN && range->stride == 0;
    int64_t last = range->first + (int64_t)(range->count - 1) * range->stride;
    return range->count == 0 || (last >= 0 && last < world_size);
}

static bool is_sound_comm(const mt_profile *profile, const mt_comm_row *comm)
{
    if ((size_t)(comm->first_range + comm->ranges) > profile->members.count ||
        (comm > profile->comms.rows && comm->id <= comm[-1].id) || comm->own_rank < -1 ||
        (comm->own_rank > 0 && comm->own_rank >= comm->size))
        return false;
    int64_t members = 0;
    for (int64_t i = 0; i < comm->ranges; i++) {
        const mt_range_row *range = &profile->members.rows[comm->first_range + i];
        if (!is_sound_range(range, profile->info.world_size))
            return false;
        members += range->count;
    }
    return members == comm->size + comm->remote_size;
}

static mt_status check_comms(const mt_file *file, const mt_profile *profile)
{
    for (size_t i = 0; i < profile->comms.count; i++)
        if (!is_sound_comm(profile, &profile->comms.rows[i]))
            return mt_fail(MT_ERR_CORRUPT,
                           "%s is damaged: row %zu of comms is out of order or at odds with its "
                           "members",
                           mt_file_path(file), i);
    return MT_OK;
}

static mt_status check_frames(const mt_file *file, const mt_profile *profile)
{
    for (size_t i = 0; i < profile->frames.count; i++)
        if (profile->frames.rows[i].parent >= (int64_t)i)
            return mt_fail(MT_ERR_CORRUPT, "%s is damaged: row %zu of frames precedes its parent",
                           mt_file_path(file), i);
    return MT_OK;
}

mt_status mt_rank_read_tables(mt_file *file, mt_profile *profile)
{
    MT_TRY(mt_tables_read(file, mt_profile_tables, &profile->texts, profile));
    MT_TRY(check_frames(file, profile));
    return check_comms(file, profile);
}

mt_status mt_rank_read_call_tables(mt_file *file, mt_profile *profile)
{
    static const char *const names[] = {"sites",   "threads", "members",  "comms", "neighbors",
                                        "regions", "pending", "progress", "gaps"};
    for (const mt_member_table *table = mt_profile_tables; table->schema.name; table++)
        for (size_t i = 0; i < MT_COUNT(names); i++)
            if (strcmp(table->schema.name, names[i]) == 0)
                MT_TRY(
                    mt_tables_read(file, (mt_member_table[2]){*table}, &profile->texts, profile));
    return check_comms(file, profile);
}

mt_status mt_rank_load(const char *path, mt_profile *profile)
{
    mt_file *file;
    MT_TRY(mt_rank_open(path, &file, profile));
    mt_status status = mt_rank_read_tables(file, profile);
    mt_file_close(file);
    if (status != MT_OK)
        mt_profile_free(profile);
    return status;
}

static int compare_id(const void *id, const void *comm)
{
    uint32_t wanted = *(const uint32_t *)id, found = ((const mt_comm_row *)comm)->id;
    return (wanted > found) - (wanted < found);
}

static bool is_finalize(const mt_profile *profile, int32_t site)
{
    return (size_t)site < profile->sites.count &&
           strcmp(profile->sites.rows[site].function, "MPI_Finalize") == 0;
}

bool mt_profile_reached_finalize(const mt_profile *profile)
{
    bool has_reached = profile->info.ending == MT_ENDING_FINALIZED;
    MT_EACH (call, &profile->pending)
        has_reached |= is_finalize(profile, call->site);
    MT_EACH (call, &profile->last_calls)
        has_reached |= is_finalize(profile, call->site) && call->end_ns >= profile->info.end_ns;
    return has_reached;
}

const mt_comm_row *mt_profile_comm(const mt_profile *profile, uint32_t id)
{
    if (profile->comms.count == 0)
        return NULL;
    return bsearch(&id, profile->comms.rows, profile->comms.count, sizeof(mt_comm_row), compare_id);
}
