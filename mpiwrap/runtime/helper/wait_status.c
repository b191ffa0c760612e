#include "runtime/helper/wait_status.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { EXIT_CODE_FIELD = 52, PAUSE_US = 1000, INFO_EXIT = 1 << 3 };

/* The first 64 bytes of the kernel's struct pidfd_info, which older headers lack. */
typedef struct {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t exit_code;
} process_info;

#define GET_INFO _IOWR(0xFF, 11, process_info)

bool mt_process_is_reaped(int stat_file)
{
    char first;
    return pread(stat_file, &first, 1, 0) < 0 && errno == ESRCH;
}

/* 0 also stands for "not yet" and "not for you to see". -1 without a process. */
static int status_in_stat(int stat_file)
{
    char text[2048];
    ssize_t length = pread(stat_file, text, sizeof text - 1, 0);
    if (length <= 0)
        return -1;
    text[length] = '\0';
    const char *before = strrchr(text, ')'); /* which ends the second field, the name */
    for (int field = 3; before && field <= EXIT_CODE_FIELD; field++)
        before = strchr(before + 1, ' ');
    return before ? (int)strtol(before, NULL, 10) : 0;
}

int mt_wait_status(int stat_file, int pidfd, int patience_ms)
{
    for (int waited_ms = 0;; waited_ms++) {
        int status = status_in_stat(stat_file);
        if (status > 0)
            return status;
        process_info info = {.mask = INFO_EXIT};
        bool has_info = ioctl(pidfd, GET_INFO, &info) == 0;
        if (has_info && info.mask & INFO_EXIT)
            return info.exit_code;
        if ((status < 0 && !has_info) || waited_ms >= patience_ms)
            return -1;
        usleep(PAUSE_US);
    }
}
