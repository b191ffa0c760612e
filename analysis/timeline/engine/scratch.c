#include "timeline/engine/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* In place of a page's offset. */
enum { BEING_FILLED = -1, IN_BUDGET = -2 };

void mt_scratch_open(mt_scratch *scratch, const char *directory, size_t memory_bytes)
{
    *scratch = (mt_scratch){directory, .spare_pages = memory_bytes / MT_PAGE_BYTES, .file = -1};
    pthread_mutex_init(&scratch->lock, NULL);
}

void mt_scratch_close(mt_scratch *scratch)
{
    if (scratch->file >= 0)
        close(scratch->file);
    free(scratch->spent_offsets.rows);
    pthread_mutex_destroy(&scratch->lock);
}

static int make_nameless_file(const char *directory)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.mpitally-merge-XXXXXX", directory);
    int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        unlink(path);
    return file;
}

static mt_status open_file(mt_scratch *scratch)
{
    if (scratch->directory && (scratch->file = make_nameless_file(scratch->directory)) >= 0)
        return MT_OK;
    const char *temporary = getenv("TMPDIR");
    scratch->directory = temporary && *temporary ? temporary : P_tmpdir;
    if ((scratch->file = make_nameless_file(scratch->directory)) >= 0)
        return MT_OK;
    return mt_fail(MT_ERR_SYSTEM, "cannot make a scratch file in %s: %m; set TMPDIR",
                   scratch->directory);
}

/* Under the lock. */
static mt_status find_place(mt_scratch *scratch, int64_t *offset)
{
    if (scratch->spare_pages > 0) {
        scratch->spare_pages--;
        *offset = IN_BUDGET;
    } else if (scratch->spent_offsets.count > 0) {
        *offset = scratch->spent_offsets.rows[--scratch->spent_offsets.count];
    } else {
        if (scratch->file < 0)
            MT_TRY(open_file(scratch));
        *offset = scratch->file_bytes;
        scratch->file_bytes += MT_PAGE_BYTES;
    }
    return MT_OK;
}

static mt_status store_page(mt_scratch *scratch, mt_page *page)
{
    pthread_mutex_lock(&scratch->lock);
    mt_status status = find_place(scratch, &page->offset);
    pthread_mutex_unlock(&scratch->lock);
    if (status != MT_OK || page->offset == IN_BUDGET)
        return status;
    for (size_t done = 0; done < MT_PAGE_BYTES;) {
        ssize_t written = pwrite(scratch->file, page->memory + done, MT_PAGE_BYTES - done,
                                 page->offset + (off_t)done);
        if (written < 0 && errno != EINTR)
            return mt_fail(MT_ERR_SYSTEM, "cannot write the merge's scratch file in %s: %m",
                           scratch->directory);
        done += written > 0 ? (size_t)written : 0;
    }
    free(page->memory);
    page->memory = NULL;
    return MT_OK;
}

/* Without memory to list it, a place in the file is simply not used again. */
static void drop_page(mt_scratch *scratch, mt_page *page)
{
    free(page->memory);
    page->memory = NULL;
    pthread_mutex_lock(&scratch->lock);
    scratch->spare_pages += page->offset == IN_BUDGET;
    int64_t *spent = page->offset >= 0 ? mt_array_push(&scratch->spent_offsets) : NULL;
    if (spent)
        *spent = page->offset;
    pthread_mutex_unlock(&scratch->lock);
}

/* How many of the bytes from `offset` on lie in its page. */
static size_t piece_of(int64_t offset, size_t size)
{
    return MIN(size, (size_t)(MT_PAGE_BYTES - offset % MT_PAGE_BYTES));
}

mt_status mt_tape_append(mt_tape *tape, const void *bytes, size_t size)
{
    for (size_t done = 0, piece; done < size; done += piece) {
        mt_page *page = mt_array_at(&tape->pages, (size_t)(tape->size / MT_PAGE_BYTES));
        if (page && !page->memory) {
            page->offset = BEING_FILLED;
            page->memory = malloc(MT_PAGE_BYTES);
        }
        if (!page || !page->memory)
            return mt_fail_memory();
        piece = piece_of(tape->size, size - done);
        memcpy(page->memory + tape->size % MT_PAGE_BYTES, (const char *)bytes + done, piece);
        tape->size += (int64_t)piece;
        if (tape->size % MT_PAGE_BYTES == 0)
            MT_TRY(store_page(tape->scratch, page));
    }
    return MT_OK;
}

mt_status mt_tape_read(const mt_tape *tape, int64_t offset, void *bytes, size_t size)
{
    for (size_t done = 0, piece; done < size; done += piece, offset += (int64_t)piece) {
        const mt_page *page = &tape->pages.rows[offset / MT_PAGE_BYTES];
        piece = piece_of(offset, size - done);
        errno = EIO;
        if (page->memory)
            memcpy((char *)bytes + done, page->memory + offset % MT_PAGE_BYTES, piece);
        else if (pread(tape->scratch->file, (char *)bytes + done, piece,
                       page->offset + offset % MT_PAGE_BYTES) != (ssize_t)piece)
            return mt_fail(MT_ERR_SYSTEM, "cannot read the merge's scratch file in %s: %m",
                           tape->scratch->directory);
    }
    return MT_OK;
}

void mt_tape_spend(mt_tape *tape, int64_t offset, size_t size)
{
    for (size_t piece; size > 0; size -= piece, offset += (int64_t)piece) {
        mt_page *page = &tape->pages.rows[offset / MT_PAGE_BYTES];
        piece = piece_of(offset, size);
        if (atomic_fetch_add(&page->spent_bytes, piece) + piece == MT_PAGE_BYTES)
            drop_page(tape->scratch, page);
    }
}

void mt_tape_close(mt_tape *tape)
{
    for (size_t i = 0; i < tape->pages.count; i++)
        if (tape->pages.rows[i].spent_bytes < MT_PAGE_BYTES)
            drop_page(tape->scratch, &tape->pages.rows[i]);
    free(tape->pages.rows);
}
