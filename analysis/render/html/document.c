#include "render/html/document.h"

#include <string.h>

/* Inside a script element only '<' has a meaning, and in JSON it occurs only in strings. */
static const char escaped_bracket[] = "\\u003c";

size_t mt_html_page_size(const char *head, const char *data, const char *tail)
{
    size_t size = strlen(head) + strlen(tail);
    for (; *data; data++)
        size += *data == '<' ? strlen(escaped_bracket) : 1;
    return size;
}

void mt_html_page_write(FILE *stream, const char *head, const char *data, const char *tail)
{
    fputs(head, stream);
    for (; *data; data++) {
        if (*data == '<')
            fputs(escaped_bracket, stream);
        else
            putc_unlocked(*data, stream);
    }
    fputs(tail, stream);
}
