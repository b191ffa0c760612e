/* Moments as people type them. */
#ifndef MT_BASE_DATE_H
#define MT_BASE_DATE_H

#include "base/error.h"

/* Local time with the year first, as in "2026-03-31", "2026/3/31 14:00", "20260331" or "2026-03",
 * or with an offset, as in "2026-03-31T14:00:00+0200"; "today" or "yesterday"; or an age, as in
 * "7d", "2 weeks" or "12h ago". */
mt_status mt_parse_date(const char *text, int64_t *epoch_ns);

#endif
