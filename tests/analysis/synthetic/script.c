/* synthesize script DIR: writes the traces that standard input spells out, a row a line.
 * synthesize halo DIR [NAME=NUMBER...]: writes a halo exchange of any size (see halo.c). */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "author.h"

enum { WORD_SIZE = 256 };

static const char *word(void)
{
    static char text[WORD_SIZE];
    return scanf("%255s", text) == 1 ? text : "";
}

/* Initialisers are evaluated in no fixed order, so the numbers are read beforehand. */
static const int64_t *numbers(size_t count)
{
    static int64_t values[16];
    for (size_t i = 0; i < count; i++)
        values[i] = strtoll(word(), NULL, 10);
    return values;
}

static void read_rank(author *rank, const char *directory)
{
    const int64_t *n = numbers(11);
    author_begin(rank, directory,
                 (mt_rank_info){n[0], n[1], .ending = n[2], .start_ns = n[3], .end_ns = n[4],
                                .epoch_offset_ns = n[5], .timeline_end_ns = n[6], .paused_ns = n[7],
                                .profile_mode = n[8], .end_signal = n[9], .died_ns = n[10],
                                .host = word()});
}

static void read_site(author *rank)
{
    uint64_t offset = numbers(1)[0];
    author_site(rank, word(), offset);
}

static void read_comm(author *rank)
{
    const int64_t *n = numbers(4);
    mt_comm_row comm = {n[0], n[0], n[1], n[2], n[3], .ranges = n[1] + n[2]};
    mt_range_row members[comm.ranges];
    for (int64_t i = 0; i < comm.ranges; i++)
        members[i] = (mt_range_row){numbers(1)[0], 1, 1};
    author_comm(rank, comm, members);
}

static void read_call(author *rank)
{
    const int64_t *n = numbers(7);
    mt_call_row call = {n[0], n[1], n[2], n[3], n[4], n[5]};
    author_call(rank, call);
    if (n[6] != MT_NO_FRAME)
        author_path(rank, call, n[6]);
}

static void read_frame(author *rank)
{
    const int64_t *n = numbers(2);
    author_frame(rank, (mt_frame_row){n[0], SCRIPT_MODULE, n[1], 1, word(), MT_FRAME_SCRIPT});
}

static void read_sample(author *rank)
{
    const int64_t *n = numbers(4);
    author_sample(rank, (mt_stack_sample_row){n[0], n[1], 0, n[2], n[3]});
}

static void read_folded(author *rank)
{
    const int64_t *n = numbers(3);
    author_count_call(rank, (mt_call_row){n[0], n[1], .site = (int32_t)n[2]});
}

static void read_gap(author *rank)
{
    const int64_t *n = numbers(2);
    author_gap(rank, (mt_gap_row){n[0], n[1]});
}

static void read_operation(author *rank)
{
    const int64_t *n = numbers(11);
    author_operation(rank, (mt_op_row){n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9]},
                     n[10]);
}

static void read_neighbor(author *rank)
{
    const int64_t *n = numbers(2);
    author_neighbor(rank, (mt_neighbor_row){n[0], n[1]});
}

static void read_pending(author *rank)
{
    const int64_t *n = numbers(7);
    author_pending(rank, (mt_pending_row){.site = n[0],
                                          .start_ns = n[1],
                                          .polls = n[2],
                                          .operations = 1,
                                          .kind = n[3],
                                          .comm = n[4],
                                          .peer = n[5],
                                          .sequence = n[6]});
}

static void read_region(author *rank)
{
    author_region(rank, word());
}

static void read_visit(author *rank)
{
    const int64_t *n = numbers(5);
    author_visit(rank, (mt_visit_row){n[0], n[1], n[2], n[3], n[4]});
}

static int write_script(const char *directory)
{
    static const struct {
        const char *name;
        void (*read)(author *rank);
    } lines[] = {{"site", read_site},         {"comm", read_comm},       {"call", read_call},
                 {"op", read_operation},      {"visit", read_visit},     {"region", read_region},
                 {"neighbor", read_neighbor}, {"pending", read_pending}, {"frame", read_frame},
                 {"sample", read_sample},     {"gap", read_gap},         {"folded", read_folded},
                 {"end", author_end}};
    author rank = {0};
    for (const char *name; *(name = word());) {
        size_t i = 0;
        while (i < MT_COUNT(lines) && strcmp(name, lines[i].name) != 0)
            i++;
        if (i < MT_COUNT(lines)) {
            lines[i].read(&rank);
        } else if (strcmp(name, "rank") == 0) {
            read_rank(&rank, directory);
        } else {
            mt_say("unknown line: %s", name);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "script") == 0)
        return write_script(argv[2]);
    if (argc >= 3 && strcmp(argv[1], "halo") == 0)
        return write_halo(argc - 2, argv + 2);
    mt_say("usage: synthesize script DIR | synthesize halo DIR [NAME=NUMBER...]");
    return EXIT_FAILURE;
}
