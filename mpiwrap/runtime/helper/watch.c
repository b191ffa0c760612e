#include "runtime/helper/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/helper/log/logger.h"
#include "runtime/helper/mirror.h"
#include "runtime/helper/wait_status.h"
#include "trace/spool/format.h"
#include "trace/spool/member.h"

enum { CHECK_PERIOD_SECONDS = 10, STATUS_PATIENCE_MS = 500 };

struct mt_watch {
    struct mt_watch *next;
    mt_message request; /* with the rank's descriptors */
    pthread_mutex_t *life;
    pthread_mutex_t in_use; /* guards the mirrors and the writing */
    mt_spool_mirrors mirrors;
};

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static mt_watch *watches;

static int spool_of(const mt_watch *watch)
{
    return watch->request.files[MT_WATCH_SPOOL];
}

/* In a node's file, a rank gains extents as it goes. */
static mt_member member_of(const mt_watch *watch)
{
    mt_member member;
    mt_member_find(spool_of(watch), watch->request.rank, &member);
    return member;
}

/* A reader that finds the rank gone waits for this lock. Closing one descriptor of a node's file
 * would release all of this process's locks on it, so there the lock is the open file's. */
static void lock_spool(const mt_watch *watch, short type)
{
    mt_member member = member_of(watch);
    off_t byte = mt_member_lock_byte(&member, MT_LOCK_OF_HELPER);
    fcntl(spool_of(watch), member.extents ? F_OFD_SETLK : F_SETLK,
          &(struct flock){.l_type = type, .l_start = byte, .l_len = 1});
}

static bool write_to_spool(void *watch, uint64_t offset, const void *bytes, uint64_t count)
{
    mt_member member = member_of(watch);
    for (uint64_t done = 0, piece; done < count; done += piece) {
        piece = count - done;
        uint64_t place = mt_member_place(&member, offset + done, &piece);
        errno = ENOSPC;
        if (!piece || !mt_write_whole(spool_of(watch), place, (const char *)bytes + done, piece))
            return false;
    }
    return true;
}

static bool read_header(const mt_watch *watch, mt_spool_header *header)
{
    mt_member member = member_of(watch);
    return mt_member_read(spool_of(watch), &member, header, sizeof *header, 0);
}

int mt_watch_begin(mt_message *request, mt_watch **begun)
{
    mt_watch *watch = calloc(1, sizeof *watch);
    if (!watch ||
        !(watch->life = mt_memory_map(request->files[MT_WATCH_LIFE], sizeof(pthread_mutex_t)))) {
        free(watch);
        return errno;
    }
    close(request->files[MT_WATCH_LIFE]);
    request->files[MT_WATCH_LIFE] = -1;
    watch->request = *request;
    *request = (mt_message){MT_NO_FILES};
    pthread_mutex_init(&watch->in_use, NULL);
    lock_spool(watch, F_WRLCK);
    mt_logger_add_rank(watch->request.rank, spool_of(watch));
    pthread_mutex_lock(&list_lock);
    watch->next = watches;
    *begun = watches = watch;
    pthread_mutex_unlock(&list_lock);
    return 0;
}

/* The caller unlocks `in_use`. */
static mt_watch *take(int rank)
{
    pthread_mutex_lock(&list_lock);
    mt_watch *watch = watches;
    while (watch && watch->request.rank != rank)
        watch = watch->next;
    if (watch)
        pthread_mutex_lock(&watch->in_use);
    pthread_mutex_unlock(&list_lock);
    return watch;
}

/* Afterwards no other thread has it, or can find it. */
static void withdraw(mt_watch *watch)
{
    pthread_mutex_lock(&list_lock);
    mt_watch **link = &watches;
    while (*link != watch)
        link = &(*link)->next;
    *link = watch->next;
    pthread_mutex_unlock(&list_lock);
    pthread_mutex_lock(&watch->in_use);
    pthread_mutex_unlock(&watch->in_use);
}

/* The rank allocates the pages, so that they are near its core. */
static int add_mirror(mt_watch *watch, uint64_t offset, uint64_t bytes, int *file)
{
    if (bytes != mt_spool_mirror_bytes(offset))
        return EINVAL;
    if (!mt_spool_mirrors_reserve(&watch->mirrors))
        return ENOMEM;
    *file = mt_memory_create(bytes);
    void *memory = *file < 0 ? MAP_FAILED : mmap(NULL, bytes, PROT_READ, MAP_SHARED, *file, 0);
    if (memory == MAP_FAILED)
        return errno;
    mt_spool_mirrors_add(&watch->mirrors, memory, offset);
    return 0;
}

int mt_watch_mirror(int rank, uint64_t offset, uint64_t bytes, int *file)
{
    mt_watch *watch = take(rank);
    if (!watch)
        return ECONNREFUSED;
    int error = add_mirror(watch, offset, bytes, file);
    pthread_mutex_unlock(&watch->in_use);
    return error;
}

int mt_watch_spool(int rank, int *file)
{
    mt_watch *watch = take(rank);
    if (!watch)
        return ECONNREFUSED;
    *file = fcntl(spool_of(watch), F_DUPFD_CLOEXEC, 0);
    int error = *file < 0 ? errno : 0;
    pthread_mutex_unlock(&watch->in_use);
    return error;
}

int mt_watch_write(int rank, uint64_t offset, const void *data, uint64_t bytes)
{
    mt_watch *watch = take(rank);
    if (!watch)
        return ECONNREFUSED;
    int error = write_to_spool(watch, offset, data, bytes) ? 0 : errno;
    pthread_mutex_unlock(&watch->in_use);
    return error;
}

/* False if the rank let go by itself. The check is for emulators, which have no robust mutexes. */
static bool await_death(const mt_watch *watch)
{
    for (;;) {
        struct timespec end;
        clock_gettime(CLOCK_REALTIME, &end);
        end.tv_sec += CHECK_PERIOD_SECONDS;
        int error = pthread_mutex_timedlock(watch->life, &end);
        if (error == ETIMEDOUT && !mt_process_is_reaped(watch->request.files[MT_WATCH_STAT]))
            continue;
        if (error != ETIMEDOUT)
            pthread_mutex_unlock(watch->life);
        return error != 0;
    }
}

typedef struct {
    int64_t node_ns; /* 0 if the rank lives on */
    int status;      /* as wait() gives it, or -1 */
} death;

/* A rank that has exited or aborted has said how it ended, whatever the launcher then does to it.
 */
static void note_death(mt_spool_header *header, death end)
{
    uint64_t ending = mt_checked_get(&header->ending);
    if (ending == MT_ENDING_FINALIZED)
        return;
    mt_checked_set(&header->died_ns, (uint64_t)(end.node_ns - header->first.node_ns));
    if (end.status < 0 || ending == MT_ENDING_ABORTED)
        return;
    if (WIFEXITED(end.status))
        mt_checked_set(&header->exit_status, WEXITSTATUS(end.status));
    else if (ending == MT_ENDING_RUNNING)
        mt_checked_set(&header->end_signal, WTERMSIG(end.status));
}

static void save(mt_watch *watch, death end)
{
    bool is_saved = mt_spool_mirrors_save(&watch->mirrors, write_to_spool, watch);
    mt_spool_header header;
    if (!read_header(watch, &header) || !mt_spool_header_is_sound(&header))
        return;
    /* A rank that could not reach us has a slot of its own. The header is a mirror too. */
    if (is_saved && watch->mirrors.list.count > mt_checked_get(&header.slots))
        mt_spool_header_mark(&header, MT_UNSAVED_UNMAPPED, false);
    if (end.node_ns)
        note_death(&header, end);
    write_to_spool(watch, 0, &header, sizeof header);
}

static int wait_status(const mt_watch *watch, int patience_ms)
{
    const int *files = watch->request.files;
    return mt_wait_status(files[MT_WATCH_STAT], files[MT_WATCH_PIDFD], patience_ms);
}

/* Two things are urgent: the rank's parent may reap it, and a batch system may kill us. */
static void save_dead_rank(mt_watch *watch)
{
    death end = {mt_clock_node_ns(), wait_status(watch, 0)};
    withdraw(watch);
    save(watch, end);
    if (end.status < 0 && (end.status = wait_status(watch, STATUS_PATIENCE_MS)) >= 0)
        save(watch, end);
}

/* Only if its own last writing failed. */
static void save_finalized_rank(mt_watch *watch)
{
    mt_spool_header header;
    withdraw(watch);
    if (read_header(watch, &header) && (mt_checked_get(&header.ending) == MT_ENDING_RUNNING ||
                                        mt_checked_get(&header.unsaved) & MT_UNSAVED_UNMAPPED))
        save(watch, (death){0, -1});
}

void mt_watch_until_end(mt_watch *watch)
{
    bool has_died = await_death(watch);
    if (has_died)
        save_dead_rank(watch);
    else
        save_finalized_rank(watch);
    lock_spool(watch, F_UNLCK);
    mt_logger_end_rank(watch->request.rank, has_died);
    mt_message_close_files(&watch->request);
    mt_spool_mirrors_free(&watch->mirrors);
    munmap(watch->life, sizeof(pthread_mutex_t));
    free(watch);
}
