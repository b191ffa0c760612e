#include "timeline/engine/step.h"

/* Threads write these at once, so they share no cache line. */
typedef struct {
    _Alignas(128) mt_shuffle_writer writers[MT_STEP_MAX_SHUFFLES];
} thread_writers;

typedef struct {
    const mt_step *step;
    size_t output_count;
    thread_writers threads[MT_TEAM_MAX_THREADS];
} running_step;

static mt_status run_task(void *context, int64_t index, int32_t thread)
{
    running_step *running = context;
    const mt_step *step = running->step;
    mt_shuffle_writer *writers = running->threads[thread].writers;
    for (size_t i = 0; i < running->output_count; i++) {
        if (!writers[i].shuffle)
            MT_TRY(mt_shuffle_writer_open(&writers[i], step->outputs[i]));
        mt_shuffle_writer_begin(&writers[i], step->outputs[i]->first_sender + (int32_t)index);
    }
    MT_TRY(step->task(step->context, (int32_t)index, thread, writers));
    for (size_t i = 0; i < running->output_count; i++) {
        mt_shuffle_writer_flush(&writers[i]);
        MT_TRY(mt_shuffle_status(step->outputs[i]));
    }
    return MT_OK;
}

mt_status mt_step_run(const mt_team *team, const mt_step *step)
{
    running_step running = {.step = step};
    while (running.output_count < MT_STEP_MAX_SHUFFLES && step->outputs[running.output_count])
        running.output_count++;
    mt_status status = mt_team_run(team, step->activity, step->firsts[team->process],
                                   step->firsts[team->process + 1], run_task, &running);
    for (size_t i = 0; i < running.output_count; i++) {
        for (int32_t thread = 0; thread < team->threads; thread++)
            mt_shuffle_writer_close(&running.threads[thread].writers[i]);
        step->outputs[i]->first_sender += step->firsts[team->processes];
    }
    for (size_t i = 0; status == MT_OK && i < MT_STEP_MAX_SHUFFLES && step->others[i]; i++)
        status = mt_shuffle_status(step->others[i]);
    return mt_team_agree(team, status);
}
