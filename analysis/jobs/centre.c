#include "jobs/centre.h"

#include <pwd.h>

#include "base/hash_map.h"
#include "base/rows.h"
#include "jobs/log_directory.h"
#include "jobs/reading.h"
#include "jobs/slow_nodes.h"
#include "jobs/slower.h"

typedef struct {
    uid_t key;
    const char *name;
} user;
typedef MT_HASH_MAP(user) users;

static const char *name_user(users *known, uid_t owner, mt_text_pool **texts)
{
    user *row = mt_hash_at(known, owner);
    if (row && !row->name) {
        const struct passwd *entry = getpwuid(owner);
        row->name =
            entry ? mt_pool_print(texts, "%s", entry->pw_name) : mt_pool_print(texts, "%u", owner);
    }
    return row ? row->name : NULL;
}

static void count_failure(mt_listing *listing, const char *path, mt_status status, const char *text)
{
    if (status == MT_ERR_RUNNING) {
        listing->running++;
    } else if (status == MT_ERR_PERMISSION) {
        listing->closed++;
    } else {
        listing->skipped++;
        mt_say("skipped %s: it %s", path, text);
    }
}

static mt_status add_job(mt_centre *centre, const mt_log_file *file, mt_jobs_filter filter,
                         users *known)
{
    mt_listed_job job = {.path = file->path};
    if (filter.has_user && file->owner != filter.user)
        return MT_OK;
    mt_status status =
        file->status ?: mt_summary_read(file->result, file->result_bytes, &job.summary);
    if (status != MT_OK) {
        if (file->stamp.changed_ns >= filter.since_epoch_ns)
            count_failure(&centre->listing, file->path, status,
                          file->status ? file->result : mt_error_text());
        return MT_OK;
    }
    if (job.summary.numbers.start_epoch_ns < filter.since_epoch_ns)
        return MT_OK;
    job.user = name_user(known, file->owner, &centre->found.texts);
    mt_listed_job *row = job.user ? mt_array_push(&centre->listing.jobs) : NULL;
    return row ? (*row = job, MT_OK) : mt_fail_memory();
}

static int by_falling_loss(const void *first, const void *second)
{
    const mt_listed_job *a = first, *b = second;
    return MT_ORDER(b->summary.numbers.lost_ns, a->summary.numbers.lost_ns)
               ?: strcmp(a->path, b->path);
}

static mt_status list_jobs(mt_centre *centre, mt_jobs_filter filter)
{
    users known = {0};
    mt_status status = MT_OK;
    for (size_t i = 0; status == MT_OK && i < centre->found.files.count; i++)
        status = add_job(centre, &centre->found.files.rows[i], filter, &known);
    mt_hash_free(&known);
    MT_SORT(&centre->listing.jobs, by_falling_loss);
    return status;
}

/* The jobs come worst first. */
static void add_to(mt_job_total *total, const mt_listed_job *job)
{
    if (total->jobs++ == 0)
        total->worst = job;
    total->incomplete += !job->summary.numbers.is_complete;
    total->core_ns += (double)MAX(job->summary.numbers.core_ns, 0);
    total->lost_ns += (double)MAX(job->summary.numbers.lost_ns, 0);
}

static int by_falling_total(const void *first, const void *second)
{
    const mt_job_total *a = first, *b = second;
    return MT_ORDER(b->lost_ns, a->lost_ns) ?: strcmp(a->key, b->key);
}

static mt_status add_up(const mt_listing *listing, bool by_user, mt_job_totals *totals)
{
    MT_HASH_MAP(mt_job_total) map = {0};
    bool is_short = false;
    MT_EACH (job, &listing->jobs) {
        mt_job_total *total = mt_hash_at(&map, by_user ? job->user : job->summary.texts.program);
        if (total)
            add_to(total, job);
        is_short |= !total;
    }
    MT_HASH_EACH (total, &map) {
        mt_job_total *row = mt_array_push(totals);
        if (row)
            *row = *total;
        is_short |= !row;
    }
    mt_hash_free(&map);
    MT_SORT(totals, by_falling_total);
    return is_short ? mt_fail_memory() : MT_OK;
}

mt_status mt_centre_open(const char *directory, mt_jobs_filter filter, mt_centre *centre)
{
    *centre = (mt_centre){0};
    mt_listing *listing = &centre->listing;
    MT_TRY(mt_log_files_find(directory, &centre->found));
    mt_log_directory_advise(directory, centre->found.files.count || centre->found.closed);
    mt_jobs_cache_load(&centre->cache, directory, &centre->found);
    MT_TRY(mt_log_files_read(&centre->found));
    mt_jobs_cache_save(&centre->cache, &centre->found);
    listing->closed = centre->found.closed;
    MT_TRY(list_jobs(centre, filter));
    MT_EACH (job, &listing->jobs)
        add_to(&listing->all, job);
    MT_TRY(add_up(listing, true, &listing->users));
    MT_TRY(add_up(listing, false, &listing->programs));
    MT_TRY(mt_slow_nodes_find(listing));
    return mt_slower_find(listing);
}

void mt_centre_close(mt_centre *centre)
{
    mt_listing *listing = &centre->listing;
    free(listing->jobs.rows);
    free(listing->users.rows);
    free(listing->programs.rows);
    free(listing->slower.rows);
    free(listing->slow_nodes.rows);
    mt_log_files_free(&centre->found);
    free(centre->cache.data);
    *centre = (mt_centre){0};
}
