#include "timeline/shares/shares.h"

#include "base/rows.h"
#include "timeline/engine/shuffle_reader.h"
#include "timeline/engine/step.h"
#include "timeline/path/path.h"
#include "timeline/ranks/span.h"

typedef struct {
    int32_t rank, site; /* the rank's own */
    int64_t compute_ns, mpi_ns;
} path_share;

typedef struct {
    _Alignas(128) mt_bins mpi;
    MT_ARRAY(path_share) shares;
} thread_sums;

typedef struct {
    const mt_team *team;
    const mt_ranks *ranks;
    mt_shuffle *spans, *segments;
    mt_timeline *result;
    thread_sums threads[MT_TEAM_MAX_THREADS];
} summing;

typedef struct {
    int32_t rank;
    mt_bins *bins;
    mt_shuffle_reader segments;
    const mt_segment *segment;
    MT_ARRAY(mt_path_site_row) sites; /* by the rank's own site, from -1 */
} walker;

/* The rank computes from from_ns to start_ns, and is in MPI for mpi_ns of the rest. */
static mt_status add_to_path(walker *walk, int32_t site, int64_t from_ns, int64_t start_ns,
                             int64_t end_ns, int64_t mpi_ns)
{
    size_t index = (size_t)site + 1;
    mt_path_site_row *row =
        index < walk->sites.count ? &walk->sites.rows[index] : mt_array_at(&walk->sites, index);
    if (!row)
        return mt_fail_memory();
    while (walk->segment && walk->segment->start_ns < end_ns) {
        int64_t first_ns = MAX(walk->segment->start_ns, from_ns);
        int64_t last_ns = MAX(MIN(walk->segment->end_ns, end_ns), first_ns);
        int64_t inside_ns = mt_part_before(last_ns, start_ns, end_ns, mpi_ns) -
                            mt_part_before(first_ns, start_ns, end_ns, mpi_ns);
        row->mpi_ns += inside_ns;
        row->compute_ns += last_ns - first_ns - inside_ns;
        if (walk->segment->end_ns > end_ns)
            break;
        walk->segment = mt_shuffle_next(&walk->segments, mt_segment);
    }
    return MT_OK;
}

static mt_status walk_spans(const mt_ranks *ranks, walker *walk, mt_shuffle_reader *spans)
{
    const mt_node_clock *clock = mt_rank_clock(ranks, walk->rank);
    int64_t *lane = mt_bins_lane(walk->bins, walk->rank);
    int64_t from_ns = mt_rank_start_ns(ranks, walk->rank), computed_ns = 0;
    for (const mt_span *span; (span = mt_shuffle_next(spans, mt_span));) {
        int64_t end_ns = mt_job_time_ns(clock, mt_moment_ns(span->end));
        int64_t start_ns = MIN(from_ns + MAX(span->compute_ns - computed_ns, 0), end_ns);
        int64_t mpi_ns =
            span->flags & MT_SPAN_LEFT_OUT ? 0 : MAX(end_ns - start_ns - span->gap_ns, 0);
        mt_bins_add(walk->bins, lane, start_ns, end_ns, mpi_ns);
        if (walk->segment && walk->segment->start_ns < end_ns)
            MT_TRY(add_to_path(walk, span->site, from_ns, start_ns, end_ns, mpi_ns));
        from_ns = end_ns;
        computed_ns = span->compute_ns + span->gap_ns;
    }
    return MT_OK;
}

static mt_status keep_shares(thread_sums *own, const walker *walk)
{
    MT_EACH (site, &walk->sites)
        if (site->compute_ns || site->mpi_ns)
            MT_TRY(MT_APPEND(&own->shares, walk->rank, (int32_t)(site - walk->sites.rows) - 1,
                             site->compute_ns, site->mpi_ns));
    return MT_OK;
}

static mt_status sum_rank(void *context, int32_t rank, int32_t thread, mt_shuffle_writer *out)
{
    (void)out;
    summing *job = context;
    thread_sums *own = &job->threads[thread];
    if (!own->mpi.cells_ns)
        MT_TRY(mt_bins_open(&own->mpi, &job->result->totals));
    walker walk = {rank, &own->mpi, .segments = mt_shuffle_reader_open(job->segments, rank)};
    walk.segment = mt_shuffle_next(&walk.segments, mt_segment);
    mt_shuffle_reader spans = mt_shuffle_reader_open(job->spans, rank);
    mt_status status = walk_spans(job->ranks, &walk, &spans);
    if (status == MT_OK)
        status = keep_shares(own, &walk);
    mt_shuffle_reader_close(&spans);
    mt_shuffle_reader_close(&walk.segments);
    free(walk.sites.rows);
    return status;
}

/* The cells of the lanes that a process's ranks are in. */
static void cells_of(const summing *job, int64_t process, size_t *first, size_t *count)
{
    const mt_timeline_totals *shape = &job->result->totals;
    int32_t first_rank = job->ranks->firsts[process], end_rank = job->ranks->firsts[process + 1];
    size_t end_lane = (size_t)(end_rank + shape->ranks_per_lane - 1) / shape->ranks_per_lane;
    *first = (size_t)(first_rank / shape->ranks_per_lane) * (size_t)shape->bins;
    *count = end_lane * (size_t)shape->bins - *first;
}

/* A process sends its cells, and then its shares. */
static mt_status write_sums(void *context, int64_t process, mt_bytes *bytes)
{
    const summing *job = context;
    size_t first, cells;
    cells_of(job, process, &first, &cells);
    bytes->size = cells * sizeof(int64_t);
    for (int32_t t = 0; t < job->team->threads; t++)
        bytes->size += job->threads[t].shares.count * sizeof(path_share);
    int64_t *sums_ns = bytes->data = calloc(1, bytes->size + 1);
    if (!sums_ns)
        return mt_fail_memory();
    path_share *shares = (path_share *)(sums_ns + cells);
    for (const thread_sums *own = job->threads; own < job->threads + job->team->threads; own++) {
        for (size_t i = 0; own->mpi.cells_ns && i < cells; i++)
            sums_ns[i] += own->mpi.cells_ns[first + i];
        for (size_t i = 0; i < own->shares.count; i++)
            *shares++ = own->shares.rows[i];
    }
    return MT_OK;
}

static mt_status read_sums(void *context, int64_t process, mt_bytes bytes)
{
    const summing *job = context;
    mt_timeline *result = job->result;
    size_t first, cells;
    cells_of(job, process, &first, &cells);
    const int64_t *sums_ns = bytes.data;
    for (size_t i = 0; i < cells; i++)
        result->bins.rows[first + i].mpi_ns += sums_ns[i];
    for (size_t at = cells * sizeof(int64_t); at < bytes.size; at += sizeof(path_share)) {
        const path_share *share = (const path_share *)((char *)bytes.data + at);
        int32_t site = mt_rank_job_site(job->ranks, share->rank, share->site);
        mt_path_rank_row *by_rank = mt_array_at(&result->path_ranks, (size_t)share->rank);
        mt_path_site_row *by_site = mt_array_at(&result->path_sites, (size_t)site + 1);
        if (!by_rank || !by_site)
            return mt_fail_memory();
        *by_rank = (mt_path_rank_row){share->rank, by_rank->compute_ns + share->compute_ns,
                                      by_rank->mpi_ns + share->mpi_ns};
        *by_site = (mt_path_site_row){site, by_site->compute_ns + share->compute_ns,
                                      by_site->mpi_ns + share->mpi_ns};
    }
    return MT_OK;
}

static int compare_sites(const void *left, const void *right)
{
    const mt_path_site_row *a = left, *b = right;
    int order = MT_ORDER(b->compute_ns + b->mpi_ns, a->compute_ns + a->mpi_ns);
    return order ? order : MT_ORDER(a->site, b->site);
}

#define DROP_EMPTY_ROWS(array)                                                                     \
    do {                                                                                           \
        size_t kept = 0;                                                                           \
        for (size_t i = 0; i < (array)->count; i++)                                                \
            if ((array)->rows[i].compute_ns || (array)->rows[i].mpi_ns)                            \
                (array)->rows[kept++] = (array)->rows[i];                                          \
        (array)->count = kept;                                                                     \
    } while (0)

static void add_traced(const mt_ranks *ranks, int32_t rank, mt_shuffle *gaps, mt_bins *traced)
{
    const mt_node_clock *clock = mt_rank_clock(ranks, rank);
    int64_t *lane = mt_bins_lane(traced, rank), start_ns = mt_rank_start_ns(ranks, rank);
    mt_shuffle_reader reader = mt_shuffle_reader_open(gaps, rank);
    for (const mt_time_range *gap; (gap = mt_shuffle_next(&reader, mt_time_range));) {
        int64_t end_ns = mt_job_time_ns(clock, gap->start_ns);
        mt_bins_add(traced, lane, start_ns, end_ns, end_ns - start_ns);
        start_ns = mt_job_time_ns(clock, gap->end_ns);
    }
    mt_shuffle_reader_close(&reader);
    int64_t end_ns = mt_rank_end_ns(ranks, rank);
    mt_bins_add(traced, lane, start_ns, end_ns, end_ns - start_ns);
}

/* So far mpi_ns includes waiting, but for that at MPI_Finalize. */
static mt_status finish_bins(const mt_ranks *ranks, mt_shuffle *gaps, const mt_wait_bins *waits,
                             mt_timeline *result)
{
    mt_bins traced;
    MT_TRY(mt_bins_open(&traced, &result->totals));
    for (int32_t rank = 0; rank < ranks->count; rank++)
        if (ranks->facts[rank].has_timeline)
            add_traced(ranks, rank, gaps, &traced);
    for (size_t i = 0; i < result->bins.count; i++) {
        int64_t idle_ns = waits->at_finalize.cells_ns[i], all_ns = traced.cells_ns[i] + idle_ns;
        int64_t wait_ns = MIN(waits->all.cells_ns[i], all_ns);
        int64_t busy_ns = MAX(MIN(result->bins.rows[i].mpi_ns + idle_ns, all_ns), wait_ns);
        result->bins.rows[i] = (mt_bin_row){all_ns - busy_ns, busy_ns - wait_ns, wait_ns};
    }
    free(traced.cells_ns);
    return mt_shuffle_status(gaps);
}

static mt_status sum_and_gather(summing *job)
{
    const mt_team *team = job->team;
    mt_timeline *result = job->result;
    MT_TRY(mt_shuffle_deliver(job->segments, team, job->ranks->firsts));
    MT_TRY(mt_step_run(team, &(mt_step){"summing the timelines", job->ranks->firsts, sum_rank, job,
                                        .others = {job->spans, job->segments}}));
    bool has_bins =
        team->process != 0 || mt_array_at(&result->bins, mt_bins_cell_count(&result->totals) - 1);
    MT_TRY(mt_team_agree(team, has_bins ? MT_OK : mt_fail_memory()));
    return mt_team_map(team, NULL, team->processes, write_sums, read_sums, job);
}

mt_status mt_sum_shares(const mt_team *team, const mt_ranks *ranks, mt_shuffle *spans,
                        mt_shuffle *segments, mt_shuffle *gaps, const mt_wait_bins *waits,
                        mt_timeline *result)
{
    summing job = {team, ranks, spans, segments, .result = result};
    mt_status status = sum_and_gather(&job);
    for (int32_t thread = 0; thread < team->threads; thread++) {
        free(job.threads[thread].mpi.cells_ns);
        free(job.threads[thread].shares.rows);
    }
    MT_TRY(status);
    DROP_EMPTY_ROWS(&result->path_ranks);
    DROP_EMPTY_ROWS(&result->path_sites);
    MT_SORT(&result->path_sites, compare_sites);
    return mt_team_agree(team,
                         team->process == 0 ? finish_bins(ranks, gaps, waits, result) : MT_OK);
}
