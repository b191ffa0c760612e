#include "timeline/waits/unfinished.h"

#include "base/rows.h"
#include "timeline/engine/shuffle_reader.h"

enum { KILLING_NS = 50000000 }; /* how long a launcher may take to end all ranks */

typedef struct {
    const mt_ranks *ranks;
    int32_t *awaited;
    int64_t *posted;                 /* by rank, on the communicator that is being read */
    MT_ARRAY(mt_standing) comm_rows; /* all of its rows */
} search;

typedef enum { CRASHED, UNRECORDED, OUTSIDE_MPI, STUCK } suspicion;

static suspicion suspicion_of(const mt_rank_facts *facts)
{
    if (facts->crashed)
        return CRASHED;
    if (!facts->has_clock)
        return UNRECORDED;
    return mt_rank_is_stuck(facts) ? STUCK : OUTSIDE_MPI;
}

/* One that died well before the other; among equals, the one that has been silent for longest. */
static bool is_likelier(const mt_ranks *ranks, int32_t rank, int32_t other)
{
    if (other < 0)
        return true;
    const mt_rank_facts *a = &ranks->facts[rank], *b = &ranks->facts[other];
    int64_t earlier_ns = mt_rank_died_earlier_ns(ranks, rank, other);
    if (llabs(earlier_ns) > (a->crashed && b->crashed ? 0 : KILLING_NS))
        return earlier_ns > 0;
    if (suspicion_of(a) != suspicion_of(b))
        return suspicion_of(a) < suspicion_of(b);
    return mt_job_time_ns(mt_rank_clock(ranks, rank), a->last_return_ns) <
           mt_job_time_ns(mt_rank_clock(ranks, other), b->last_return_ns);
}

static void suspect(const search *job, int32_t waiting, int32_t rank)
{
    if (rank != waiting && is_likelier(job->ranks, rank, job->awaited[waiting]))
        job->awaited[waiting] = rank;
}

/* The member that is furthest behind, or -1. */
static int32_t find_laggard(const search *job)
{
    int32_t laggard = -1;
    MT_EACH (row, &job->comm_rows)
        job->posted[row->rank] = 0;
    MT_EACH (row, &job->comm_rows)
        if (row->type == MT_STANDING_MEMBER)
            job->posted[row->rank] = MAX(job->posted[row->rank], row->value);
    MT_EACH (row, &job->comm_rows) {
        int order = laggard < 0 ? -1 : MT_ORDER(job->posted[row->rank], job->posted[laggard]);
        if (order < 0 || (order == 0 && is_likelier(job->ranks, row->rank, laggard)))
            laggard = row->rank;
    }
    return laggard;
}

static void take_comm(search *job)
{
    int32_t laggard = find_laggard(job);
    MT_EACH (row, &job->comm_rows) {
        if (row->type == MT_STANDING_PEER)
            suspect(job, row->rank, (int32_t)row->value);
        else if (row->type == MT_STANDING_COLLECTIVE && job->posted[laggard] <= row->value)
            suspect(job, row->rank, laggard);
    }
    job->comm_rows.count = 0;
}

static mt_status take_standings(search *job, mt_shuffle_reader *reader)
{
    for (const mt_standing *row; (row = mt_shuffle_next(reader, mt_standing));) {
        if (job->comm_rows.count && job->comm_rows.rows[0].comm != row->comm)
            take_comm(job);
        MT_TRY(MT_APPEND(&job->comm_rows, row->comm, row->rank, row->type, row->value));
    }
    take_comm(job);
    return MT_OK;
}

/* For calls that name nobody: the first rank to crash or die, or the only one that is not stuck. */
static int32_t find_default(const mt_ranks *ranks)
{
    int32_t likeliest = -1, free_ranks = 0;
    for (int32_t rank = 0; rank < ranks->count; rank++) {
        free_ranks += suspicion_of(&ranks->facts[rank]) != STUCK;
        if (is_likelier(ranks, rank, likeliest))
            likeliest = rank;
    }
    bool died_alone = true;
    for (int32_t rank = 0; rank < ranks->count; rank++)
        died_alone &=
            rank == likeliest || mt_rank_died_earlier_ns(ranks, likeliest, rank) > KILLING_NS;
    return died_alone || free_ranks == 1 || ranks->facts[likeliest].crashed ? likeliest : -1;
}

mt_status mt_find_awaited(const mt_ranks *ranks, mt_shuffle *standings, int32_t *awaited)
{
    search job = {ranks, awaited, .posted = calloc((size_t)ranks->count, sizeof(int64_t))};
    for (int32_t rank = 0; rank < ranks->count; rank++)
        awaited[rank] = -1;
    mt_shuffle_reader reader = mt_shuffle_reader_open(standings, 0);
    mt_status status = job.posted ? take_standings(&job, &reader) : mt_fail_memory();
    mt_shuffle_reader_close(&reader);
    free(job.comm_rows.rows);
    free(job.posted);
    int32_t fallback = find_default(ranks);
    for (int32_t rank = 0; rank < ranks->count; rank++)
        if (awaited[rank] < 0 && ranks->facts[rank].unfinished.awaits_others && rank != fallback)
            awaited[rank] = fallback;
    return status == MT_OK ? mt_shuffle_status(standings) : status;
}
