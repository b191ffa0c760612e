#include "core/suggestion.h"

#include <stdbool.h>
#include <string.h>

#include "base/text.h"

void mt_suggestion_offer(mt_suggestion *suggestion, const char *known)
{
    const char *bare = strrchr(known, ':');
    bool typed_bare = bare && !strchr(suggestion->typed, ':');
    size_t distance = mt_text_distance(suggestion->typed, typed_bare ? bare + 1 : known);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }
}

mt_status mt_suggestion_fail(const mt_suggestion *suggestion)
{
    if (!suggestion->nearest)
        return mt_fail(MT_ERR_NOT_FOUND, "unknown event '%s'", suggestion->typed);
    return mt_fail(MT_ERR_NOT_FOUND, "unknown event '%s'; the nearest is %s", suggestion->typed,
                   suggestion->nearest);
}
