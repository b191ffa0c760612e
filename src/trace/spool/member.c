#include "trace/spool/member.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/rows.h"
#include "trace/spool/format.h"

enum {
    VERSION = 1,
    FIRST_EXTENT_BYTES = 1 << 20, /* the table has as much */
    ENTRIES_AT_ONCE = 64,
    LOCKS_PER_RANK = 2,
    LOCK_TRIES = 5000,
    LOCK_NAP_US = 1000,
};

typedef struct {
    char magic[16];
    uint64_t version;
} table_head;

typedef struct {
    int32_t rank, index;
    uint64_t start;
    uint64_t checksum; /* of the above */
} entry;

typedef struct {
    int file;
    uint64_t offset; /* of the next entry */
    entry ahead[ENTRIES_AT_ONCE];
    size_t taken, count;
} table_reader;

static const table_head own_head = {MT_NODE_SPOOL_MAGIC, VERSION};

static uint64_t extent_bytes(int32_t index)
{
    return (uint64_t)FIRST_EXTENT_BYTES << index;
}

static uint64_t bytes_before(int32_t index)
{
    return extent_bytes(index) - FIRST_EXTENT_BYTES;
}

static uint64_t checksum_of(const entry *row)
{
    return mt_spool_checksum(row, offsetof(entry, checksum));
}

static bool is_sound(const entry *row)
{
    return row->checksum == checksum_of(row) && row->rank >= 0 && row->rank < MT_MAX_WORLD_SIZE &&
           row->index >= 0 && row->index < MT_MAX_EXTENTS && row->start < UINT64_C(1) << 61;
}

/* Passes over damaged entries. At the end, `offset` is that of the first free one. */
static bool next_entry(table_reader *table, entry *row)
{
    while (table->offset + sizeof *row <= FIRST_EXTENT_BYTES) {
        if (table->taken == table->count) {
            ssize_t got =
                pread(table->file, table->ahead, sizeof table->ahead, (off_t)table->offset);
            table->count = got > 0 ? (size_t)got / sizeof *row : 0;
            table->taken = 0;
        }
        if (!table->count || !(*row = table->ahead[table->taken++]).start)
            break;
        table->offset += sizeof *row;
        if (is_sound(row))
            return true;
    }
    return false;
}

static table_reader read_table(int file)
{
    return (table_reader){.file = file, .offset = sizeof(table_head)};
}

static bool read_head(int file, table_head *head)
{
    return pread(file, head, sizeof *head, 0) == sizeof *head &&
           !memcmp(head->magic, own_head.magic, sizeof head->magic);
}

bool mt_member_find(int file, int32_t rank, mt_member *member)
{
    table_head head;
    *member = (mt_member){0};
    if (!read_head(file, &head))
        return true;
    member->rank = rank;
    table_reader table = read_table(file);
    for (entry row; next_entry(&table, &row);)
        if (row.rank == rank && row.index == member->extents)
            member->starts[member->extents++] = row.start;
    return member->extents > 0;
}

mt_status mt_member_list(int file, mt_member_ranks *ranks)
{
    table_head head;
    if (!read_head(file, &head))
        return mt_fail(MT_ERR_CORRUPT, "is not a node's spool, or its start is damaged");
    if (head.version > VERSION)
        return mt_fail(MT_ERR_VERSION, "has a newer format than this mpitally reads");
    table_reader table = read_table(file);
    for (entry row; next_entry(&table, &row);) {
        int32_t *rank = row.index == 0 ? mt_array_push(ranks) : &row.rank;
        if (!rank)
            return mt_fail_memory();
        *rank = row.rank;
    }
    return MT_OK;
}

static int set_table_lock(int file, short type)
{
    return fcntl(file, F_SETLK,
                 &(struct flock){.l_type = type, .l_start = MT_LOCK_OF_TABLE, .l_len = 1});
}

/* It does not wait for ever, since the holder may have been stopped. */
static mt_status lock_table(int file)
{
    for (int try = 0; set_table_lock(file, F_WRLCK) != 0; try++) {
        if (errno != EAGAIN && errno != EACCES)
            return mt_fail(MT_ERR_UNAVAILABLE, "its file system has no locks");
        if (try == LOCK_TRIES)
            return mt_fail(MT_ERR_SYSTEM, "another rank keeps the node's spool locked");
        usleep(LOCK_NAP_US);
    }
    return MT_OK;
}

static mt_status append_entry(int file, mt_member *member)
{
    entry added = {member->rank, member->extents, FIRST_EXTENT_BYTES, 0};
    table_reader table = read_table(file);
    for (entry row; next_entry(&table, &row);) {
        if (row.rank == added.rank && row.index == added.index)
            return mt_fail(MT_ERR_CONFLICT, "the node's spool has that rank already");
        added.start = MAX(added.start, row.start + extent_bytes(row.index));
    }
    if (table.offset + sizeof added > FIRST_EXTENT_BYTES || added.index == MT_MAX_EXTENTS)
        return mt_fail(MT_ERR_LIMIT, "the node's spool is full");
    added.checksum = checksum_of(&added);
    if (pwrite(file, &own_head, sizeof own_head, 0) != sizeof own_head ||
        pwrite(file, &added, sizeof added, (off_t)table.offset) != sizeof added)
        return mt_fail(MT_ERR_SYSTEM, "%m");
    member->starts[member->extents++] = added.start;
    return MT_OK;
}

static mt_status add_extent(int file, mt_member *member)
{
    MT_TRY(lock_table(file));
    mt_status status = append_entry(file, member);
    set_table_lock(file, F_UNLCK);
    return status;
}

mt_status mt_member_join(int file, int32_t rank, mt_member *member)
{
    *member = (mt_member){.rank = rank};
    return add_extent(file, member);
}

mt_status mt_member_reserve(int file, mt_member *member, uint64_t bytes)
{
    while (member->extents && bytes_before(member->extents) < bytes)
        MT_TRY(add_extent(file, member));
    return MT_OK;
}

uint64_t mt_member_place(const mt_member *member, uint64_t offset, uint64_t *bytes)
{
    if (!member->extents)
        return offset;
    for (int32_t i = 0; i < member->extents; i++)
        if (offset < bytes_before(i + 1)) {
            *bytes = MIN(*bytes, bytes_before(i + 1) - offset);
            return member->starts[i] + offset - bytes_before(i);
        }
    return *bytes = 0;
}

off_t mt_member_lock_byte(const mt_member *member, int lock)
{
    return member->extents ? MT_NODE_LOCKS + (off_t)member->rank * LOCKS_PER_RANK + lock : lock;
}

uint64_t mt_member_size(int file, mt_member *member, uint64_t file_bytes)
{
    mt_member now;
    if (!member->extents)
        return file_bytes;
    if (mt_member_find(file, member->rank, &now) && now.extents > member->extents)
        *member = now;
    uint64_t bytes = 0;
    for (int32_t i = 0; i < member->extents && member->starts[i] < file_bytes; i++)
        bytes = bytes_before(i) + MIN(extent_bytes(i), file_bytes - member->starts[i]);
    return MIN(bytes, file_bytes);
}

bool mt_member_read(int file, const mt_member *member, void *buffer, uint64_t bytes,
                    uint64_t offset)
{
    for (uint64_t done = 0, piece; done < bytes; done += piece) {
        piece = bytes - done;
        off_t place = (off_t)mt_member_place(member, offset + done, &piece);
        if (!piece || pread(file, (char *)buffer + done, piece, place) != (ssize_t)piece)
            return false;
    }
    return true;
}
