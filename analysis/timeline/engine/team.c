#include "timeline/engine/team.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

enum { PROGRESS_PERIOD_NS = 250000000, MAP_BATCH_PER_THREAD = 32, ERROR_TEXT_SIZE = 1024 };

typedef struct {
    mt_status status;
    char text[ERROR_TEXT_SIZE];
} failure;

typedef struct {
    const char *activity; /* NULL shows nothing */
    int64_t due_ns, total;
    bool shown;
} progress;

typedef struct {
    mt_team_task *task;
    void *context;
    _Atomic int64_t next;
    int64_t end;
    pthread_mutex_t lock; /* for what follows */
    int64_t done, failed_index;
    double shares[MT_MAX_THREADS]; /* of the running tasks */
    failure failure;
    progress *progress;
} task_list;

typedef struct {
    task_list *list;
    int32_t number;
    pthread_t id;
} worker;

static _Thread_local const worker *this_worker;

mt_team mt_team_alone(int32_t threads)
{
    cpu_set_t cpus;
    if (threads <= 0)
        threads = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : MT_MAX_THREADS;
    return (mt_team){.processes = 1,
                     .threads = threads < MT_MAX_THREADS ? threads : MT_MAX_THREADS,
                     .shows_progress = isatty(STDERR_FILENO)};
}

/* The list of what comes in, and after it of what goes out. Without memory for them a process
 * cannot even tell the others, so it ends, and the launcher ends them. */
static mt_bytes *open_trade(const mt_team *team)
{
    mt_bytes *in = calloc(2 * (size_t)team->processes, sizeof *in);
    if (!in) {
        mt_say("out of memory");
        exit(EXIT_FAILURE);
    }
    return in;
}

/* Sends `bytes` to one process, or to all if `to` is negative. */
static mt_bytes *trade(const mt_team *team, mt_bytes bytes, int32_t to)
{
    mt_bytes *in = open_trade(team), *out = in + team->processes;
    for (int32_t p = 0; p < team->processes; p++)
        if (to < 0 || p == to)
            out[p] = bytes;
    team->exchange(team, out, in);
    return in;
}

static void end_trade(const mt_team *team, mt_bytes *in)
{
    for (int32_t p = 0; p < team->processes; p++)
        free(in[p].data);
    free(in);
}

static void keep_failure(failure *kept, mt_status status)
{
    kept->status = status;
    snprintf(kept->text, sizeof kept->text, "%s", mt_error_text());
}

mt_status mt_team_agree(const mt_team *team, mt_status status)
{
    if (team->processes == 1)
        return status;
    failure own = {0};
    keep_failure(&own, status);
    mt_bytes *in = trade(team, (mt_bytes){&own, status == MT_OK ? 0 : sizeof own}, -1);
    for (int32_t p = team->processes - 1; p >= 0; p--) {
        const failure *other = in[p].data;
        if (in[p].size)
            status = mt_fail(other->status, "%s", other->text);
    }
    end_trade(team, in);
    return status;
}

mt_status mt_team_broadcast(const mt_team *team, mt_bytes *bytes)
{
    if (team->processes == 1)
        return MT_OK;
    mt_bytes *in = trade(team, team->process == 0 ? *bytes : (mt_bytes){0}, -1);
    if (team->process != 0) {
        *bytes = in[0];
        in[0].data = NULL;
    }
    end_trade(team, in);
    return MT_OK;
}

static progress start_progress(const mt_team *team, const char *activity, int64_t total)
{
    return (progress){.activity = team->shows_progress && team->process == 0 ? activity : NULL,
                      .total = total};
}

static void show_progress(progress *line, double done)
{
    if (!line->activity || mt_clock_node_ns() < line->due_ns)
        return;
    line->due_ns = mt_clock_node_ns() + PROGRESS_PERIOD_NS;
    line->shown = true;
    fprintf(stderr, "\r\033[Kmpitally: %s: %d%%", line->activity,
            (int)(100 * done / (double)line->total));
}

static void end_progress(const progress *line)
{
    if (line->shown)
        fputs("\r\033[K", stderr);
}

static void show_list(task_list *list)
{
    double done = (double)list->done;
    for (size_t i = 0; i < MT_MAX_THREADS; i++)
        done += list->shares[i];
    if (list->progress)
        show_progress(list->progress, done);
}

void mt_team_tick(double share)
{
    if (!this_worker)
        return;
    task_list *list = this_worker->list;
    pthread_mutex_lock(&list->lock);
    list->shares[this_worker->number] = share < 1 ? share : 1;
    show_list(list);
    pthread_mutex_unlock(&list->lock);
}

static void *work(void *argument)
{
    const worker *self = this_worker = argument;
    task_list *list = self->list;
    for (int64_t index; (index = list->next++) < list->end;) {
        mt_status status = list->task(list->context, index, self->number);
        pthread_mutex_lock(&list->lock);
        if (status != MT_OK && index < list->failed_index) {
            list->failed_index = index;
            keep_failure(&list->failure, status);
            list->next = list->end;
        }
        list->done++;
        list->shares[self->number] = 0;
        show_list(list);
        pthread_mutex_unlock(&list->lock);
    }
    this_worker = NULL;
    return NULL;
}

/* Some kernels leave a new thread waiting on its parent's CPU for longer than a short step lasts.
 * Where there is no other CPU, the call fails and changes nothing. */
static void move_to_other_cpu(pthread_t thread)
{
    cpu_set_t all, others;
    if (sched_getaffinity(0, sizeof all, &all) != 0)
        return;
    others = all;
    CPU_CLR(sched_getcpu(), &others);
    pthread_setaffinity_np(thread, sizeof others, &others);
    pthread_setaffinity_np(thread, sizeof all, &all);
}

/* A thread that cannot be started leaves its share to the others. */
static mt_status run_tasks(const mt_team *team, task_list *list)
{
    worker workers[MT_MAX_THREADS] = {{.list = list}};
    int64_t count = list->end - list->next;
    int32_t started = 1;
    list->failed_index = list->end;
    pthread_mutex_init(&list->lock, NULL);
    for (; started < team->threads && started < count; started++) {
        workers[started] = (worker){.list = list, .number = started};
        if (pthread_create(&workers[started].id, NULL, work, &workers[started]) != 0)
            break;
        move_to_other_cpu(workers[started].id);
    }
    work(&workers[0]);
    while (--started > 0)
        pthread_join(workers[started].id, NULL);
    pthread_mutex_destroy(&list->lock);
    if (list->failure.status != MT_OK)
        return mt_fail(list->failure.status, "%s", list->failure.text);
    return MT_OK;
}

mt_status mt_team_run(const mt_team *team, const char *activity, int64_t first, int64_t end,
                      mt_team_task *task, void *context)
{
    progress line = start_progress(team, activity, end - first);
    task_list list = {
        .task = task, .context = context, .next = first, .end = end, .progress = &line};
    mt_status status = run_tasks(team, &list);
    end_progress(&line);
    return mt_team_agree(team, status);
}

/* The indices first to end - 1 of a map. They are dealt to the processes in turn. */
typedef struct {
    const mt_team *team;
    mt_team_produce *produce;
    mt_team_consume *consume;
    void *context;
    int64_t first, end;
    mt_bytes results[MAP_BATCH_PER_THREAD * MT_MAX_THREADS];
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
        mt_bytes *remote = team->processes > 1 ? trade(team, map->results[turn], 0) : NULL;
        for (int32_t p = 0; team->process == 0 && p < team->processes; p++)
            if (status == MT_OK && index_in(map, turn, p) < map->end)
                status = map->consume(map->context, index_in(map, turn, p),
                                      remote ? remote[p] : map->results[turn]);
        if (remote)
            end_trade(team, remote);
    }
    return mt_team_agree(team, status);
}

mt_status mt_team_map(const mt_team *team, const char *activity, int64_t count,
                      mt_team_produce *produce, mt_team_consume *consume, void *context)
{
    /* Processes may differ in threads, and must not differ in this. */
    int64_t most = MAP_BATCH_PER_THREAD * (team->processes > 1 ? 2 : team->threads);
    progress line = start_progress(team, activity, count);
    mt_status status = MT_OK;
    for (int64_t first = 0; status == MT_OK && first < count; first += most * team->processes) {
        batch map = {team, produce, consume, context, first, count, {{0}}};
        int64_t turns = (count - first + team->processes - 1) / team->processes;
        turns = turns < most ? turns : most;
        task_list list = {.task = produce_one, .context = &map, .end = turns, .done = first};
        list.progress = team->processes == 1 ? &line : NULL;
        show_progress(&line, (double)first);
        status = mt_team_agree(team, run_tasks(team, &list));
        if (status == MT_OK && consume)
            status = consume_batch(&map, turns);
        for (int64_t turn = 0; turn < turns; turn++)
            free(map.results[turn].data);
    }
    end_progress(&line);
    return status;
}

enum { DRAINING, FILLING };

typedef struct {
    mt_team_fill *fill;
    mt_team_drain *drain;
    void *context;
    mt_bytes blocks[2];
    double share_done;
} relay;

static mt_status relay_one(void *context, int64_t stage, int32_t thread)
{
    (void)thread;
    relay *run = context;
    mt_bytes *block = &run->blocks[stage];
    if (stage == FILLING)
        return run->fill(run->context, block);
    return block->size ? run->drain(run->context, *block, &run->share_done) : MT_OK;
}

/* Makes the filled block the one to drain. Other processes learn only whether it is empty. */
static void hand_on(const mt_team *team, relay *run)
{
    mt_bytes filled = run->blocks[FILLING];
    if (team->processes == 1) {
        run->blocks[FILLING] = run->blocks[DRAINING];
        run->blocks[DRAINING] = filled;
        return;
    }
    mt_bytes *in = open_trade(team), *out = in + team->processes;
    for (int32_t p = 0; team->process == mt_team_filler(team) && p < team->processes; p++)
        out[p] = (mt_bytes){filled.data, p == 0 ? filled.size : filled.size > 0};
    free(run->blocks[DRAINING].data);
    team->exchange(team, out, in);
    run->blocks[DRAINING] = in[mt_team_filler(team)];
    free(in);
}

mt_status mt_team_relay(const mt_team *team, const char *activity, size_t block_bytes,
                        mt_team_fill *fill, mt_team_drain *drain, void *context)
{
    bool drains = team->process == 0, fills = team->process == mt_team_filler(team);
    relay run = {fill, drain, context,
                 .blocks = {{malloc(block_bytes), 0}, {malloc(block_bytes), 0}}};
    bool has_blocks = run.blocks[DRAINING].data && run.blocks[FILLING].data;
    progress line = start_progress(team, activity, 1);
    mt_status status = mt_team_agree(team, has_blocks ? MT_OK : mt_fail_memory());
    while (status == MT_OK) {
        task_list stages = {.task = relay_one,
                            .context = &run,
                            .next = drains ? DRAINING : FILLING,
                            .end = fills ? FILLING + 1 : FILLING};
        run.blocks[FILLING].size = block_bytes;
        if ((status = mt_team_agree(team, run_tasks(team, &stages))) != MT_OK)
            break;
        show_progress(&line, run.share_done);
        hand_on(team, &run);
        if (run.blocks[DRAINING].size == 0)
            break;
    }
    end_progress(&line);
    free(run.blocks[DRAINING].data);
    free(run.blocks[FILLING].data);
    return status;
}
