/* What a rank does for its node at a boundary: claims a reading that is due, or asks the helper for
 * it, and records each reading that no other rank has recorded. */
#include "runtime/node/node.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/futex.h"
#include "runtime/node/choice.h"
#include "runtime/node/setup.h"
#include "runtime/spool/define.h"
#include "runtime/spool/readings.h"

enum {
    NEVER = -1,
    SOON_NS = 1000000,
    CLAIM_PATIENCE_MS = 2000,
    DEVICES_LATER_NS = 20000000,
};

/* A thread's totals at the entry of its present call, under interval 0. */
typedef struct {
    bool is_known[MT_NODE_PLACES];
    int64_t totals[MT_NODE_PLACES];
} entry_totals;

/* The latest reading of a source, copied so that the claim is not held while it is recorded. */
typedef struct {
    mt_node_stamp stamp;
    bool is_new, is_dropped;
    char failure[MT_NODE_REASON_SIZE];
    mt_node_value values[MT_NODE_MAX_EVENTS];
} snapshot;

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER; /* among this rank's threads */
static atomic_bool is_running;
static const mt_mpi_sampler *mpi_sampler;
static struct {
    mt_node_rank rank;
    pid_t pid;
    int64_t interval_ns;
    int claim_patience_ms;
    pthread_key_t entry_key;
    bool has_entry_key;
    /* Too large for a thread's stack, whose size is the application's choice. */
    mt_node_reading reading;
    snapshot latest;
    mt_reading readings[MT_NODE_MAX_EVENTS];
} node;

void mt_node_set_mpi_sampler(const mt_mpi_sampler *sampler)
{
    mpi_sampler = sampler;
}

static bool is_mpis(const char *event_name)
{
    return mpi_sampler && mpi_sampler->takes(event_name);
}

static int64_t sample_mpi(mt_call *call, mt_boundary boundary, int64_t interval_ns)
{
    return mpi_sampler ? mpi_sampler->sample(call, boundary, interval_ns) : NEVER;
}

bool mt_node_takes(const char *event_name)
{
    const mt_component *component = mt_choice_component(event_name);
    const mt_counter *counter;
    if (is_mpis(event_name))
        return true;
    if (component != mt_components[0])
        return !component->is_local;
    return component->find(event_name, &counter) == MT_OK && counter->flags & MT_COUNTER_NODE;
}

/* A rank that a debugger stopped keeps its claim. That holds up the others once, not each time. */
static bool claim_patiently(mt_node_source *source)
{
    bool is_claimed = mt_series_claim(source, node.claim_patience_ms);
    node.claim_patience_ms = is_claimed ? CLAIM_PATIENCE_MS : 0;
    return is_claimed;
}

/* Under the claim, which it releases. */
static void take_snapshot(const mt_node_tap *tap)
{
    mt_node_source *source = tap->reader.source;
    uint32_t serial = source->serial;
    node.latest.stamp = source->stamps[serial % 2];
    node.latest.is_new = atomic_exchange(&source->recorded_serial, serial) != serial;
    node.latest.is_dropped = source->is_dropped;
    memcpy(node.latest.failure, source->failure, sizeof source->failure);
    memcpy(node.latest.values, &tap->reader.table->values[serial % 2][source->first_event],
           source->events * sizeof(mt_node_value));
    mt_series_release(source);
}

static const mt_node_event *event_of(const mt_node_tap *tap, size_t index)
{
    return &tap->reader.table->events[tap->reader.source->first_event + index];
}

static bool is_counted(const mt_node_tap *tap, size_t index)
{
    return node.rank.is_defined[tap->first_place + index] && !*event_of(tap, index)->absent;
}

/* A counter that could not be read has no new value, but its last row must say so. */
static void record_snapshot(mt_call *call, const mt_node_tap *tap, bool is_last)
{
    const snapshot *latest = &node.latest;
    size_t count = 0;
    bool has_lost = false;
    if (!latest->is_new && !is_last)
        return;
    if (tap->kind == MT_OF_DEVICES)
        mt_node_follow_devices(&node.rank);
    for (size_t i = 0; i < tap->reader.source->events; i++) {
        const mt_node_value *value = &latest->values[i];
        bool is_lost = value->flags & MT_COUNT_DROPPED;
        if (!is_counted(tap, i) || (is_lost && !is_last && !latest->is_dropped))
            continue;
        has_lost |= is_lost;
        node.readings[count++] = (mt_reading){.event = node.rank.event_ids[tap->first_place + i],
                                              .flags = value->flags,
                                              .value = value->total};
    }
    if (count)
        mt_record_sample(call, MT_WHOLE_NODE, latest->stamp.time_ns, latest->stamp.boundary,
                         node.readings, count);
    if (has_lost && latest->is_new)
        mt_warn("some %s counts are lower bounds: %s",
                mt_components[tap->reader.source->component]->name, latest->failure);
}

/* Under the claim. */
static void read_source(mt_node_tap *tap, mt_boundary boundary)
{
    mt_series_read(&tap->reader, boundary, &node.reading);
    mt_series_publish(&tap->reader, &node.reading);
}

static uint32_t ask_helper(const mt_node_tap *tap, mt_boundary boundary)
{
    mt_node_source *source = tap->reader.source;
    source->asked_boundary = boundary;
    uint32_t ticket = ++source->asked;
    tap->reader.table->doorbell++;
    mt_futex_wake(&tap->reader.table->doorbell);
    return ticket;
}

static bool await_helper(const mt_node_tap *tap, uint32_t ticket)
{
    mt_node_source *source = tap->reader.source;
    for (mt_node_table *table = tap->reader.table; !table->helper_is_lost;) {
        uint32_t answered = source->answered;
        if ((int32_t)(answered - ticket) >= 0)
            return true;
        if (!mt_futex_wait_for_change(&source->answered, answered, MT_HELPER_PATIENCE_MS))
            table->helper_is_lost = true;
    }
    return false;
}

/* Under the claim. */
static void drop_for_lost_helper(const mt_node_tap *tap)
{
    node.reading = (mt_node_reading){.failure = "mpitally-node stopped answering"};
    mt_series_publish(&tap->reader, &node.reading);
}

/* Leaves in the snapshot a reading that began after this call did, whoever took it. */
static bool read_now(mt_node_tap *tap, mt_boundary boundary)
{
    mt_node_source *source = tap->reader.source;
    int64_t arrived_ns = mt_clock_node_ns();
    bool is_unanswered = tap->kind != MT_BY_RANKS && !source->is_dropped &&
                         !await_helper(tap, ask_helper(tap, boundary));
    if (!claim_patiently(source))
        return false;
    if (is_unanswered && !source->is_dropped)
        drop_for_lost_helper(tap);
    if (tap->kind == MT_BY_RANKS && !source->is_dropped &&
        source->stamps[source->serial % 2].began_ns < arrived_ns)
        read_source(tap, boundary);
    take_snapshot(tap);
    return true;
}

/* Also true after the clock was set back. */
static bool is_due(const mt_node_source *source, int64_t epoch_ns)
{
    int64_t left_ns = source->due_epoch_ns - epoch_ns;
    return !source->is_dropped && (left_ns <= 0 || left_ns / 2 > source->interval_ns);
}

static int64_t sample_if_due(mt_call *call, mt_node_tap *tap, mt_boundary boundary)
{
    mt_node_source *source = tap->reader.source;
    int64_t epoch_ns = mt_clock_ns(CLOCK_REALTIME);
    bool has_news = source->recorded_serial != source->serial;
    if ((has_news || is_due(source, epoch_ns)) && mt_series_claim(source, 0)) {
        if (is_due(source, epoch_ns)) {
            if (tap->kind == MT_BY_RANKS)
                read_source(tap, boundary);
            else if (source->asked == source->answered)
                ask_helper(tap, boundary);
            mt_series_schedule(source, node.rank.shm->interval_ns);
        }
        take_snapshot(tap);
        record_snapshot(call, tap, false);
        epoch_ns = mt_clock_ns(CLOCK_REALTIME);
    }
    if (source->asked != source->answered && !source->is_dropped)
        return source->cost_ns + SOON_NS;
    if (source->recorded_serial != source->serial)
        return SOON_NS;
    if (source->is_dropped)
        return NEVER;
    int64_t left_ns = source->due_epoch_ns - epoch_ns;
    return left_ns > 0 ? left_ns : source->interval_ns - epoch_ns % source->interval_ns;
}

static entry_totals *own_entry_totals(void)
{
    if (!node.has_entry_key)
        return NULL;
    entry_totals *entry = pthread_getspecific(node.entry_key);
    if (entry)
        return entry;
    entry = calloc(1, sizeof *entry);
    if (pthread_setspecific(node.entry_key, entry) != 0)
        free(entry);
    return pthread_getspecific(node.entry_key);
}

static void sample_for_site(mt_call *call, mt_node_tap *tap, mt_boundary boundary)
{
    bool is_read = read_now(tap, boundary);
    if (is_read)
        record_snapshot(call, tap, false);
    entry_totals *entry = own_entry_totals();
    size_t count = 0;
    for (size_t i = 0; entry && i < tap->reader.source->events; i++) {
        const mt_node_event *event = event_of(tap, i);
        const mt_node_value *value = &node.latest.values[i];
        size_t place = tap->first_place + i;
        bool is_count = is_read && is_counted(tap, i) && !(event->flags & MT_COUNTER_GAUGE) &&
                        !(value->flags & MT_COUNT_DROPPED);
        if (boundary == MT_BOUNDARY_EXIT && is_count && entry->is_known[place])
            node.readings[count++] = (mt_reading){.event = node.rank.event_ids[place],
                                                  .value = value->total - entry->totals[place]};
        entry->is_known[place] = boundary == MT_BOUNDARY_ENTRY && is_count;
        entry->totals[place] = value->total;
    }
    if (count)
        mt_record_site_counts(call, node.readings, count);
}

static int64_t sooner(int64_t one_ns, int64_t other_ns)
{
    return one_ns == NEVER || (other_ns != NEVER && other_ns < one_ns) ? other_ns : one_ns;
}

static int64_t sample_all(mt_call *call, mt_boundary boundary)
{
    int64_t next_ns = sample_mpi(call, boundary, node.interval_ns);
    if (node.rank.awaits_devices) {
        mt_node_follow_devices(&node.rank);
        next_ns = sooner(next_ns, DEVICES_LATER_NS);
    }
    for (size_t i = 0; i < node.rank.tap_count; i++) {
        mt_node_tap *tap = &node.rank.taps[i];
        int64_t wait_ns = 0;
        if (node.interval_ns == 0 && !tap->reader.source->is_background)
            sample_for_site(call, tap, boundary);
        else
            wait_ns = sample_if_due(call, tap, boundary);
        next_ns = sooner(next_ns, wait_ns);
    }
    return next_ns;
}

/* The limit is for a signal handler that calls exit while its thread has the turn. */
static bool await_turn(void)
{
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += (MT_HELPER_PATIENCE_MS + CLAIM_PATIENCE_MS) / 1000;
    return pthread_mutex_timedlock(&turn, &end) == 0;
}

int64_t mt_node_boundary(mt_call *call, mt_boundary boundary)
{
    if (!is_running)
        return NEVER;
    if (node.interval_ns == 0 ? !await_turn() : pthread_mutex_trylock(&turn) != 0)
        return node.interval_ns == 0 ? 0 : SOON_NS;
    int saved_errno = errno;
    int64_t next_ns = is_running ? sample_all(call, boundary) : NEVER;
    pthread_mutex_unlock(&turn);
    errno = saved_errno;
    return next_ns;
}

void mt_node_start(mt_call *call, const mt_node_options *options)
{
    const char *requests[MT_MAX_REQUESTED_EVENTS];
    size_t request_count = 0;
    for (size_t i = 0; i < options->event_count && i < MT_MAX_REQUESTED_EVENTS; i++) {
        if (is_mpis(options->events[i]))
            mpi_sampler->add(options->events[i]);
        else
            requests[request_count++] = options->events[i];
    }
    node.pid = getpid();
    node.interval_ns = options->interval_ns;
    node.claim_patience_ms = CLAIM_PATIENCE_MS;
    node.has_entry_key = !node.interval_ns && pthread_key_create(&node.entry_key, free) == 0;
    mt_node_set_up(&node.rank, node.interval_ns, requests, request_count);
    for (size_t i = 0; i < node.rank.tap_count; i++) {
        /* The first reading is the founder's, and it must be recorded before a second is taken. */
        if (node.rank.is_founder && mt_series_claim(node.rank.taps[i].reader.source, 0)) {
            take_snapshot(&node.rank.taps[i]);
            record_snapshot(call, &node.rank.taps[i], false);
        }
    }
    if (node.rank.is_founder)
        mt_node_shm_open(node.rank.shm);
    sample_mpi(call, MT_BOUNDARY_EXIT, node.interval_ns);
    is_running = true;
}

void mt_node_stop(mt_call *call)
{
    if (node.pid != getpid() || !atomic_exchange(&is_running, false) || !await_turn())
        return;
    sample_mpi(call, MT_BOUNDARY_ENTRY, 0);
    if (mpi_sampler)
        mpi_sampler->stop();
    mt_node_follow_devices(&node.rank);
    for (size_t i = 0; i < node.rank.tap_count; i++) {
        if (read_now(&node.rank.taps[i], MT_BOUNDARY_ENTRY))
            record_snapshot(call, &node.rank.taps[i], true);
        else
            mt_note(
                "a rank missed its last reading of the node's counters, as another hung in one");
    }
    pthread_mutex_unlock(&turn);
}
