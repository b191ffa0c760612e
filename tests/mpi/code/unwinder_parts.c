/* What unwinder_cases.c is linked with: a caller of its functions, or with -DSTAND_INS what the
 * unwinder needs of the runtime. */
#ifdef STAND_INS
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

void mt_process_attach(void)
{
}

void mt_directory_resolve(const char *name, char *resolved)
{
    if (!realpath(name, resolved))
        *resolved = '\0';
}

#ifndef __x86_64__
/* The emulator lacks it. */
ssize_t process_vm_readv(pid_t process, const struct iovec *into, unsigned long into_count,
                         const struct iovec *from, unsigned long from_count, unsigned long flags)
{
    static int ends[2];
    if ((!ends[1] && pipe(ends) != 0) || write(ends[1], from->iov_base, from->iov_len) < 0)
        return -1;
    return read(ends[0], into->iov_base, into->iov_len);
}
#endif
#else
void without_unwind_data(void (*callee)(void))
{
    volatile double values[40];
    for (int i = 0; i < 2000; i++)
        values[i % 40] = i;
    callee();
    values[0] = 0;
}
#endif
