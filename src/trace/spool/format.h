/* A spool: a header page, then chunks, in the byte order of the machine that wrote it.
 *
 * The header and the slots change in place, so they outlive a kill. Every other chunk is appended
 * in one checksummed write; a torn last one is passed over. A reader skips the chunks, records,
 * tallies and header fields that it does not know, so adding one needs no new version. */
#ifndef MT_TRACE_SPOOL_FORMAT_H
#define MT_TRACE_SPOOL_FORMAT_H

#include "base/clock.h"
#include "trace/spool/checked.h"
#include "trace/spool/record.h"

#define MT_SPOOL_MAGIC "mpitally spool\n"

enum {
    MT_SPOOL_VERSION = 2,
    MT_SPOOL_HEADER_BYTES = 4096,
    MT_SLOT_BYTES = 256 << 10,
    MT_MAX_SLOTS = 1 << 12,
    MT_CHUNK_MAGIC = 0x4b4e4843,
    MT_MAX_CHUNK_BYTES = 1 << 30,
    MT_MAX_WORLD_SIZE = 1 << 24,
    MT_MAX_THREADS = 1 << 24,
    MT_MAX_EVENTS = 1 << 12,
    MT_MAX_REGIONS = 1 << 12,
};

/* Bytes of the file that are locked: while the rank lives, and until the node's helper has saved
 * what it left. */
enum { MT_LOCK_OF_RANK, MT_LOCK_OF_HELPER };

/* Stands for every communicator that has no definition. */
#define MT_COMM_UNLISTED UINT32_MAX

/* Why a rank holds records that its spool lacks. */
enum {
    MT_UNSAVED_UNMAPPED = 1 << 0, /* slots are copied to the file at each beat */
    MT_UNSAVED_SLOT = 1 << 1,     /* there was no room for a slot */
    MT_UNSAVED_TOTALS = 1 << 2,
    MT_UNSAVED_THREAD = 1 << 3, /* a thread is not recorded at all */
};

/* A sign of life. */
typedef struct {
    mt_anchor anchor;
    uint64_t checksum;
} mt_beat;

/* Times are ticks since `first`. */
typedef struct {
    char magic[16];
    uint32_t version;
    int32_t rank, world_size, pid;
    mt_anchor first; /* the call of MPI_Init */
    int64_t interval_ns;
    int32_t profile_mode, start_cpu;
    uint64_t call_cost_ticks;
    char boot_id[40];  /* of the kernel that holds the rank's lock on this file; "" without one */
    uint64_t checksum; /* of the above, which never changes */

    mt_beat beats[2]; /* written in turn */

    /* From here on there are only checked numbers, which start as 0. */
    mt_checked beat;    /* beats[beat % 2] is whole */
    mt_checked ending;  /* MT_ENDING_RUNNING until the rank says otherwise, which seals the spool */
    mt_checked unsaved; /* MT_UNSAVED_* */
    mt_checked start;   /* when the application went on after MPI_Init */
    mt_checked end;     /* the call of MPI_Finalize, MPI_Abort or exit */
    mt_checked cut;     /* when the timeline stopped, or began to be thinned */
    mt_checked length;  /* of the file, in bytes, up to the end of the latest whole chunk */
    mt_checked slots;   /* how many are ready; the rank may have died while making one more */
    mt_checked reserved; /* how many definitions went into an area, for want of other room */
    mt_checked pauses;   /* see mt_paused_ticks */
    /* Without a timeline, under MPI_THREAD_MULTIPLE: ticks with a thread in MPI since union_since,
     * less the start of the present stretch while `inside` is not 0. */
    mt_checked union_since, union_ticks, inside;
    mt_checked end_cpu, preemptions; /* each plus one */
    /* How the process ended, as in mt_rank_info. Another process may write these after it has. */
    mt_checked end_signal, exit_status;
    mt_checked died_ns; /* on the node's clock, since first.node_ns */
} mt_spool_header;

/* `pauses` is twice the ticks that were paused; during a pause, twice those that were not, plus 1.
 */
static inline bool mt_pauses_is_paused(uint64_t pauses)
{
    return pauses & 1;
}

static inline uint64_t mt_paused_ticks(uint64_t pauses, uint64_t now)
{
    uint64_t ticks = pauses >> 1;
    return !mt_pauses_is_paused(pauses) ? ticks : now > ticks ? now - ticks : 0;
}

/* What `pauses` becomes when a pause begins or ends. */
static inline uint64_t mt_pauses_switched(uint64_t pauses, uint64_t now)
{
    uint64_t ticks = pauses >> 1;
    return (now > ticks ? now - ticks : 0) << 1 | !mt_pauses_is_paused(pauses);
}

typedef enum {
    MT_CHUNK_BLOCK = 1, /* mt_block_head, then records */
    MT_CHUNK_SLOT,      /* padding up to a page boundary, then MT_SLOT_BYTES with a mt_slot */
    MT_CHUNK_AREA,      /* room set aside for chunks: definitions on a full disk, or totals */
    MT_CHUNK_TOTALS,    /* a generation number, then mt_tally rows; the highest generation holds */
    /* Definitions: a mt_definition, then mt_range_row for a communicator, then texts. A later one
     * of the same id replaces an earlier one. */
    MT_CHUNK_INFO,   /* host, command, MPI library, tool version, job id, environment, cpus */
    MT_CHUNK_SITE,   /* offset; function, module, build id */
    MT_CHUNK_THREAD, /* os id, role; name. Format 1 alone */
    MT_CHUNK_COMM,   /* key, size, remote size, own rank; name */
    MT_CHUNK_COMM_NAME,
    MT_CHUNK_EVENT,  /* flags; name, unit, why absent */
    MT_CHUNK_REGION, /* name */
    MT_CHUNK_NOTE,
    MT_CHUNK_NEIGHBORS,   /* of the communicator with that id: a range for each source */
    MT_CHUNK_CHANGES,     /* as TOTALS, with the rows that differ from the generation before */
    MT_CHUNK_THREADS,     /* in place of ranges, the id, os id and role of each; their name */
    MT_CHUNK_MODULE,      /* path, build id */
    MT_CHUNK_FRAMES,      /* only mt_frame_definition, each followed by its name */
    MT_CHUNK_THREAD_CPUS, /* affinity list */
    MT_CHUNK_SAMPLING,    /* the period in nanoseconds, or 0 if running threads give no stacks */
    MT_CHUNK_THINNING, /* the timeline goes on past the cut, in excerpts of at most `id` channels */
    MT_CHUNK_DEFINITION_END,
    MT_CHUNK_FILES = 64, /* see files.h */
    MT_CHUNK_MEMORY,     /* see memory.h */
    MT_CHUNK_EXCERPT,    /* see excerpt.h */
} mt_chunk_type;

typedef struct {
    uint32_t magic, type;
    uint64_t bytes;         /* that follow this head; a multiple of 8 */
    uint64_t checksum;      /* of those bytes; 0 for a slot or an area */
    uint64_t head_checksum; /* of the above */
} mt_chunk_head;

typedef struct {
    uint32_t id, ranges;
    int64_t numbers[4];
} mt_definition;

/* As mt_frame_row. Ids come in order. */
typedef struct {
    int32_t id, parent, module;
    uint16_t flags, name_bytes; /* with its end and padding, a multiple of 8; or 0 */
    uint64_t offset, function_offset;
} mt_frame_definition;

typedef struct {
    uint64_t number; /* counts the slot's blocks, from 1 */
    uint32_t slot;
    int32_t thread;      /* at the block's start */
    uint64_t site;       /* of the latest call before the block's start */
    uint64_t tool_ticks; /* of the slot so far; set when the block is written */
} mt_block_head;

/* XXH3, 64 bits. */
uint64_t mt_spool_checksum(const void *bytes, size_t count);
bool mt_spool_checksum_is(uint64_t checksum, const void *bytes, size_t count);

/* `body` is NULL for a slot or an area. */
mt_chunk_head mt_chunk_head_for(mt_chunk_type type, const void *body, size_t bytes);
bool mt_chunk_head_is_whole(const mt_chunk_head *head);

/* Completes a new header whose fixed fields are set, but for the magic text and the version. */
void mt_spool_header_start(mt_spool_header *header);
bool mt_spool_header_is_sound(const mt_spool_header *header);

/* Sets or clears bits of `unsaved`. One thread at a time. */
static inline void mt_spool_header_mark(mt_spool_header *header, uint64_t bits, bool unsaved)
{
    uint64_t others = mt_checked_get(&header->unsaved) & ~bits;
    mt_checked_set(&header->unsaved, others | (unsaved ? bits : 0));
}

/* Notes the time. One thread at a time. */
void mt_spool_header_beat(mt_spool_header *header);

/* This kernel's, or "". */
void mt_spool_boot_id(char id[40]);

#endif
