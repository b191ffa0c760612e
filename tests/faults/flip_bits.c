/* flip_bits SPOOL: damages a spool in many ways, one at a time, and prints each that changes what
 * is read from it without a word of damage. Then it prints how many it tried. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "trace/spool/pack.h"

enum { PAGE = 4096, MOST_BYTES = 4 << 20, TRIES_PER_PAGE = 24 };

static const char *path;
static int file;
static long tries;
static char *whole;

static void print_rows(FILE *out, const mt_profile *profile)
{
    for (const mt_site_row *row = profile->sites.rows;
         row < profile->sites.rows + profile->sites.count; row++)
        fprintf(out, "%s %ld %ld %ld %ld %ld\n", row->function, row->calls, row->duration_ns,
                row->polls, row->bytes_sent, row->bytes_received);
    for (size_t i = 0; i < profile->pending.count; i++) {
        const mt_pending_row *row = &profile->pending.rows[i];
        fprintf(out, "%d %d %ld %ld %d %u %d %d %ld\n", row->thread, row->site, row->start_ns,
                row->operations, row->kind, row->comm, row->peer, row->tag, row->bytes);
    }
    for (size_t i = 0; i < profile->regions.count; i++)
        fprintf(out, "%s %ld %ld\n", profile->regions.rows[i].name,
                profile->regions.rows[i].duration_ns, profile->regions.rows[i].mpi_ns);
    for (size_t i = 0; i < profile->counters.count; i++)
        fprintf(out, "%ld\n", profile->counters.rows[i].total);
    for (size_t i = 0; i < profile->stacks.count; i++)
        fprintf(out, "%d %ld\n", profile->stacks.rows[i].frame,
                profile->stacks.rows[i].duration_ns);
    fprintf(out, "%zu %zu %zu\n", profile->threads.count, profile->comms.count,
            profile->notes.count);
}

/* NULL if the spool is refused, or said to be damaged. */
static char *figures(void)
{
    mt_profile profile;
    if (mt_spool_profile(path, &profile) != MT_OK)
        return NULL;
    char *text = NULL;
    size_t size;
    const mt_rank_info *info = &profile.info;
    if (!info->damaged) {
        FILE *out = open_memstream(&text, &size);
        fprintf(out, "%d %ld %ld %ld %ld %ld %ld %ld %d %ld\n", info->ending, info->start_ns,
                info->end_ns, info->mpi_ns, info->tool_ns, info->paused_ns, info->timeline_end_ns,
                info->preemptions, info->end_signal, info->died_ns);
        print_rows(out, &profile);
        fclose(out);
    }
    mt_profile_free(&profile);
    return text;
}

static void try_bytes(const char *original, const char *damaged, size_t count, size_t at)
{
    if (pwrite(file, damaged, count, (off_t)at) != (ssize_t)count)
        abort();
    char *read = figures();
    if (read && strcmp(read, whole) != 0)
        printf("unnoticed: %zu bytes at %zu\n", count, at);
    free(read);
    tries++;
    if (pwrite(file, original + at, count, (off_t)at) != (ssize_t)count)
        abort();
}

/* Every word that is not 0 or lies beside one is tried, unless its page is full of such. */
static void try_page(const char *original, size_t page)
{
    static const char zeros[PAGE];
    static unsigned seed = 1;
    size_t words[PAGE / 8], count = 0;
    for (size_t at = page; at < page + PAGE; at += 8)
        if (memcmp(original + (at ? at - 8 : 0), zeros, 24) != 0)
            words[count++] = at;
    for (size_t i = 0; i<count; i += count> PAGE / 8 / 2 ? count / TRIES_PER_PAGE : 1) {
        size_t at = words[i] + rand_r(&seed) % 8;
        try_bytes(original, &(char){(char)(original[at] ^ 1 << rand_r(&seed) % 8)}, 1, at);
    }
    if (count)
        try_bytes(original, zeros, PAGE, page);
}

int main(int argc, char **argv)
{
    static char original[MOST_BYTES + PAGE];
    path = argv[argc - 1];
    file = open(path, O_RDWR);
    ssize_t size = read(file, original, MOST_BYTES);
    if (size <= 0 || size == MOST_BYTES || !(whole = figures()))
        return 1;
    for (size_t page = 0; page < (size_t)size; page += PAGE)
        try_page(original, page);
    printf("%ld\n", tries);
    return 0;
}
