#include "runtime/spool/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "runtime/helper/client.h"
#include "runtime/helper/mirror.h"

enum { XFS_MAGIC = 0x58465342, MOST_HEADROOM = 4 << 20 };

static const char *file_path;
static mt_descriptor file;
static bool is_mappable;
static atomic_bool is_removed;

/* Held for as long as the rank lives. */
static bool take_lock(void)
{
    return fcntl(file.number, F_SETLK,
                 &(struct flock){.l_type = F_WRLCK, .l_start = MT_LOCK_OF_RANK, .l_len = 1}) == 0;
}

/* Otherwise btrfs needs new room to write in place, and a full disk would take the totals too. */
static void forbid_copy_on_write(void)
{
    int flags = 0;
    if (ioctl(file.number, FS_IOC_GETFLAGS, &flags) == 0)
        ioctl(file.number, FS_IOC_SETFLAGS, &(int){(flags & ~FS_COMPR_FL) | FS_NOCOW_FL});
}

static void adapt_to_file_system(void)
{
    struct statfs system;
    uint32_t type = fstatfs(file.number, &system) == 0 ? (uint32_t)system.f_type : 0;
    is_mappable = type == EXT4_SUPER_MAGIC || type == XFS_MAGIC || type == TMPFS_MAGIC;
    if (type == BTRFS_SUPER_MAGIC)
        forbid_copy_on_write();
}

mt_status mt_disk_create(const char *path, bool *is_locked)
{
    int opened = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (!mt_descriptor_keep(&file, opened)) {
        mt_status status = mt_fail(errno == EEXIST ? MT_ERR_CONFLICT : MT_ERR_SYSTEM, "%m");
        if (opened >= 0)
            unlink(path);
        return status;
    }
    file_path = path;
    is_removed = false;
    *is_locked = take_lock();
    adapt_to_file_system();
    return MT_OK;
}

void mt_disk_close(void)
{
    mt_descriptor_close(&file);
}

void mt_disk_remove(void)
{
    mt_disk_close();
    unlink(file_path);
}

static bool reopen(void)
{
    mt_descriptor again;
    if (!mt_descriptor_keep(&again, open(file_path, O_RDWR | O_CLOEXEC | O_NONBLOCK))) {
        is_removed = errno == ENOENT;
        return false;
    }
    is_removed = again.device != file.device || again.inode != file.inode;
    if (is_removed) {
        mt_descriptor_close(&again);
        return false;
    }
    file = again;
    take_lock();
    return true;
}

int mt_disk_descriptor(void)
{
    errno = EBADF;
    if (!file.number || is_removed || (mt_descriptor_number(&file) < 0 && !reopen()))
        return -1;
    struct statx facts;
    is_removed =
        statx(file.number, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_NLINK, &facts) == 0 &&
        !facts.stx_nlink;
    return is_removed ? -1 : file.number;
}

bool mt_disk_is_removed(void)
{
    return is_removed;
}

static uint64_t size_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

static mt_status fail_at_limit(void)
{
    return mt_fail(MT_ERR_LIMIT, "the file size limit (ulimit -f) is reached");
}

mt_status mt_disk_check_limit(uint64_t length)
{
    uint64_t limit = size_limit(), headroom = limit / 4 < MOST_HEADROOM ? limit / 4 : MOST_HEADROOM;
    return length <= limit - headroom ? MT_OK : fail_at_limit();
}

mt_status mt_disk_write(uint64_t offset, const struct iovec *parts, int count)
{
    uint64_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += parts[i].iov_len;
    int number = mt_disk_descriptor();
    if (number < 0)
        return mt_fail(MT_ERR_SYSTEM, "the spool was %s", is_removed ? "removed" : "closed");
    bool is_over_limit = offset + bytes > size_limit(); /* which would raise SIGXFSZ */
    if (!is_over_limit && pwritev(number, parts, count, (off_t)offset) == (ssize_t)bytes)
        return MT_OK;
    for (const struct iovec *part = parts; part < parts + count; offset += part++->iov_len) {
        if (is_over_limit && mt_helper_write(offset, part->iov_base, part->iov_len) != MT_OK)
            return fail_at_limit();
        if (!is_over_limit && !mt_write_whole(number, offset, part->iov_base, part->iov_len))
            return mt_fail(MT_ERR_SYSTEM, "%m");
    }
    return MT_OK;
}

mt_status mt_disk_write_zeros(uint64_t offset, uint64_t bytes)
{
    static char zeros[64 << 10];
    for (uint64_t done = 0; done < bytes; done += sizeof zeros) {
        struct iovec part = {zeros, bytes - done < sizeof zeros ? bytes - done : sizeof zeros};
        MT_TRY(mt_disk_write(offset + done, &part, 1));
    }
    return MT_OK;
}

void mt_disk_truncate(uint64_t length)
{
    if (length <= size_limit() && ftruncate(mt_disk_descriptor(), (off_t)length) != 0)
        return; /* a torn end does the spool no harm */
}

void *mt_disk_map(uint64_t offset, uint64_t bytes)
{
    void *memory = is_mappable ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                                      mt_disk_descriptor(), (off_t)offset)
                               : MAP_FAILED;
    return memory == MAP_FAILED ? NULL : memory;
}
