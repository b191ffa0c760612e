#include "runtime/node/helper_sources.h"

#include <errno.h>

#include "runtime/futex.h"
#include "runtime/node/choice.h"

static pthread_mutex_t at_work = PTHREAD_MUTEX_INITIALIZER;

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

int mt_helper_sources_start(void)
{
    pthread_t reader;
    int file = mt_memory_create(sizeof(mt_node_shm));
    mt_node_shm *shm = mt_memory_map(file, sizeof *shm);
    int error = shm ? pthread_create(&reader, NULL, read_sources, shm) : errno;
    return error ? -error : file;
}

void mt_helper_sources_finish(void)
{
    pthread_mutex_lock(&at_work);
}
