#include "timeline/engine/team.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum { MAP_BATCH_PER_THREAD = 32, ERROR_TEXT_SIZE = 1024 };

mt_team mt_team_alone(int32_t threads)
{
    cpu_set_t cpus;
    if (threads <= 0)
        threads = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : INT32_MAX;
    return (mt_team){.processes = 1,
                     .threads = MIN(threads, MT_TEAM_MAX_THREADS),
                     .shows_progress = isatty(STDERR_FILENO)};
}

static mt_status share_failure(const mt_team *team, mt_status status, int32_t sender)
{
    struct {
        mt_status status;
        char text[ERROR_TEXT_SIZE];
    } own = {status, ""}, *shared;
    snprintf(own.text, sizeof own.text, "%s", mt_error_text());
    mt_bytes bytes = {&own, sizeof own};
    team->transport->broadcast(&bytes, sender);
    if (team->process == sender)
        return status;
    shared = bytes.data;
    status = mt_fail(shared->status, "%s", shared->text);
    free(shared);
    return status;
}

mt_status mt_team_agree(const mt_team *team, mt_status status)
{
    if (team->processes == 1)
        return status;
    int32_t failed = team->transport->minimum(status == MT_OK ? team->processes : team->process);
    return failed == team->processes ? MT_OK : share_failure(team, status, failed);
}

mt_status mt_team_broadcast(const mt_team *team, mt_bytes *bytes)
{
    if (team->processes > 1)
        team->transport->broadcast(bytes, 0);
    return MT_OK;
}

static mt_progress start_progress(const mt_team *team, const char *activity, int64_t total)
{
    return (mt_progress){.activity = team->shows_progress && team->process == 0 ? activity : NULL,
                         .total = total};
}

mt_status mt_team_run(const mt_team *team, const char *activity, int64_t first, int64_t end,
                      mt_team_task *task, void *context)
{
    mt_progress line = start_progress(team, activity, end - first);
    mt_task_list tasks = {task, context, first, end, .progress = &line};
    mt_status status = mt_task_list_run(&tasks, team->threads);
    mt_progress_end(&line);
    return mt_team_agree(team, status);
}

/* The indices first to end - 1 of a map. They are dealt to the processes in turn. */
typedef struct {
    const mt_team *team;
    mt_team_produce *produce;
    mt_team_consume *consume;
    void *context;
    int64_t first, end;
    mt_bytes results[MAP_BATCH_PER_THREAD * MT_TEAM_MAX_THREADS];
} batch;

static int64_t index_in(const batch *map, int64_t turn, int32_t process)
{
    return map->first + turn * map->team->processes + process;
}

static mt_status produce_one(void *context, int64_t turn, int32_t thread)
{
    (void)thread;
    batch *map = context;
    int64_t index = index_in(map, turn, map->team->process);
    return index < map->end ? map->produce(map->context, index, &map->results[turn]) : MT_OK;
}

static mt_status consume_batch(const batch *map, int64_t turns)
{
    const mt_team *team = map->team;
    mt_status status = MT_OK;
    for (int64_t turn = 0; turn < turns; turn++) {
        mt_bytes *all = team->processes > 1 ? team->transport->gather(map->results[turn]) : NULL;
        for (int32_t p = 0; team->process == 0 && p < team->processes; p++)
            if (status == MT_OK && index_in(map, turn, p) < map->end)
                status = map->consume(map->context, index_in(map, turn, p),
                                      all ? all[p] : map->results[turn]);
        free(all);
    }
    return mt_team_agree(team, status);
}

mt_status mt_team_map(const mt_team *team, const char *activity, int64_t count,
                      mt_team_produce *produce, mt_team_consume *consume, void *context)
{
    /* Processes may differ in threads, and must not differ in this. */
    int64_t most = MAP_BATCH_PER_THREAD * (team->processes > 1 ? 2 : team->threads);
    mt_progress line = start_progress(team, activity, count);
    mt_status status = MT_OK;
    for (int64_t first = 0; status == MT_OK && first < count; first += most * team->processes) {
        batch map = {team, produce, consume, context, first, count, {{0}}};
        int64_t turns = MIN((count - first + team->processes - 1) / team->processes, most);
        mt_task_list tasks = {produce_one, &map, .end = turns, .done_before = first,
                              .progress = team->processes == 1 ? &line : NULL};
        mt_progress_show(&line, (double)first);
        status = mt_team_agree(team, mt_task_list_run(&tasks, team->threads));
        if (status == MT_OK && consume)
            status = consume_batch(&map, turns);
        for (int64_t turn = 0; turn < turns; turn++)
            free(map.results[turn].data);
    }
    mt_progress_end(&line);
    return status;
}

enum { DRAINING, FILLING, STAGES };

typedef struct {
    mt_team_fill *fill;
    mt_team_drain *drain;
    void *context;
    size_t block_bytes;
    mt_bytes blocks[STAGES];
    double share_done;
    mt_progress line;
} relay;

static mt_status run_stage(void *context, int64_t stage, int32_t thread)
{
    (void)thread;
    relay *run = context;
    mt_bytes *block = &run->blocks[stage];
    if (stage == DRAINING)
        return block->size ? run->drain(run->context, *block, &run->share_done) : MT_OK;
    block->size = run->block_bytes;
    return run->fill(run->context, block);
}

static mt_status relay_between_threads(const mt_team *team, relay *run)
{
    do {
        MT_TRY(mt_task_list_run(&(mt_task_list){run_stage, run, .end = STAGES}, team->threads));
        mt_progress_show(&run->line, run->share_done);
        mt_bytes filled = run->blocks[FILLING];
        run->blocks[FILLING] = run->blocks[DRAINING];
        run->blocks[DRAINING] = filled;
    } while (run->blocks[DRAINING].size);
    return MT_OK;
}

/* The filler swaps each block for a byte from the root. Either ends the relay by sending nothing.
 */
static mt_status fill_for_root(const mt_team *team, relay *run)
{
    for (;;) {
        mt_status status = run_stage(run, FILLING, 0);
        mt_bytes block = status == MT_OK ? run->blocks[FILLING] : (mt_bytes){0};
        mt_bytes goes_on = team->transport->swap(block, 0);
        free(goes_on.data);
        if (!block.size || !goes_on.size)
            return status;
    }
}

static mt_status drain_from_filler(const mt_team *team, relay *run)
{
    mt_status status;
    mt_bytes *block = &run->blocks[DRAINING];
    do {
        status = run_stage(run, DRAINING, 0);
        mt_progress_show(&run->line, run->share_done);
        free(block->data);
        *block = team->transport->swap((mt_bytes){"", status == MT_OK}, mt_team_filler(team));
    } while (status == MT_OK && block->size);
    return status;
}

static mt_status take_part(const mt_team *team, relay *run)
{
    if (team->processes == 1)
        return relay_between_threads(team, run);
    if (team->process == mt_team_filler(team))
        return fill_for_root(team, run);
    return team->process == 0 ? drain_from_filler(team, run) : MT_OK;
}

mt_status mt_team_relay(const mt_team *team, const char *activity, size_t block_bytes,
                        mt_team_fill *fill, mt_team_drain *drain, void *context)
{
    relay run = {fill, drain, context, block_bytes, .line = start_progress(team, activity, 1)};
    run.blocks[DRAINING].data = malloc(block_bytes);
    run.blocks[FILLING].data = malloc(block_bytes);
    bool has_blocks = run.blocks[DRAINING].data && run.blocks[FILLING].data;
    mt_status status = mt_team_agree(team, has_blocks ? MT_OK : mt_fail_memory());
    if (status == MT_OK)
        status = mt_team_agree(team, take_part(team, &run));
    mt_progress_end(&run.line);
    free(run.blocks[DRAINING].data);
    free(run.blocks[FILLING].data);
    return status;
}
