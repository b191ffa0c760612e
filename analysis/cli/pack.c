/* mpitally pack DIR */
#include <stdio.h>

#include "base/rows.h"
#include "cli/commands.h"
#include "model/rank_list.h"
#include "trace/spool/pack.h"

typedef struct {
    mt_run run;
    int64_t packed, failed;
    mt_rank_list running;
} packer;

static error_t parse(int key, char *argument, struct argp_state *state)
{
    return mt_command_parse_directory(key, argument, state, state->input);
}

static const struct argp parser = {
    .parser = parse,
    .args_doc = "DIR",
    .doc =
        "Turn the spools that a killed job left in DIR into rank-NNNNNN.h5 files."
        "\vThe commands that read a run do this themselves. Ranks that still run are left alone."};

static mt_status pack_rank(void *context, int64_t index, mt_bytes *result)
{
    const mt_run *run = &((const packer *)context)->run;
    const mt_run_file *file = &run->files.rows[index];
    char spool[PATH_MAX], trace[PATH_MAX];
    mt_run_path(run->directory, file->rank, "spool", spool);
    mt_run_path(run->directory, file->rank, "h5", trace);
    mt_status *status = malloc(sizeof *status);
    if (!status)
        return mt_fail_memory();
    *result = (mt_bytes){status, sizeof *status};
    if (!file->has_spool)
        *status = MT_ERR_NOT_FOUND;
    else
        *status = mt_spool_is_running(spool) ? MT_ERR_RUNNING : mt_spool_pack(spool, trace);
    if (*status != MT_OK && *status != MT_ERR_NOT_FOUND && *status != MT_ERR_RUNNING)
        mt_say("%s", mt_error_text());
    return MT_OK;
}

static mt_status count_rank(void *context, int64_t index, mt_bytes result)
{
    packer *self = context;
    mt_status status = *(const mt_status *)result.data;
    if (status == MT_ERR_RUNNING)
        mt_rank_list_add(&self->running, self->run.files.rows[index].rank);
    else if (status != MT_ERR_NOT_FOUND)
        ++*(status == MT_OK ? &self->packed : &self->failed);
    return MT_OK;
}

static mt_status pack(packer *self, const char *directory)
{
    MT_TRY(mt_run_open(directory, &self->run));
    MT_TRY(mt_run_require_ranks(&self->run));
    mt_scratch_sweep(self->run.directory);
    mt_scratch_guard(&self->run.scratch, self->run.directory);
    mt_team team = mt_team_alone(0);
    MT_TRY(
        mt_team_map(&team, "packing", (int64_t)self->run.files.count, pack_rank, count_rank, self));
    if (self->running.count > 0)
        mt_say("%s %s: still running, so left alone", mt_rank_list_noun(&self->running),
               self->running.text);
    if (self->failed > 0)
        return mt_fail(MT_ERR_CORRUPT, "packed %ld of %ld spools in %s", (long)self->packed,
                       (long)(self->packed + self->failed), directory);
    mt_say("packed %ld spool%s in %s", (long)self->packed, self->packed == 1 ? "" : "s", directory);
    return MT_OK;
}

int mt_pack_command(int argc, char **argv)
{
    const char *directory = NULL;
    mt_command_parse(&parser, argc, argv, &directory);
    packer self = {0};
    mt_status status = pack(&self, directory);
    mt_run_close(&self.run);
    return mt_command_finish(status);
}
