/* A ring of ranks. In each step a rank computes, makes two MPI_Irecv, two MPI_Isend and an
 * MPI_Waitall with its neighbours, and joins an MPI_Allreduce: six calls. Odd nodes' clocks, the
 * real-time one included, can be given an offset and a drift.
 *
 * With stacks=1 the ranks are sampled. They compute in KERNELS functions, 10 to 25 calls deep, and
 * the slow rank's delay is in a function of its own. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "author.h"

enum { CALL_NS = 100, BYTES = 4096 };
enum { INIT, RECEIVE_LEFT, RECEIVE_RIGHT, SEND_LEFT, SEND_RIGHT, WAIT, REDUCE, FINALIZE };
/* The frames: a trunk, a branch of callers from it, the lines of the kernels on those, the delay,
 * and the sites. */
enum { TRUNK = 9, CALLERS = 80, KERNELS = 60, LINES = 5, FIRST_LINE = TRUNK + CALLERS };
enum { DELAY = FIRST_LINE + KERNELS * LINES, FIRST_SITE };
#define BOOT_NS INT64_C(1000000000000)
#define EPOCH_NS INT64_C(1700000000000000000)

static int64_t ranks = 4, nodes = 1, steps = 100, compute_ns = 100000, jitter_ns, latency_ns = 2000;
static int64_t slow_rank, delay_ns, offset_ns, drift_ppm;
static int64_t stacks;
static int64_t part, parts = 1; /* write only every parts-th rank, so that several can share */

static const struct {
    const char *name;
    int64_t *value;
} settings[] = {{"ranks", &ranks},           {"nodes", &nodes},         {"steps", &steps},
                {"compute_ns", &compute_ns}, {"jitter_ns", &jitter_ns}, {"latency_ns", &latency_ns},
                {"slow_rank", &slow_rank},   {"delay_ns", &delay_ns},   {"offset_ns", &offset_ns},
                {"drift_ppm", &drift_ppm},   {"part", &part},           {"parts", &parts},
                {"stacks", &stacks}};

static int64_t node_of(int64_t rank)
{
    return rank * nodes / ranks;
}

static int64_t node_time_ns(int64_t rank, int64_t true_ns)
{
    return BOOT_NS + true_ns + node_of(rank) % 2 * (offset_ns + true_ns * drift_ppm / 1000000);
}

static int64_t chance(int64_t rank, int64_t draw)
{
    uint64_t hash = (uint64_t)(draw * ranks + rank + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (int64_t)((hash ^ hash >> 31) * UINT64_C(0xbf58476d1ce4e5b9) >> 32);
}

/* This and the next are times since the step's start. */
static int64_t computed_ns(int64_t rank, int64_t step)
{
    return compute_ns + chance(rank, step) % (jitter_ns + 1) + (rank == slow_rank ? delay_ns : 0);
}

static int64_t exchanged_ns(int64_t rank, int64_t step)
{
    int64_t from_right_ns = computed_ns((rank + 1) % ranks, step) + 2 * CALL_NS + latency_ns;
    int64_t from_left_ns = computed_ns((rank + ranks - 1) % ranks, step) + 3 * CALL_NS + latency_ns;
    int64_t own_ns = computed_ns(rank, step) + 5 * CALL_NS;
    return MAX(own_ns, MAX(from_left_ns, from_right_ns));
}

static int64_t add_call(author *out, int32_t site, int64_t start_ns, int64_t end_ns)
{
    int32_t rank = out->profile.info.rank;
    start_ns = node_time_ns(rank, start_ns);
    mt_call_row call = {start_ns, node_time_ns(rank, end_ns) - start_ns, .site = site};
    if (stacks)
        author_path(out, call, FIRST_SITE + site);
    return author_call(out, call);
}

static void add_frame(author *out, int32_t parent, int32_t function, int64_t offset)
{
    uint64_t start = 4096 * ((uint64_t)function + 1);
    author_frame(out,
                 (mt_frame_row){parent, PROGRAM_MODULE, start + (uint64_t)offset, start, "", 0});
}

/* Samples fall on other instructions in each rank. */
static void write_frames(author *out)
{
    for (int32_t frame = 0; frame < FIRST_LINE; frame++)
        add_frame(out, frame >= TRUNK && (frame - TRUNK) % 16 == 0 ? TRUNK - 1 : frame - 1, frame,
                  16);
    for (int32_t line = 0; line < KERNELS * LINES; line++)
        add_frame(out, TRUNK + line / LINES * CALLERS / KERNELS, FIRST_LINE + line / LINES,
                  256 * (line % LINES) + chance(out->profile.info.rank, line) % 16 * 4);
    for (int32_t frame = DELAY; frame <= FIRST_SITE + FINALIZE; frame++)
        add_frame(out, TRUNK - 1, frame, 16);
}

/* A sample falls due for each period of compute time, of which `done_ns` came before. */
static void write_samples(author *out, int64_t start_ns, int64_t step, int64_t *done_ns)
{
    int32_t rank = out->profile.info.rank;
    int64_t all_ns = computed_ns(rank, step),
            kernels_ns = all_ns - (rank == slow_rank ? delay_ns : 0);
    for (int64_t at_ns = SAMPLE_PERIOD_NS - *done_ns % SAMPLE_PERIOD_NS; at_ns <= all_ns;
         at_ns += SAMPLE_PERIOD_NS) {
        int32_t frame =
            at_ns > kernels_ns
                ? DELAY
                : FIRST_LINE + (int32_t)(chance(rank, *done_ns + at_ns) % (KERNELS * LINES));
        author_sample(out,
                      (mt_stack_sample_row){node_time_ns(rank, start_ns + at_ns) - SAMPLE_PERIOD_NS,
                                            SAMPLE_PERIOD_NS, .frame = frame});
    }
    *done_ns += all_ns;
}

static void write_step(author *out, int64_t step, const int64_t *starts_ns)
{
    int32_t rank = out->profile.info.rank;
    int32_t neighbours[] = {(rank + ranks - 1) % ranks, (rank + 1) % ranks};
    int64_t now_ns = starts_ns[step] + computed_ns(rank, step);
    for (int32_t site = RECEIVE_LEFT; site <= SEND_RIGHT; site++, now_ns += CALL_NS) {
        int64_t call = add_call(out, site, now_ns, now_ns + CALL_NS);
        bool sends = site >= SEND_LEFT;
        author_operation(out,
                         (mt_op_row){call, call + WAIT - site, sends * BYTES, !sends * BYTES,
                                     .comm = WORLD_COMM, .peer = neighbours[(site + 1) % 2],
                                     .tag = site == RECEIVE_LEFT || site == SEND_RIGHT,
                                     .kind = sends ? MT_OP_SEND : MT_OP_RECEIVE},
                         site);
    }
    int64_t exchange_end_ns = starts_ns[step] + exchanged_ns(rank, step);
    add_call(out, WAIT, now_ns, exchange_end_ns);
    int64_t call = add_call(out, REDUCE, exchange_end_ns, starts_ns[step + 1]);
    author_operation(out,
                     (mt_op_row){call, call, 8, 8, step, WORLD_COMM, MT_PEER_NONE, MT_TAG_NONE,
                                 .kind = MT_OP_ALL_TO_ALL},
                     REDUCE);
}

static void write_rank(const char *directory, int32_t rank, const int64_t *starts_ns)
{
    static const char *const functions[] = {"MPI_Init",      "MPI_Irecv",   "MPI_Irecv",
                                            "MPI_Isend",     "MPI_Isend",   "MPI_Waitall",
                                            "MPI_Allreduce", "MPI_Finalize"};
    char host[32];
    author out;
    snprintf(host, sizeof host, "node%04d", (int)node_of(rank));
    author_begin(&out, directory,
                 (mt_rank_info){rank, ranks, .ending = MT_ENDING_FINALIZED, .host = host,
                                .epoch_offset_ns = EPOCH_NS, .start_ns = node_time_ns(rank, 0),
                                .end_ns = node_time_ns(rank, starts_ns[steps]),
                                .timeline_end_ns = -1});
    for (size_t site = 0; site < MT_COUNT(functions); site++)
        author_site(&out, functions[site], 16 * site);
    if (stacks)
        write_frames(&out);
    add_call(&out, INIT, -CALL_NS, 0);
    for (int64_t step = 0, done_ns = 0; step < steps; step++) {
        if (stacks)
            write_samples(&out, starts_ns[step], step, &done_ns);
        write_step(&out, step, starts_ns);
    }
    add_call(&out, FINALIZE, starts_ns[steps], starts_ns[steps] + CALL_NS);
    author_end(&out);
}

static bool set(const char *setting)
{
    size_t length = strcspn(setting, "=");
    for (size_t i = 0; setting[length] && i < MT_COUNT(settings); i++) {
        if (strncmp(setting, settings[i].name, length) == 0 && !settings[i].name[length]) {
            *settings[i].value = strtoll(setting + length + 1, NULL, 10);
            return true;
        }
    }
    return false;
}

int write_halo(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (!set(argv[i])) {
            mt_say("unknown setting: %s", argv[i]);
            return EXIT_FAILURE;
        }
    }
    int64_t *starts_ns = calloc(steps + 1, sizeof *starts_ns);
    if (!starts_ns)
        return EXIT_FAILURE;
    for (int64_t step = 0; step < steps; step++) {
        int64_t last_ns = 0;
        for (int64_t rank = 0; rank < ranks; rank++) {
            int64_t own_ns = exchanged_ns(rank, step);
            last_ns = MAX(last_ns, own_ns);
        }
        starts_ns[step + 1] = starts_ns[step] + last_ns + latency_ns;
    }
    for (int64_t rank = part; rank < ranks; rank += parts)
        write_rank(argv[0], (int32_t)rank, starts_ns);
    free(starts_ns);
    return EXIT_SUCCESS;
}
