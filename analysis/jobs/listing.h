/* A centre's jobs, and what they show together. */
#ifndef MT_JOBS_LISTING_H
#define MT_JOBS_LISTING_H

#include "base/array.h"
#include "jobs/summary.h"

typedef struct {
    mt_summary summary;
    const char *user, *path; /* from the file system */
    bool had_slow_node;
} mt_listed_job;

/* Of a user, a program, or all. Times are doubles: a centre's outgrow 64 bits of nanoseconds. */
typedef struct {
    const char *key;
    int64_t jobs, incomplete;
    double core_ns, lost_ns;
    const mt_listed_job *worst;
} mt_job_total;
typedef MT_ARRAY(mt_job_total) mt_job_totals;

/* One user's runs of one command line on one number of ranks, which now take longer. */
typedef struct {
    const mt_listed_job *first_slow, *latest;
    int64_t runs_before, runs_since;
    double before_ns, since_ns; /* the median wall times */
} mt_slower_program;

typedef struct {
    const char *name;
    int64_t jobs, slow_jobs; /* the first counts those that could be compared */
    double ratio;            /* the geometric mean of the slow ones */
    bool has_one_program;    /* all the slow ones are of it, and span several nodes */
    const mt_listed_job *example;
} mt_slow_node;

/* Each list has the worst first. */
typedef struct {
    MT_ARRAY(mt_listed_job) jobs;
    mt_job_total all;
    mt_job_totals users, programs;
    MT_ARRAY(mt_slower_program) slower;
    MT_ARRAY(mt_slow_node) slow_nodes;
    int64_t running, skipped, closed; /* logs, logs, and folders or logs of other users */
} mt_listing;

#endif
