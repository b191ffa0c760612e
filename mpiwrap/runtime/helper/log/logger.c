#include "runtime/helper/log/logger.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/install.h"
#include "base/rows.h"
#include "log/job.h"
#include "runtime/futex.h"
#include "runtime/helper/log/program.h"
#include "runtime/helper/log/spool_copy.h"
#include "runtime/helper/log/writer.h"
#include "trace/spool/format.h"

/* Snapshots come after a share of the run so far, within bounds that spare the log directory a
 * large job's writes, and the job's cores the work. */
enum {
    FIRST_PERIOD_MS = 100,
    SHORTEST_PERIOD_MS = 500,
    PERIOD_MS_PER_RANK = 5,
    LONGEST_PERIOD_MS = 300000,
    AGE_PER_PERIOD = 20,
    PERIOD_PER_COST = 200,
};
/* Summing up grows with the job and its debug information, and a reader of the log can do it too.
 * So a rank stays for it only this long, or for this part of the run. */
enum { FINISH_PATIENCE_MS = 1000, AGE_PER_FINISH = 100 };
enum { NS_PER_MS = 1000000, FASTEST_LEVEL = 1, LOOK_MS = 10, NOT_LOADED = 127 };

typedef struct {
    int rank, spool_file;
    bool has_ended;
} logged_rank;

typedef struct {
    MT_ARRAY(logged_rank) ranks;
    size_t ended;
    mt_log_snapshot head;
} node_state;

static char *const *job;
static pthread_t logger;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static node_state node = {.head.lowest_rank = INT32_MAX};
static _Atomic uint32_t asked, written; /* snapshots that cannot wait */
static _Atomic int64_t busy_since_ns;   /* 0 while the logger sleeps */
static _Atomic pid_t finisher;
static _Atomic int64_t finish_due_ns; /* 0 until the finisher starts */

static void ask(void)
{
    asked++;
    mt_futex_wake(&asked);
}

void mt_logger_add_rank(int rank, int spool_file)
{
    mt_spool_header header;
    if (!job || pread(spool_file, &header, sizeof header, 0) != sizeof header)
        return;
    int own = fcntl(spool_file, F_DUPFD_CLOEXEC, 0);
    pthread_mutex_lock(&lock);
    if (own >= 0 && MT_APPEND(&node.ranks, rank, own, false) == MT_OK &&
        rank < node.head.lowest_rank) {
        node.head.lowest_rank = rank;
        mt_program_name(header.pid, node.head.program, sizeof node.head.program);
    }
    pthread_mutex_unlock(&lock);
}

void mt_logger_end_rank(int rank, bool failure)
{
    pthread_mutex_lock(&lock);
    MT_EACH (each, &node.ranks) {
        if (each->rank != rank || each->has_ended)
            continue;
        each->has_ended = true;
        if (++node.ended == node.ranks.count || failure)
            ask();
    }
    pthread_mutex_unlock(&lock);
}

bool mt_logger_needs_time(bool failure)
{
    static bool has_one_stayed;
    pthread_mutex_lock(&lock);
    bool is_needed =
        asked != written && (failure || (node.ended == node.ranks.count && !has_one_stayed));
    has_one_stayed |= is_needed && !failure;
    pthread_mutex_unlock(&lock);
    return is_needed;
}

static int64_t used_cpu_ns(void)
{
    clockid_t clock;
    struct timespec child = {0};
    pid_t process = finisher;
    if (process && clock_getcpuclockid(process, &clock) == 0)
        clock_gettime(clock, &child);
    pthread_getcpuclockid(logger, &clock);
    return mt_clock_ns(clock) + child.tv_sec * MT_NS_PER_SECOND + child.tv_nsec;
}

/* Work shows as processor time, and a hung file system as none. One that has been hung since before
 * this call is given two looks, not the whole patience. */
void mt_logger_await(int stall_ms, bool holds_up_job)
{
    const uint32_t wanted = asked;
    int64_t since_ns = busy_since_ns, moved_ns = mt_clock_node_ns(), used_ns = -1;
    if (since_ns)
        moved_ns = MAX(since_ns, moved_ns - (int64_t)(stall_ms - 2 * LOOK_MS) * NS_PER_MS);
    for (uint32_t done; (done = written) < wanted;) {
        int64_t now_ns = mt_clock_node_ns(), now_used_ns = used_cpu_ns();
        if (used_ns >= 0 && now_used_ns != used_ns)
            moved_ns = now_ns;
        used_ns = now_used_ns;
        if (now_ns - moved_ns > (int64_t)stall_ms * NS_PER_MS ||
            (holds_up_job && finish_due_ns && now_ns > finish_due_ns))
            return;
        mt_futex_wait(&written, done, LOOK_MS);
    }
}

static bool copy_node(node_state *copy)
{
    pthread_mutex_lock(&lock);
    *copy = node;
    copy->ranks.rows = node.ranks.count ? calloc(node.ranks.count, sizeof(logged_rank)) : NULL;
    if (copy->ranks.rows)
        memcpy(copy->ranks.rows, node.ranks.rows, node.ranks.count * sizeof(logged_rank));
    pthread_mutex_unlock(&lock);
    return copy->ranks.rows;
}

static bool deflate_spools(FILE *out, const node_state *state)
{
    MT_EACH (each, &state->ranks) {
        size_t bytes;
        void *spool = mt_spool_copy(each->spool_file, &bytes);
        bool is_copied =
            spool && mt_log_deflate(out, each->rank, spool, bytes, FASTEST_LEVEL) == MT_OK;
        free(spool);
        if (!is_copied)
            return false;
    }
    return true;
}

static int64_t next_period_ms(int64_t age_ns, int64_t cost_ns)
{
    int64_t shortest_ms =
        SHORTEST_PERIOD_MS + PERIOD_MS_PER_RANK * strtol(job[MT_LOG_WORLD_SIZE], NULL, 10);
    int64_t period_ms = MAX(age_ns / AGE_PER_PERIOD, cost_ns * PERIOD_PER_COST) / NS_PER_MS;
    return MIN(MAX(period_ms, shortest_ms), LONGEST_PERIOD_MS);
}

/* Sets `period_ms` to the time until the next. */
static bool write_snapshot(mt_log_writer *writer, node_state *state, int64_t age_ns, int *period_ms)
{
    char *body = NULL;
    size_t bytes;
    int64_t used_ns = mt_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    FILE *out = open_memstream(&body, &bytes);
    if (!out)
        return false;
    bool is_whole = fwrite(&state->head, sizeof state->head, 1, out) && deflate_spools(out, state);
    is_whole &= fclose(out) == 0;
    *period_ms = (int)next_period_ms(age_ns, mt_clock_ns(CLOCK_THREAD_CPUTIME_ID) - used_ns);
    mt_log_snapshot *head = &state->head;
    head->epoch_ns = mt_clock_ns(CLOCK_REALTIME);
    head->ranks = (int32_t)state->ranks.count;
    head->next_ns = state->ended < state->ranks.count ? (int64_t)*period_ms * NS_PER_MS : 0;
    if (writer->is_locked)
        mt_spool_boot_id(head->boot_id);
    is_whole = is_whole && mt_log_writer_put(writer, memcpy(body, head, sizeof *head), bytes);
    free(body);
    return is_whole;
}

static int run_finisher(char *const *arguments, char *const *environment)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execve(arguments[0], arguments, environment);
        _exit(1);
    }
    int status = 0;
    finisher = child > 0 ? child : 0;
    if (child > 0)
        waitpid(child, &status, 0);
    finisher = 0;
    return status;
}

/* The job's library path is for the application, but HDF5 may be found nowhere else. */
static void finish(mt_log_writer *writer, int64_t age_ns)
{
    finish_due_ns =
        mt_clock_node_ns() + MAX((int64_t)FINISH_PATIENCE_MS * NS_PER_MS, age_ns / AGE_PER_FINISH);
    char program[PATH_MAX];
    MT_ARRAY(char *) plain = {0};
    bool is_ready = mt_install_find(".", "mpitally-analysis", program) == MT_OK;
    for (char **entry = environ; is_ready && *entry; entry++)
        if (strncmp(*entry, "LD_LIBRARY_PATH=", strlen("LD_LIBRARY_PATH=")) != 0 &&
            (is_ready = mt_array_push(&plain)))
            plain.rows[plain.count - 1] = *entry;
    char *const arguments[] = {program, "finish-log", writer->path, NULL};
    if (is_ready && mt_array_push(&plain) &&
        run_finisher(arguments, plain.rows) == W_EXITCODE(NOT_LOADED, 0))
        run_finisher(arguments, environ);
    free(plain.rows);
}

static void write_due(mt_log_writer *writer, int64_t age_ns, int *period_ms)
{
    static size_t counted;
    node_state state;
    if (!copy_node(&state))
        return;
    if (counted < state.ranks.count && write_snapshot(writer, &state, age_ns, period_ms) &&
        state.ended == state.ranks.count) {
        if (mt_log_writer_count_ended(writer, (int)(state.ended - counted)))
            finish(writer, age_ns);
        counted = state.ended;
    }
    free(state.ranks.rows);
}

/* A directory that is missing or full may be back by the next snapshot. */
static void *keep_log(void *unused)
{
    const int64_t born_ns = mt_clock_node_ns(), born_epoch_ns = mt_clock_ns(CLOCK_REALTIME);
    mt_log_writer writer;
    bool is_open = false;
    int period_ms = FIRST_PERIOD_MS;
    for (bool is_first = true;; is_first = false) {
        uint32_t wanted = asked;
        busy_since_ns = mt_clock_node_ns();
        is_open = is_open || mt_log_writer_open(&writer, job, born_epoch_ns);
        if (!is_open)
            period_ms = LONGEST_PERIOD_MS;
        else if (!is_first || wanted)
            write_due(&writer, mt_clock_node_ns() - born_ns, &period_ms);
        busy_since_ns = 0;
        mt_futex_post(&written, wanted);
        mt_futex_wait(&asked, wanted, period_ms);
    }
    return unused;
}

void mt_logger_start(char *const *arguments)
{
    umask(0);
    signal(SIGCHLD, SIG_DFL);
    job = arguments;
    if (pthread_create(&logger, NULL, keep_log, NULL) != 0)
        job = NULL;
}
