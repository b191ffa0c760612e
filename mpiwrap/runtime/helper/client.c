#include "runtime/helper/client.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/install.h"
#include "components/command.h"
#include "log/job.h"
#include "runtime/helper/protocol.h"
#include "trace/spool/format.h"

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

enum { NS_PER_MS = 1000000, SHARED_LOG_PATIENCE_MS = 300 };

static char socket_name[64];
static int own_rank, life_file = -1;
static char why_absent[256] = "mpitally-node was not started"; /* "" while it serves */

static mt_status give_up(void)
{
    snprintf(why_absent, sizeof why_absent, "%s", mt_error_text());
    return MT_ERR_UNAVAILABLE;
}

pthread_mutex_t *mt_helper_life_mutex(void)
{
    life_file = mt_memory_create(sizeof(pthread_mutex_t));
    pthread_mutex_t *life = mt_memory_map(life_file, sizeof(pthread_mutex_t));
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    if (life && (errno = pthread_mutex_init(life, &attributes)) == 0)
        return life;
    snprintf(why_absent, sizeof why_absent, "cannot share memory with mpitally-node: %m");
    if (life_file >= 0)
        close(life_file);
    life_file = -1;
    return NULL;
}

static int open_socket(mt_descriptor *kept)
{
    return mt_descriptor_keep(kept, socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0))
               ? kept->number
               : -1;
}

static bool converse(int connection, const mt_message *request, const void *data,
                     mt_message *answer)
{
    struct sockaddr_un address = mt_helper_address(socket_name);
    if (connection < 0 || connect(connection, (struct sockaddr *)&address, sizeof address) != 0)
        return false;
    errno = EPERM;
    return mt_peer_is_same_user(connection) && mt_message_send(connection, request) &&
           (!data || mt_bytes_send(connection, data, request->bytes)) &&
           mt_message_receive(connection, answer);
}

/* Returns an errno, its own or the helper's. */
static int exchange(const mt_message *request, const void *data, mt_message *answer)
{
    mt_descriptor connection;
    *answer = (mt_message){MT_NO_FILES};
    int error = converse(open_socket(&connection), request, data, answer) ? answer->error : errno;
    mt_descriptor_close(&connection);
    return error;
}

static bool means_no_helper(int error)
{
    return error == ECONNREFUSED || error == ECONNRESET || error == EPIPE;
}

/* Containers may share a network and yet stand for different hosts. */
static void name_socket(const char *job_id, const char *directory)
{
    struct utsname host = {0};
    uname(&host);
    uint64_t parts[] = {mt_spool_checksum(host.nodename, strlen(host.nodename)),
                        mt_spool_checksum(job_id, strlen(job_id)),
                        mt_spool_checksum(directory, strlen(directory))};
    snprintf(socket_name, sizeof socket_name, "mpitally-node-%u-%016" PRIx64, geteuid(),
             mt_spool_checksum(parts, sizeof parts));
}

/* Of the ranks that find no helper, only the one that gets this name starts it. */
static bool is_chosen(mt_descriptor *holder)
{
    struct sockaddr_un address = mt_helper_address(socket_name);
    address.sun_path[sizeof address.sun_path - 1] = '+';
    int file = open_socket(holder);
    if (file >= 0 && bind(file, (struct sockaddr *)&address, sizeof address) == 0)
        return true;
    mt_descriptor_close(holder);
    return false;
}

static mt_status start_helper(const char *const *log_job)
{
    static char program[PATH_MAX];
    int adopts_orphans = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &adopts_orphans);
    if (adopts_orphans || getpid() == 1)
        return mt_fail(MT_ERR_CONFLICT, "mpitally-node would become a child of the program, which "
                                        "adopts orphans; start the program from a shell script");
    MT_TRY(mt_install_find(MT_LIB_TO_LIBEXEC, "mpitally-node", program));
    const char *arguments[2 + MT_LOG_ARGUMENTS + 1] = {program, socket_name};
    if (log_job)
        memcpy(arguments + 2, log_job, MT_LOG_ARGUMENTS * sizeof *log_job);
    return mt_command_detach(arguments);
}

/* The chosen rank tries once more before it starts a helper: the last one chosen may just have. */
static mt_status ask_until_watched(const mt_message *request, const char *const *log_job,
                                   mt_descriptor *holder)
{
    bool has_started = false;
    int patience_ms = log_job ? SHARED_LOG_PATIENCE_MS : MT_HELPER_PATIENCE_MS;
    for (int64_t waited_ns = 0; waited_ns / NS_PER_MS < patience_ms;) {
        mt_message answer;
        int error = exchange(request, NULL, &answer);
        if (!error)
            return MT_OK;
        if (!means_no_helper(error) && error != EAGAIN)
            return mt_fail(MT_ERR_SYSTEM, "cannot reach mpitally-node: %s", strerror(error));
        if (!holder->number && is_chosen(holder))
            continue;
        if (holder->number && !has_started)
            MT_TRY(start_helper(log_job));
        if (holder->number)
            patience_ms = MT_HELPER_PATIENCE_MS;
        has_started = holder->number;
        struct timespec pause = {.tv_nsec = NS_PER_MS / 5 + waited_ns / 16};
        waited_ns += pause.tv_nsec;
        while (nanosleep(&pause, &pause) != 0 && errno == EINTR)
            continue;
    }
    return mt_fail(MT_ERR_SYSTEM, "mpitally-node did not start");
}

static mt_status find_watcher(const mt_message *request, const char *const *log_job)
{
    mt_descriptor holder = {0};
    mt_status status = ask_until_watched(request, log_job, &holder);
    mt_descriptor_close(&holder);
    return status;
}

/* Another user can guess the socket's name and take it. That must not keep a job from its log, to
 * which any number of helpers can write. */
static mt_status start_own_watcher(const mt_message *request, const char *const *log_job)
{
    uint64_t secret;
    if (getrandom(&secret, sizeof secret, GRND_NONBLOCK) != sizeof secret)
        return mt_fail(MT_ERR_SYSTEM, "no random numbers: %m");
    snprintf(socket_name, sizeof socket_name, "mpitally-node-%u-%016" PRIx64, geteuid(), secret);
    return find_watcher(request, log_job);
}

mt_status mt_helper_attach(const char *job_id, const char *directory, const char *const *log_job,
                           int rank, int spool_file)
{
    if (life_file < 0)
        return mt_fail(MT_ERR_UNAVAILABLE, "%s", why_absent);
    name_socket(job_id, directory);
    own_rank = rank;
    mt_message request = {.ask = MT_ASK_WATCH,
                          .rank = rank,
                          .files = {[MT_WATCH_LIFE] = life_file,
                                    [MT_WATCH_SPOOL] = spool_file,
                                    [MT_WATCH_STAT] = open("/proc/self/stat", O_RDONLY | O_CLOEXEC),
                                    [MT_WATCH_PIDFD] = (int)syscall(SYS_pidfd_open, getpid(), 0)}};
    mt_status status = find_watcher(&request, log_job);
    if (status == MT_ERR_SYSTEM && log_job)
        status = start_own_watcher(&request, log_job);
    request.files[MT_WATCH_SPOOL] = life_file = -1;
    mt_message_close_files(&request);
    *why_absent = '\0';
    return status == MT_OK ? MT_OK : give_up();
}

/* A helper that is gone or silent holds the rank up once, not each time. */
static mt_status ask(mt_ask what, uint64_t offset, uint64_t bytes, const void *data,
                     mt_message *answer)
{
    if (*why_absent)
        return mt_fail(MT_ERR_UNAVAILABLE, "%s", why_absent);
    int error = exchange(&(mt_message){what, own_rank, offset, bytes, MT_NO_FILES}, data, answer);
    if (means_no_helper(error) || error == ETIMEDOUT) {
        mt_error_set("mpitally-node stopped answering");
        return give_up();
    }
    return error ? mt_fail(MT_ERR_SYSTEM, "%s", strerror(error)) : MT_OK;
}

static mt_status map_answer(mt_message *answer, uint64_t bytes, void **memory)
{
    *memory = mt_memory_map(answer->files[0], bytes);
    mt_message_close_files(answer);
    return *memory ? MT_OK : mt_fail(MT_ERR_SYSTEM, "cannot map shared memory: %m");
}

mt_status mt_helper_mirror(uint64_t offset, uint64_t bytes, void **memory)
{
    mt_message answer;
    MT_TRY(ask(MT_ASK_MIRROR, offset, bytes, NULL, &answer));
    return map_answer(&answer, bytes, memory);
}

mt_status mt_helper_write(uint64_t offset, const void *bytes, uint64_t count)
{
    mt_message answer;
    return ask(MT_ASK_WRITE, offset, count, bytes, &answer);
}

mt_status mt_helper_node_shm(uint64_t bytes, void **memory, bool *is_first)
{
    mt_message answer;
    MT_TRY(ask(MT_ASK_NODE_SHM, 0, bytes, NULL, &answer));
    *is_first = answer.is_first;
    return map_answer(&answer, bytes, memory);
}

int mt_helper_spool(void)
{
    mt_message answer;
    return ask(MT_ASK_SPOOL, 0, 0, NULL, &answer) == MT_OK ? answer.files[0] : -1;
}

int mt_helper_take_leave(bool has_failed)
{
    mt_descriptor connection = {0};
    mt_message answer,
        request = {has_failed ? MT_ASK_LEAVE_FAILED : MT_ASK_LEAVE, own_rank, MT_NO_FILES};
    if (!*why_absent && converse(open_socket(&connection), &request, NULL, &answer) &&
        answer.must_wait)
        return connection.number;
    mt_descriptor_close(&connection);
    return -1;
}
