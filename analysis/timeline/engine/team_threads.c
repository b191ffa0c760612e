#include "timeline/engine/team_threads.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { ERROR_TEXT_SIZE = 1024 };

typedef struct {
    const mt_task_list *tasks;
    _Atomic int64_t next;
    pthread_mutex_t lock; /* for what follows */
    int64_t done, failed_index;
    double shares[MT_TEAM_MAX_THREADS]; /* of the running tasks */
    mt_status status;
    char error_text[ERROR_TEXT_SIZE];
} task_queue;

typedef struct {
    task_queue *queue;
    int32_t number;
    pthread_t id;
} worker;

static _Thread_local const worker *this_worker;

static void show_progress(const task_queue *queue)
{
    if (!queue->tasks->progress)
        return;
    double done = (double)queue->done;
    for (size_t i = 0; i < MT_TEAM_MAX_THREADS; i++)
        done += queue->shares[i];
    mt_progress_show(queue->tasks->progress, done);
}

void mt_team_tick(double share)
{
    if (!this_worker)
        return;
    task_queue *queue = this_worker->queue;
    pthread_mutex_lock(&queue->lock);
    queue->shares[this_worker->number] = share < 1 ? share : 1;
    show_progress(queue);
    pthread_mutex_unlock(&queue->lock);
}

static void *work(void *argument)
{
    const worker *self = this_worker = argument;
    task_queue *queue = self->queue;
    const mt_task_list *tasks = queue->tasks;
    for (int64_t index; (index = queue->next++) < tasks->end;) {
        mt_status status = tasks->run(tasks->context, index, self->number);
        pthread_mutex_lock(&queue->lock);
        if (status != MT_OK && index < queue->failed_index) {
            queue->failed_index = index;
            queue->status = status;
            snprintf(queue->error_text, sizeof queue->error_text, "%s", mt_error_text());
            queue->next = tasks->end;
        }
        queue->done++;
        queue->shares[self->number] = 0;
        show_progress(queue);
        pthread_mutex_unlock(&queue->lock);
    }
    this_worker = NULL;
    return NULL;
}

/* A thread that cannot be started leaves its share to the others. */
mt_status mt_task_list_run(const mt_task_list *tasks, int32_t threads)
{
    task_queue queue = {.tasks = tasks,
                        .next = tasks->first,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .done = tasks->done_before,
                        .failed_index = tasks->end};
    worker workers[MT_TEAM_MAX_THREADS] = {{.queue = &queue}};
    int32_t started = 1;
    for (; started < threads && started < tasks->end - tasks->first; started++) {
        workers[started] = (worker){.queue = &queue, .number = started};
        if (pthread_create(&workers[started].id, NULL, work, &workers[started]) != 0)
            break;
    }
    work(&workers[0]);
    while (--started > 0)
        pthread_join(workers[started].id, NULL);
    pthread_mutex_destroy(&queue.lock);
    return queue.status == MT_OK ? MT_OK : mt_fail(queue.status, "%s", queue.error_text);
}
