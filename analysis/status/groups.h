/* The table of threads, with like ones in one entry. */
#ifndef MT_STATUS_GROUPS_H
#define MT_STATUS_GROUPS_H

#include <stdio.h>

#include "status/snapshot.h"

mt_status mt_groups_print(FILE *out, const mt_snapshot *snapshot, bool show_all);

#endif
