/* The part of a rank's trace that names code: sampled stacks, threads' states, files and memory.
 * rank.h has the rest, and the rules for times and rows. */
#ifndef MT_TRACE_CODE_H
#define MT_TRACE_CODE_H

#include <stdint.h>

enum { MT_NO_FRAME = -1 };

/* What a thread does. They do not overlap. */
typedef enum {
    MT_DOING_USER,
    MT_DOING_KERNEL,
    MT_DOING_IO,
    MT_DOING_SLEEP,
    MT_DOING_LOCK,
    MT_DOING_IDLE, /* it waits for work or for other threads, asleep or spinning */
    MT_DOING_GPU_WAIT,
    MT_DOING_PREEMPTED,
    MT_DOING_MPI,
    MT_DOING_PAUSED,
    MT_DOING_TOOL,
    MT_DOING_COUNT,
} mt_doing;

/* Their lower-case names, and then NULL. */
extern const char *const mt_doing_names[];

/* A file with code, or a Python script. */
typedef struct {
    const char *path;
    const char *build_id; /* in hexadecimal */
} mt_module_row;

enum {
    MT_FRAME_CUT = 1 << 0,    /* it has no parent because the unwinding ended here */
    MT_FRAME_JOINED = 1 << 1, /* frames between it and its parent may be missing */
    MT_FRAME_SCRIPT = 1 << 2, /* `offset` is a line, and `function_offset` the function's first */
};

/* A node of the tree of calls; a stack is its innermost frame. Parents come before children. */
typedef struct {
    int32_t parent;           /* or MT_NO_FRAME */
    int32_t module;           /* -1 for code that is in no file */
    uint64_t offset;          /* an address in that file, within the instruction or the call */
    uint64_t function_offset; /* the start of the function by its unwind data; 0 if not known */
    const char *name;         /* of a script's function; else "" */
    uint32_t flags;
} mt_frame_row;

/* On the timeline, roughly in time order: the thread is taken to have spent this span so. */
typedef struct {
    int64_t start_ns, duration_ns;
    int32_t thread;
    int32_t frame; /* or MT_NO_FRAME */
    uint8_t state; /* mt_doing */
} mt_stack_sample_row;

/* On the timeline, by sample: what an event had counted since the thread's sample before. */
typedef struct {
    int64_t sample, value;
    int32_t event;
} mt_stack_count_row;

/* On the timeline: the path of one long MPI call, which is the thread's with that start. */
typedef struct {
    int64_t start_ns;
    int32_t thread;
    int32_t frame; /* of the call's site */
} mt_call_path_row;

/* Where a thread stood when it was last sampled outside MPI. */
typedef struct {
    int32_t thread, frame;
    uint8_t state;
    int64_t time_ns;
} mt_last_stack_row;

/* The samples outside MPI, summed. */
typedef struct {
    int32_t thread, frame;
    uint8_t state;
    int64_t duration_ns;
} mt_stack_row;

/* MPI time by site and path. A site's rows add up to its duration. */
typedef struct {
    int32_t site;
    int32_t frame; /* of the site; MT_NO_FRAME for time whose path was never seen */
    int64_t duration_ns;
    int64_t estimated_ns; /* the part that was shared out by samples */
} mt_site_path_row;

/* A thread's rows add up to its life within wall time. */
typedef struct {
    int32_t thread;
    uint8_t state;
    int64_t duration_ns;
} mt_time_row;

typedef enum {
    MT_IDLE_SERIAL,    /* one thread worked, outside any parallel region */
    MT_IDLE_IMBALANCE, /* other threads still had work */
    MT_IDLE_MPI,       /* none worked, and one was in MPI */
    MT_IDLE_BLOCKED,   /* none worked, and one was in I/O, asleep or preempted */
    MT_IDLE_KIND_COUNT,
} mt_idle_kind;

/* The idle time of the threads that work, charged to what the others did meanwhile. */
typedef struct {
    int32_t frame;
    uint8_t kind, state; /* mt_idle_kind; and mt_doing, of the others */
    int64_t idle_ns;     /* summed over the idle threads */
    int64_t busy_ns;     /* summed over the others, while some were idle */
} mt_idle_row;

typedef struct {
    const char *path;
    int64_t opens, reads, writes, syncs, bytes_read, bytes_written;
    int64_t duration_ns;
    int64_t mpi_ns; /* the part of that in MPI-IO calls */
} mt_file_row;

/* On the timeline: what a file's row gained from one call to another, within about a second. */
typedef struct {
    int64_t start_ns, end_ns;
    int64_t opens, reads, writes, syncs, bytes_read, bytes_written, duration_ns, mpi_ns;
    int32_t file;
} mt_file_use_row;

/* A few readings, spread over the whole run. */
typedef struct {
    int64_t time_ns, rss_bytes;
} mt_memory_row;

#endif
