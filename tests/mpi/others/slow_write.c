/* An I/O tool that checksums what pwrite is given, and then passes it on. */
#include <dlfcn.h>
#include <sys/types.h>

static volatile char sum;

ssize_t pwrite(int file, const void *bytes, size_t count, off_t offset)
{
    for (size_t i = 0; i < count; i += 8)
        sum = (char)(sum + ((const char *)bytes)[i]);
    return ((__typeof__(&pwrite))dlsym(RTLD_NEXT, "pwrite"))(file, bytes, count, offset);
}
