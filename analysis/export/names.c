#include "export/names.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

char *mt_export_text(char text[MT_EXPORT_TEXT_SIZE], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, MT_EXPORT_TEXT_SIZE, format, arguments);
    va_end(arguments);
    mt_text_defuse(text);
    return text;
}
