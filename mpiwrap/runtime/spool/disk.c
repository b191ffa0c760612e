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
#include "trace/spool/member.h"

enum { XFS_MAGIC = 0x58465342, MOST_HEADROOM = 4 << 20 };

static const char *file_path;
static mt_disk_kind file_kind;
static int own_rank;
static mt_member member;
static mt_descriptor file;
static bool is_mappable;
static atomic_bool is_removed;

/* Held for as long as the rank lives. */
static bool take_lock(void)
{
    off_t byte = mt_member_lock_byte(&member, MT_LOCK_OF_RANK);
    return fcntl(file.number, F_SETLK,
                 &(struct flock){.l_type = F_WRLCK, .l_start = byte, .l_len = 1}) == 0;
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

static uint64_t size_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

void mt_disk_choose(mt_disk_kind kind, int rank)
{
    file_kind = kind;
    own_rank = rank;
    member = (mt_member){0};
}

static mt_status create_own(const char *path)
{
    bool is_named = file_kind == MT_DISK_OF_RANK;
    int opened = is_named ? open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                          : memfd_create("mpitally", MFD_CLOEXEC);
    if (mt_descriptor_keep(&file, opened))
        return MT_OK;
    mt_status status = mt_fail(errno == EEXIST ? MT_ERR_CONFLICT : MT_ERR_SYSTEM, "%m");
    if (opened >= 0 && is_named)
        unlink(path);
    return status;
}

static mt_status join_node(const char *path)
{
    if (size_limit() != RLIM_INFINITY)
        return mt_fail(MT_ERR_UNAVAILABLE, "the size of a file is limited (ulimit -f)");
    if (!mt_descriptor_keep(&file, open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)))
        return mt_fail(MT_ERR_SYSTEM, "%m");
    adapt_to_file_system(); /* btrfs takes its flag only while the file is empty */
    mt_status status = mt_member_join(file.number, own_rank, &member);
    if (status != MT_OK)
        mt_disk_close();
    if (status == MT_ERR_UNAVAILABLE)
        unlink(path);
    return status;
}

mt_status mt_disk_create(const char *path, bool *is_locked)
{
    MT_TRY(file_kind == MT_DISK_OF_NODE ? join_node(path) : create_own(path));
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
    if (file_kind == MT_DISK_OF_RANK)
        unlink(file_path);
}

static bool reopen(void)
{
    mt_descriptor again;
    int opened = file_kind == MT_DISK_IN_MEMORY ? mt_helper_spool()
                                                : open(file_path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    if (!mt_descriptor_keep(&again, opened)) {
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
    if (file_kind == MT_DISK_IN_MEMORY)
        return file.number;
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

static mt_status fail_at_limit(void)
{
    return mt_fail(MT_ERR_LIMIT, "the file size limit (ulimit -f) is reached");
}

mt_status mt_disk_check_limit(uint64_t length)
{
    uint64_t limit = size_limit(), headroom = limit / 4 < MOST_HEADROOM ? limit / 4 : MOST_HEADROOM;
    return length <= limit - headroom ? MT_OK : fail_at_limit();
}

/* A write past the limit would raise SIGXFSZ. */
static mt_status write_part(int number, uint64_t offset, struct iovec part)
{
    for (uint64_t done = 0, bytes; done < part.iov_len; done += bytes) {
        const char *data = (char *)part.iov_base + done;
        bytes = part.iov_len - done;
        uint64_t place = mt_member_place(&member, offset + done, &bytes);
        bool is_over_limit = place + bytes > size_limit();
        if (is_over_limit && mt_helper_write(offset + done, data, bytes) != MT_OK)
            return fail_at_limit();
        if (!is_over_limit && !mt_write_whole(number, place, data, bytes))
            return mt_fail(MT_ERR_SYSTEM, "%m");
    }
    return MT_OK;
}

/* In a node's file no end of file shows a chunk as torn, so there its head goes last. */
static mt_status write_member(int number, uint64_t end, const struct iovec *parts, int count)
{
    MT_TRY(mt_member_reserve(number, &member, end));
    while (count-- > 0)
        MT_TRY(write_part(number, end -= parts[count].iov_len, parts[count]));
    return MT_OK;
}

mt_status mt_disk_write(uint64_t offset, const struct iovec *parts, int count)
{
    uint64_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += parts[i].iov_len;
    int number = mt_disk_descriptor();
    if (number < 0)
        return mt_fail(MT_ERR_SYSTEM, "the spool was %s", is_removed ? "removed" : "closed");
    if (member.extents)
        return write_member(number, offset + bytes, parts, count);
    if (offset + bytes <= size_limit() &&
        pwritev(number, parts, count, (off_t)offset) == (ssize_t)bytes)
        return MT_OK;
    for (const struct iovec *part = parts; part < parts + count; offset += part++->iov_len)
        MT_TRY(write_part(number, offset, *part));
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
    if (!member.extents && length <= size_limit() &&
        ftruncate(mt_disk_descriptor(), (off_t)length) != 0)
        return; /* a torn end does the spool no harm */
}

/* What crosses the end of an extent is mapped in pieces. */
void *mt_disk_map(uint64_t offset, uint64_t bytes)
{
    char *memory =
        is_mappable ? mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : MAP_FAILED;
    if (memory == MAP_FAILED)
        return NULL;
    for (uint64_t done = 0, piece; done < bytes; done += piece) {
        piece = bytes - done;
        off_t place = (off_t)mt_member_place(&member, offset + done, &piece);
        if (mmap(memory + done, piece, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                 mt_disk_descriptor(), place) == MAP_FAILED) {
            munmap(memory, bytes);
            return NULL;
        }
    }
    return memory;
}
