/* What a whole job's traces add up to, as rows: the contents of job.h5, which docs/query.md
 * describes. Nodes, functions, sites, events and regions are referred to by their row.
 *
 * A count or duration that was not measured is MT_ABSENT, such a ratio NAN, and such a text "". */
#ifndef MT_MODEL_JOB_H
#define MT_MODEL_JOB_H

#include "model/code.h"
#include "model/place.h"
#include "model/run.h"
#include "timeline/timeline.h"

enum { MT_ABSENT = -1, MT_WHOLE_JOB = -1 /* in place of a node */ };

typedef struct {
    int32_t ranks;    /* the size of MPI_COMM_WORLD */
    int32_t complete; /* every rank was read, undamaged, and reached MPI_Finalize */
    int32_t running;  /* a rank still ran when it was read */
    const char *command, *mpi_library, *tool_version, *job_id;
    const char *analysis;    /* that made these tables */
    int64_t launch_epoch_ns; /* the median of the nodes' */
    int64_t wall_ns;         /* the longest of the ranks' */
    int64_t useful_run_ns;   /* what the efficiencies judge: without pauses and the tool's cost */
    int64_t messages, message_bytes; /* point-to-point, as sent */
    int64_t overhead_ns;             /* the tool's, on the mean rank: an estimate */
    double load_balance, communication_efficiency, parallel_efficiency;
    double serialisation_efficiency, transfer_efficiency;
    uint64_t stamp; /* of the files that it was made from; 0 if it must not be used again */
} mt_job_info;

/* The ranks that could be read, in order. Those that could not are named in a note. */
typedef struct {
    int32_t rank, node, pid, ending;
    int64_t start_ns; /* the return of MPI_Init, on its node's clock */
    int64_t wall_ns, mpi_ns, compute_ns, tool_ns, paused_ns;
    int64_t overhead_ns; /* tool_ns, and the tool's estimated part of mpi_ns */
    int64_t timeline_ns; /* how much of wall_ns the timeline covers */
    int64_t calls, polls, poll_ns;
    const char *cpus;
    int32_t start_cpu, end_cpu;
    int64_t preemptions;
    int64_t first_site, sites; /* its rows of `rank_sites`, in the order of its own site table */
    int32_t end_signal;        /* that killed it; 0 if none was seen */
    int32_t exit_status;       /* given to exit or MPI_Abort */
    int64_t died_ns;           /* when it was found to be gone, in job time */
    int32_t last_site;         /* of the call that it completed last */
    int64_t last_end_ns;       /* the end of that call, in job time */
    int32_t group;             /* ranks with the same job share one; they count from 0 */
    int64_t startup_ns, peak_rss_bytes, sample_period_ns;
    const char *allowed_cpus;
} mt_job_rank;

typedef struct {
    const char *name;
    int32_t ranks;
    int64_t wire_sent, wire_received; /* bytes, by the interconnect: all of the node's jobs */
    int64_t mpi_sent, mpi_received;   /* point-to-point bytes to and from other nodes */
    int64_t energy_uj;                /* of the whole node, by meters that do not overlap */
} mt_job_node;

/* Summed over ranks. Time in MPI_Init and MPI_Finalize lies outside wall time. */
typedef struct {
    const char *name;
    int64_t calls, duration_ns, bytes_sent, bytes_received;
    int32_t outside_wall;
} mt_job_function;

typedef struct {
    int32_t rank, function;
    int64_t calls, duration_ns, bytes_sent, bytes_received;
} mt_job_call;

/* Summed over ranks, and over the addresses that one source line was compiled to. */
typedef struct {
    int32_t function;
    mt_place place;
    int64_t calls, duration_ns, polls, poll_ns;
    int64_t bytes_sent, bytes_received, messages_sent, message_bytes;
    int32_t ranks, max_rank; /* how many called it, and which spent longest there */
    int64_t max_ns;
} mt_job_site;

typedef struct {
    const char *module, *build_id;
    uint64_t offset;
    int32_t site;
} mt_job_address;

typedef struct {
    int32_t site;
} mt_job_rank_site;

/* Sparse, by sender and then receiver. */
typedef struct {
    int32_t sender, receiver;
    int64_t messages, bytes;         /* point-to-point */
    int64_t rma_messages, rma_bytes; /* one-sided, by the way the data went */
} mt_job_pair;

typedef struct {
    int32_t rank, thread, os_id, role;
    const char *name;
    const char *cpus;         /* its own affinity list, as last seen */
    int64_t start_ns;         /* since the rank's start; 0 if it was there by then */
    int64_t mpi_preempted_ns; /* the part of its time in MPI that it waited for a core */
} mt_job_thread;

/* Statistics are over the ranks that counted it, or the nodes if flags has MT_EVENT_NODE. */
typedef struct {
    const char *name, *unit;
    const char *absent; /* why some rank did not count it */
    uint32_t flags;     /* MT_EVENT_* */
    uint32_t quality;   /* MT_COUNT_* of any of its counters */
    int32_t holders;    /* how many ranks or nodes; if 0, the rest is MT_ABSENT */
    int32_t min_holder, max_holder;
    int64_t sum, min, max, in_mpi;
} mt_job_event;

typedef struct {
    int32_t rank, thread, event;
    int64_t total, in_mpi;
    uint32_t flags; /* MT_COUNT_* */
} mt_job_counter;

/* A node's counter, once. */
typedef struct {
    int32_t node, event;
    int64_t total;
    uint32_t flags;
} mt_job_network;

/* Bytes on the wire in equal steps of the corrected clock, interpolated between readings. The rows
 * of MT_WHOLE_JOB come first, then each node's. */
typedef struct {
    int32_t node;
    int64_t start_ns, duration_ns; /* in job time */
    int64_t bytes_sent, bytes_received;
} mt_job_rate;

/* What an event counted in a site's calls, or in a region, summed over ranks. */
typedef struct {
    int32_t owner, event;
    int64_t total;
} mt_job_share;
typedef MT_ARRAY(mt_job_share) mt_job_shares;

typedef struct {
    const char *name;
} mt_job_region;

typedef struct {
    int32_t rank, region;
    int64_t calls, duration_ns, mpi_ns;
} mt_job_rank_region;

typedef struct {
    uint64_t key;
    const char *name;
    const char *members; /* world ranks in order, as in "0-3,8"; cut with "..." if long */
    int32_t size, remote_size;
} mt_job_comm;

/* A row for each operation that an unfinished call waits on. */
typedef struct {
    int32_t rank, thread, site;
    int32_t kind, peer, tag; /* as in mt_pending_row */
    int64_t duration_ns, polls;
} mt_job_pending;

typedef enum {
    MT_NOTE_REMARK,
    MT_NOTE_GAP,          /* figures are partial */
    MT_NOTE_TIMELINE_GAP, /* totals are exact, but what comes from the timeline is partial */
} mt_note_kind;

typedef struct {
    int32_t kind;
    const char *text;
} mt_job_note;

/* The part of a run that a job's tables cover. Zero is all of it. */
typedef struct {
    bool is_set;
    bool is_cut;            /* in time, by from_ns and to_ns or by a region */
    bool ends_early;        /* before the run does */
    bool lacks_files;       /* the trace does not tell their part in it */
    bool has_some_ranks;    /* and not all */
    int64_t from_ns, to_ns; /* job time, which stays the whole run's; the bins begin at from_ns */
    const char *region;     /* or NULL */
    const char *text;       /* "from 1.00 s to 2.00 s, ranks 0-3" */
} mt_job_window;

typedef struct {
    mt_job_info info;
    MT_ARRAY(mt_job_rank) ranks;
    MT_ARRAY(mt_job_node) nodes;
    MT_ARRAY(mt_job_function) functions;
    MT_ARRAY(mt_job_call) calls;
    MT_ARRAY(mt_job_site) sites;
    MT_ARRAY(mt_job_address) addresses;
    MT_ARRAY(mt_job_rank_site) rank_sites;
    MT_ARRAY(mt_job_pair) matrix;
    MT_ARRAY(mt_size_row) sizes; /* rising */
    MT_ARRAY(mt_job_thread) threads;
    MT_ARRAY(mt_job_event) events;
    MT_ARRAY(mt_job_counter) counters;
    MT_ARRAY(mt_job_network) network;
    MT_ARRAY(mt_job_rate) rates;
    mt_job_shares site_counters;
    MT_ARRAY(mt_job_region) regions;
    MT_ARRAY(mt_job_rank_region) rank_regions;
    mt_job_shares region_counters;
    MT_ARRAY(mt_job_comm) comms;
    MT_ARRAY(mt_job_pending) pending;
    MT_ARRAY(mt_job_note) notes;
    MT_ARRAY(mt_job_routine) routines;
    MT_ARRAY(mt_job_frame) frames;
    MT_ARRAY(mt_module_row) modules;
    MT_ARRAY(mt_job_code_address) code_addresses;
    MT_ARRAY(mt_job_stack) stacks;
    MT_ARRAY(mt_job_routine_count) routine_counters;
    MT_ARRAY(mt_job_path) paths;
    MT_ARRAY(mt_job_time) times;
    MT_ARRAY(mt_job_idle) idle;
    MT_ARRAY(mt_job_file) files;
    MT_ARRAY(mt_job_memory) memory;
    mt_timeline timeline; /* its notes are among the above */
    /* Not stored. */
    mt_job_window window;
    bool is_unmerged; /* it has no job.h5, and of a timeline just what it takes to cut a window */
    const char *path; /* of the job.h5 that holds all this, and the messages */
    mt_run run;       /* where the rank traces are; it has no files if only job.h5 is at hand */
    const char *log_path;    /* of a centre's log that `path` was unpacked from, or NULL */
    const char *last_states; /* a directory with what such a log has of ranks that died, or NULL */
    struct mt_text_pool *texts;
} mt_job;

extern const mt_format mt_job_format;

/* Takes a directory or a job.h5. Packs and merges if there is no job.h5 or it is stale. */
mt_status mt_job_open(const char *path, mt_job *job);

/* For a caller that wants just a window, `wanted` in job time: the job may be unmerged. */
mt_status mt_job_open_for(const char *path, const mt_time_range *wanted, mt_job *job);
void mt_job_close(mt_job *job);

/* Whether all the ranks that were read reached MPI_Finalize. */
bool mt_job_is_finished(const mt_job *job);

/* NULL if that rank was not read. */
const mt_job_rank *mt_job_find_rank(const mt_job *job, int32_t rank);

/* The job's site for a row of a rank's own site table, or MT_ABSENT. */
int32_t mt_job_site_of(const mt_job *job, int32_t rank, int32_t rank_site);

/* Sets *kept to a copy that lasts as long as the job. */
mt_status mt_job_keep(mt_job *job, const char *text, const char **kept);
mt_status mt_job_note_add(mt_job *job, mt_note_kind kind, const char *format, ...) MT_PRINTF(3);

#endif
