#include "loader/remarks.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_REMARKS = 32 };

static char *_Atomic remarks[MOST_REMARKS];

void mt_remark(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    for (int i = 0; i < MOST_REMARKS; i++) {
        char *there = NULL;
        if (atomic_compare_exchange_strong(&remarks[i], &there, text))
            return;
        if (!strcmp(there, text))
            break;
    }
    free(text);
}

const char *mt_remark_take(void)
{
    static int taken;
    return taken < MOST_REMARKS && remarks[taken] ? remarks[taken++] : NULL;
}
