/* The table of threads, with like ones in one entry. */
#ifndef MT_REPORT_STATUS_GROUPS_H
#define MT_REPORT_STATUS_GROUPS_H

#include <stdio.h>

#include "report/status/scene.h"

mt_status mt_groups_print(FILE *out, const mt_scene *scene, bool show_all);

#endif
