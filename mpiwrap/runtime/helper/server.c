#include "runtime/helper/server.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "runtime/helper/log/logger.h"
#include "runtime/helper/protocol.h"
#include "runtime/helper/watch.h"

enum { STACK_BYTES = 256 << 10, RETRY_US = 10000 };

/* How long a log may make no progress before a rank leaves without it, and before we do. */
enum { RANK_STALL_MS = 300, OWN_STALL_MS = 30000 };

static int node_file, finished_requests; /* an eventfd that counts them */
static atomic_bool node_has_founder, has_watched;

static int share_node_shm(mt_message *answer)
{
    if (node_file < 0)
        return -node_file;
    answer->files[0] = fcntl(node_file, F_DUPFD_CLOEXEC, 0);
    if (answer->files[0] < 0)
        return errno;
    answer->is_first = !atomic_exchange(&node_has_founder, true);
    return 0;
}

static int write_for_rank(int connection, const mt_message *request)
{
    void *data = malloc(request->bytes);
    int error = data && mt_bytes_receive(connection, data, request->bytes)
                    ? mt_watch_write(request->rank, request->offset, data, request->bytes)
                    : errno;
    free(data);
    return error;
}

static int fulfil(int connection, mt_message *request, mt_message *answer, mt_watch **watch)
{
    switch (request->ask) {
    case MT_ASK_WATCH:
        return mt_watch_begin(request, watch);
    case MT_ASK_MIRROR:
        return mt_watch_mirror(request->rank, request->offset, request->bytes, &answer->files[0]);
    case MT_ASK_WRITE:
        return write_for_rank(connection, request);
    case MT_ASK_NODE_SHM:
        return share_node_shm(answer);
    case MT_ASK_SPOOL:
        return mt_watch_spool(request->rank, &answer->files[0]);
    case MT_ASK_LEAVE:
    case MT_ASK_LEAVE_FAILED:
        mt_logger_end_rank(request->rank, request->ask == MT_ASK_LEAVE_FAILED);
        answer->must_wait = mt_logger_needs_time(request->ask == MT_ASK_LEAVE_FAILED);
        return 0;
    }
    return EPROTO;
}

static void *serve_request(void *argument)
{
    int connection = (int)(intptr_t)argument;
    mt_message request, answer = {MT_NO_FILES};
    mt_watch *watch = NULL;
    answer.error = mt_message_receive(connection, &request)
                       ? fulfil(connection, &request, &answer, &watch)
                       : errno;
    mt_message_send(connection, &answer);
    mt_message_close_files(&answer);
    mt_message_close_files(&request);
    if (answer.must_wait)
        mt_logger_await(RANK_STALL_MS, true);
    close(connection);
    if (watch) {
        has_watched = true;
        mt_watch_until_end(watch);
        mt_logger_await(OWN_STALL_MS, false);
    }
    eventfd_write(finished_requests, 1);
    return NULL;
}

static bool take_request(int listener)
{
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (connection < 0) {
        usleep(RETRY_US); /* out of descriptors, until a request is finished */
        return false;
    }
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool is_taken =
        mt_peer_is_same_user(connection) &&
        pthread_create(&thread, &attributes, serve_request, (void *)(intptr_t)connection) == 0;
    pthread_attr_destroy(&attributes);
    if (!is_taken) {
        mt_message_send(connection, &(mt_message){.error = EBUSY, MT_NO_FILES});
        close(connection);
    }
    return is_taken;
}

mt_status mt_helper_serve(const char *socket_name, int node_shm)
{
    struct sockaddr_un address = mt_helper_address(socket_name);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    node_file = node_shm;
    finished_requests = eventfd(0, EFD_CLOEXEC);
    if (listener < 0 || finished_requests < 0 ||
        bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, SOMAXCONN) != 0)
        return mt_fail(MT_ERR_SYSTEM, "cannot listen on %s: %m", socket_name);
    struct pollfd events[] = {{listener, POLLIN, 0}, {finished_requests, POLLIN, 0}};
    for (uint64_t open_requests = 0;;) {
        int timeout_ms = open_requests ? -1 : has_watched ? 0 : MT_HELPER_PATIENCE_MS;
        eventfd_t finished;
        if (poll(events, 2, timeout_ms) == 0)
            break;
        if (events[0].revents)
            open_requests += take_request(listener);
        if (events[1].revents && eventfd_read(finished_requests, &finished) == 0)
            open_requests -= finished;
    }
    close(listener); /* a rank that comes to take leave must not wait for an answer */
    return MT_OK;
}
