/* What one rank's trace holds, as rows. The packer makes them, the analysis reads them, and
 * docs/trace-format.md describes them. No HDF5 and no MPI here.
 *
 * Times are nanoseconds on the node's CLOCK_MONOTONIC_RAW, which its ranks share. Sites, threads,
 * events and regions are referred to by their row in their table. Ranks are world ranks. */
#ifndef MT_TRACE_RANK_H
#define MT_TRACE_RANK_H

#include <stdint.h>

#include "base/array.h"
#include "trace/code.h"

enum {
    MT_PEER_NONE = -1,    /* the operation has no peer or root */
    MT_PEER_ANY = -2,     /* a wildcard that was never resolved */
    MT_PEER_FOREIGN = -3, /* a process outside MPI_COMM_WORLD */
    MT_TAG_NONE = -1,
    MT_TAG_ANY = -2,
    MT_NO_CALL = -1,
    MT_WHOLE_NODE = -1, /* in place of a thread */
    MT_COMM_NONE = 0,
};

typedef enum {
    MT_ENDING_UNKNOWN,
    MT_ENDING_RUNNING,
    MT_ENDING_FINALIZED,
    MT_ENDING_ABORTED,
    MT_ENDING_EXITED,
} mt_ending;

typedef enum {
    MT_OP_NONE,
    MT_OP_SEND,
    MT_OP_RECEIVE,
    MT_OP_PROBE, /* waits for a message without taking it; a matched probe posts a RECEIVE */
    /* Collectives, by who depends on whom. They carry a sequence number. */
    MT_OP_BARRIER,
    MT_OP_ALL_TO_ALL,
    MT_OP_ONE_TO_ALL,
    MT_OP_ALL_TO_ONE,
    MT_OP_SCAN,
    MT_OP_NEIGHBOR,
    MT_OP_MANAGE, /* makes a communicator, window or file, or another collective of no fixed flow */
    /* One-sided, with the target as peer. */
    MT_OP_PUT,
    MT_OP_GET,
    MT_OP_ACCUMULATE,
    /* MPI-IO: written bytes count as sent, read bytes as received. */
    MT_OP_WRITE,
    MT_OP_READ,
    /* Passive-target synchronisation of a window. The peer is the target, or MT_PEER_ANY for all.
     */
    MT_OP_LOCK,
    MT_OP_UNLOCK,
    MT_OP_FLUSH,
    MT_OP_KIND_COUNT,
} mt_op_kind;

static inline int mt_op_is_collective(unsigned kind)
{
    return kind >= MT_OP_BARRIER && kind <= MT_OP_MANAGE;
}

enum {
    MT_OP_WILDCARD = 1 << 0,    /* posted with MPI_ANY_SOURCE or MPI_ANY_TAG */
    MT_OP_SYNCHRONOUS = 1 << 1, /* MPI_Ssend and its kin */
    MT_OP_BUFFERED = 1 << 2,
    MT_OP_PARTITIONED = 1 << 3, /* matches only its own kind */
    MT_OP_CANCELLED = 1 << 4,   /* took no place in its channel */
    MT_OP_FREED = 1 << 5,       /* took its place, but its end was not seen: no received size */
    MT_OP_AMBIGUOUS = 1 << 6,   /* its place in the channel cannot be known */
    MT_OP_PAUSED = 1 << 7,      /* posted while paused: holds places, and is in no total */
    MT_OP_UNFINISHED = 1 << 8,  /* the trace ends before it did */
    MT_OP_FAILED = 1 << 9,      /* it took its place, and MPI reported an error (truncation) */
    MT_OP_EXCLUSIVE = 1 << 10,  /* a lock that no other may share */
};

/* ---- The timeline: long tables, read as streams. Empty in profile mode. ---- */

/* Completed calls of all threads, by start. MPI_Init and MPI_Finalize are among them. A call
 * whose callbacks made calls has a row for each stretch between those. */
typedef struct {
    int64_t start_ns;
    int64_t duration_ns; /* inside MPI; summed for a run of polls */
    int64_t gap_ns;      /* between the polls of a run: a row ends at start + duration + gap */
    int64_t polls;       /* 0: one ordinary call. n: n fruitless polls from one site */
    int32_t site, thread;
} mt_call_row;

/* What the calls did, in posting order. Nothing is recorded for MPI_PROC_NULL. */
typedef struct {
    int64_t call;     /* the row that posted it; MT_NO_CALL if paused, or if it never returned */
    int64_t end_call; /* the row that completed it (`call` if blocking), or MT_NO_CALL */
    int64_t bytes_sent, bytes_received;
    /* A collective: how many came before it on this communicator, the same on all members.
     * A paused send or receive: how many places of the channel the row holds (-1 gives one back).
     */
    int64_t sequence;
    uint32_t comm; /* the id of a mt_comm_row */
    int32_t peer;  /* destination, real source, root or target */
    int32_t tag;
    uint16_t flags;
    uint8_t kind;
} mt_op_row;

typedef enum { MT_BOUNDARY_NONE, MT_BOUNDARY_ENTRY, MT_BOUNDARY_EXIT } mt_boundary;

/* A counter's reading. A thread's counts from when its event set started. A node's counts from the
 * run's first reading on that node, whichever rank took it, scaled to the event's unit and with
 * wraps undone. Rows are only roughly in time order. */
typedef struct {
    int64_t time_ns, value;
    int32_t thread; /* or MT_WHOLE_NODE */
    int32_t event;
    uint8_t boundary;
} mt_sample_row;

/* One visit to a region, in the order of leaving. */
typedef struct {
    int64_t start_ns, duration_ns;
    int32_t region, thread;
    int32_t depth; /* 0 for the outermost */
} mt_visit_row;

/* ---- The profile: short tables, exact for the whole run in every mode. ---- */

/* "" is a text that is not known, and -1 a time that is not. */
typedef struct {
    int32_t rank, world_size, pid;
    int32_t ending;
    const char *host, *command, *mpi_library, *tool_version;
    const char *job_id;      /* equal on all ranks of a run; may repeat between runs */
    const char *environment; /* NAME=value lines, from an allow-list */
    int64_t launch_epoch_ns; /* the call of MPI_Init, on the real-time clock */
    int64_t epoch_offset_ns; /* real-time clock minus node clock, at the start */
    int64_t start_ns;        /* the return of MPI_Init */
    int64_t end_ns;          /* the call of MPI_Finalize, else the last sign of life */
    int64_t seen_ns;         /* the last sign of life, which a rank gives at least once a second */
    int64_t timeline_end_ns; /* from here on there are totals only; -1 if the timeline is whole */
    /* The parts of end_ns - start_ns that are not compute. Time in unfinished calls is in mpi_ns.
     */
    int64_t mpi_ns, tool_ns, paused_ns;
    int64_t call_cost_ns;         /* an estimate of what each call cost, beside tool_ns */
    int64_t call_cost_outside_ns; /* the part of that which is not in mpi_ns; -1 if not known */
    int64_t interval_ns;          /* as asked for: -1 is automatic */
    int32_t profile_mode;
    int32_t mpi_time_estimated; /* folded polls of several threads overlapped */
    int32_t damaged;            /* records were lost, so totals are lower bounds; a note says why */
    const char *cpus;           /* the affinity list, as in "0-3,8" */
    int32_t start_cpu, end_cpu; /* where the thread that initialised MPI ran; -1 if not known */
    int64_t preemptions;        /* involuntary context switches; -1 if not known */
    /* How the process ended, where that was seen; 0 where it was not. */
    int32_t end_signal;  /* the signal that killed it */
    int32_t exit_status; /* what it gave to exit or MPI_Abort */
    int64_t died_ns;     /* when it was found to be gone, within milliseconds of its end */
    /* 0 where they were not measured. */
    int64_t startup_ns; /* from the start of the process to start_ns */
    int64_t peak_rss_bytes;
    int64_t sample_period_ns; /* between a thread's stacks */
    const char *allowed_cpus; /* that the job was given on this node, as in `cpus` */
} mt_rank_info;

typedef struct {
    const char *function;                 /* the C name */
    const char *module;                   /* the file that holds the caller */
    const char *build_id;                 /* of that file, in hexadecimal */
    uint64_t offset;                      /* of the return address, as an address in that file */
    int64_t calls, duration_ns;           /* polls included */
    int64_t polls, poll_ns;               /* fruitless ones */
    int64_t bytes_sent, bytes_received;   /* at the site that posted the operation */
    int64_t messages_sent, message_bytes; /* point-to-point only */
    int64_t repeats;                      /* those of `calls` that were only counted */
} mt_site_row;

typedef enum {
    MT_THREAD_WORKER, /* the application's, and never called MPI */
    MT_THREAD_CALLER, /* called MPI; thread 0 initialised it */
    MT_THREAD_MPI,    /* started by the MPI library */
} mt_thread_role;

typedef struct {
    int32_t os_id, role;
    const char *name;
    const char *cpus;         /* its own affinity list, as last seen */
    int64_t start_ns;         /* 0 if it was there when the wall time began, or is not known */
    int64_t mpi_preempted_ns; /* of its time in MPI, in which it waited for a CPU; or -1 */
} mt_thread_row;

/* Ids count from 1. Past the timeline's end only so many more are listed; the rest are
 * MT_COMM_NONE in `pending`. */
typedef struct {
    uint32_t id;
    uint64_t key;              /* equal on all members, and unique in the run */
    int32_t size, remote_size; /* remote_size is 0 but for an intercommunicator */
    int32_t own_rank;
    int64_t first_range, ranges; /* rows of `members`: the local group in order, then the remote */
    const char *name;
} mt_comm_row;

/* World ranks first, first + stride, ... Foreign processes are {MT_PEER_FOREIGN, count, 0}. */
typedef struct {
    int32_t first, count, stride;
} mt_range_row;

enum {
    MT_EVENT_NODE = 1 << 0,
    MT_EVENT_REQUESTED = 1 << 1, /* named by the user */
    MT_EVENT_SENT = 1 << 2,      /* summed over a node's events: bytes put on the wire */
    MT_EVENT_RECEIVED = 1 << 3,
    MT_EVENT_ERROR = 1 << 4,
    MT_EVENT_CONGESTION = 1 << 5,
    MT_EVENT_GAUGE = 1 << 6,  /* a level: its total is the highest reading */
    MT_EVENT_ENERGY = 1 << 7, /* summed over a node's events: its microjoules, no part twice */
};

typedef struct {
    const char *name, *unit;
    const char *absent; /* why it was not counted; "" if it was */
    uint32_t flags;
} mt_event_row;

enum {
    MT_COUNT_ESTIMATED = 1 << 0, /* the split into MPI and compute was made by time */
    MT_COUNT_SCALED = 1 << 1,    /* multiplexed, so the total is an estimate too */
    MT_COUNT_SATURATED = 1 << 2, /* stuck at its maximum: a lower bound */
    MT_COUNT_RESET = 1 << 3,     /* someone reset it: a lower bound */
    MT_COUNT_DROPPED = 1 << 4,   /* its source failed in mid-run: a lower bound */
};

/* The last reading. For a node's event, the node's total is the largest among its ranks. */
typedef struct {
    int32_t thread; /* or MT_WHOLE_NODE */
    int32_t event;
    int64_t total, in_mpi, time_ns;
    uint32_t flags;
} mt_counter_row;

/* What an event counted inside a site's calls (with interval 0), or inside a region. */
typedef struct {
    int32_t owner, event;
    int64_t total;
} mt_share_row;

/* Inner regions included; a region inside itself is timed once. */
typedef struct {
    const char *name;
    int64_t calls, duration_ns, mpi_ns;
} mt_region_row;

/* Without cancelled and paused messages. The one-sided ones are those that this rank made as the
 * origin, by the way their data went; they are -1 in a trace that did not count them. */
typedef struct {
    int32_t peer;
    int64_t messages_sent, bytes_sent, messages_received, bytes_received;
    int64_t rma_messages_sent, rma_bytes_sent, rma_messages_received, rma_bytes_received;
} mt_peer_row;

/* A rank that this one receives from in a communicator's neighbourhood collectives. */
typedef struct {
    uint32_t comm;
    int32_t source;
} mt_neighbor_row;

/* Sent messages of at least min_bytes (0 or a power of two) and less than twice that. */
typedef struct {
    int64_t min_bytes, messages, bytes;
} mt_size_row;

/* A call that had not returned at seen_ns: a row for each operation that it waits on (at most
 * MT_MAX_AWAITED of `operations`), or one of kind MT_OP_NONE. A thread whose last act was a run of
 * fruitless polls is here too, with their number. */
enum { MT_MAX_AWAITED = 32 };
typedef struct {
    int32_t thread, site;
    int64_t start_ns, duration_ns; /* up to seen_ns */
    int64_t polls, operations;
    int32_t post_site; /* where the operation was posted */
    uint8_t kind;
    uint32_t comm;
    int32_t peer, tag;
    int64_t bytes, sequence;
} mt_pending_row;

/* The latest collective that the rank has posted on a communicator. */
typedef struct {
    uint32_t comm;
    int32_t site;
    int64_t sequence;
} mt_progress_row;

/* The last call that a thread completed. */
typedef struct {
    int32_t thread, site;
    int64_t end_ns;
} mt_last_call_row;

/* A span before timeline_end_ns that the timeline leaves out, to stay within its size. */
typedef struct {
    int64_t start_ns, end_ns;
} mt_gap_row;

/* The start of the note of a rank whose recorder has rested, which has counted only some calls. */
#define MT_NOTE_OF_RESTS "calls came too fast to count them all"

/* Something that went wrong or is missing, as a sentence for the report. */
typedef struct {
    const char *text;
} mt_note_row;

/* Owns its arrays, and its texts through `texts`. */
typedef struct {
    mt_rank_info info;
    MT_ARRAY(mt_site_row) sites;
    MT_ARRAY(mt_thread_row) threads;
    MT_ARRAY(mt_comm_row) comms;
    MT_ARRAY(mt_range_row) members;
    MT_ARRAY(mt_neighbor_row) neighbors;
    MT_ARRAY(mt_event_row) events;
    MT_ARRAY(mt_counter_row) counters;
    MT_ARRAY(mt_share_row) site_counters;
    MT_ARRAY(mt_region_row) regions;
    MT_ARRAY(mt_share_row) region_counters;
    MT_ARRAY(mt_peer_row) peers;
    MT_ARRAY(mt_size_row) sizes;
    MT_ARRAY(mt_pending_row) pending;
    MT_ARRAY(mt_progress_row) progress;
    MT_ARRAY(mt_last_call_row) last_calls;
    MT_ARRAY(mt_note_row) notes;
    MT_ARRAY(mt_gap_row) gaps;
    MT_ARRAY(mt_module_row) modules;
    MT_ARRAY(mt_frame_row) frames;
    MT_ARRAY(mt_stack_row) stacks;
    MT_ARRAY(mt_last_stack_row) last_stacks;
    MT_ARRAY(mt_share_row) frame_counters; /* by the innermost frame */
    MT_ARRAY(mt_site_path_row) site_paths;
    MT_ARRAY(mt_time_row) times;
    MT_ARRAY(mt_idle_row) idle;
    MT_ARRAY(mt_file_row) files;
    MT_ARRAY(mt_memory_row) memory;
    struct mt_text_pool *texts;
} mt_profile;

void mt_profile_free(mt_profile *profile);

#endif
