/* mpitally-node SOCKET: the one helper of a run on a node. It watches over the ranks, and reads,
 * when one asks, the sources that no rank can read itself. The first rank starts it, detached, and
 * it ends when the last one has finalized or died. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/futex.h"
#include "runtime/helper/server.h"
#include "runtime/node/choice.h"

static pthread_mutex_t at_work = PTHREAD_MUTEX_INITIALIZER;

/* The rank that started the helper may be bound to one core, which is busy. */
static void use_any_core(void)
{
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
}

static void answer(mt_node_reader *reader)
{
    mt_node_source *source = reader->source;
    uint32_t asked = source->asked;
    if (asked == source->answered)
        return;
    if (!source->is_dropped) {
        mt_node_reading reading;
        pthread_mutex_lock(&at_work);
        mt_series_read(reader, source->asked_boundary, &reading);
        pthread_mutex_unlock(&at_work);
        while (!mt_series_claim(source, MT_HELPER_PATIENCE_MS))
            sleep(1);
        mt_series_publish(reader, &reading);
        mt_series_release(source);
    }
    source->answered = asked;
    mt_futex_wake(&source->answered);
}

static void *read_sources(void *argument)
{
    static mt_node_reader readers[MT_NODE_MAX_SOURCES];
    mt_node_shm *shm = argument;
    while (shm->helper_state == MT_HELPER_NONE)
        mt_futex_wait(&shm->helper_state, MT_HELPER_NONE, -1);
    pthread_mutex_lock(&at_work);
    mt_choice_fill(shm, &shm->by_helper, readers);
    pthread_mutex_unlock(&at_work);
    uint32_t state = MT_HELPER_STARTING;
    if (!atomic_compare_exchange_strong(&shm->helper_state, &state, MT_HELPER_READY))
        return NULL;
    mt_futex_wake(&shm->helper_state);
    for (;;) {
        uint32_t rung = shm->doorbell;
        for (size_t i = 0; i < shm->by_helper.source_count; i++)
            answer(&readers[i]);
        mt_futex_wait(&shm->doorbell, rung, -1);
    }
}

/* Gives the descriptor of the node's shared memory, or minus an errno. */
static int start_reader(void)
{
    pthread_t reader;
    int file = mt_memory_create(sizeof(mt_node_shm));
    mt_node_shm *shm = mt_memory_map(file, sizeof *shm);
    int error = shm ? pthread_create(&reader, NULL, read_sources, shm) : errno;
    return error ? -error : file;
}

/* A batch system sends its signals to all of a job's processes, and it is then that we have work.
 */
static void block_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
}

static void allow_all_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        mt_say("mpitally-node is started by traced jobs, not by hand");
        return 2;
    }
    block_signals();
    use_any_core();
    allow_all_descriptors();
    mt_status status = mt_helper_serve(argv[1], start_reader());
    /* A command that is under way is seen to its end, or nobody would enforce its limit. */
    pthread_mutex_lock(&at_work);
    _exit(status != MT_OK);
}
