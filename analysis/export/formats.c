#include "export/formats.h"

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

const mt_job_rank *mt_export_first_on_node(const mt_job *job, const mt_selection *selection,
                                           int32_t node)
{
    MT_EACH (at, &job->ranks)
        if (at->node == node && mt_selection_place(selection, at->rank) >= 0)
            return at;
    return NULL;
}
