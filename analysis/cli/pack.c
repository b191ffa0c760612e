/* mpitally pack DIR */
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/rows.h"
#include "cli/commands.h"
#include "cli/parts.h"
#include "model/node_pack.h"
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
        "Turn the spools that a killed job left in DIR into HDF5 files."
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
    if (!file->has_spool || *file->node)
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

static void pack_nodes(packer *self)
{
    MT_EACH (spool, &self->run.node_spools) {
        mt_status status = mt_node_pack(*spool, MT_PACK_IF_ENDED);
        if (status == MT_ERR_RUNNING)
            mt_say("%s is left alone: %s", *spool, mt_error_text());
        else if (status != MT_OK && status != MT_ERR_NOT_FOUND)
            mt_say("%s", mt_error_text());
        if (status != MT_ERR_RUNNING && status != MT_ERR_NOT_FOUND)
            ++*(status == MT_OK ? &self->packed : &self->failed);
    }
    MT_EACH (trouble, &self->run.troubles)
        mt_say("%s", *trouble);
    self->failed += (int64_t)self->run.troubles.count;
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
    pack_nodes(self);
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

/* The node's other ranks are leaving, so their cores are free. */
int mt_pack_node_part(int argc, char **argv)
{
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
    signal(SIGXFSZ, SIG_IGN);
    if (argc != 2 || !strstr(argv[1], ".spool"))
        return MT_EXIT_USAGE;
    mt_status status = mt_node_pack(argv[1], MT_PACK_IF_SEALED);
    return mt_command_finish(status == MT_ERR_RUNNING || status == MT_ERR_NOT_FOUND ? MT_OK
                                                                                    : status);
}
