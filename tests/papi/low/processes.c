/* Whom a set counts, among threads and processes. Page faults need no PMU, and are known ahead. */
#include <dirent.h>
#include <pthread.h>
#include <stdatomic.h>

#include "papi/low/check.h"

enum { PAGES = 2000, THREADS = 4 };

static long long stop(int set)
{
    long long value;
    OK(PAPI_stop(set, &value));
    return value;
}

static void in_thread(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    EQUAL(pthread_create(&thread, NULL, work, argument), 0);
    pthread_join(thread, NULL);
}

static void *touch_pages(void *unused)
{
    touch(PAGES);
    return unused;
}

static void inherits_only_when_asked(void)
{
    int set = SET_OF("perf::PAGE-FAULTS");
    for (int inherit = 0; inherit < 2; inherit++) {
        OK(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, inherit}}));
        OK(PAPI_start(set));
        in_thread(touch_pages, NULL);
        pid_t child = fork();
        if (!child) {
            touch(PAGES);
            _exit(0);
        }
        expect_success_of(child);
        WITHIN(stop(set), inherit * 2 * PAGES, inherit * 2 * PAGES + PAGES / 2);
    }
}

static void *touch_one_page(void *unused)
{
    touch(1);
    return unused;
}

static void *start_threads(void *is_over)
{
    for (int i = 0; i < PAGES; i++)
        in_thread(touch_one_page, NULL);
    *(atomic_int *)is_over = 1;
    return NULL;
}

static void reads_an_inherited_set_while_threads_come_and_go(void)
{
    int set = SET_OF("perf::PAGE-FAULTS", "perf::TASK-CLOCK", "perf::MINOR-FAULTS");
    long long values[3];
    atomic_int is_over = 0;
    pthread_t thread;
    OK(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, 1}}));
    OK(PAPI_start(set));
    EQUAL(pthread_create(&thread, NULL, start_threads, &is_over), 0);
    while (!is_over)
        OK(PAPI_read(set, values));
    pthread_join(thread, NULL);
    OK(PAPI_stop(set, values));
    TRUE(values[0] >= PAGES && values[2] >= PAGES);
}

static void *await_barrier(void *barrier)
{
    pthread_barrier_wait(barrier);
    return NULL;
}

static void reads_an_inherited_set_that_grew_after_a_thread_began(void)
{
    int set = SET_OF("perf::TASK-CLOCK");
    long long values[2];
    pthread_t thread;
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    OK(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, 1}}));
    EQUAL(pthread_create(&thread, NULL, await_barrier, &barrier), 0);
    OK(PAPI_add_named_event(set, "perf::PAGE-FAULTS"));
    OK(PAPI_start(set));
    touch(PAGES);
    OK(PAPI_stop(set, values));
    FAULTS(values[1], PAGES);
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
}

static void leaves_low_descriptors_to_the_program(void)
{
    close(STDIN_FILENO);
    int next = dup(STDOUT_FILENO), after = dup(STDOUT_FILENO);
    close(next);
    close(after);
    SET_OF("perf::PAGE-FAULTS", "perf::TASK-CLOCK");
    EQUAL(dup(STDOUT_FILENO), STDIN_FILENO);
    EQUAL(dup(STDOUT_FILENO), after);
}

static void closes_no_descriptor_that_the_program_has_reused(void)
{
    enum { LAST = 600 };
    int set = SET_OF("perf::PAGE-FAULTS", "perf::TASK-CLOCK");
    for (int i = STDERR_FILENO + 1; i <= LAST; i++)
        EQUAL(dup2(STDOUT_FILENO, i), i);
    REFUSED(PAPI_add_named_event(set, "perf::MINOR-FAULTS"), PAPI_ESYS, "has closed");
    OK(PAPI_cleanup_eventset(set));
    for (int i = STDERR_FILENO + 1; i <= LAST; i++)
        OK(close(i));
}

static void attaches_to_another_process(void)
{
    int gate[2];
    char byte = 0;
    EQUAL(pipe(gate), 0);
    pid_t child = fork();
    if (!child) {
        EQUAL(read(gate[0], &byte, 1), 1);
        touch(PAGES);
        _exit(0);
    }
    int set = SET_OF("perf::PAGE-FAULTS");
    OK(PAPI_attach(set, (unsigned long)child));
    OK(PAPI_start(set));
    touch(3 * PAGES);
    EQUAL(write(gate[1], &byte, 1), 1);
    expect_success_of(child);
    FAULTS(stop(set), PAGES);

    OK(PAPI_detach(set));
    REFUSED(PAPI_attach(set, (unsigned long)child), PAPI_EINVAL, "there is no thread");
    OK(PAPI_start(set));
    touch(PAGES);
    FAULTS(stop(set), PAGES);
}

static void leaves_the_parent_counting_after_a_fork(void)
{
    int set = SET_OF("perf::PAGE-FAULTS"), state, count;
    OK(PAPI_start(set));
    touch(PAGES);
    pid_t child = fork();
    if (!child) {
        OK(PAPI_state(set, &state));
        EQUAL(state, PAPI_STOPPED);
        EQUAL(PAPI_stop(set, NULL), PAPI_ENOTRUN);
        OK(PAPI_list_threads(NULL, &count));
        EQUAL(count, 1);
        OK(PAPI_start(set));
        touch(3 * PAGES);
        FAULTS(stop(set), 3 * PAGES);
        PAPI_shutdown();
        _exit(0);
    }
    expect_success_of(child);
    touch(PAGES);
    FAULTS(stop(set), 2 * PAGES);
}

static int open_counters(void)
{
    int count = 0;
    DIR *directory = opendir("/proc/self/fd");
    for (const struct dirent *entry; (entry = readdir(directory));) {
        char target[64] = "";
        count += readlinkat(dirfd(directory), entry->d_name, target, sizeof target - 1) > 0 &&
                 strstr(target, "perf_event");
    }
    closedir(directory);
    return count;
}

static void leaves_no_descriptor_to_exec_or_after_shutdown(void)
{
    OK(PAPI_start(SET_OF("perf::PAGE-FAULTS", "perf::TASK-CLOCK")));
    EQUAL(open_counters(), 2);
    EQUAL(system("ls -l /proc/self/fd/ | grep -q perf_event"), 1 << 8);
    PAPI_shutdown();
    EQUAL(open_counters(), 0);
}

static void *start_and_touch(void *set)
{
    OK(PAPI_start(*(int *)set));
    touch(PAGES);
    FAULTS(stop(*(int *)set), PAGES);
    OK(PAPI_register_thread());
    OK(PAPI_unregister_thread()); /* which spares a set that another thread created */
    return NULL;
}

static void counts_the_thread_that_starts_it(void)
{
    int set = SET_OF("perf::PAGE-FAULTS");
    in_thread(start_and_touch, &set);
    start_and_touch(&set); /* though that thread has ended */
}

static void *keep_slot(void *value)
{
    void *found;
    OK(PAPI_get_thr_specific(PAPI_USR2_TLS, &found));
    TRUE(!found);
    OK(PAPI_set_thr_specific(PAPI_USR2_TLS, value));
    EQUAL(PAPI_thread_id(), pthread_self());
    return NULL;
}

static void *register_and_leave(void *unused)
{
    OK(PAPI_register_thread());
    OK(PAPI_unregister_thread());
    EQUAL(PAPI_unregister_thread(), PAPI_EMISC);
    return unused;
}

static void lists_threads_and_their_data(void)
{
    EQUAL(PAPI_thread_id(), PAPI_EMISC);
    OK(PAPI_thread_init(pthread_self));
    int mine, theirs;
    keep_slot(&mine);
    in_thread(register_and_leave, NULL);
    in_thread(keep_slot, &theirs);
    PAPI_thread_id_t ids[3];
    void *data[3];
    PAPI_all_thr_spec_t all = {3, ids, data};
    OK(PAPI_get_thr_specific(PAPI_USR2_TLS | PAPI_TLS_ALL_THREADS, (void **)&all));
    EQUAL(all.num, 2);
    TRUE(ids[0] == pthread_self() && data[0] == &mine && data[1] == &theirs);
    EQUAL(PAPI_set_thr_specific(PAPI_NUM_TLS, NULL), PAPI_EINVAL);
}

static void *churn(void *number)
{
    for (int round = 0; round < 20; round++) {
        char name[PAPI_MAX_STR_LEN];
        snprintf(name, sizeof name, "page-faults:period=%d", round + 1);
        int set = SET_OF(name), pages = 200 * (1 + (int)(long)number);
        PAPI_query_event(PAPI_TOT_INS);
        TRUE(PAPI_get_component_info(0));
        OK(PAPI_start(set));
        touch(pages);
        FAULTS(stop(set), pages);
        if (round % 2) { /* else unregistering destroys it */
            OK(PAPI_cleanup_eventset(set));
            OK(PAPI_destroy_eventset(&set));
        }
        OK(PAPI_unregister_thread());
    }
    return NULL;
}

static void serves_threads_at_once(void)
{
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, churn, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    EQUAL(open_counters(), 0);
}

RUN_CASES(CASE(inherits_only_when_asked), CASE(reads_an_inherited_set_while_threads_come_and_go),
          CASE(reads_an_inherited_set_that_grew_after_a_thread_began),
          CASE(leaves_low_descriptors_to_the_program),
          CASE(closes_no_descriptor_that_the_program_has_reused), CASE(attaches_to_another_process),
          CASE(leaves_the_parent_counting_after_a_fork),
          CASE(leaves_no_descriptor_to_exec_or_after_shutdown),
          CASE(counts_the_thread_that_starts_it), CASE(lists_threads_and_their_data),
          CASE(serves_threads_at_once))
