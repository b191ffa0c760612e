/* How a view hands labelled sentences to whoever draws them. */
#ifndef MT_VIEWS_LINES_H
#define MT_VIEWS_LINES_H

#include "base/error.h"

/* A renderer's own state begins with this, and keeps any failure. */
typedef struct mt_lines mt_lines;
struct mt_lines {
    void (*take)(mt_lines *lines, const char *label, const char *text); /* the label may be "" */
};

void mt_lines_add(mt_lines *lines, const char *label, const char *format, ...) MT_PRINTF(3);

#endif
