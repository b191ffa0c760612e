/* Counts the kernels with each preset whose count for them is known. */
#ifndef MT_TOOLS_CHECK_H
#define MT_TOOLS_CHECK_H

#include <stddef.h>

#include "base/error.h"

enum { MT_CHECK_TEXT_SIZE = 512 };

typedef enum { MT_CHECK_RIGHT, MT_CHECK_WRONG, MT_CHECK_ABSENT } mt_check_verdict;

typedef struct {
    const char *preset;
    mt_check_verdict verdict;
    char text[MT_CHECK_TEXT_SIZE]; /* what was seen, or why nothing was */
} mt_check;

/* False past the last preset. */
bool mt_check_preset(size_t index, mt_check *check);

/* How many kernels this CPU runs. */
size_t mt_check_kernel_count(void);

#endif
