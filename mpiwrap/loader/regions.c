/* The functions of <mpitally.h> and of the Fortran module. Until the runtime attaches, they only
 * keep a list of the regions that are open. */
#include <errno.h>
#include <mpitally.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "loader/process.h"

enum { SHORT_NAME_SIZE = 256, MOST_EARLY_REGIONS = 1 << 14 };

typedef struct {
    pid_t thread;
    char *name;
} early_region;

/* It refuses a signal handler that has interrupted its holder, and does not hang. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static MT_ARRAY(early_region) early;

static void forget_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    memset(&early, 0, sizeof early);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

static void remove_early(size_t index)
{
    free(early.rows[index].name);
    memmove(&early.rows[index], &early.rows[index + 1],
            (--early.count - index) * sizeof *early.rows);
}

static void begin_early(pid_t thread, const char *name)
{
    char *copy = early.count < MOST_EARLY_REGIONS ? strdup(name) : NULL;
    early_region *region = copy ? mt_array_push(&early) : NULL;
    if (region)
        *region = (early_region){thread, copy};
    else
        free(copy);
}

static void end_early(pid_t thread, const char *name)
{
    for (size_t i = early.count; i-- > 0;)
        if (early.rows[i].thread == thread && !strcmp(early.rows[i].name, name)) {
            remove_early(i);
            return;
        }
}

/* Does `act` if there is no runtime yet; else returns the runtime. */
static const mt_process_hooks *unless_early(void (*act)(pid_t, const char *), const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const mt_process_hooks *runtime = mt_process_runtime();
    if (runtime || !name)
        return runtime;
    int saved_errno = errno;
    pthread_once(&once, watch_forks);
    if (pthread_mutex_lock(&lock) == 0) {
        if (!(runtime = mt_process_runtime()))
            act((pid_t)syscall(SYS_gettid), name);
        pthread_mutex_unlock(&lock);
    }
    errno = saved_errno;
    return runtime;
}

void mt_process_take_regions(pid_t thread, void (*take)(const char *name, void *context),
                             void *context)
{
    if (pthread_mutex_lock(&lock) != 0)
        return;
    for (size_t i = 0; i < early.count;)
        if (early.rows[i].thread == thread) {
            take(early.rows[i].name, context);
            remove_early(i);
        } else {
            i++;
        }
    pthread_mutex_unlock(&lock);
}

void mpitally_region_begin(const char *name)
{
    const mt_process_hooks *runtime = unless_early(begin_early, name);
    if (runtime)
        runtime->begin_region(name);
}

void mpitally_region_end(const char *name)
{
    const mt_process_hooks *runtime = unless_early(end_early, name);
    if (runtime)
        runtime->end_region(name);
}

/* A Fortran string has its length as a last, hidden argument, and is padded with blanks. */
void mpitally_region_begin_(const char *name, size_t length);
void mpitally_region_end_(const char *name, size_t length);

static void with_c_string(void (*act)(const char *name), const char *name, size_t length)
{
    while (length > 0 && name[length - 1] == ' ')
        length--;
    char short_text[SHORT_NAME_SIZE];
    char *text = length < sizeof short_text ? short_text : malloc(length + 1);
    if (!text)
        return;
    *(char *)mempcpy(text, name, length) = '\0';
    act(text);
    if (text != short_text)
        free(text);
}

void mpitally_region_begin_(const char *name, size_t length)
{
    with_c_string(mpitally_region_begin, name, length);
}

void mpitally_region_end_(const char *name, size_t length)
{
    with_c_string(mpitally_region_end, name, length);
}
