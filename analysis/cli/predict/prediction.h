/* How long a run would take with some changes: by a replay, or else as far as its totals tell. */
#ifndef MT_CLI_PREDICT_PREDICTION_H
#define MT_CLI_PREDICT_PREDICTION_H

#include "model/job.h"

typedef struct {
    int64_t measured_ns, predicted_ns;
    const char *bound_reason;  /* why it is only the shortest that it could be; else NULL */
    double replayed_share;     /* of the run */
    bool is_extrapolated;      /* the rest is taken to change alike, and else not at all */
    bool has_one_rank_groups;  /* only those, so that balancing is over all ranks */
    int64_t between_groups_ns; /* what balancing over all would gain instead; MT_ABSENT without
                                  groups */
} mt_prediction;

mt_status mt_predict(const mt_job *job, const mt_scenario *scenario, mt_prediction *prediction);

#endif
