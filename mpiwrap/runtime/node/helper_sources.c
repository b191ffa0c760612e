#include "runtime/node/helper_sources.h"

#include <errno.h>
#include <sys/param.h>

#include "runtime/futex.h"
#include "runtime/node/choice.h"

enum { LOOK_FOR_USERS_MS = 500 };

typedef struct {
    mt_node_shm *shm;
    mt_node_table_kind kind;
    pthread_mutex_t at_work;
    mt_node_reader readers[MT_NODE_MAX_SOURCES];
} table_reader;

static table_reader of_sources = {.kind = MT_BY_HELPER, .at_work = PTHREAD_MUTEX_INITIALIZER};
static table_reader of_devices = {.kind = MT_OF_DEVICES, .at_work = PTHREAD_MUTEX_INITIALIZER};

/* A device that a rank has used once stays the job's. Returns whether any is still unused. */
static bool look_for_users(const mt_node_shm *shm, const mt_node_reader *reader)
{
    const mt_component *component = mt_components[reader->source->component];
    const mt_counter *counters[MT_NODE_MAX_EVENTS];
    mt_node_event *unused[MT_NODE_MAX_EVENTS];
    size_t count = 0;
    for (size_t i = 0; i < reader->source->events; i++) {
        mt_node_event *event = &reader->table->events[reader->source->first_event + i];
        if (event->is_unused && component->find(event->name, &counters[count]) == MT_OK)
            unused[count++] = event;
    }
    if (!count)
        return false;

    pid_t ranks[MT_NODE_MAX_RANKS];
    size_t rank_count = MIN(shm->rank_count, MT_NODE_MAX_RANKS);
    for (size_t i = 0; i < rank_count; i++)
        ranks[i] = shm->ranks[i];
    bool is_used[MT_NODE_MAX_EVENTS];
    component->mark_used(counters, count, ranks, rank_count, is_used);
    for (size_t i = 0; i < count; i++)
        unused[i]->is_unused = !is_used[i];
    return true;
}

static void answer(table_reader *own, mt_node_reader *reader, uint32_t asked)
{
    mt_node_source *source = reader->source;
    if (!source->is_dropped) {
        mt_node_reading reading;
        pthread_mutex_lock(&own->at_work);
        mt_series_read(reader, source->asked_boundary, &reading);
        pthread_mutex_unlock(&own->at_work);
        while (!mt_series_claim(source, MT_HELPER_PATIENCE_MS))
            sleep(1);
        mt_series_publish(reader, &reading);
        mt_series_release(source);
    }
    source->answered = asked;
    mt_futex_wake(&source->answered);
}

static void serve(table_reader *own, mt_node_table *table)
{
    for (;;) {
        uint32_t rung = table->doorbell;
        bool has_unused = false;
        for (size_t i = 0; i < table->source_count; i++) {
            uint32_t asked = table->sources[i].asked;
            has_unused |= look_for_users(own->shm, &own->readers[i]);
            if (asked != table->sources[i].answered)
                answer(own, &own->readers[i], asked);
        }
        mt_futex_wait(&table->doorbell, rung, has_unused ? LOOK_FOR_USERS_MS : -1);
    }
}

static void *read_table(void *argument)
{
    table_reader *own = argument;
    mt_node_table *table = &own->shm->tables[own->kind];
    while (table->state == MT_TABLE_UNWANTED)
        mt_futex_wait(&table->state, MT_TABLE_UNWANTED, -1);
    pthread_mutex_lock(&own->at_work);
    mt_choice_fill(own->shm, own->kind, own->readers);
    pthread_mutex_unlock(&own->at_work);
    uint32_t state = MT_TABLE_WANTED;
    if (atomic_compare_exchange_strong(&table->state, &state, MT_TABLE_READY)) {
        mt_futex_wake(&table->state);
        serve(own, table);
    }
    return NULL;
}

int mt_helper_sources_start(void)
{
    pthread_t thread;
    int file = mt_memory_create(sizeof(mt_node_shm));
    of_sources.shm = of_devices.shm = mt_memory_map(file, sizeof(mt_node_shm));
    int error = of_sources.shm ? pthread_create(&thread, NULL, read_table, &of_sources) : errno;
    if (!error)
        error = pthread_create(&thread, NULL, read_table, &of_devices);
    return error ? -error : file;
}

void mt_helper_sources_finish(void)
{
    pthread_mutex_lock(&of_sources.at_work);
}
