#include "model/node_pack.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/rows.h"
#include "timeline/engine/team.h"
#include "trace/node_file.h"
#include "trace/spool/header.h"
#include "trace/spool/pack.h"

typedef struct {
    const char *spool_path;
    int file;
    mt_member_ranks ranks;
    bool is_whole; /* all are sealed, and none is damaged */
    mt_run holder; /* of the scratch directory */
    mt_file *trace;
} packing;

static mt_status check_ranks(packing *self, mt_pack_condition condition)
{
    self->is_whole = true;
    MT_EACH (rank, &self->ranks) {
        char path[PATH_MAX];
        mt_spool spool;
        mt_run_path(self->spool_path, *rank, "spool", path);
        mt_status status = mt_spool_open_header(&spool, path);
        bool is_running = spool.running;
        self->is_whole &=
            status == MT_OK && mt_checked_get(&spool.header.ending) != MT_ENDING_RUNNING;
        mt_spool_close(&spool);
        if (is_running || (!self->is_whole && condition == MT_PACK_IF_SEALED))
            return mt_fail(MT_ERR_RUNNING, "rank %d still runs", *rank);
        MT_TRY(status);
    }
    return MT_OK;
}

/* The lock only saves work: two packers would write the same trace. */
static mt_status take_turn(const packing *self, mt_pack_condition condition)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = MT_LOCK_OF_PACKER, .l_len = 1};
    struct stat about;
    if (fcntl(self->file, F_OFD_SETLK, &lock) != 0 && errno == EAGAIN &&
        condition == MT_PACK_IF_SEALED)
        return mt_fail(MT_ERR_RUNNING, "another rank is packing %s", self->spool_path);
    if (fstat(self->file, &about) == 0 && !about.st_nlink)
        return mt_fail(MT_ERR_NOT_FOUND, "%s has just been packed", self->spool_path);
    return MT_OK;
}

/* Its result is whether the rank's spool is damaged. */
static mt_status pack_rank(void *context, int64_t index, mt_bytes *result)
{
    const packing *self = context;
    char spool[PATH_MAX], trace[PATH_MAX];
    mt_run_path(self->spool_path, self->ranks.rows[index], "spool", spool);
    mt_run_path(self->holder.scratch.path, self->ranks.rows[index], "h5", trace);
    MT_TRY(mt_spool_pack(spool, trace));
    mt_file *file;
    mt_profile profile;
    MT_TRY(mt_rank_open(trace, &file, &profile));
    bool *is_damaged = malloc(sizeof *is_damaged);
    if (is_damaged)
        *is_damaged = profile.info.damaged;
    *result = (mt_bytes){is_damaged, sizeof *is_damaged};
    mt_file_close(file);
    mt_profile_free(&profile);
    return is_damaged ? MT_OK : mt_fail_memory();
}

static mt_status add_rank(void *context, int64_t index, mt_bytes result)
{
    packing *self = context;
    char trace[PATH_MAX];
    mt_run_path(self->holder.scratch.path, self->ranks.rows[index], "h5", trace);
    self->is_whole &= !*(const bool *)result.data;
    mt_status status = mt_node_file_add(self->trace, self->ranks.rows[index], trace);
    unlink(trace);
    return status;
}

static mt_status write_trace(packing *self)
{
    char path[PATH_MAX];
    mt_access access = {0};
    snprintf(path, sizeof path, "%.*s.h5", (int)(strlen(self->spool_path) - strlen(".spool")),
             self->spool_path);
    mt_access_add(&access, self->spool_path);
    MT_TRY(mt_run_make_scratch(&self->holder, false));
    MT_TRY(mt_node_file_create(path, &access, &self->trace));
    mt_team team = mt_team_alone(0);
    MT_TRY(mt_team_map(&team, "packing", (int64_t)self->ranks.count, pack_rank, add_rank, self));
    mt_file *trace = self->trace;
    self->trace = NULL;
    return mt_file_commit(trace);
}

static mt_status pack(packing *self, mt_pack_condition condition)
{
    mt_status status = mt_member_list(self->file, &self->ranks);
    if (status != MT_OK)
        return mt_fail(status, "%s %s", self->spool_path, mt_error_text());
    MT_TRY(check_ranks(self, condition));
    MT_TRY(take_turn(self, condition));
    MT_TRY(write_trace(self));
    mt_member_ranks now = {0};
    if (self->is_whole && mt_member_list(self->file, &now) == MT_OK &&
        now.count == self->ranks.count)
        unlink(self->spool_path);
    free(now.rows);
    return MT_OK;
}

mt_status mt_node_pack(const char *spool_path, mt_pack_condition condition)
{
    packing self = {spool_path, open(spool_path, O_RDWR | O_NONBLOCK | O_CLOEXEC),
                    .is_whole = true};
    if (self.file < 0 && errno == EACCES)
        self.file = open(spool_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (self.file < 0)
        return mt_fail(errno == ENOENT ? MT_ERR_NOT_FOUND : MT_ERR_SYSTEM, "cannot open %s: %m",
                       spool_path);
    mt_status status = pack(&self, condition);
    mt_file_close(self.trace);
    mt_run_close(&self.holder);
    free(self.ranks.rows);
    close(self.file);
    return status;
}

void mt_node_pack_all(const char *directory)
{
    mt_run run;
    if (access(directory, W_OK) != 0 || mt_run_open(directory, &run) != MT_OK)
        return;
    MT_EACH (spool, &run.node_spools)
        mt_node_pack(*spool, MT_PACK_IF_ENDED);
    mt_run_close(&run);
}
