/* What the two halves of event sets share: their contents (event_set.c) and counting (counting.c).
 */
#ifndef MT_CORE_EVENT_SET_PRIVATE_H
#define MT_CORE_EVENT_SET_PRIVATE_H

#include "base/array.h"
#include "core/event_set.h"
#include "core/source.h"

typedef struct {
    const mt_event *event;
    const mt_formula *formula;
    size_t source;               /* all terms are one component's */
    size_t places[MT_MAX_TERMS]; /* of the terms in that source */
    uint64_t period;
    int64_t offset; /* added to the count: what was written, or all of a stopped set's value */
} mt_member;

struct mt_event_set {
    mt_group_options options;
    MT_ARRAY(mt_member) members;
    MT_ARRAY(mt_source) sources; /* each with an open group */
    unsigned generation;         /* of the process that opened the groups */
    bool attached, running;
};

/* In the child of a fork, replaces the parent's groups by the child's own. */
mt_status mt_event_set_adopt(mt_event_set *set);

#endif
