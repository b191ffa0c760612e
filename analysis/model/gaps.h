/* Turns what is missing from a run into the job's notes, with like ranks named together. */
#ifndef MT_MODEL_GAPS_H
#define MT_MODEL_GAPS_H

#include "model/index.h"
#include "model/job.h"
#include "model/rank_list.h"

/* Ranks whose timeline stops before they do. */
typedef struct {
    mt_rank_list ranks;
    int64_t earliest_ns;
} mt_gaps_cut;

/* Begin with {.job = job}, and end with mt_gaps_free. */
typedef struct {
    mt_job *job;
    mt_index *index;
    MT_ARRAY(struct mt_shared_note) notes;
    int64_t files;         /* that gave trouble */
    mt_rank_list unlisted; /* ranks with notes beyond those kept */
    mt_rank_list damaged;  /* with lost records */
    mt_gaps_cut cut_by_size, cut_by_damage, thinned;
} mt_gaps;

/* A file that could not be used, or not wholly. The text names it and the cause. */
mt_status mt_gaps_add_file(mt_gaps *gaps, const char *text);

/* Once the rank is in the job. */
mt_status mt_gaps_add_rank(mt_gaps *gaps, const mt_profile *profile);

/* After the last rank. Sets job->info.complete and running. */
mt_status mt_gaps_finish(mt_gaps *gaps);
void mt_gaps_free(mt_gaps *gaps);

#endif
