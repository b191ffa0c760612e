#include "model/window/clip_samples.h"

#include "base/hash_map.h"
#include "trace/idle.h"

typedef struct {
    struct {
        int32_t thread, frame, state;
    } key;
    int64_t duration_ns;
} stack_entry;

typedef struct {
    int64_t whole_ns[MT_DOING_COUNT]; /* of the whole run */
    int64_t state_ns[MT_DOING_COUNT];
    int64_t sampled_ns, mpi_preempted_ns;
    double scale; /* that makes the samples add up to the time outside MPI */
} thread_tally;

typedef struct {
    mt_window_part *part;
    MT_HASH_MAP(stack_entry) stacks;
    thread_tally *threads;
    mt_idle_timeline idle;
} clipper;

/* A sample of running code was seen at its end, and the time that it stands for may lie around a
 * visit to a region. The span of a long one is true. */
static int64_t time_within(const mt_window_part *part, const mt_stack_sample_row *sample)
{
    int64_t end_ns = sample->start_ns + sample->duration_ns;
    bool is_instant = sample->state <= MT_DOING_KERNEL || sample->state == MT_DOING_MPI ||
                      sample->duration_ns <= 2 * part->profile.info.sample_period_ns;
    if (is_instant && part->ranges.count > 1)
        return mt_ranges_have(&part->ranges, end_ns - 1) ? sample->duration_ns : 0;
    return mt_ranges_overlap(&part->ranges, sample->start_ns, end_ns);
}

static mt_status take_sample(clipper *self, mt_stack_sample_row sample)
{
    thread_tally *thread = &self->threads[sample.thread];
    sample.duration_ns = time_within(self->part, &sample);
    if (sample.duration_ns == 0)
        return MT_OK;
    if (sample.state == MT_DOING_MPI) {
        mt_add(&thread->mpi_preempted_ns, sample.duration_ns);
        return MT_OK;
    }
    stack_entry *stack = mt_hash_at(&self->stacks, {sample.thread, sample.frame, sample.state});
    if (!stack)
        return mt_fail_memory();
    mt_add(&stack->duration_ns, sample.duration_ns);
    mt_add(&thread->sampled_ns, sample.duration_ns);
    return mt_idle_add(&self->idle, &sample);
}

static int64_t sum_of(const int64_t state_ns[MT_DOING_COUNT])
{
    int64_t sum_ns = 0;
    for (int state = 0; state < MT_DOING_COUNT; state++)
        mt_add(&sum_ns, state_ns[state]);
    return sum_ns;
}

/* The clock tells a thread's time outside MPI, and its samples how that divides. Only pauses and
 * the tool leave no samples; its time, like that of MPI's threads, is taken to be spread evenly. */
static void settle_thread(const mt_window_part *part, mt_thread_row *row, thread_tally *thread,
                          int64_t mpi_ns)
{
    int64_t start_ns = MAX(row->start_ns, part->profile.info.start_ns);
    int64_t whole_ns = sum_of(thread->whole_ns);
    int64_t life_ns = mt_ranges_overlap(&part->ranges, start_ns, mt_plus(start_ns, whole_ns));
    row->mpi_preempted_ns = row->mpi_preempted_ns < 0 ? -1 : MIN(thread->mpi_preempted_ns, mpi_ns);
    if (life_ns == 0)
        return;
    int64_t *state_ns = thread->state_ns;
    if (row->role == MT_THREAD_MPI) {
        for (int state = 0; state < MT_DOING_COUNT; state++)
            state_ns[state] =
                (int64_t)((double)thread->whole_ns[state] * (double)life_ns / (double)whole_ns);
        return;
    }
    state_ns[MT_DOING_MPI] = MIN(mpi_ns, life_ns);
    double share = (double)(life_ns - state_ns[MT_DOING_MPI]) /
                   (double)MAX(whole_ns - thread->whole_ns[MT_DOING_MPI], 1);
    state_ns[MT_DOING_TOOL] =
        MIN((int64_t)((double)thread->whole_ns[MT_DOING_TOOL] * MIN(share, 1)),
            life_ns - state_ns[MT_DOING_MPI]);
    int64_t unsampled_ns = MAX(life_ns - sum_of(state_ns) - thread->sampled_ns, 0);
    if (unsampled_ns > 2 * part->profile.info.sample_period_ns)
        state_ns[MT_DOING_PAUSED] = MIN(unsampled_ns, thread->whole_ns[MT_DOING_PAUSED]);
    int64_t outside_ns = life_ns - sum_of(state_ns);
    if (thread->sampled_ns > 0)
        thread->scale = (double)outside_ns / (double)thread->sampled_ns;
    else
        state_ns[MT_DOING_USER] = outside_ns;
}

static mt_status list(clipper *self, mt_profile *profile)
{
    profile->stacks.count = profile->times.count = 0;
    MT_HASH_EACH (stack, &self->stacks) {
        thread_tally *thread = &self->threads[stack->key.thread];
        int64_t duration_ns = (int64_t)((double)stack->duration_ns * thread->scale);
        mt_add(&thread->state_ns[stack->key.state], duration_ns);
        MT_TRY(MT_APPEND(&profile->stacks, stack->key.thread, stack->key.frame,
                         (uint8_t)stack->key.state, duration_ns));
    }
    for (size_t thread = 0; thread < profile->threads.count; thread++)
        for (int state = 0; state < MT_DOING_COUNT; state++)
            if (self->threads[thread].state_ns[state] > 0 || (thread == 0 && state == 0))
                MT_TRY(MT_APPEND(&profile->times, (int32_t)thread, (uint8_t)state,
                                 self->threads[thread].state_ns[state]));
    return MT_OK;
}

static mt_status clip(clipper *self, const int64_t *thread_mpi_ns)
{
    mt_window_part *part = self->part;
    mt_profile *profile = &part->profile;
    MT_EACH (time, &profile->times)
        mt_add(&self->threads[time->thread].whole_ns[time->state], time->duration_ns);
    mt_long_rows samples;
    MT_TRY(mt_part_open_samples(part, &samples));
    for (mt_stack_sample_row sample; mt_part_next_sample(part, &samples, &sample);)
        MT_TRY(take_sample(self, sample));
    MT_TRY(mt_long_rows_close(&samples));
    for (size_t i = 0; i < profile->threads.count; i++)
        settle_thread(part, &profile->threads.rows[i], &self->threads[i], thread_mpi_ns[i]);
    profile->info.paused_ns = self->threads->state_ns[MT_DOING_PAUSED];
    MT_TRY(list(self, profile));
    return mt_idle_blame(profile, &self->idle);
}

mt_status mt_clip_samples(mt_window_part *part, const int64_t *thread_mpi_ns)
{
    if (part->profile.times.count == 0) {
        part->profile.stacks.count = 0;
        return MT_OK;
    }
    clipper self = {.part = part,
                    .threads = calloc(part->profile.threads.count + 1, sizeof(thread_tally))};
    mt_status status = self.threads ? clip(&self, thread_mpi_ns) : mt_fail_memory();
    mt_hash_free(&self.stacks);
    free(self.threads);
    free(self.idle.samples.rows);
    return status;
}
