/* model SEED CALLS: makes random calls, bad handles and null pointers among them, and compares
 * each result with a model of PAPI's rules. Some events are files that it writes itself, in a /sys
 * below the working directory, so the model knows their counts exactly. */
#include <stdbool.h>

#include "papi/low/check.h"

#define FOLDER "sys/class/infiniband/card/ports/1/hw_counters"

enum { SETS = 4, FILES = 3, UNBOUND = -1 };
/* The events: the files, two of perf_event, one that user mode cannot count, and two bad codes. */
enum { FAULT_COUNT = FILES, CLOCK, UNCOUNTABLE, UNKNOWN, NO_CODE, EVENTS };

typedef struct {
    int event;
    long long value; /* of a file; for the others, the least that it can be */
    bool overflows;
} member;

typedef struct {
    bool exists, running, multiplexed, attached;
    int component, count;
    member members[EVENTS];
} model_set;

static model_set sets[SETS];
static bool initialized;
static int codes[EVENTS], file_component;
static long long file_values[FILES];
static unsigned random_state;

static int below(int limit)
{
    return rand_r(&random_state) / 16 % limit;
}

static void *now_and_then_null(void *pointer)
{
    return below(12) ? pointer : NULL;
}

static int any_handle(void)
{
    static const int bad[] = {PAPI_NULL, SETS, 1 << 16, INT_MAX, INT_MIN};
    return below(12) ? below(SETS) : bad[below(5)];
}

static model_set *set_at(int handle)
{
    return handle >= 0 && handle < SETS && sets[handle].exists ? &sets[handle] : NULL;
}

static int component_of(int event)
{
    return event < FILES ? file_component : 0;
}

static int position_of(const model_set *set, int event)
{
    for (int i = 0; i < set->count; i++)
        if (set->members[i].event == event)
            return i;
    return -1;
}

/* Where several rules are broken at once, the call may name any. */
static unsigned broken;

static void rule(bool is_broken, int code)
{
    broken |= is_broken ? 1U << -code : 0;
}

static bool agrees(int result, int line)
{
    bool succeeded = !broken;
    if (succeeded ? result != PAPI_OK : result >= 0 || !(broken & 1U << -result)) {
        printf("line %d: the result is %d (%s), the model's errors %#x\n", line, result,
               PAPI_mpitally_reason(), broken);
        exit(1);
    }
    broken = 0;
    return succeeded;
}

#define SUCCEEDS(call) agrees(call, __LINE__)

enum { BOUND = 1, STOPPED = 2 };

/* A blank set stands in for one that does not exist. */
static model_set *need(int handle, int demands)
{
    static model_set blank;
    model_set *set = set_at(handle);
    rule(!set, PAPI_ENOEVST);
    rule(set && demands & BOUND && set->component == UNBOUND, PAPI_ENOCMP);
    rule(set && demands & STOPPED && set->running, PAPI_EISRUN);
    return set ? set : &blank;
}

static void write_file(int file)
{
    char path[sizeof FOLDER + 16];
    snprintf(path, sizeof path, FOLDER "/count%d", file);
    FILE *stream = fopen(path, file_values[file] ? "r+" : "w"); /* a number never gets shorter */
    TRUE(stream && fprintf(stream, "%lld\n", file_values[file]) > 0 && fclose(stream) == 0);
}

static void advance(int handle)
{
    (void)handle;
    int file = below(FILES), rise = 1 + below(1000);
    file_values[file] += rise;
    write_file(file);
    for (model_set *set = sets; set < sets + SETS; set++)
        if (set->running && position_of(set, file) >= 0)
            set->members[position_of(set, file)].value += rise;
}

static void restart_library(int handle)
{
    (void)handle;
    if (below(40) == 0) {
        PAPI_shutdown();
        memset(sets, 0, sizeof sets);
        initialized = false;
    } else {
        EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
        initialized = true;
    }
    EQUAL(PAPI_library_init(below(1000)), PAPI_EINVAL);
    EQUAL(PAPI_is_initialized(), initialized);
}

static void create(int handle)
{
    int free_handle = 0;
    while (free_handle < SETS && sets[free_handle].exists)
        free_handle++;
    handle = free_handle < SETS && below(8) ? PAPI_NULL : 0;
    int *pointer = now_and_then_null(&handle);
    rule(!initialized, PAPI_ENOINIT);
    rule(!pointer || handle != PAPI_NULL, PAPI_EINVAL);
    if (!SUCCEEDS(PAPI_create_eventset(pointer)))
        return;
    EQUAL(handle, free_handle);
    sets[handle] = (model_set){.exists = true, .component = UNBOUND};
}

static void destroy(int handle)
{
    int *pointer = now_and_then_null(&handle);
    model_set *set = need(handle, STOPPED);
    rule(!pointer || set->count, PAPI_EINVAL);
    if (!SUCCEEDS(PAPI_destroy_eventset(pointer)))
        return;
    EQUAL(handle, PAPI_NULL);
    set->exists = false;
}

static void clean_up(int handle)
{
    if (below(3)) /* so that sets have time to fill */
        return;
    model_set *set = need(handle, STOPPED);
    if (SUCCEEDS(PAPI_cleanup_eventset(handle)))
        *set = (model_set){.exists = true, .component = UNBOUND};
}

static void assign(int handle)
{
    int component = below(4) ? 0 : below(2) * 100 - 1;
    model_set *set = need(handle, 0);
    rule(component != 0, PAPI_ENOCMP);
    rule(set->exists && set->component != UNBOUND, PAPI_EINVAL);
    if (SUCCEEDS(PAPI_assign_eventset_component(handle, component)))
        set->component = component;
}

static void add(int handle)
{
    int event = below(EVENTS);
    model_set *set = need(handle, STOPPED);
    rule(event == NO_CODE, PAPI_EINVAL);
    rule(event == UNCOUNTABLE || event == UNKNOWN, PAPI_ENOEVNT);
    rule(position_of(set, event) >= 0, PAPI_ECNFLCT);
    if (!SUCCEEDS(PAPI_add_events(handle, &codes[event], 1)))
        return;
    set->members[set->count++] = (member){.event = event};
    if (set->component == UNBOUND)
        set->component = component_of(event);
}

static void remove_event(int handle)
{
    int event = below(EVENTS);
    model_set *set = need(handle, STOPPED);
    int position = position_of(set, event);
    rule(event == UNKNOWN, PAPI_ENOEVNT);
    rule(event != UNKNOWN && position < 0, PAPI_EINVAL);
    if (!SUCCEEDS(PAPI_remove_event(handle, codes[event])))
        return;
    set->count--;
    for (int i = position; i < set->count; i++)
        set->members[i] = set->members[i + 1];
}

static void assign_values(model_set *set, const long long *values)
{
    for (int i = 0; i < set->count; i++)
        set->members[i].value = values ? values[i] : 0;
}

static void check_values(model_set *set, const long long *values, bool was_running)
{
    for (int i = 0; i < set->count; i++) {
        member *each = &set->members[i];
        WITHIN(values[i], each->value,
               each->event < FILES || !was_running ? each->value : LLONG_MAX);
        each->value = values[i];
    }
}

static void start(int handle)
{
    model_set *set = need(handle, BOUND | STOPPED);
    rule(!set->count, PAPI_EINVAL);
    for (const model_set *other = sets; other < sets + SETS; other++)
        rule(other->running && other->component == set->component && !other->attached &&
                 !set->attached,
             PAPI_EISRUN);
    if (!SUCCEEDS(PAPI_start(handle)))
        return;
    set->running = true;
    assign_values(set, NULL);
}

static void stop(int handle)
{
    long long values[EVENTS] = {0}, *pointer = now_and_then_null(values);
    model_set *set = need(handle, BOUND);
    rule(!set->running, PAPI_ENOTRUN);
    if (!SUCCEEDS(PAPI_stop(handle, pointer)))
        return;
    set->running = false;
    if (!pointer)
        OK(PAPI_read(handle, values));
    check_values(set, values, true);
}

static void read_or_accumulate(int handle)
{
    enum { SUM = 1000 };
    bool accumulates = below(3) == 0;
    model_set *set = need(handle, BOUND);
    /* Exactly as long as the set, so that the sanitizer sees a write past its end. */
    long long *values = calloc((size_t)set->count * sizeof *values + 1, 1);
    if (!values)
        abort();
    long long *pointer = now_and_then_null(values);
    for (int i = 0; i < set->count; i++)
        values[i] = SUM;
    rule(!pointer, PAPI_EINVAL);
    if (SUCCEEDS(accumulates ? PAPI_accum(handle, pointer) : PAPI_read(handle, pointer))) {
        for (int i = 0; accumulates && i < set->count; i++)
            values[i] -= SUM;
        check_values(set, values, set->running);
        if (accumulates)
            assign_values(set, NULL);
    }
    free(values);
}

static void reset_or_write(int handle)
{
    long long values[EVENTS], *pointer = now_and_then_null(values);
    bool writes = below(2);
    for (int i = 0; i < EVENTS; i++)
        values[i] = below(1000000);
    model_set *set = need(handle, BOUND);
    rule(writes && !pointer, PAPI_EINVAL);
    if (SUCCEEDS(writes ? PAPI_write(handle, pointer) : PAPI_reset(handle)))
        assign_values(set, writes ? values : NULL);
}

static void multiplex(int handle)
{
    model_set *set = need(handle, BOUND | STOPPED);
    rule(set->multiplexed, PAPI_EINVAL);
    if (SUCCEEDS(PAPI_set_multiplex(handle)))
        set->multiplexed = true;
}

static void attach_or_detach(int handle)
{
    bool attaches = below(2);
    unsigned long thread = below(5) ? (unsigned long)getpid() : below(2) * ULONG_MAX;
    model_set *set = need(handle, BOUND | STOPPED);
    rule(set->attached == attaches || (attaches && thread != (unsigned long)getpid()), PAPI_EINVAL);
    if (SUCCEEDS(attaches ? PAPI_attach(handle, thread) : PAPI_detach(handle)))
        set->attached = attaches;
}

static void set_domain(int handle)
{
    int domain = below(3) ? PAPI_DOM_USER : below(2) * 999;
    PAPI_option_t value = {.domain = {.eventset = handle, .domain = domain}};
    PAPI_option_t *pointer = now_and_then_null(&value);
    need(handle, BOUND | STOPPED);
    rule(!initialized, PAPI_ENOINIT);
    rule(!pointer || domain != PAPI_DOM_USER, PAPI_EINVAL);
    SUCCEEDS(PAPI_set_opt(PAPI_DOMAIN, pointer));
}

static void ignore_overflow(int handle, void *address, long long vector, void *context)
{
    TRUE(set_at(handle) && address && vector && context);
}

static void overflow(int handle)
{
    int event = FAULT_COUNT + below(2), threshold = (below(4) - 1) * 1000000;
    PAPI_overflow_handler_t handler = below(12) ? ignore_overflow : NULL;
    model_set *set = need(handle, BOUND | STOPPED);
    int position = position_of(set, event);
    rule(position < 0, PAPI_ENOEVNT);
    rule(threshold < 0 || (threshold > 0 && !handler), PAPI_EINVAL);
    rule(!threshold && position >= 0 && !set->members[position].overflows, PAPI_EINVAL);
    if (SUCCEEDS(PAPI_overflow(handle, codes[event], threshold, 0, handler)))
        set->members[position].overflows = threshold > 0;
}

static void inspect(int handle)
{
    int listed[EVENTS] = {0}, count = below(EVENTS), room = count, state;
    int *pointer = now_and_then_null(listed);
    model_set *set = need(handle, 0);
    rule(room && !pointer, PAPI_EINVAL);
    if (!SUCCEEDS(PAPI_list_events(handle, pointer, &count)))
        return;
    EQUAL(count, set->count);
    EQUAL(PAPI_num_events(handle), set->count);
    int expected = (set->running ? PAPI_RUNNING : PAPI_STOPPED) |
                   (set->multiplexed ? PAPI_MULTIPLEXING : 0) | (set->attached ? PAPI_ATTACHED : 0);
    for (int i = 0; i < set->count; i++) {
        TRUE(i >= room || listed[i] == codes[set->members[i].event]);
        expected |= set->members[i].overflows ? PAPI_OVERFLOWING : 0;
    }
    OK(PAPI_state(handle, &state));
    EQUAL(state, expected);
    EQUAL(PAPI_get_multiplex(handle), set->multiplexed);
    EQUAL(PAPI_get_eventset_component(handle),
          set->component == UNBOUND ? PAPI_ENOCMP : set->component);
}

/* Calls that change no set. Whatever they are given, they return. */
static void ask_at_random(int handle)
{
    int code = below(2) ? codes[below(EVENTS)] : (int)((unsigned)below(4) << 30) + below(200);
    int positions[2], count = below(3);
    char name[PAPI_MAX_STR_LEN];
    PAPI_event_info_t info;
    PAPI_option_t value = {.domain = {handle, handle, 0}};
    WITHIN(PAPI_event_code_to_name(code, now_and_then_null(name)), -PAPI_NUM_ERRORS, 0);
    WITHIN(PAPI_get_event_info(code, now_and_then_null(&info)), -PAPI_NUM_ERRORS, 0);
    WITHIN(PAPI_enum_event(now_and_then_null(&code), below(30) - 2), -PAPI_NUM_ERRORS, 0);
    WITHIN(PAPI_get_overflow_event_index(handle, below(9) - 1, now_and_then_null(positions),
                                         now_and_then_null(&count)),
           -PAPI_NUM_ERRORS, 0);
    WITHIN(PAPI_get_opt(below(34) - 2, now_and_then_null(&value)), -PAPI_NUM_ERRORS, INT_MAX);
    WITHIN(PAPI_list_threads(NULL, now_and_then_null(&count)), -PAPI_NUM_ERRORS, 0);
}

static void name_events(void)
{
    EQUAL(system("mkdir -p " FOLDER), 0);
    setenv("MPITALLY_SYSROOT", ".", 1);
    for (int file = 0; file < FILES; file++)
        write_file(file);
    EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    for (int file = 0; file < FILES; file++) {
        char name[PAPI_MAX_STR_LEN];
        snprintf(name, sizeof name, "infiniband:::card_1_ext:count%d", file);
        codes[file] = code_of(name);
    }
    file_component = PAPI_get_component_index("infiniband");
    codes[FAULT_COUNT] = code_of("perf::PAGE-FAULTS");
    codes[CLOCK] = code_of("perf::TASK-CLOCK");
    codes[UNCOUNTABLE] = code_of("perf::CONTEXT-SWITCHES");
    codes[UNKNOWN] = PAPI_NATIVE_MASK | 0xffffff;
    codes[NO_CODE] = 5;
    PAPI_shutdown();
}

int main(int argc, char **argv)
{
    static void (*const calls[])(int) = {
        advance,
        advance,
        restart_library,
        create,
        destroy,
        clean_up,
        assign,
        add,
        add,
        add,
        remove_event,
        start,
        stop,
        stop,
        read_or_accumulate,
        read_or_accumulate,
        reset_or_write,
        multiplex,
        attach_or_detach,
        set_domain,
        overflow,
        inspect,
        ask_at_random,
    };
    EQUAL(argc, 3);
    random_state = (unsigned)strtoul(argv[1], NULL, 10);
    name_events();
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--)
        calls[below(sizeof calls / sizeof *calls)](any_handle());
    PAPI_shutdown();
    puts("done");
    return 0;
}
