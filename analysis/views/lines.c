#include "views/lines.h"

#include <stdarg.h>
#include <stdio.h>

void mt_lines_add(mt_lines *lines, const char *label, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    lines->take(lines, label, text);
}
