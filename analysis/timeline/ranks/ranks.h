/* What every process knows of every rank. */
#ifndef MT_TIMELINE_RANKS_RANKS_H
#define MT_TIMELINE_RANKS_RANKS_H

#include "timeline/engine/team.h"
#include "timeline/ranks/kept.h"
#include "timeline/ranks/maps.h"
#include "timeline/ranks/moment.h"
#include "timeline/tables/tables.h"

/* A call or a loop of polls that had not ended when the rank did. */
typedef struct {
    int64_t start_ns;
    int64_t inside_ns; /* less than all since then if it computed between polls; 0 without a call */
    int32_t site;
    bool awaits_others; /* unlike MPI_Abort, or a rank's own I/O */
} mt_unfinished_call;

/* The scan fills it in. Times are on the node's clock. */
typedef struct {
    int32_t node;
    bool has_clock, has_timeline;
    bool is_cut;   /* operations may be missing from the end of its timeline */
    bool has_gaps; /* it is cut, paused, thinned or damaged */
    bool was_paused;
    bool has_samples;
    bool has_unseen_noise; /* it was paused or preempted, and no sample says when */
    bool finalized;        /* it called MPI_Finalize, and need not have returned */
    bool crashed;          /* it ended by itself, before MPI_Finalize */
    /* It made calls whose waits the trace does not show: */
    bool has_unknown_neighbors, has_unknown_epochs;
    int64_t epoch_offset_ns, start_ns, end_ns, compute_ns;
    int64_t sample_period_ns;
    int64_t preempted_ns, mpi_preempted_ns; /* outside its calls and inside, by its samples */
    int64_t left_out_ns;                    /* between the stretches that a bounded timeline kept */
    int64_t mpi_ns;                         /* by its totals */
    double weight_factor;   /* the survey's: it brings the kept parts' time in calls to that */
    int64_t last_return_ns; /* of a call */
    int64_t died_ns;        /* 0 if that was not seen */
    int32_t last_site;
    mt_unfinished_call unfinished;
    int64_t unseen_sends, unseen_receives; /* with peers outside the world */
} mt_rank_facts;

typedef struct {
    int32_t count, node_count;
    int32_t *firsts; /* the first rank of each process, and then the end */
    mt_rank_facts *facts;
    const char **paths;
    const mt_node_clock *clocks; /* by node, once they are fitted */
    mt_kept kept;                /* after that */
    mt_maps maps;
    const mt_timeline_input *input; /* in those; only the root has its paths and regions */
    const mt_timeline_rank *given;  /* its ranks */
    const char *scratch_directory;
    bool wants_messages;
    mt_bytes plan; /* holds the texts */
} mt_ranks;

/* Shares the root's input, and deals out the ranks. The whole team calls it, with zeroed ranks.
 * Close them also on failure. */
mt_status mt_ranks_open(mt_ranks *ranks, const mt_team *team, const mt_timeline_input *input);
void mt_ranks_close(mt_ranks *ranks);

/* The job's row for a row of a rank's table, or -1. */
static inline int32_t mt_rank_job_site(const mt_ranks *ranks, int32_t rank, int32_t site)
{
    const mt_timeline_rank *given = &ranks->given[rank];
    return (size_t)site < given->site_count ? given->sites[site] : -1;
}

static inline int32_t mt_rank_job_region(const mt_ranks *ranks, int32_t rank, int32_t region)
{
    const mt_timeline_rank *given = &ranks->given[rank];
    return (size_t)region < given->region_count ? given->regions[region] : -1;
}

/* The share of its time in calls in which the rank had no core. */
static inline double mt_rank_preempted_share(const mt_rank_facts *facts)
{
    int64_t mpi_ns = facts->end_ns - facts->start_ns - facts->compute_ns - facts->left_out_ns;
    return mpi_ns > facts->mpi_preempted_ns ? (double)facts->mpi_preempted_ns / (double)mpi_ns
                                            : facts->mpi_preempted_ns > 0;
}

/* Whether what the rank did at that time on its node's clock counts. */
bool mt_rank_has_selected(const mt_ranks *ranks, int32_t rank, int64_t node_ns);

static inline bool mt_rank_counts_at(const mt_ranks *ranks, int32_t rank, int64_t node_ns)
{
    return !ranks->input->is_selective || mt_rank_has_selected(ranks, rank, node_ns);
}

/* What follows needs the clocks, and gives job time. */

static inline const mt_node_clock *mt_rank_clock(const mt_ranks *ranks, int32_t rank)
{
    return &ranks->clocks[ranks->facts[rank].node];
}

/* How many times what the rank did in MPI in that interval counts. */
static inline double mt_rank_weight(const mt_ranks *ranks, int32_t rank, int64_t start_ns,
                                    int64_t end_ns)
{
    if (!ranks->kept.is_thinned)
        return 1;
    double weight = mt_kept_weight(&ranks->kept, start_ns, end_ns);
    return weight > 1 ? 1 + (weight - 1) * ranks->facts[rank].weight_factor : weight;
}

static inline int64_t mt_rank_start_ns(const mt_ranks *ranks, int32_t rank)
{
    return mt_job_time_ns(mt_rank_clock(ranks, rank), ranks->facts[rank].start_ns);
}

static inline int64_t mt_rank_end_ns(const mt_ranks *ranks, int32_t rank)
{
    return mt_job_time_ns(mt_rank_clock(ranks, rank), ranks->facts[rank].end_ns);
}

/* How much earlier the first rank was seen to die than the second; 0 unless both were. */
static inline int64_t mt_rank_died_earlier_ns(const mt_ranks *ranks, int32_t first, int32_t second)
{
    int64_t first_ns = ranks->facts[first].died_ns, second_ns = ranks->facts[second].died_ns;
    if (!first_ns || !second_ns)
        return 0;
    return mt_job_time_ns(mt_rank_clock(ranks, second), second_ns) -
           mt_job_time_ns(mt_rank_clock(ranks, first), first_ns);
}

/* Its end, without the time in a call that never returned. */
static inline int64_t mt_rank_active_until_ns(const mt_ranks *ranks, int32_t rank)
{
    const mt_rank_facts *facts = &ranks->facts[rank];
    return mt_job_time_ns(mt_rank_clock(ranks, rank), facts->end_ns - facts->unfinished.inside_ns);
}

/* The rank for which that is latest. */
int32_t mt_ranks_last_active(const mt_ranks *ranks);

#endif
