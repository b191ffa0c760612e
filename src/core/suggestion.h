/* The search for the known name that is nearest to a mistyped one. */
#ifndef MT_CORE_SUGGESTION_H
#define MT_CORE_SUGGESTION_H

#include <stddef.h>

#include "base/error.h"

typedef struct {
    const char *typed, *nearest;
    size_t distance;
} mt_suggestion;

void mt_suggestion_offer(mt_suggestion *suggestion, const char *known);
/* Fails with MT_ERR_NOT_FOUND and the result of the search. */
mt_status mt_suggestion_fail(const mt_suggestion *suggestion);

#endif
