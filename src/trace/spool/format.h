/* A spool: a header page, then chunks, in the byte order of the machine that wrote it.
 *
 * The header and the slots are mapped and change in place, so they outlive a kill. Every other
 * chunk is appended in one checksummed write; a torn last one is passed over. */
#ifndef MT_TRACE_SPOOL_FORMAT_H
#define MT_TRACE_SPOOL_FORMAT_H

#include "base/clock.h"
#include "trace/spool/record.h"

#define MT_SPOOL_MAGIC "mpitally spool\n"

enum {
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

/* Stands for every communicator that has no definition. */
#define MT_COMM_UNLISTED UINT32_MAX

/* Why a rank holds records that its spool lacks. */
enum {
    MT_UNSAVED_UNMAPPED = 1 << 0, /* slots are copied to the file at each beat */
    MT_UNSAVED_SLOT = 1 << 1,     /* there was no room for a slot */
    MT_UNSAVED_TOTALS = 1 << 2,
    MT_UNSAVED_THREAD = 1 << 3, /* a thread is not recorded at all */
};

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

    mt_anchor beats[2]; /* signs of life, written in turn */
    uint64_t beat;      /* beats[beat % 2] is whole */
    uint32_t ending;    /* MT_ENDING_RUNNING until the rank says otherwise, which seals the spool */
    uint32_t unsaved;   /* MT_UNSAVED_* */
    uint64_t start;     /* when the application went on after MPI_Init */
    uint64_t end;       /* the call of MPI_Finalize, MPI_Abort or exit; else 0 */
    uint64_t cut;       /* when the timeline stopped; else 0 */
    uint64_t length;    /* of the file, in bytes, up to the end of the latest whole chunk */
    uint64_t paused_ticks, paused_since;
    /* Without a timeline, under MPI_THREAD_MULTIPLE: ticks with a thread in MPI since union_since,
     * less the start of the present stretch while `inside` is not 0. */
    uint64_t union_since, union_ticks, inside;
    int64_t end_cpu, preemptions;
    uint64_t final_checksum; /* of the above, once finalized; else 0 */
} mt_spool_header;

typedef enum {
    MT_CHUNK_BLOCK = 1, /* mt_block_head, then records */
    MT_CHUNK_SLOT,      /* padding up to a page boundary, then MT_SLOT_BYTES with a mt_slot */
    MT_CHUNK_AREA,      /* room set aside for chunks: definitions on a full disk, or totals */
    MT_CHUNK_TOTALS,    /* a generation number, then mt_tally rows; the highest generation holds */
    /* Definitions: a mt_definition, then mt_range_row for a communicator, then texts. A later one
     * of the same id replaces an earlier one. */
    MT_CHUNK_INFO,   /* host, command, MPI library, tool version, job id, environment, cpus */
    MT_CHUNK_SITE,   /* offset; function, module, build id */
    MT_CHUNK_THREAD, /* os id, role; name */
    MT_CHUNK_COMM,   /* key, size, remote size, own rank; name */
    MT_CHUNK_COMM_NAME,
    MT_CHUNK_EVENT,  /* flags; name, unit, why absent */
    MT_CHUNK_REGION, /* name */
    MT_CHUNK_NOTE,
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

typedef struct {
    uint64_t number; /* counts the slot's blocks, from 1 */
    uint32_t slot;
    int32_t thread;      /* at the block's start */
    uint64_t site;       /* of the latest call before the block's start */
    uint64_t tool_ticks; /* of the slot so far */
} mt_block_head;

enum { MT_SLOT_WORDS = MT_SLOT_BYTES / 8 - 256 };

/* Where one thread at a time records: its present call, and the block that it is filling. */
typedef struct {
    uint64_t used;       /* words of whole records */
    uint64_t call_start; /* of the present call; 0 between calls */
    uint32_t call_site;
    uint32_t awaited_count; /* may exceed MT_MAX_AWAITED */
    uint64_t awaited[MT_MAX_AWAITED][MT_OP_MAX_WORDS];
    /* While the last record is a run of polls with this start, `awaited` says what it is for. */
    uint64_t polls_start;
    uint32_t polls_awaited_count;
    int32_t thread; /* -1 while the slot is free */
    uint64_t final_used,
        final_checksum; /* of the block's head and that many words, once finalized */
    mt_block_head block;
    uint64_t words[MT_SLOT_WORDS];
} mt_slot;

_Static_assert(sizeof(mt_slot) <= MT_SLOT_BYTES, "a slot fits its mapping");

/* XXH3, 64 bits. */
uint64_t mt_spool_checksum(const void *bytes, size_t count);
bool mt_spool_checksum_is(uint64_t checksum, const void *bytes, size_t count);

/* `body` is NULL for a slot or an area. */
mt_chunk_head mt_chunk_head_for(mt_chunk_type type, const void *body, size_t bytes);
bool mt_chunk_head_is_whole(const mt_chunk_head *head);

/* This kernel's, or "". */
void mt_spool_boot_id(char id[40]);

#endif
