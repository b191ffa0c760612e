#include "status/diagnosis.h"

#include "status/deadlock.h"
#include "status/ending.h"
#include "status/snapshot_of_job.h"
#include "status/waiting.h"

/* A wait is long if it fills a quarter of the rank's run, or a minute. */
#define LEAST_LONG_NS INT64_C(500000000)
#define ALWAYS_LONG_NS INT64_C(60000000000)

/* The thread that has been in MPI longest, if that is long. */
static const mt_snapshot_thread *find_stuck(const mt_narrator *s)
{
    const mt_snapshot_thread *longest = NULL;
    MT_EACH (vertex, &s->graph.vertices) {
        const mt_snapshot_thread *thread = vertex->thread;
        if (vertex->kind != MT_VERTEX_THREAD ||
            (!vertex->first_out && !s->snapshot->lacks_operations))
            continue;
        int64_t ran_ns = s->snapshot->ranks.rows[thread->rank].ran_ns;
        if (thread->duration_ns >= MAX(MIN(ran_ns / 4, ALWAYS_LONG_NS), LEAST_LONG_NS) &&
            (!longest || thread->duration_ns > longest->duration_ns))
            longest = thread;
    }
    return longest;
}

static void tell_stuck_call(mt_narrator *s)
{
    const mt_snapshot_thread *thread = find_stuck(s);
    if (!thread || s->graph.first_end.rank != MT_SNAPSHOT_NONE)
        return;
    fprintf(s->out, "Rank %d was ", thread->rank);
    mt_narrator_position(s, thread);
    fputs("; only the ranks' traces can tell for whom it waited.\n", s->out);
}

static mt_status tell(mt_narrator *s, void (*part)(mt_narrator *), char **text)
{
    size_t size;
    if (!(s->out = open_memstream(text, &size)))
        return mt_fail_memory();
    if (part)
        part(s);
    return fclose(s->out) == 0 ? MT_OK : mt_fail_memory();
}

static void name_place(const mt_snapshot *snapshot, const mt_snapshot_thread *thread,
                       mt_diagnosis *diagnosis)
{
    if (!thread || thread->site == MT_SNAPSHOT_NONE)
        return;
    const mt_snapshot_site *site = &snapshot->sites.rows[thread->site];
    snprintf(diagnosis->place, sizeof diagnosis->place, "rank %d, %s%s%s %.80s at %s", thread->rank,
             thread->standing ? thread->standing : "", thread->standing ? ", " : "",
             thread->is_in_mpi ? "in" : "after", site->function, site->place);
}

static void name_culprit(const mt_narrator *s, mt_diagnosis *diagnosis)
{
    const mt_snapshot *snapshot = s->snapshot;
    const mt_first_end *first = &s->graph.first_end;
    if (first->rank != MT_SNAPSHOT_NONE) {
        diagnosis->culprit = first->rank;
        diagnosis->how = mt_end_kind_of(&snapshot->ranks.rows[first->rank]);
        diagnosis->signal = snapshot->ranks.rows[first->rank].end_signal;
    } else {
        diagnosis->signal = first->first_kill_signal;
        diagnosis->all_exited = first->all_exited;
        if (diagnosis->is_stuck && !*diagnosis->deadlocks)
            diagnosis->culprit = mt_waiting_culprit(s);
    }
    name_place(snapshot,
               diagnosis->culprit == MT_SNAPSHOT_NONE
                   ? find_stuck(s)
                   : mt_ending_thread(snapshot, diagnosis->culprit),
               diagnosis);
}

static mt_status diagnose(mt_narrator *s, mt_diagnosis *diagnosis)
{
    MT_TRY(mt_graph_build(s->snapshot, &s->graph));
    if (!(s->queue = calloc(s->graph.vertices.count + 1, sizeof *s->queue)))
        return mt_fail_memory();
    MT_TRY(tell(s, mt_tell_ending, &diagnosis->ending));
    MT_TRY(tell(s, mt_tell_deadlocks, &diagnosis->deadlocks));
    MT_TRY(tell(s, s->snapshot->lacks_operations ? tell_stuck_call : mt_tell_waiting,
                &diagnosis->waiting));
    bool is_calm = s->graph.first_end.rank == MT_SNAPSHOT_NONE && !*diagnosis->deadlocks &&
                   !*diagnosis->waiting;
    MT_TRY(tell(s, is_calm ? mt_tell_calm : NULL, &diagnosis->calm));
    diagnosis->is_stuck = *diagnosis->deadlocks || (*diagnosis->waiting && find_stuck(s));
    name_culprit(s, diagnosis);
    return MT_OK;
}

mt_status mt_diagnose(const mt_snapshot *snapshot, mt_diagnosis *diagnosis)
{
    *diagnosis = (mt_diagnosis){.culprit = MT_SNAPSHOT_NONE};
    mt_narrator s = {.snapshot = snapshot,
                     .is_over = mt_snapshot_count(snapshot, MT_RANK_ALIVE) == 0};
    mt_status status = diagnose(&s, diagnosis);
    free(s.queue);
    mt_graph_free(&s.graph);
    return status;
}

mt_status mt_diagnose_job(const mt_job *job, mt_diagnosis *diagnosis)
{
    *diagnosis = (mt_diagnosis){0};
    mt_snapshot snapshot = {0};
    mt_places *places = NULL;
    mt_status status = MT_OK;
    const char *directory = job->run.files.count ? job->run.directory : job->last_states;
    if (!directory || mt_snapshot_read(&snapshot, directory, &places) != MT_OK) {
        mt_snapshot_free(&snapshot);
        status = mt_snapshot_of_job(&snapshot, job);
    }
    if (status == MT_OK)
        status = mt_diagnose(&snapshot, diagnosis);
    mt_snapshot_free(&snapshot);
    mt_places_free(&places);
    return status;
}

void mt_diagnosis_free(mt_diagnosis *diagnosis)
{
    free(diagnosis->ending);
    free(diagnosis->deadlocks);
    free(diagnosis->waiting);
    free(diagnosis->calm);
}
