/* The last pass over each rank's calls: into the bins of the picture, and the critical path's
 * shares.
 */
#include <string.h>

#include "timeline/merge.h"

/* The part of amount_ns that falls before time_ns, if it is spread from start_ns to end_ns. */
static int64_t part_before(int64_t time_ns, int64_t start_ns, int64_t end_ns, int64_t amount_ns)
{
    if (time_ns >= end_ns)
        return amount_ns;
    if (amount_ns == end_ns - start_ns || time_ns <= start_ns)
        return MAX(time_ns - start_ns, 0);
    return (int64_t)((__int128)amount_ns * (time_ns - start_ns) / (end_ns - start_ns));
}

void mt_bins_add(const mt_timeline_totals *shape, int64_t *bins_ns, int32_t rank, int64_t start_ns,
                 int64_t end_ns, int64_t amount_ns)
{
    int64_t *lane = mt_bins_lane(shape, bins_ns, rank);
    int64_t done_ns = 0;
    for (int64_t bin = MAX(start_ns, 0) / shape->bin_ns; done_ns < amount_ns && bin < shape->bins;
         bin++) {
        int64_t due_ns = part_before((bin + 1) * shape->bin_ns, start_ns, end_ns, amount_ns);
        lane[bin] += due_ns - done_ns;
        done_ns = due_ns;
    }
}

typedef struct {
    const mt_timeline_totals *shape;
    int32_t rank;
    int64_t *bins_ns;
    int64_t *bin, bin_end_ns; /* the one last added to */
    mt_inbox segments;
    const mt_segment *segment;
    MT_ARRAY(mt_path_site_row) sites; /* by the rank's own site, from -1 */
} walker;

static void add_to_bins(walker *walk, int64_t start_ns, int64_t end_ns, int64_t mpi_ns)
{
    const mt_timeline_totals *shape = walk->shape;
    if (walk->bin && end_ns <= walk->bin_end_ns) {
        *walk->bin += mpi_ns;
        return;
    }
    mt_bins_add(shape, walk->bins_ns, walk->rank, start_ns, end_ns, mpi_ns);
    int64_t bin = MAX(MIN(end_ns / shape->bin_ns, shape->bins - 1), 0);
    walk->bin = mt_bins_lane(shape, walk->bins_ns, walk->rank) + bin;
    walk->bin_end_ns = (bin + 1) * shape->bin_ns;
}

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
        int64_t inside_ns = part_before(last_ns, start_ns, end_ns, mpi_ns) -
                            part_before(first_ns, start_ns, end_ns, mpi_ns);
        row->mpi_ns += inside_ns;
        row->compute_ns += last_ns - first_ns - inside_ns;
        if (walk->segment->end_ns > end_ns)
            break;
        walk->segment = mt_inbox_next(&walk->segments);
    }
    return MT_OK;
}

static mt_status walk_spans(const mt_merge *merge, walker *walk, mt_inbox *spans)
{
    const mt_node_clock *clock = mt_merge_clock(merge, walk->rank);
    int64_t from_ns = mt_merge_start_ns(merge, walk->rank), computed_ns = 0;
    for (const mt_span *span; (span = mt_inbox_next(spans));) {
        int64_t end_ns = mt_job_time_ns(clock, mt_moment_ns(span->end));
        int64_t start_ns = MIN(from_ns + MAX(span->compute_ns - computed_ns, 0), end_ns);
        int64_t mpi_ns = MAX(end_ns - start_ns - span->gap_ns, 0);
        add_to_bins(walk, start_ns, end_ns, mpi_ns);
        if (walk->segment && walk->segment->start_ns < end_ns)
            MT_TRY(add_to_path(walk, span->site, from_ns, start_ns, end_ns, mpi_ns));
        from_ns = end_ns;
        computed_ns = span->compute_ns + span->gap_ns;
    }
    return MT_OK;
}

static mt_status keep_shares(mt_desk *desk, const walker *walk)
{
    for (size_t i = 0; i < walk->sites.count; i++) {
        const mt_path_site_row *site = &walk->sites.rows[i];
        if (site->compute_ns == 0 && site->mpi_ns == 0)
            continue;
        mt_path_share *share = mt_array_push(&desk->path_shares);
        if (!share)
            return mt_fail_memory();
        *share = (mt_path_share){walk->rank, (int32_t)i - 1, site->compute_ns, site->mpi_ns};
    }
    return MT_OK;
}

static size_t cell_count(const mt_merge *merge)
{
    return (size_t)merge->result->totals.lanes * (size_t)merge->result->totals.bins;
}

mt_status mt_merge_share(mt_merge *merge, mt_desk *desk, int32_t rank)
{
    if (!merge->ranks[rank].has_timeline)
        return MT_OK;
    if (!desk->mpi_bins_ns && !(desk->mpi_bins_ns = calloc(cell_count(merge), sizeof(int64_t))))
        return mt_fail_memory();
    walker walk = {&merge->result->totals, rank, desk->mpi_bins_ns,
                   .segments = mt_inbox_open(&merge->mail[MT_MAIL_SEGMENTS], rank)};
    walk.segment = mt_inbox_next(&walk.segments);
    mt_inbox spans = mt_inbox_open(&merge->mail[MT_MAIL_SPANS], rank);
    mt_status status = walk_spans(merge, &walk, &spans);
    if (status == MT_OK)
        status = keep_shares(desk, &walk);
    mt_inbox_close(&spans);
    mt_inbox_close(&walk.segments);
    free(walk.sites.rows);
    return status;
}

/* The cells of the lanes that a process's ranks are in. */
static void cells_of(const mt_merge *merge, int64_t process, size_t *first, size_t *count)
{
    const mt_timeline_totals *shape = &merge->result->totals;
    int32_t first_rank = merge->first_ranks[process], end_rank = merge->first_ranks[process + 1];
    size_t end_lane = (size_t)(end_rank + shape->ranks_per_lane - 1) / shape->ranks_per_lane;
    *first = (size_t)(first_rank / shape->ranks_per_lane) * (size_t)shape->bins;
    *count = end_lane * (size_t)shape->bins - *first;
}

/* A process sends its cells, and then its shares. */
static mt_status write_sums(void *context, int64_t process, mt_bytes *bytes)
{
    const mt_merge *merge = context;
    size_t first, cells;
    cells_of(merge, process, &first, &cells);
    bytes->size = cells * sizeof(int64_t);
    for (int32_t t = 0; t < merge->team->threads; t++)
        bytes->size += merge->desks[t].path_shares.count * sizeof(mt_path_share);
    int64_t *sums_ns = bytes->data = calloc(1, bytes->size + 1);
    if (!sums_ns)
        return mt_fail_memory();
    mt_path_share *shares = (mt_path_share *)(sums_ns + cells);
    for (const mt_desk *desk = merge->desks; desk < merge->desks + merge->team->threads; desk++) {
        for (size_t i = 0; desk->mpi_bins_ns && i < cells; i++)
            sums_ns[i] += desk->mpi_bins_ns[first + i];
        for (size_t i = 0; i < desk->path_shares.count; i++)
            *shares++ = desk->path_shares.rows[i];
    }
    return MT_OK;
}

static mt_status read_sums(void *context, int64_t process, mt_bytes bytes)
{
    const mt_merge *merge = context;
    mt_timeline *result = merge->result;
    size_t first, cells;
    cells_of(merge, process, &first, &cells);
    const int64_t *sums_ns = bytes.data;
    for (size_t i = 0; i < cells; i++)
        result->bins.rows[first + i].mpi_ns += sums_ns[i];
    for (size_t at = cells * sizeof(int64_t); at < bytes.size; at += sizeof(mt_path_share)) {
        const mt_path_share *share = (const mt_path_share *)((char *)bytes.data + at);
        int32_t site = mt_merge_site(merge, share->rank, share->site);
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

/* So far mpi_ns includes waiting, but for that at MPI_Finalize. */
static mt_status finish_bins(const mt_merge *merge)
{
    mt_timeline *result = merge->result;
    int64_t *traced_ns = calloc(cell_count(merge), sizeof *traced_ns);
    if (!traced_ns)
        return mt_fail_memory();
    for (int32_t rank = 0; rank < merge->rank_count; rank++) {
        int64_t start_ns = mt_merge_start_ns(merge, rank), end_ns = mt_merge_end_ns(merge, rank);
        if (merge->ranks[rank].has_timeline)
            mt_bins_add(&result->totals, traced_ns, rank, start_ns, end_ns, end_ns - start_ns);
    }
    for (size_t i = 0; i < result->bins.count; i++) {
        int64_t all_ns = traced_ns[i] + merge->idle_bins_ns[i];
        int64_t wait_ns = MIN(merge->wait_bins_ns[i], all_ns);
        int64_t busy_ns = MIN(result->bins.rows[i].mpi_ns + merge->idle_bins_ns[i], all_ns);
        busy_ns = MAX(busy_ns, wait_ns);
        result->bins.rows[i] = (mt_bin_row){all_ns - busy_ns, busy_ns - wait_ns, wait_ns};
    }
    free(traced_ns);
    return MT_OK;
}

mt_status mt_merge_finish_shares(mt_merge *merge)
{
    const mt_team *team = merge->team;
    mt_timeline *result = merge->result;
    bool has_bins = team->process != 0 || mt_array_at(&result->bins, cell_count(merge) - 1);
    MT_TRY(mt_team_agree(team, has_bins ? MT_OK : mt_fail_memory()));
    MT_TRY(mt_team_map(team, NULL, team->processes, write_sums, read_sums, merge));
    DROP_EMPTY_ROWS(&result->path_ranks);
    DROP_EMPTY_ROWS(&result->path_sites);
    MT_SORT(&result->path_sites, compare_sites);
    return mt_team_agree(team, team->process == 0 ? finish_bins(merge) : MT_OK);
}
