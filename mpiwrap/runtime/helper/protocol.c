#include "runtime/helper/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"

enum { SLICE_MS = 100, NS_PER_MS = 1000000 };

typedef union {
    struct cmsghdr head;
    char room[CMSG_SPACE(MT_MESSAGE_FILES * sizeof(int))];
} file_list;

struct sockaddr_un mt_helper_address(const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s", name);
    return address;
}

bool mt_peer_is_same_user(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == geteuid();
}

/* A slice counts for no more than its length, so a job that was suspended loses no patience. */
static bool await(int connection, short event)
{
    const int64_t slice_ns = (int64_t)SLICE_MS * NS_PER_MS;
    for (int64_t waited_ns = 0; waited_ns / NS_PER_MS < MT_HELPER_PATIENCE_MS;) {
        int64_t began_ns = mt_clock_node_ns();
        if (poll(&(struct pollfd){.fd = connection, .events = event}, 1, SLICE_MS) > 0)
            return true;
        int64_t slept_ns = mt_clock_node_ns() - began_ns;
        waited_ns += slept_ns < slice_ns ? slept_ns : slice_ns;
    }
    errno = ETIMEDOUT;
    return false;
}

static bool has_arrived(ssize_t count)
{
    if (!count)
        errno = ECONNRESET;
    return count > 0;
}

bool mt_bytes_send(int connection, const void *bytes, size_t count)
{
    for (ssize_t sent; count; count -= (size_t)sent, bytes = (const char *)bytes + sent)
        if (!await(connection, POLLOUT) ||
            (sent = send(connection, bytes, count, MSG_NOSIGNAL | MSG_DONTWAIT)) < 0)
            return false;
    return true;
}

bool mt_bytes_receive(int connection, void *bytes, size_t count)
{
    for (ssize_t got; count; count -= (size_t)got, bytes = (char *)bytes + got)
        if (!await(connection, POLLIN) ||
            !has_arrived(got = recv(connection, bytes, count, MSG_DONTWAIT)))
            return false;
    return true;
}

bool mt_message_send(int connection, const mt_message *message)
{
    file_list list = {.room = {0}};
    size_t count = 0;
    for (size_t i = 0; i < MT_MESSAGE_FILES; i++)
        if (message->files[i] >= 0)
            memcpy(CMSG_DATA(&list.head) + count++ * sizeof(int), &message->files[i], sizeof(int));
    list.head.cmsg_len = CMSG_LEN(count * sizeof(int));
    list.head.cmsg_level = SOL_SOCKET;
    list.head.cmsg_type = SCM_RIGHTS;
    struct msghdr whole = {.msg_iov = &(struct iovec){(void *)message, sizeof *message},
                           .msg_iovlen = 1,
                           .msg_control = count ? &list : NULL,
                           .msg_controllen = count ? CMSG_SPACE(count * sizeof(int)) : 0};
    return sendmsg(connection, &whole, MSG_NOSIGNAL | MSG_DONTWAIT) == sizeof *message;
}

bool mt_message_receive(int connection, mt_message *message)
{
    file_list list = {.room = {0}};
    struct msghdr whole = {.msg_iov = &(struct iovec){message, sizeof *message},
                           .msg_iovlen = 1,
                           .msg_control = &list,
                           .msg_controllen = sizeof list};
    *message = (mt_message){MT_NO_FILES};
    ssize_t got = await(connection, POLLIN)
                      ? recvmsg(connection, &whole, MSG_DONTWAIT | MSG_CMSG_CLOEXEC)
                      : -1;
    size_t count = list.head.cmsg_len ? (list.head.cmsg_len - CMSG_LEN(0)) / sizeof(int) : 0;
    for (size_t i = 0, taken = 0; i < MT_MESSAGE_FILES; i++) {
        bool was_sent = message->files[i] >= 0;
        message->files[i] = -1;
        if (was_sent && taken < count)
            memcpy(&message->files[i], CMSG_DATA(&list.head) + taken++ * sizeof(int), sizeof(int));
    }
    if (!has_arrived(got))
        return false;
    if (got == sizeof *message && !(whole.msg_flags & MSG_CTRUNC))
        return true;
    mt_message_close_files(message);
    errno = got == sizeof *message ? EMFILE : EPROTO;
    return false;
}

void mt_message_close_files(mt_message *message)
{
    int saved_errno = errno;
    for (int *file = message->files; file < message->files + MT_MESSAGE_FILES; file++) {
        if (*file >= 0)
            close(*file);
        *file = -1;
    }
    errno = saved_errno;
}

/* Such memory is a file to `ulimit -f`, and passing that raises SIGXFSZ. */
int mt_memory_create(size_t bytes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes) {
        errno = EFBIG;
        return -1;
    }
    int file = memfd_create("mpitally", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, (off_t)bytes) == 0)
        return file;
    close(file);
    return -1;
}

void *mt_memory_map(int file, size_t bytes)
{
    if (file < 0 || TEMP_FAILURE_RETRY(fallocate(file, 0, 0, (off_t)bytes)) != 0)
        return NULL;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return memory == MAP_FAILED ? NULL : memory;
}
