/* Binary search in anything that has an index. */
#ifndef MT_BASE_BISECT_H
#define MT_BASE_BISECT_H

#include <stddef.h>

/* The first `index` from `from` up to `to` for which `is_before` is false; `to` if there is none.
 * It must be true for all earlier ones, and false for all later ones. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `index` is being declared */
#define MT_BISECT(index, from, to, is_before)                                                      \
    __extension__({                                                                                \
        size_t low_ = (from);                                                                      \
        for (size_t high_ = (to); low_ < high_;) {                                                 \
            size_t index = low_ + (high_ - low_) / 2;                                              \
            if (is_before)                                                                         \
                low_ = index + 1;                                                                  \
            else                                                                                   \
                high_ = index;                                                                     \
        }                                                                                          \
        low_;                                                                                      \
    })
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
