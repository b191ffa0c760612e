/* Preloaded, it makes everything that Open MPI sends over TCP arrive DELAY_NS late, and holds up no
 * sender. Each write becomes a frame that says when it is due, so the ranks must share a clock. */
#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 1024, MOST_PIECES = 16 };

typedef struct {
    int64_t due_ns;
    size_t bytes;
} frame;

static size_t unwritten[MOST_DESCRIPTORS], unread[MOST_DESCRIPTORS]; /* of the present frames */
static bool has_frames[MOST_DESCRIPTORS];

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* The connection to the launcher has a thread of its own. */
static bool is_link(int descriptor)
{
    struct stat file;
    return descriptor < MOST_DESCRIPTORS && gettid() == getpid() && fstat(descriptor, &file) == 0 &&
           S_ISSOCK(file.st_mode);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t writev(int descriptor, const struct iovec *pieces, int count)
{
    if (!is_link(descriptor))
        return syscall(SYS_writev, descriptor, pieces, count);
    if (!unwritten[descriptor]) {
        const char *delay = getenv("DELAY_NS");
        frame head = {now_ns() + (delay ? strtoll(delay, NULL, 10) : 0), 0};
        for (int i = 0; i < count; i++)
            head.bytes += pieces[i].iov_len;
        ssize_t sent = send(descriptor, &head, sizeof head, MSG_MORE);
        if (sent < 0)
            return sent;
        if (sent != sizeof head)
            abort();
        unwritten[descriptor] = head.bytes;
    }
    ssize_t written = syscall(SYS_writev, descriptor, pieces, count);
    unwritten[descriptor] -= (size_t)MAX(written, 0);
    return written;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t readv(int descriptor, const struct iovec *pieces, int count)
{
    if (!is_link(descriptor))
        return syscall(SYS_readv, descriptor, pieces, count);
    if (!unread[descriptor]) {
        frame head;
        ssize_t seen = recv(descriptor, &head, sizeof head, MSG_PEEK);
        if (seen <= 0)
            return seen;
        if (seen != sizeof head || now_ns() < head.due_ns) {
            errno = EAGAIN;
            return -1;
        }
        recv(descriptor, &head, sizeof head, 0);
        has_frames[descriptor] = true;
        unread[descriptor] = head.bytes;
    }
    struct iovec within[MOST_PIECES];
    size_t left = unread[descriptor];
    count = MIN(count, MOST_PIECES);
    for (int i = 0; i < count; left -= within[i++].iov_len)
        within[i] = (struct iovec){pieces[i].iov_base, MIN(pieces[i].iov_len, left)};
    ssize_t got = syscall(SYS_readv, descriptor, within, count);
    unread[descriptor] -= (size_t)MAX(got, 0);
    return got;
}

static bool is_early(int descriptor)
{
    frame head;
    return descriptor >= 0 && descriptor < MOST_DESCRIPTORS && has_frames[descriptor] &&
           !unread[descriptor] && recv(descriptor, &head, sizeof head, MSG_PEEK) == sizeof head &&
           now_ns() < head.due_ns;
}

/* Open MPI's event loop does not return while a socket is readable. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int poll(struct pollfd *watched, nfds_t count, int timeout_ms)
{
    struct timespec timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
    int ready = ppoll(watched, count, timeout_ms < 0 ? NULL : &timeout, NULL);
    for (nfds_t i = 0; ready > 0 && i < count; i++)
        if (watched[i].revents & POLLIN && is_early(watched[i].fd)) {
            watched[i].revents &= ~POLLIN;
            ready -= !watched[i].revents;
        }
    return ready;
}
