/* A libFuzzer target: any output of a counter command gives distinct, well-formed names. */
#include <stdlib.h>
#include <string.h>

#include "components/mx/parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    mt_mx_lines lines = {0};
    if (text)
        mt_mx_parse(text, (int)(size % 2), &lines);
    for (size_t i = 0; i < lines.count; i++) {
        const mt_mx_line *line = &lines.rows[i];
        if (!*line->name || strpbrk(line->name, " \t:,([az\033") || line->port < 0 ||
            mt_mx_line_find(&lines, line->name, line->port) != line)
            abort();
    }
    free(lines.rows);
    free(text);
    return 0;
}
