/* libFuzzer target: whatever a spool holds, reading it neither crashes nor hangs. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "trace/spool/pack.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    int file = memfd_create("spool", 0);
    if (write(file, bytes, count) != (ssize_t)count)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    mt_profile profile;
    if (mt_spool_profile(path, &profile) == MT_OK) {
        for (size_t i = 0; i < profile.pending.count; i++)
            if ((size_t)profile.pending.rows[i].site >= profile.sites.count)
                abort();
        mt_profile_free(&profile);
    }
    close(file);
    return 0;
}
