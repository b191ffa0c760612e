/* libFuzzer target: whatever a spool holds, reading it neither crashes nor hangs.
 *
 * A spool is mostly zeros, on which mutations are wasted. So in the input, a word that ends in
 * "ZEROS!" stands for as many words of zeros as its first two bytes say. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "trace/spool/pack.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

static void expand(int file, const uint8_t *bytes, size_t count)
{
    enum { MOST_BYTES = 4 << 20 };
    off_t size = 0;
    for (size_t at = 0; at < count && size < MOST_BYTES;) {
        const uint8_t *mark =
            count - at > 2 ? memmem(bytes + at + 2, count - at - 2, "ZEROS!", 6) : NULL;
        size_t plain = mark ? (size_t)(mark - 2 - bytes) - at : count - at;
        if (pwrite(file, bytes + at, plain, size) != (ssize_t)plain)
            abort();
        size += (off_t)plain + (mark ? 8 * (mark[-2] | mark[-1] << 8) : 0);
        at += plain + 8;
    }
    if (ftruncate(file, size) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    int file = memfd_create("spool", 0);
    expand(file, bytes, count);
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
