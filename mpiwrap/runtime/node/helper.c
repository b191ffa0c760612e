/* mpitally-node BOARD: reads, when a rank asks, the sources that no rank can read itself. The first
 * rank of a node starts it, detached, and it ends when the last one has gone. */
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "runtime/node/choice.h"

static const char *board_path;
static int board_file;
static pthread_mutex_t at_work = PTHREAD_MUTEX_INITIALIZER;

/* A command that is under way is seen to its end, or nobody would enforce its limit. */
static void *end_with_the_job(void *unused)
{
    (void)unused;
    mt_board_outlast(board_path, board_file);
    pthread_mutex_lock(&at_work);
    _exit(0);
}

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
        while (!mt_series_claim(source, MT_BOARD_PATIENCE_MS))
            sleep(1);
        mt_series_publish(reader, &reading);
        mt_series_release(source);
    }
    source->answered = asked;
    mt_board_wake(&source->answered);
}

int main(int argc, char **argv)
{
    static mt_node_reader readers[MT_NODE_MAX_SOURCES];
    mt_board *board;
    pthread_t watcher;
    if (argc != 2) {
        mt_say("mpitally-node is started by traced jobs, not by hand");
        return 2;
    }
    board_path = argv[1];
    if (mt_board_visit(board_path, &board_file, &board) != MT_OK) {
        mt_say("%s", mt_error_text());
        return 1;
    }
    use_any_core();
    pthread_mutex_lock(&at_work);
    if (pthread_create(&watcher, NULL, end_with_the_job, NULL) != 0)
        return 1;
    mt_choice_fill(board, &board->by_helper, readers);
    pthread_mutex_unlock(&at_work);
    uint32_t state = MT_HELPER_STARTING;
    if (!atomic_compare_exchange_strong(&board->helper_state, &state, MT_HELPER_READY))
        return 1;
    mt_board_wake(&board->helper_state);
    for (;;) {
        uint32_t rung = board->doorbell;
        for (size_t i = 0; i < board->by_helper.source_count; i++)
            answer(&readers[i]);
        mt_board_wait(&board->doorbell, rung, -1);
    }
}
