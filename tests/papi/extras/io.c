/* Reads 3 times 1,000 bytes and writes 6 times 2,000, half of that on a second thread. */
#include <fcntl.h>
#include <papi.h>
#include <pthread.h>
#include <unistd.h>

#include "must.h"

static void *write_three_times(void *file)
{
    static const char bytes[2000];
    for (int i = 0; i < 3; i++)
        if (write(*(int *)file, bytes, sizeof bytes) != sizeof bytes)
            abort();
    return NULL;
}

int main(void)
{
    static const char *const names[] = {"io:::rchar", "io:::wchar", "io:::syscr", "io:::syscw"};
    int set = PAPI_NULL, file = open("/dev/zero", O_RDWR);
    long long values[4];
    char bytes[1000];
    pthread_t thread;
    PAPI_library_init(PAPI_VER_CURRENT);
    MUST(PAPI_create_eventset(&set));
    for (int i = 0; i < 4; i++)
        MUST(PAPI_add_named_event(set, names[i]));
    MUST(PAPI_start(set));
    pthread_create(&thread, NULL, write_three_times, &file);
    write_three_times(&file);
    for (int i = 0; i < 3; i++) {
        MUST(PAPI_read(set, values));
        if (read(file, bytes, sizeof bytes) != sizeof bytes)
            abort();
    }
    pthread_join(thread, NULL);
    MUST(PAPI_stop(set, values));
    for (int i = 0; i < 4; i++)
        printf("%s %lld\n", names[i] + sizeof "io::", values[i]);
    return 0;
}
