#include "base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* Far from the numbers that programs expect, yet the table that each fork copies stays small. */
enum { HIGH_NUMBER = 512 };

static int move_high(int opened)
{
    struct rlimit limit;
    int lowest = getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur / 2 < HIGH_NUMBER
                     ? (int)limit.rlim_cur / 2
                     : HIGH_NUMBER;
    int moved = lowest > STDERR_FILENO ? fcntl(opened, F_DUPFD_CLOEXEC, lowest) : -1;
    if (moved < 0 && opened > STDERR_FILENO && fcntl(opened, F_SETFD, FD_CLOEXEC) == 0)
        return opened;
    if (moved < 0)
        moved = fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(opened);
    if (moved < 0)
        errno = EMFILE;
    return moved;
}

void mt_descriptors_make_room(void)
{
    int opened = open("/", O_PATH | O_CLOEXEC), moved = opened < 0 ? -1 : move_high(opened);
    if (moved >= 0)
        close(moved);
}

/* fstat only where statx is refused: for the file's times, NFS first sends every write, and waits.
 */
static bool identify_file(mt_descriptor *descriptor)
{
    struct statx quick;
    struct stat slow;
    if (statx(descriptor->number, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO, &quick) == 0) {
        descriptor->device = makedev(quick.stx_dev_major, quick.stx_dev_minor);
        descriptor->inode = quick.stx_ino;
        return true;
    }
    if (fstat(descriptor->number, &slow) != 0)
        return false;
    descriptor->device = slow.st_dev;
    descriptor->inode = slow.st_ino;
    return true;
}

static bool identify_event(mt_descriptor *descriptor)
{
    return ioctl(descriptor->number, PERF_EVENT_IOC_ID, &descriptor->event_id) == 0;
}

static bool keep(mt_descriptor *descriptor, int opened, bool (*identify)(mt_descriptor *))
{
    mt_descriptor kept = {.number = opened < 0 ? -1 : move_high(opened)};
    bool is_known = kept.number >= 0 && identify(&kept);
    if (!is_known && kept.number >= 0)
        close(kept.number);
    *descriptor = is_known ? kept : (mt_descriptor){0};
    return is_known;
}

bool mt_descriptor_keep(mt_descriptor *descriptor, int opened)
{
    return keep(descriptor, opened, identify_file);
}

bool mt_descriptor_keep_perf_event(mt_descriptor *descriptor, int opened)
{
    return keep(descriptor, opened, identify_event);
}

int mt_descriptor_number(const mt_descriptor *descriptor)
{
    mt_descriptor now = {.number = descriptor->number};
    if (now.number && (descriptor->event_id ? identify_event(&now) : identify_file(&now)) &&
        now.device == descriptor->device && now.inode == descriptor->inode &&
        now.event_id == descriptor->event_id)
        return now.number;
    errno = EBADF;
    return -1;
}

void mt_descriptor_close(mt_descriptor *descriptor)
{
    int saved_errno = errno, number = mt_descriptor_number(descriptor);
    if (number >= 0)
        close(number);
    *descriptor = (mt_descriptor){0};
    errno = saved_errno;
}
