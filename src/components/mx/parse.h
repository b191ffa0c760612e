/* The output of Myricom's mx_counters and of Open-MX's omx_counters -v, read by label. */
#ifndef MT_COMPONENTS_MX_PARSE_H
#define MT_COMPONENTS_MX_PARSE_H

#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

enum { MT_MX_MAX_LINES = 1024, MT_MX_LABEL_SIZE = 80 };

typedef struct {
    char label[MT_MX_LABEL_SIZE];
    /* The label in capitals, without bracketed parts, spaces as '_'. On one port, the second line
     * of the same name ends in _2, the third in _3. */
    char name[MT_MX_LABEL_SIZE + 8];
    int port;
    uint64_t value;
} mt_mx_line;

typedef MT_ARRAY(mt_mx_line) mt_mx_lines;

/* Adds the lines of `board` to `lines`, and passes over all that is not a counter. Text without
 * headings is taken to be that board's. */
mt_status mt_mx_parse(const char *text, int board, mt_mx_lines *lines);

const mt_mx_line *mt_mx_line_find(const mt_mx_lines *lines, const char *name, int port);

#endif
