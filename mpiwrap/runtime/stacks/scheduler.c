#include "runtime/stacks/scheduler.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "runtime/counters/usage.h"
#include "runtime/stacks/descriptors.h"

typedef enum { SYSCALL, SCHEDSTAT, STATUS } task_file;

enum { NO_SYSTEM_CALL = -1, FUTEX_WAITV = 449 };

/* A file that stays open is quicker, and does not take a low number from under the program. */
static bool read_file(mt_task *task, task_file which, char *text, size_t size)
{
    static const char *const names[] = {"syscall", "schedstat", "status"};
    mt_descriptor *file = &task->files[which];
    int number = mt_descriptor_number(file);
    if (number < 0) {
        mt_descriptors_close(file);
        if (!mt_descriptors_can_spare())
            return mt_thread_file_read(task->os_id, names[which], text, size);
        char path[64];
        snprintf(path, sizeof path, "/proc/self/task/%d/%s", task->os_id, names[which]);
        if (!mt_descriptors_keep(file, open(path, O_RDONLY | O_CLOEXEC), false))
            return false;
        number = file->number;
    }
    ssize_t length = pread(number, text, size - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

void mt_task_close(mt_task *task)
{
    for (size_t i = 0; i < MT_COUNT(task->files); i++)
        mt_descriptors_close(&task->files[i]);
}

static mt_doing state_in(long call)
{
    switch (call) {
    case SYS_futex:
    case FUTEX_WAITV:
        return MT_DOING_IDLE;
    case SYS_flock:
    case SYS_fcntl:
        return MT_DOING_LOCK;
    case NO_SYSTEM_CALL: /* a page fault */
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_madvise:
    case SYS_brk:
        return MT_DOING_KERNEL;
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_preadv:
    case SYS_preadv2:
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_pwritev:
    case SYS_pwritev2:
    case SYS_openat:
    case SYS_close:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_msync:
    case SYS_sync:
    case SYS_syncfs:
    case SYS_ftruncate:
    case SYS_fallocate:
    case SYS_statx:
    case SYS_newfstatat:
    case SYS_getdents64:
    case SYS_mkdirat:
    case SYS_unlinkat:
    case SYS_renameat2:
    case SYS_sendfile:
    case SYS_copy_file_range:
    case SYS_io_getevents:
#ifdef SYS_open
    case SYS_open:
    case SYS_stat:
    case SYS_mkdir:
    case SYS_unlink:
    case SYS_rename:
#endif
        return MT_DOING_IO;
    default:
        return MT_DOING_SLEEP;
    }
}

/* The file has the call's number and arguments, then the stack pointer and address; or "running".
 */
bool mt_task_is_blocked(mt_task *task, mt_task_block *block)
{
    char text[256], *at;
    if (!read_file(task, SYSCALL, text, sizeof text) || *text == 'r')
        return false;
    *block = (mt_task_block){.seen = state_in(strtol(text, &at, 10))};
    while (*at == ' ') {
        block->stack_pointer = block->address;
        block->address = strtoull(at + 1, &at, 16);
    }
    return true;
}

int64_t mt_task_queued_ns(mt_task *task)
{
    char text[96];
    const char *second = read_file(task, SCHEDSTAT, text, sizeof text) ? strchr(text, ' ') : NULL;
    return second ? strtoll(second, NULL, 10) : -1;
}

int64_t mt_task_blocks(mt_task *task)
{
    static const char label[] = "\nvoluntary_ctxt_switches:";
    static char text[8192];
    struct rusage usage;
    if (task->os_id == mt_own_thread_id())
        return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nvcsw : -1;
    const char *line = read_file(task, STATUS, text, sizeof text) ? strstr(text, label) : NULL;
    return line ? strtoll(line + sizeof label - 1, NULL, 10) : -1;
}
