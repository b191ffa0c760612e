#include "runtime/probes/proc_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool mt_proc_file_read(mt_descriptor *kept, const char *path, char *text, size_t size)
{
    int number = kept ? mt_descriptor_number(kept) : open(path, O_RDONLY | O_CLOEXEC);
    if (kept && number < 0 && mt_descriptor_keep(kept, open(path, O_RDONLY | O_CLOEXEC)))
        number = kept->number;
    ssize_t length = number < 0 ? -1 : pread(number, text, size - 1, 0);
    if (!kept && number >= 0)
        close(number);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

uint64_t mt_proc_file_number(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}
