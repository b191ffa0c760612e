#include "model/thread_use.h"

#include <math.h>

#include "base/rows.h"

/* A thread, or several that followed each other. */
typedef struct {
    int64_t start_ns, end_ns, useful_ns;
} worker;

typedef struct {
    MT_ARRAY(worker) of_rank;
    size_t ranks;
    double useful_ns, most_useful_ns;
} tally;

static int by_thread(const void *first, const void *second)
{
    const mt_job_thread *a = first, *b = second;
    return a->rank != b->rank ? MT_ORDER(a->rank, b->rank) : MT_ORDER(a->thread, b->thread);
}

const mt_job_thread *mt_job_find_thread(const mt_job *job, int32_t rank, int32_t thread)
{
    mt_job_thread key = {.rank = rank, .thread = thread};
    return job->threads.count
               ? bsearch(&key, job->threads.rows, job->threads.count, sizeof key, by_thread)
               : NULL;
}

static int64_t life_ns(const mt_job_time *time)
{
    int64_t sum_ns = 0;
    for (int state = 0; state < MT_DOING_COUNT; state++)
        mt_add(&sum_ns, time->state_ns[state]);
    return sum_ns;
}

bool mt_thread_works(const mt_job *job, const mt_job_time *time)
{
    if (time->thread == 0)
        return true;
    const mt_job_thread *thread = mt_job_find_thread(job, time->rank, time->thread);
    int64_t active_ns = time->state_ns[MT_DOING_USER];
    mt_add(&active_ns, time->state_ns[MT_DOING_KERNEL]);
    mt_add(&active_ns, time->state_ns[MT_DOING_IO]);
    mt_add(&active_ns, time->state_ns[MT_DOING_MPI]);
    return thread && thread->role != MT_THREAD_MPI && active_ns > life_ns(time) / 100;
}

/* Outside MPI and the threads' own runtime. */
static int64_t useful_ns(const mt_job_time *time)
{
    static const mt_doing lost[] = {MT_DOING_MPI, MT_DOING_IDLE, MT_DOING_LOCK, MT_DOING_TOOL,
                                    MT_DOING_PAUSED};
    int64_t left_ns = life_ns(time);
    for (size_t i = 0; i < MT_COUNT(lost); i++)
        left_ns = MAX(left_ns - time->state_ns[lost[i]], 0);
    return left_ns;
}

/* Threads are numbered as they begin. One that overlaps another by a tenth of its life follows it.
 */
static mt_status add_thread(tally *self, const mt_job *job, const mt_job_time *time)
{
    const mt_job_thread *thread = mt_job_find_thread(job, time->rank, time->thread);
    int64_t start_ns = thread ? thread->start_ns : 0, end_ns = mt_plus(start_ns, life_ns(time));
    MT_EACH (earlier, &self->of_rank)
        if (earlier->end_ns <= mt_plus(start_ns, life_ns(time) / 10) && start_ns > 0) {
            earlier->end_ns = end_ns;
            mt_add(&earlier->useful_ns, useful_ns(time));
            return MT_OK;
        }
    return MT_APPEND(&self->of_rank, start_ns, end_ns, useful_ns(time));
}

static void end_rank(tally *self, const mt_job_rank *rank, mt_thread_use *use)
{
    if (rank && self->of_rank.count == 1)
        self->of_rank.rows->useful_ns = MAX(rank->compute_ns, 0);
    MT_EACH (each, &self->of_rank) {
        self->useful_ns += (double)each->useful_ns;
        self->most_useful_ns = fmax(self->most_useful_ns, (double)each->useful_ns);
    }
    use->threads += (int64_t)self->of_rank.count;
    use->most_threads = MAX(use->most_threads, (int32_t)self->of_rank.count);
    self->of_rank.count = 0;
    self->ranks++;
}

static mt_status add_up(tally *self, const mt_job *job, mt_thread_use *use)
{
    MT_EACH (time, &job->times) {
        if (mt_thread_works(job, time)) {
            for (int state = 0; state < MT_DOING_COUNT; state++)
                mt_add(&use->state_ns[state], time->state_ns[state]);
            mt_add(&use->life_ns, life_ns(time));
            MT_TRY(add_thread(self, job, time));
        }
        if (time + 1 == job->times.rows + job->times.count || time[1].rank != time->rank)
            end_rank(self, mt_job_find_rank(job, time->rank), use);
    }
    return MT_OK;
}

mt_status mt_thread_use_make(const mt_job *job, mt_thread_use *use)
{
    *use = (mt_thread_use){
        .load_balance = NAN, .communication_efficiency = NAN, .parallel_efficiency = NAN};
    tally self = {0};
    mt_status status = add_up(&self, job, use);
    free(self.of_rank.rows);
    if (status != MT_OK || self.ranks < job->ranks.count || self.most_useful_ns == 0 ||
        job->info.useful_run_ns <= 0)
        return status;
    use->load_balance = self.useful_ns / (double)use->threads / self.most_useful_ns;
    use->communication_efficiency = fmin(self.most_useful_ns / (double)job->info.useful_run_ns, 1);
    use->parallel_efficiency = use->load_balance * use->communication_efficiency;
    return MT_OK;
}
