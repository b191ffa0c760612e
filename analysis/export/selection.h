/* The ranks and the stretch of time to export. */
#ifndef MT_EXPORT_SELECTION_H
#define MT_EXPORT_SELECTION_H

#include "base/rows.h"
#include "model/job.h"
#include "model/window/request.h"

/* The formats have no negative times, and MPI_Init lies before job time 0. */
#define MT_EXPORT_SHIFT_NS INT64_C(1000000000000)

typedef struct {
    mt_rank_set ranks;
    int64_t from_ns, to_ns; /* job time, both ends included */
    /* Set by mt_selection_apply. */
    int32_t *places; /* each world rank's place among those chosen, or -1 */
    int32_t world_size, count;
} mt_selection;

#define MT_SELECT_ALL ((mt_selection){.from_ns = -MT_EXPORT_SHIFT_NS, .to_ns = INT64_MAX})

/* Fails if the job lacks a rank that was named, or ends before the stretch begins. */
mt_status mt_selection_apply(mt_selection *selection, const mt_job *job);
void mt_selection_free(mt_selection *selection);

static inline int32_t mt_selection_place(const mt_selection *selection, int32_t rank)
{
    return rank >= 0 && rank < selection->world_size ? selection->places[rank] : -1;
}

static inline bool mt_selection_has_time(const mt_selection *selection, int64_t time_ns)
{
    return time_ns >= selection->from_ns && time_ns <= selection->to_ns;
}

static inline bool mt_selection_overlaps(const mt_selection *selection, int64_t start_ns,
                                         int64_t end_ns)
{
    return end_ns >= selection->from_ns && start_ns <= selection->to_ns;
}

/* The first chosen rank on a node, or NULL. */
const mt_job_rank *mt_selection_first_on_node(const mt_selection *selection, const mt_job *job,
                                              int32_t node);

/* Whether both ends of a message are chosen. */
bool mt_selection_has_message(const mt_selection *selection, const mt_message_row *message);

#endif
