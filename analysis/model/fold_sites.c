#include "model/fold_sites.h"

#include <inttypes.h>
#include <string.h>

#include "base/rows.h"

static bool is_outside_wall(const char *function)
{
    return !strcmp(function, "MPI_Init") || !strcmp(function, "MPI_Init_thread") ||
           !strcmp(function, "MPI_Finalize");
}

static mt_status find_function(mt_fold *fold, const char *name, size_t *row)
{
    mt_job *job = fold->job;
    MT_TRY(mt_index_find_text(&fold->functions, row, name));
    if (*row < job->functions.count)
        return MT_OK;
    MT_TRY(MT_APPEND(&job->functions, .outside_wall = is_outside_wall(name)));
    return mt_job_keep(job, name, &job->functions.rows[*row].name);
}

static mt_status name_site(mt_fold *fold, const mt_site_row *site, size_t *row)
{
    mt_job *job = fold->job;
    size_t function;
    mt_place place;
    MT_TRY(find_function(fold, site->function, &function));
    MT_TRY(mt_places_find(&fold->places, site, &place));
    MT_TRY(mt_index_find(&fold->sites, row, "%zu %d %u %s" MT_AND "%s", function, place.line,
                         place.offset, place.caller, place.file));
    if (*row < job->sites.count)
        return MT_OK;
    MT_TRY(mt_job_keep(job, place.caller, &place.caller));
    MT_TRY(mt_job_keep(job, place.file, &place.file));
    return MT_APPEND(&job->sites, .function = (int32_t)function, .place = place,
                     .max_rank = MT_ABSENT, .max_ns = MT_ABSENT);
}

static mt_status find_site(mt_fold *fold, const mt_site_row *site, int32_t *job_site)
{
    mt_job *job = fold->job;
    size_t address, row;
    MT_TRY(mt_index_find(&fold->addresses, &address, "%" PRIx64 " %s %s" MT_AND "%s", site->offset,
                         site->function, site->build_id, site->module));
    if (address == job->addresses.count) {
        MT_TRY(name_site(fold, site, &row));
        MT_TRY(MT_APPEND(&job->addresses, .offset = site->offset, .site = (int32_t)row));
        MT_TRY(mt_job_keep(job, site->module, &job->addresses.rows[address].module));
        MT_TRY(mt_job_keep(job, site->build_id, &job->addresses.rows[address].build_id));
    }
    *job_site = job->addresses.rows[address].site;
    return MT_OK;
}

static void add_totals(mt_job_site *total, mt_job_function *function, const mt_site_row *site)
{
    mt_add(&total->calls, site->calls);
    mt_add(&total->duration_ns, site->duration_ns);
    mt_add(&total->polls, site->polls);
    mt_add(&total->poll_ns, site->poll_ns);
    mt_add(&total->bytes_sent, site->bytes_sent);
    mt_add(&total->bytes_received, site->bytes_received);
    mt_add(&total->messages_sent, site->messages_sent);
    mt_add(&total->message_bytes, site->message_bytes);
    mt_add(&function->calls, site->calls);
    mt_add(&function->duration_ns, site->duration_ns);
    mt_add(&function->bytes_sent, site->bytes_sent);
    mt_add(&function->bytes_received, site->bytes_received);
}

/* One of the rank's sites, with the job's rows that it belongs to. */
typedef struct {
    int32_t function, site;
    const mt_site_row *row;
} entry;

static int by_function_and_site(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    return a->function != b->function ? MT_ORDER(a->function, b->function)
                                      : MT_ORDER(a->site, b->site);
}

/* Several of a rank's addresses may be one site, and several sites one function. */
static mt_status add_sorted(mt_job *job, int32_t rank, const entry *entries, size_t count)
{
    int64_t site_ns = 0;
    for (const entry *at = entries; at < entries + count; at++) {
        if (at == entries || at->function != at[-1].function)
            MT_TRY(MT_APPEND(&job->calls, .rank = rank, .function = at->function));
        mt_job_call *call = &job->calls.rows[job->calls.count - 1];
        mt_add(&call->calls, at->row->calls);
        mt_add(&call->duration_ns, at->row->duration_ns);
        mt_add(&call->bytes_sent, at->row->bytes_sent);
        mt_add(&call->bytes_received, at->row->bytes_received);

        mt_job_site *site = &job->sites.rows[at->site];
        if (at == entries || at->site != at[-1].site) {
            site->ranks++;
            site_ns = 0;
        }
        mt_add(&site_ns, at->row->duration_ns);
        if (site_ns > site->max_ns) {
            site->max_ns = site_ns;
            site->max_rank = rank;
        }
        add_totals(site, &job->functions.rows[at->function], at->row);
    }
    return MT_OK;
}

static mt_status add_sites(mt_fold *fold, const mt_profile *profile, mt_job_rank *rank,
                           entry *entries)
{
    mt_job *job = fold->job;
    size_t used = 0;
    MT_EACH (site, &profile->sites) {
        int32_t row;
        MT_TRY(find_site(fold, site, &row));
        MT_TRY(MT_APPEND(&job->rank_sites, row));
        mt_add(&rank->calls, site->calls);
        mt_add(&rank->polls, site->polls);
        mt_add(&rank->poll_ns, site->poll_ns);
        /* A site whose only call never returned has a name, and nothing to count. */
        if (site->calls > 0 || site->duration_ns > 0)
            entries[used++] = (entry){job->sites.rows[row].function, row, site};
    }
    qsort(entries, used, sizeof *entries, by_function_and_site);
    return add_sorted(job, rank->rank, entries, used);
}

mt_status mt_fold_sites(mt_fold *fold, const mt_profile *profile, mt_job_rank *rank)
{
    rank->first_site = (int64_t)fold->job->rank_sites.count;
    rank->sites = (int64_t)profile->sites.count;
    entry *entries = calloc(profile->sites.count + 1, sizeof *entries);
    if (!entries)
        return mt_fail_memory();
    mt_status status = add_sites(fold, profile, rank, entries);
    free(entries);
    return status;
}
